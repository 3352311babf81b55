"""Finding the ways in which recording silently does not happen. No check changes anything."""
