"""Using what was captured."""
