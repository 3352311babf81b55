"""What a quest says about itself: its state, and the summary that is made from it."""
