"""Reaching a workspace's files: one walker, behind one Protocol."""
