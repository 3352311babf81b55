"""Reading a repository's commits, index and settings with libgit2, which runs no command.

pygit2 takes 50 ms to import, so import this module only when there is something to look up.
"""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from stat import S_IFDIR
from typing import NamedTuple

import pygit2
from pygit2.enums import DeltaStatus, FileMode, RepositoryOpenFlag

from turnkeep.errors import NotFound
from turnkeep.workspaces.git_facts import Checkout, GitUnreadable, checkout_of

_ERRORS = (pygit2.GitError, KeyError, ValueError, OSError)


class GitFile(NamedTuple):
    """A file or link in a commit."""

    blob: str
    mode: int


@contextmanager
def opened(checkout: Checkout) -> Iterator["GitObjects"]:
    """Open a repository. Any failure to read it inside the block is raised as GitUnreadable."""
    objects = GitObjects(checkout)
    try:
        yield objects
    except NotFound:
        raise
    except _ERRORS as error:
        cause = f"the object {error} is missing" if type(error) is KeyError else str(error)
        raise GitUnreadable(cause) from None
    finally:
        objects.close()


def setting(files: Iterable[Path], key: str) -> str | None:
    """Return a setting from the last of these config files that has it."""
    found = None
    for file in files:
        with suppress(*_ERRORS):
            found = pygit2.Config(str(file))[key] if file.is_file() else found
    return found


class GitObjects:
    """Paths are relative to the checkout's top. They may lead into submodules."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._repositories: dict[Path, pygit2.Repository] = {}
        self._parents: dict[str, list[str]] = {}
        self._indexes: dict[Path, _Index] = {}
        self._trees: dict[tuple[str, str], pygit2.Tree | None] = {}

    def close(self) -> None:
        for repository in self._repositories.values():
            repository.free()

    def file(self, commit: str | None, path: str) -> GitFile | None:
        folder, _, name = path.rpartition("/")
        tree = self._tree(commit, folder) if commit else None
        if tree is None or name not in tree or not isinstance(entry := tree[name], pygit2.Blob):
            return None
        return GitFile(str(entry.id), entry.filemode or 0)

    def files(self, commit: str, folder: str) -> Iterator[tuple[str, GitFile]]:
        """Yield all that a commit has under a folder, except in submodules."""
        for entry in self._tree(commit, folder) or ():
            path = os.path.join(folder, os.fsdecode(entry.raw_name or b""))
            if entry.filemode == S_IFDIR:
                yield from self.files(commit, path)
            elif entry.filemode != FileMode.COMMIT:
                yield path, GitFile(str(entry.id), entry.filemode or 0)

    def content(self, file: GitFile, limit: int) -> bytes | None:
        """Return a file's bytes, or None if they are over `limit` or were never fetched."""
        for repository in self._repositories.values():
            if file.blob in repository and repository.odb.read_header(file.blob)[1] <= limit:
                return repository[file.blob].read_raw()
        return None

    def changed_by(
        self, revision: str, folder: str
    ) -> Iterator[tuple[str, GitFile | None, GitFile | None]]:
        """Yield each path in a folder that a commit changes, with its file in the first parent."""
        try:
            commit = self._own.revparse_single(revision).peel(pygit2.Commit)
        except _ERRORS:
            raise NotFound(f"{revision!r} names no commit in {self._checkout.top}.") from None
        parent = str(commit.parent_ids[0]) if commit.parent_ids else None
        if not parent:
            yield from ((path, None, file) for path, file in self.files(str(commit.id), folder))
            return
        diff = self._own.diff(parent, commit)
        diff.find_similar()
        for delta in diff.deltas:
            old, new = (os.fsdecode(each.raw_path) for each in (delta.old_file, delta.new_file))
            if new.startswith(os.path.join(folder, "")) and delta.new_file.mode != FileMode.COMMIT:
                before = None if delta.status == DeltaStatus.ADDED else self.file(parent, old)
                yield new, before, self.file(str(commit.id), new)

    def parents(self, commit: str) -> list[str]:
        if commit not in self._parents:
            self._parents[commit] = list(map(str, self._own[commit].peel(pygit2.Commit).parent_ids))
        return self._parents[commit]

    def merge_base(self, one: str | None, other: str | None) -> str | None:
        base = self._own.merge_base(one, other) if one and other else None
        return str(base) if base else None

    def commits_since(self, start: str | None, end: str, seconds: float) -> list[str]:
        """List the commits after `start` up to `end` that are no older than a time."""
        history = self._own.walk(end)
        history.simplify_first_parent()
        if start:
            history.hide(start)
        recent = takewhile(lambda commit: commit.commit_time >= int(seconds), history)
        return [str(commit.id) for commit in recent][::-1]

    def made_here_since(self, start: str | None, end: str, seconds: float) -> list[str]:
        """List the commits after `start` up to `end` that were written after a time, not fetched.

        A commit's own time has whole seconds, so the time of its file decides.
        """
        history = self._own.walk(end)
        if start:
            history.hide(start)
        recent = takewhile(lambda commit: commit.commit_time >= int(seconds), history)
        new = [str(each.id) for each in recent if self._written_at(str(each.id)) >= seconds]
        if not new:
            return new
        remote = (name for name in self._own.references if name.startswith("refs/remotes/"))
        local = self._own.walk(end)
        for tip in (*filter(None, [start]), *self._checkout.fetched(), *remote):
            with suppress(*_ERRORS):
                local.hide(self._own.revparse_single(tip).id)
        unfetched = {str(commit.id) for commit in local}
        return [commit for commit in reversed(new) if commit in unfetched]

    def _written_at(self, commit: str) -> float:
        with suppress(OSError):
            return (self._checkout.common_dir / "objects" / commit[:2] / commit[2:]).stat().st_mtime
        return 0

    def tracked(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """Map each path to the tracked files at or under it, in whichever repository holds it."""
        by_folder: dict[str, list[str]] = {}
        for path in paths:
            by_folder.setdefault(path.rpartition("/")[0], []).append(path)
        found = {}
        for folder, inside in by_folder.items():
            checkout = checkout_of(self._checkout.top / folder) or self._checkout
            prefix = checkout.top.relative_to(self._checkout.top).as_posix() + "/"
            prefix = prefix.removeprefix("./")
            index = self._index(checkout)
            for path in inside:
                found[path] = [prefix + each for each in index.within(path.removeprefix(prefix))]
        return found

    def _index(self, checkout: Checkout) -> "_Index":
        if checkout.top not in self._indexes:
            file = checkout.git_dir / "index"
            try:
                index = pygit2.Index(str(file)) if file.is_file() else pygit2.Index()
            except _ERRORS:  # libgit2 reads no split or sparse index, and HEAD is the next best.
                index = pygit2.Index()
                index.read_tree(self._open(checkout).head.peel(pygit2.Tree))
            self._indexes[checkout.top] = _Index(index)
        return self._indexes[checkout.top]

    @property
    def _own(self) -> pygit2.Repository:
        return self._open(self._checkout)

    def _open(self, checkout: Checkout) -> pygit2.Repository:
        if checkout.top not in self._repositories:
            flags = RepositoryOpenFlag.NO_SEARCH | RepositoryOpenFlag.BARE
            self._repositories[checkout.top] = pygit2.Repository(str(checkout.git_dir), flags)
        return self._repositories[checkout.top]

    def _tree(self, commit: str, folder: str) -> pygit2.Tree | None:
        if (commit, folder) not in self._trees:
            self._trees[commit, folder] = self._find_tree(commit, folder)
        return self._trees[commit, folder]

    def _find_tree(self, commit: str, folder: str) -> pygit2.Tree | None:
        if not folder:
            return self._own[commit].peel(pygit2.Tree)
        above, _, name = folder.rpartition("/")
        if (parent := self._tree(commit, above)) is None or name not in parent:
            return None
        if (entry := parent[name]).filemode != FileMode.COMMIT:
            return entry if isinstance(entry, pygit2.Tree) else None
        submodule = checkout_of(self._checkout.top / folder)
        found = self._open(submodule).get(entry.id) if submodule else None
        return None if found is None else found.peel(pygit2.Tree)


class _Index:
    """Searches an index in place, since listing 100,000 entries takes half a second."""

    def __init__(self, index: pygit2.Index) -> None:
        self._index = index

    def within(self, path: str) -> list[str]:
        exact = [path] if path in self._index else []
        # The index is sorted by bytes, and "0" is the byte after "/".
        start, end = (
            bisect_left(range(len(self._index)), os.fsencode(path + last), key=self._path)
            for last in "/0"
        )
        return exact + [os.fsdecode(self._path(number)) for number in range(start, end)]

    def _path(self, number: int) -> bytes:
        return os.fsencode(self._index[number].path)
