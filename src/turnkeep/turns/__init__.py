"""A turn's life. Start with `life`."""
