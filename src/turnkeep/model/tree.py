"""The versioned file tree: what the ledger knows of one path, and how that changes.

Paths are relative to the outputs, with `/` between names. The outputs folder itself is "".
"""

import os
from collections.abc import Container, Iterator
from enum import IntFlag
from typing import Literal, NamedTuple

from turnkeep.errors import InvalidInput
from turnkeep.model import names

AnyPath = str | bytes | os.PathLike[str]
Kind = Literal["file", "link", "folder"]
# "listed" was never stored; "thinned" and "forgotten" were, until `gc` or `forget`.
Content = Literal["stored", "listed", "thinned", "forgotten"]
# A restore or an export skips files with such content. Thinned content stops it instead.
KEPT_OUT: tuple[Content, ...] = ("listed", "forgotten")
# One object for each mode, since a million entries would otherwise have one each.
MODES = tuple(range(0o10000))


class Entry(NamedTuple):
    """One version of one path. A tuple, because a capture may hold a million of them."""

    path: str
    kind: Kind
    size: int
    # SHA-256 of a file's bytes or a link's target, a folder's Merkle hash, or, for a file that is
    # only listed, a hash of its stat data.
    digest: bytes
    executable: bool = False
    target: str | None = None
    content: Content = "stored"
    unstable: bool = False
    # The stat data under which `digest` was taken. None where it can't be trusted.
    stamp: bytes | None = None
    # The permission bits. None for a link, and for a version from a format that kept none.
    mode: int | None = None

    def same_as(self, other: "Entry | None") -> bool:
        """Whether a restore could not tell the two apart."""
        return (
            other is not None
            and self.digest == other.digest
            and self.kind == other.kind
            and self.executable == other.executable
            and (self.mode == other.mode or self.mode is None or other.mode is None)
        )


class Mark(IntFlag):
    """What a capture found out about a change. These numbers are stored."""

    NONE = 0
    # The new content came from a commit that the turn did not make.
    BY_GIT = 1
    GIT_IGNORED = 2
    # One of the turn's tool calls named the file, and no other turn's did.
    NAMED = 4
    # The path is new to the index, but was there before the turn, so it is nobody's change.
    BASELINE = 8


class Transition(NamedTuple):
    """A path going from one version to another. None means that it isn't in the index."""

    path: str
    before: Entry | None
    after: Entry | None
    # The path left the index because a rule now hides it, so it may well still exist.
    hidden: bool = False
    marks: Mark = Mark.NONE


def relative(path: AnyPath, outputs: str) -> str:
    """Return a path, absolute or relative to the outputs, in the form that the tree uses."""
    given = os.fsdecode(path)
    inside = os.path.relpath(os.path.join(outputs, given), outputs)
    if inside.partition("/")[0] == ".." or "\0" in inside:
        raise InvalidInput(f"{names.display(given)} is not inside the outputs ({outputs}).")
    return "" if inside == "." else inside


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name(path: str) -> str:
    return path.rpartition("/")[2]


def ancestors(path: str) -> Iterator[str]:
    """Yield the folders above `path`, nearest first, ending with ""."""
    while path:
        path = parent(path)
        yield path


def within(path: str, tops: Container[str]) -> bool:
    """Whether `path` is at or under one of `tops`."""
    return path in tops or any(folder in tops for folder in ancestors(path))
