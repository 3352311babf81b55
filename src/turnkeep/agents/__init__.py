"""Running agents, each within a turn."""

# Names the turns that a process runs in, outermost first, as QUEST_ID:INDEX with spaces between.
TURN_VARIABLE = "TURNKEEP_TURN"
