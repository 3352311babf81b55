"""What a capture needs from the place where a workspace's files are."""

from collections.abc import Generator, Iterable, Iterator
from typing import Protocol

from turnkeep.sandboxes.walker import Frame, Request, Stat


class Source(Protocol):
    """A file being read. It is valid until the next one is asked for."""

    stat: Stat

    def read(self, size: int) -> bytes:
        """Up to `size` bytes, and fewer only at the end."""

    def changed(self) -> bool:
        """Whether the file has changed since it was opened."""


class Sandbox(Protocol):
    """Each method raises CaptureFailed if the outputs can't be reached at all."""

    def ignore_files(self) -> dict[str, bytes]:
        """Each `.turnkeepignore`, outermost first, by the path from its folder to the outputs."""

    def walk(self, request: Request) -> Iterator[Frame]:
        """The walker's frames."""

    def read(self, paths: Iterable[str]) -> Generator[Source | OSError, None, None]:
        """For each path in turn, its file, or why it can't be opened."""
