"""The interfaces: `Sandbox`, which users may implement, and `Files`, which turnkeep builds on."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import BinaryIO, Protocol

from turnkeep.model.tree import Entry
from turnkeep.workspaces.walker import Frame, Request, Stat


class Sandbox(Protocol):
    """A place where processes can be started. It needs `python3` (3.8 or later) and `timeout`."""

    @property
    def folder(self) -> str:
        """The workspace's absolute path in the sandbox."""

    def command(self, argv: Sequence[str], *, terminal: bool) -> Sequence[str]:
        """Return the host command that runs `argv` in the sandbox, with its streams and exit code.

        If `terminal` is true, our streams are a terminal, and `argv` should get one too.
        """


class Source(Protocol):
    """A file that is being read. It is valid until the next file is requested."""

    stat: Stat
    # A SQLite database is read with what its journal has committed, so its size may differ.
    is_database: bool

    def read(self, size: int) -> bytes:
        """Read `size` bytes, or fewer only at the end of the file."""

    def changed(self) -> bool:
        """Return whether the file has changed since it was opened. Call this after reading it."""


class Walk(Protocol):
    """One walk of the outputs. The ignore files are read first, since they give its rules."""

    def ignore_files(self) -> dict[str, bytes]:
        """Return each `.turnkeepignore`, outermost first, keyed by its path to the outputs."""

    def walk(self, request: Request) -> Iterator[Frame]:
        """Yield the frames that the `walker` module describes."""

    def head(self, path: str) -> bytes:
        """Return a file's first bytes, for a walk in this process, which must not open files."""


class Edits(Protocol):
    """Changes files. `file_edits.Editor` describes the methods."""

    def verify(self, path: str, expected: Entry | None) -> None: ...

    def remove(self, expected: Entry) -> None: ...

    def put(self, wanted: Entry, content: BinaryIO | None, expected: Entry | None) -> None: ...

    def set_folder_mode(self, wanted: Entry) -> None: ...


class Reader(Protocol):
    def read(self, paths: Sequence[str], seconds: float) -> Generator[Source | OSError, None, None]:
        """Yield each path's file, or the error in opening it. The caller stops after `seconds`."""


class Files(Reader, Protocol):
    """A workspace's outputs. Each method raises CaptureFailed if they can't be reached at all."""

    def walking(self) -> AbstractContextManager[Walk]: ...

    def inspect(self, paths: Sequence[str]) -> dict[str, str]:
        """Find the files that are an `OPEN_DATABASE` or a `HARD_LINK`, for planning a restore."""

    def editing(self, may_write: Callable[[], object]) -> AbstractContextManager[Edits]:
        """Start editing. `may_write` is called before each change, and raises to prevent it."""

    def is_bare(self) -> bool:
        """Return whether the outputs are missing or empty, and their path has no link in it."""

    def make(self) -> None:
        """Make the outputs folder, or raise OSError."""
