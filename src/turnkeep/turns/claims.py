"""The files that an agent's tool calls have named, which tell overlapping turns' changes apart.

They are kept in a file for each conversation, so that a tool's hook needs no database. A turn
may begin or end in the background while the agent works on, so a hook leaves a divider in the file
to tell the claims that came before it from the later ones.
"""

import fcntl
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def add(home: Path, conversation: str, paths: Iterable[str]) -> None:
    """Note that the conversation's open turn wrote to these absolute paths."""
    if data := b"".join(os.fsencode(path) + b"\0" for path in paths):
        with _locked(home, conversation, os.O_APPEND) as file:
            file.write(data)


def read(home: Path, conversation: str) -> set[str]:
    try:
        with _file(home, conversation).open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            return _paths(file.read())
    except OSError:
        return set()


def clear(home: Path, conversation: str) -> None:
    _file(home, conversation).unlink(missing_ok=True)


def add_divider(home: Path, conversation: str) -> str:
    add(home, conversation, [divider := os.urandom(8).hex()])
    return divider


def take_before(home: Path, conversation: str, divider: str) -> set[str]:
    """Remove and return the claims that were made before a divider."""
    with _locked(home, conversation) as file:
        before, found, after = file.read().partition(f"{divider}\0".encode())
        if not found:
            return set()
        file.seek(0)
        file.write(after)
        file.truncate()
    return _paths(before)


def _paths(data: bytes) -> set[str]:
    return {entry for entry in os.fsdecode(data).split("\0")[:-1] if entry.startswith("/")}


@contextmanager
def _locked(home: Path, conversation: str, flags: int = 0) -> Iterator[BinaryIO]:
    descriptor = os.open(_file(home, conversation), os.O_RDWR | os.O_CREAT | flags, 0o600)
    with open(descriptor, "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def _file(home: Path, conversation: str) -> Path:
    key = conversation.encode(errors="replace")
    return home / "hooks" / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}.claims"
