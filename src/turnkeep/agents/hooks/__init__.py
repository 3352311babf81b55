"""Turns that are reported by the hooks of an agent that the user starts."""
