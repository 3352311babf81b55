"""Which paths git ignores, worked out from its ignore files without running git."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from re import DOTALL, fullmatch
from typing import NamedTuple

from turnkeep.workspaces import gitignore_patterns
from turnkeep.workspaces.gitignore_patterns import Pattern

FILE_NAME = ".gitignore"


class _IgnoreFile(NamedTuple):
    # The folder that its patterns start from: "" or a path that ends in a slash.
    folder: str
    text: str
    # A hash of this file and of all that it overrides.
    digest: str


class GitIgnores:
    """Paths are relative to the checkout's top, and those of folders end in a slash.

    This knows nothing of the index, so it also reports a file that git tracks despite a pattern.
    """

    def __init__(
        self, top: str, excludes: Sequence[str], ignore_case: bool, read: Callable[[str], bytes]
    ) -> None:
        """`excludes` has the text of the user's own ignore file, and that of `info/exclude`."""
        self._top = top
        self._ignore_case = ignore_case
        self._read = read
        self._users_own, self._info_exclude = excludes
        self._files: dict[str, tuple[_IgnoreFile, ...]] = {}
        self._ignored_folders = {"": False}

    def among(self, folder: str, names: list[str], is_folder: Callable[[str], bool]) -> set[str]:
        """Return those of a folder's names that git ignores."""
        if self.ignores_folder(folder):
            return set(names)
        fold = str.lower if self._ignore_case else str
        framed = [fold(f"/{name}/") for name in names]
        text = "".join(framed)
        ignored: set[str] = set()
        for file in self._files_for(folder):
            above = fold(folder.removeprefix(file.folder))
            for regex, needle, negated in _parse(fold(file.text)):
                if needle not in text:
                    continue
                for name, slashed in zip(names, framed, strict=True):
                    if (
                        needle in slashed
                        and fullmatch(regex, as_folder := above + slashed[1:], DOTALL)
                        and (fullmatch(regex, as_folder[:-1], DOTALL) or is_folder(name))
                    ):
                        (ignored.discard if negated else ignored.add)(name)
        return ignored

    def ignores_folder(self, folder: str) -> bool:
        if folder not in self._ignored_folders:
            parent, name = _split(folder)
            self._ignored_folders[folder] = bool(self.among(parent, [name], lambda _: True))
        return self._ignored_folders[folder]

    def keep_folder(self, folder: str) -> None:
        """Judge what is in this folder as if git did not ignore the folder itself."""
        self._ignored_folders[folder] = False

    def digest(self, folder: str, names: Collection[str] | None = None) -> str:
        """Hash the patterns that apply in a folder. Its `names` save a look for its own file."""
        return self._files_for(folder, names)[-1].digest

    def is_in_nested_repository(self, folder: str) -> bool:
        return bool(self._files_for(folder)[0].folder)

    def _files_for(
        self, folder: str, names: Collection[str] | None = None
    ) -> tuple[_IgnoreFile, ...]:
        """Return the ignore files that apply in a folder. Later ones override earlier ones."""
        if folder in self._files:
            return self._files[folder]

        def has(name: str) -> bool:
            return name in names if names else os.path.lexists(f"{self._top}/{folder}{name}")

        files: tuple[_IgnoreFile, ...] = ()
        if not folder:
            texts = [self._users_own, self._info_exclude]
        elif has(".git"):  # A repository's patterns don't reach into another one.
            texts = [self._users_own]
        else:
            files, texts = self._files_for(_split(folder)[0]), []
        if has(FILE_NAME):
            texts.append(os.fsdecode(self._read(f"{self._top}/{folder}{FILE_NAME}")))
        for text in texts:
            digest = sha256(os.fsencode(text + (files[-1].digest if files else "")))
            files += (_IgnoreFile(folder, text, digest.hexdigest()),)
        self._files[folder] = files
        return files


def _split(folder: str) -> tuple[str, str]:
    parent, slash, name = folder[:-1].rpartition("/")
    return parent + slash, name


@lru_cache(maxsize=1024)
def _parse(text: str) -> list[Pattern]:
    patterns = []
    for line in filter(None, text.removeprefix("\ufeff").split("\n")):
        with suppress(ValueError):  # In git, an invalid pattern matches nothing.
            patterns.append(gitignore_patterns.parse(line.removesuffix("\r")))
    return list(filter(None, patterns))
