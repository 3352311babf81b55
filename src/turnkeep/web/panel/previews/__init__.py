"""Turning a stored file into blocks that a page can show. Agents made it, so it is never trusted."""
