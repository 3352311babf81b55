"""Running agents, each within a turn."""

# Names the turns that a process runs in, outermost first, by their marks with spaces between.
TURN_VARIABLE = "TURNKEEP_TURN"


def turn_mark(quest_id: str, index: int) -> str:
    return f"{quest_id}:{index}"
