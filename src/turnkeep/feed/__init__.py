"""A quest's events: drafting them, announcing them after the commit, and following them."""
