"""Changing files in a local folder: one at a time, atomically, and never through a link."""

from __future__ import annotations

import errno
import hashlib
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from stat import S_IMODE, S_ISDIR, S_ISLNK, S_ISREG
from typing import TYPE_CHECKING, BinaryIO

from turnkeep.sandboxes import walker
from turnkeep.sandboxes.walker import MIB

if TYPE_CHECKING:
    from turnkeep.tree import Entry

# One name, so that the next edit in a folder clears up after one that was killed.
TEMPORARY = ".turnkeep-0.tmp"


class Changed(Exception):
    """What is at a path is not what was expected, so it was left as it is."""


class Editor:
    def __init__(self, root: int, may_write: Callable[[], object] = lambda: None) -> None:
        """`may_write` is called just before each change, and raises to prevent it."""
        self._root = root
        self._may_write = may_write
        self._verified: dict[str, walker.Stat] = {}

    def verify(self, path: str, expected: Entry | None) -> None:
        """Raise Changed unless `path` holds `expected`. A file is read in full."""
        with self._parent(path) as (folder, name):
            self._check(folder, name, path, expected)

    def remove(self, expected: Entry) -> None:
        with self._parent(expected.path) as (folder, name):
            self._may_write()
            self._check(folder, name, expected.path, expected)
            if expected.kind == "folder":
                _remove_folder(folder, name)
            else:
                os.unlink(name, dir_fd=folder)

    def put(self, wanted: Entry, content: BinaryIO | None, expected: Entry | None) -> None:
        """Put `wanted` in the place of `expected`. `content` is for a file."""
        with self._parent(wanted.path) as (folder, name):
            try:
                self._may_write()
                _discard_temporary(folder)
                if wanted.target is not None:
                    os.symlink(wanted.target, TEMPORARY, dir_fd=folder)
                elif content:
                    _write(folder, name, content, wanted.executable)
                self._may_write()
                self._check(folder, name, wanted.path, expected)
                if expected and expected.kind == "folder":
                    _remove_folder(folder, name)
                elif expected and wanted.kind == "folder":
                    os.unlink(name, dir_fd=folder)
                if wanted.kind == "folder":
                    os.mkdir(name, dir_fd=folder)
                else:
                    os.rename(TEMPORARY, name, src_dir_fd=folder, dst_dir_fd=folder)
            except BaseException:
                with suppress(OSError):
                    _discard_temporary(folder)
                raise

    @contextmanager
    def _parent(self, path: str) -> Iterator[tuple[int, str]]:
        above, name = os.path.split(path)
        try:
            folder = walker.descend(self._root, above)
        except OSError as error:
            raise Changed if error.errno in walker.VANISHED else error from None
        try:
            yield folder, name
        finally:
            os.close(folder)

    def _check(self, folder: int, name: str, path: str, expected: Entry | None) -> None:
        began = time.time_ns()
        try:
            stat = walker.stat_data(os.lstat(name, dir_fd=folder))
        except FileNotFoundError:
            if expected:
                raise Changed from None
            return
        if expected is None:
            sound = False
        elif expected.kind == "folder":
            sound = S_ISDIR(stat[0])
        elif expected.kind == "link":
            sound = S_ISLNK(stat[0]) and os.readlink(name, dir_fd=folder) == expected.target
        else:
            sound = self._verified.get(path) == stat or (
                S_ISREG(stat[0]) and _digest(folder, name) == expected.digest
            )
        if not sound:
            raise Changed
        if walker.is_settled(stat, began):
            self._verified[path] = stat


def _digest(folder: int, name: str) -> bytes | None:
    digest = hashlib.sha256()
    with closing(walker.OpenFile(folder, name)) as file:
        while data := file.read(MIB):
            digest.update(data)
        return None if file.changed() else digest.digest()


def _write(folder: int, name: str, content: BinaryIO, executable: bool) -> None:
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
    with open(
        os.open(TEMPORARY, flags, 0o777 if executable else 0o666, dir_fd=folder), "wb"
    ) as file:
        with suppress(FileNotFoundError):  # A private file stays private.
            if S_ISREG(old := os.lstat(name, dir_fd=folder).st_mode):
                mode = S_IMODE(old) & 0o666
                os.fchmod(file.fileno(), mode | ((mode & 0o444) >> 2 | 0o100) * executable)
        while data := content.read(MIB):
            file.write(data)


def _remove_folder(parent: int, name: str) -> None:
    folder = walker.open_folder(name, parent)
    try:
        _discard_temporary(folder)
        os.rmdir(name, dir_fd=parent)
    except OSError as error:
        raise Changed if error.errno in (errno.ENOTEMPTY, errno.EEXIST) else error from None
    finally:
        os.close(folder)


def _discard_temporary(folder: int) -> None:
    with suppress(FileNotFoundError):
        os.unlink(TEMPORARY, dir_fd=folder)
