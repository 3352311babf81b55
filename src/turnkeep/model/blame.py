"""Who wrote a line of a file."""

from dataclasses import dataclass
from typing import Literal

from turnkeep.model import Model

# "unknown" is for what was there before turnkeep looked, or came from a version that is gone.
Author = Literal["agent", "person", "git", "unknown"]


@dataclass(frozen=True)
class BlameLine(Model):
    """One line of a file, counted from 1, and the turn that first had it."""

    line: int
    text: str
    # This is null if the line goes back to a version whose content the ledger no longer has.
    turn_index: int | None
    author: Author
    # The start of that turn's prompt, on one line.
    prompt: str | None
    # The file's name in that turn.
    path: str
