"""What a quest says about itself: its records, branches and state, and the summary of them."""
