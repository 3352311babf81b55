"""Keeping agents' conversations. Each adapter has a `TranscriptFormat` for its agent's files.

Every hook call imports this module, so it must stay quick to import.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from turnkeep.turns import transcript_lines
from turnkeep.turns.transcript_lines import Line, Message, Request

if TYPE_CHECKING:
    from turnkeep.agents.transcripts.sources import Source

# What a format remembers from line to line, as JSON data. It starts empty for each file.
State = dict[str, Any]


class Start(NamedTuple):
    """The line at which a turn starts."""

    # The line's own id, which a fork's copy of it has too.
    id: str | None
    # The agent's id for the turn, as its hooks report it.
    turn_id: str | None = None


class Conversation(NamedTuple):
    session: str
    path: Path
    # The folder that the agent worked in.
    folder: str | None


class TranscriptFormat(Protocol):
    """A line may have any shape, so no method assumes a field, and an unknown line is skipped."""

    # The command that continues a conversation. `{}` stands for its id.
    resume_command: tuple[str, ...]
    # The agent's own command for going back to an earlier prompt.
    rewind_command: str | None = None
    # Whether each conversation is a file of its own, which may be written again if it is deleted.
    can_put_back: bool = True

    def store(self) -> Path:
        """Return the folder of the agent's transcripts. Nothing outside it is read."""

    def find(self, session: str) -> Path | None:
        """Look for a conversation's file, if no hook has named it or it has moved."""

    def conversations(self, folders: Sequence[str]) -> Iterable[Conversation]:
        """List at least the conversations that were held in or under these folders."""

    def subagents(self, path: Path, session: str, since: float) -> Iterable[tuple[str, Path]]:
        """List the id and the file of each subagent that has written since this Unix time."""
        return ()

    def open(self, path: Path, id: str) -> "Source":
        """Open the transcript of the conversation or subagent with this id."""
        from turnkeep.agents.transcripts.sources import FileSource

        return FileSource(self.store(), path)

    def start(self, line: Line, state: State) -> Start | None:
        """Tell whether a turn starts at this line."""

    def messages(self, line: Line) -> Iterable[Message]:
        """Yield what a line says or does."""

    def requests(self, lines: Iterable[Line], state: State) -> Iterable[Request]:
        """Yield the requests to a model in the lines of one turn."""
        return ()

    def time(self, line: Line) -> datetime | None:
        return transcript_lines.moment(line.get("timestamp"))

    def first_lines(self, path: Path, id: str = "") -> Iterator[Line]:
        """Yield the start of a transcript, or nothing if it can't be read."""
        with suppress(OSError), closing(self.open(path, id)) as source:
            yield from (transcript_lines.parse(raw) for _, raw in islice(source.lines(0), 200))


def files(folder: Path, pattern: str, since: float = 0) -> Iterator[Path]:
    """Yield the files that match, and that were written since a Unix time."""
    for path in sorted(folder.glob(pattern)):
        with suppress(OSError):
            if not since or path.stat().st_mtime >= since:
                yield path


def is_plain_name(session: str) -> bool:
    """Return whether an id from a hook's payload is safe as part of a path or a pattern."""
    return session[:1].isalnum() and all(char.isalnum() or char in "-_." for char in session)


def slug(folder: str) -> str:
    """Name a project's folder as Claude Code and Cursor do, by UTF-16 units."""
    units = os.fsdecode(folder).encode("utf-16-le", "surrogatepass")
    chars = (chr(int.from_bytes(units[at : at + 2], "little")) for at in range(0, len(units), 2))
    return "".join(char if char.isascii() and char.isalnum() else "-" for char in chars)
