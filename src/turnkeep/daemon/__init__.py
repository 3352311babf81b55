"""The resident process, which runs hooks and reading commands for `client.py`."""
