"""Walking, reading and editing a workspace's files directly. This code runs in the guest."""

from __future__ import annotations

import errno
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext

from turnkeep.errors import CaptureFailed
from turnkeep.workspaces import sqlite_files, walker
from turnkeep.workspaces.file_edits import Editor
from turnkeep.workspaces.sqlite_files import Snapshots
from turnkeep.workspaces.walker import MIB, OpenFile

IGNORE_FILE = ".turnkeepignore"
# These are the findings that `inspect` reports.
OPEN_DATABASE, HARD_LINK = "open database", "hard link"


class LocalFolder:
    """Implements `interfaces.Files` and `interfaces.Walk`, which describe its methods."""

    def __init__(
        self,
        path: str,
        outputs: str,
        walk: Callable[[int, walker.Request], Iterator[walker.Frame]] = walker.walk,
        snapshots: Snapshots | None = None,
    ) -> None:
        self.path = path
        self._walk = walk
        self._snapshots = snapshots or Snapshots()
        self._outputs = outputs

    def walking(self) -> AbstractContextManager[LocalFolder]:
        return nullcontext(self)

    def ignore_files(self) -> dict[str, bytes]:
        found = {}
        for folder, prefix in {"": self._outputs + "/", self._outputs: ""}.items():
            with self._open(folder) as fd:
                try:
                    with closing(OpenFile(fd, IGNORE_FILE)) as file:
                        if file.stat[1] > MIB:
                            raise OSError(errno.EFBIG, "it is larger than 1 MiB")
                        found[prefix] = file.read(MIB)
                except FileNotFoundError:
                    pass
                except OSError as error:
                    raise CaptureFailed(f"Can't read {IGNORE_FILE}: {_cause(error)}.") from None
        return found

    def walk(self, request: walker.Request) -> Iterator[walker.Frame]:
        with self._open(self._outputs) as root:
            yield from self._walk(root, request)

    def head(self, path: str) -> bytes:
        return b"".join(file.head() for file in self._each([path]) if isinstance(file, OpenFile))

    def read(
        self, paths: Sequence[str], seconds: float
    ) -> Generator[OpenFile | OSError, None, None]:
        return self._each(paths, self._snapshots.open)

    def inspect(self, paths: Sequence[str]) -> dict[str, str]:
        found = {}
        for number, file in enumerate(self._each(paths)):
            if isinstance(file, OSError):
                continue
            if file.head() == walker.SQLITE_MAGIC and sqlite_files.is_open_elsewhere(file.fd):
                found[paths[number]] = OPEN_DATABASE
            elif os.fstat(file.fd).st_nlink > 1:
                found[paths[number]] = HARD_LINK
        return found

    @contextmanager
    def editing(self, may_write: Callable[[], object]) -> Iterator[Editor]:
        with self._open(self._outputs) as root:
            yield Editor(root, may_write, self._snapshots)

    def is_bare(self) -> bool:
        path = os.path.normpath(os.path.join(self.path, self._outputs))
        if os.path.realpath(path) != path:
            return False
        return not os.path.lexists(path) or (os.path.isdir(path) and not os.listdir(path))

    def make(self) -> None:
        os.makedirs(os.path.join(self.path, self._outputs), exist_ok=True)

    def _each(
        self, paths: Sequence[str], open_file: Callable[[int, str], OpenFile] = OpenFile
    ) -> Generator[OpenFile | OSError, None, None]:
        with self._open(self._outputs) as root, ExitStack() as last_folder:
            folder, fd = "", root
            for path in paths:
                parent, _, name = path.rpartition("/")
                try:
                    if parent != folder:
                        folder, fd = parent, walker.descend(root, parent)
                        last_folder.close()
                        last_folder.callback(os.close, fd)
                    file = open_file(fd, name)
                except OSError as error:
                    yield error
                    continue
                try:
                    yield file
                finally:
                    file.close()

    @contextmanager
    def _open(self, relative: str) -> Iterator[int]:
        with ExitStack() as stack:
            try:
                top = walker.open_folder(self.path)
                stack.callback(os.close, top)
                fd = walker.descend(top, relative)
                stack.callback(os.close, fd)
            except OSError as error:
                where = os.path.join(self.path, relative) if relative else self.path
                hint = " If it moved, run `turnkeep repoint`." if not relative else ""
                raise CaptureFailed(f"Can't open {where}: {_cause(error)}.{hint}") from None
            yield fd


def _cause(error: OSError) -> str:
    return {
        errno.ENOENT: "the folder is missing",
        errno.ENOTDIR: "it is not a folder, and links are not followed",
        errno.ELOOP: "it is a link, and links are not followed",
    }.get(error.errno or 0, error.strerror or str(error))
