"""The files that an agent's tool calls have named, which tell overlapping turns' changes apart.

They are kept in a file for each conversation, so that a tool's hook needs no database.
"""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path


def add(home: Path, conversation: str, paths: Iterable[str]) -> None:
    """Note that the conversation's open turn wrote to these absolute paths."""
    if data := b"".join(os.fsencode(path) + b"\0" for path in paths):
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        with open(os.open(_file(home, conversation), flags, 0o600), "wb", buffering=0) as file:
            file.write(data)


def read(home: Path, conversation: str) -> set[str]:
    try:
        return set(os.fsdecode(_file(home, conversation).read_bytes()).split("\0")[:-1])
    except OSError:
        return set()


def clear(home: Path, conversation: str) -> None:
    _file(home, conversation).unlink(missing_ok=True)


def _file(home: Path, conversation: str) -> Path:
    key = conversation.encode(errors="replace")
    return home / "hooks" / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}.claims"
