"""Versioning what people and agents write in the summary file, outside its generated part.

Such a file is stored with that part left empty, so a refresh alone makes no new version. Restoring
a version puts its text back around the generated part that is there now.
"""

import io
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from turnkeep.model.tree import Entry
from turnkeep.workspaces import summary_file
from turnkeep.workspaces.file_edits import Changed
from turnkeep.workspaces.guest_replies import WholeFile
from turnkeep.workspaces.interfaces import Edits, Files, Source
from turnkeep.workspaces.summary_file import NAMES, Marked, SummaryFile
from turnkeep.workspaces.walker import MAX_SMALL_FILE_BYTES

Lock = Callable[[], AbstractContextManager[None]]

_EMPTY_PART = summary_file.wrap("", quest_id="0", seq=0).encode()


class FilesWithSummary:
    """Wraps the `Files` of outputs that contain the summary. `lock` keeps out refreshes."""

    def __init__(self, files: Files, root: Path, home: Path, lock: Lock) -> None:
        self._files = files
        self._place = root, home, lock
        self.walking, self.inspect = files.walking, files.inspect
        self.is_bare, self.make = files.is_bare, files.make

    def read(self, paths: Sequence[str], seconds: float) -> Generator[Source | OSError, None, None]:
        with closing(self._files.read(paths, seconds)) as sources:
            for path, source in zip(paths, sources, strict=True):
                yield _as_stored(source) if path in NAMES else source

    @contextmanager
    def editing(self, may_write: Callable[[], object]) -> Iterator[Edits]:
        with self._files.editing(may_write) as edits:
            yield _EditsWithSummary(edits, may_write, *self._place)


class _EditsWithSummary:
    def __init__(
        self, edits: Edits, may_write: Callable[[], object], root: Path, home: Path, lock: Lock
    ) -> None:
        self._edits = edits
        self._may_write = may_write
        self._root = root
        self._home = home
        self._lock = lock
        self.set_folder_mode = edits.set_folder_mode

    def verify(self, path: str, expected: Entry | None) -> None:
        if not (path in NAMES and self._generated(path, expected)):
            self._edits.verify(path, expected)

    def remove(self, expected: Entry) -> None:
        if expected.path not in NAMES:
            return self._edits.remove(expected)
        with self._lock():
            if not (file := self._generated(expected.path, expected)):
                return self._edits.remove(expected)
            return self._put_text(file, Marked(), file.mode)

    def put(self, wanted: Entry, content: BinaryIO | None, expected: Entry | None) -> None:
        if wanted.path not in NAMES:
            return self._edits.put(wanted, content, expected)
        with self._lock():
            if not (file := self._generated(wanted.path, expected)):
                return self._edits.put(wanted, content, expected)
            if content and wanted.size <= MAX_SMALL_FILE_BYTES:
                content = io.BytesIO(data := content.read())
                if text := summary_file.parse(data):
                    return self._put_text(file, text, wanted.mode)
            self._may_write()
            file.path.unlink()  # The user's own file replaces the summary.
            return self._edits.put(wanted, content, None)

    def _generated(self, name: str, expected: Entry | None) -> SummaryFile | None:
        """Return the file if it has a generated part. Raise Changed if its text is unexpected."""
        file = SummaryFile.at(self._root / name)
        if not file.marked:
            return None
        found = sha256(_stored_form(file.marked)).digest() if file.marked.has_own_text else None
        if found != (expected and expected.digest):
            raise Changed
        return file

    def _put_text(self, file: SummaryFile, text: Marked, mode: int | None) -> None:
        assert file.marked
        self._may_write()
        wanted = replace(file, marked=text, mode=mode or file.mode)
        if not wanted.write_unless_changed(file.marked.generated, self._home):
            raise Changed


def _as_stored(source: Source | OSError) -> Source | OSError:
    if isinstance(source, OSError) or source.is_database or source.stat[1] > MAX_SMALL_FILE_BYTES:
        return source
    try:
        content = source.read(source.stat[1])
    except OSError as error:
        return error
    if marked := summary_file.parse(content):
        content = _stored_form(marked)
    elif not source.changed():
        return WholeFile(source.stat, content)
    # Zero the times, so that the next capture reads the file again.
    return WholeFile((source.stat[0], len(content), 0, 0, 0), content)


def _stored_form(marked: Marked) -> bytes:
    return marked.before + _EMPTY_PART + marked.after
