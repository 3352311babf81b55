"""Marking the changes that git made, and those that git ignores."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from stat import S_ISLNK, S_IXUSR
from typing import TYPE_CHECKING, BinaryIO

from turnkeep.capture.repository import Repository
from turnkeep.context import Context
from turnkeep.errors import ContentUnavailable
from turnkeep.model import tree
from turnkeep.model.tree import Entry, Transition
from turnkeep.model.units import MIB
from turnkeep.workspaces import git_reflog
from turnkeep.workspaces.git_facts import Position
from turnkeep.workspaces.git_reflog import Commits

if TYPE_CHECKING:
    from turnkeep.workspaces.git_objects import GitFile, GitObjects

LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\n"
# A larger file is not tried with other line endings, which takes all of it in memory.
_MAX_TEXT_BYTES = 16 * MIB
# A larger file is not compared line by line, to see whether git merged it.
_MERGED_BYTES = 4 * MIB


def commits_made(repository: Repository, start: Position) -> Commits:
    now = repository.position
    assert now
    logged = git_reflog.between(repository.checkout, start, now)
    if now.commit and now.commit != start.commit:
        with repository.objects() as objects:
            if logged is None:
                made = objects.commits_since(start.commit, now.commit, start.seconds)
                return Commits(made, made)
            # This reflog lacks those that were made in a worktree, and then merged.
            local = objects.made_here_since(start.commit, now.commit, start.seconds)
            merged = [commit for commit in local if commit not in logged.made]
            return Commits(merged + logged.made, merged + logged.authored)
    return logged or Commits([], [])


def has_checked_out(repository: Repository, file: Path, content: bytes, *, lately: bool) -> bool:
    """Return whether a file is as HEAD has it. With `lately`, git must have just put it so."""
    now, previous = repository.position, repository.previous
    if not (now and previous) or (lately and not _git_has_run(repository, [])):
        return False
    path, commits = str(file.relative_to(repository.checkout.top)), Commits([], [])
    if lately:
        commits = commits_made(repository, previous)
    with repository.objects() as objects:
        head = objects.file(now.commit, path)
        is_same = bool(head and head.blob in _blob_ids(len(content), BytesIO(content)))
        return is_same and not _committed_versions(objects, commits.authored, path)
    return False


def git_ignored(repository: Repository, transitions: Iterable[Transition]) -> set[str]:
    """Return the changed paths that git ignores."""
    ignores, prefix = repository.ignores, repository.prefix
    by_folder: dict[str, list[str]] = {}
    subfolders: dict[str, set[str]] = {}
    for path, before, after, *_ in transitions:
        folder, _, name = path.rpartition("/")
        by_folder.setdefault(folder, []).append(name)
        if (entry := after or before) and entry.kind == "folder":
            subfolders.setdefault(folder, set()).add(name)
    found, outermost = set(), set()
    for folder, names in by_folder.items():
        inside = tree.join(folder, "")
        ignored = ignores.among(prefix + inside, names, subfolders.get(folder, set()).__contains__)
        paths = [inside + name for name in ignored]
        route = (folder, *tree.ancestors(folder)) if paths else ()
        above = [each for each in route if each and ignores.ignores_folder(f"{prefix}{each}/")]
        found.update(paths)
        outermost.update(above[-1:] or paths)
    if not found:
        return found
    repository.ignored.look_up(outermost)
    tracked = repository.ignored.files()
    return found.difference(tracked, *map(tree.ancestors, tracked))


def by_git(
    ctx: Context,
    repository: Repository,
    start: Position,
    commits: Commits,
    transitions: Sequence[Transition],
) -> set[str]:
    """Return the changed paths whose new content came from a commit that the turn did not make."""
    files = [each for each in map(without_folders, transitions) if each.before or each.after]
    found: set[str] = set()
    if files and _git_has_run(repository, files):
        with repository.objects() as objects:
            found = _Sources(ctx, repository, objects, start, commits).brought(files)
    # A folder is git's if it came or went only with such files.
    own = {at for each in files if each.path not in found for at in tree.ancestors(each.path)}
    return found | {at for path in found for at in tree.ancestors(path)} - own


def matching(
    ctx: Context, pairs: Sequence[tuple[Entry, Sequence["GitFile"]]]
) -> dict[str, "GitFile"]:
    """Find the entries that are what git checks out for one of their files, and say for which."""
    found, to_read = {}, []
    for entry, files in pairs:
        kind = entry.kind == "link", entry.executable
        blobs = {f.blob: f for f in files if (S_ISLNK(f.mode), bool(f.mode & S_IXUSR)) == kind}
        blob = _blob_id(os.fsencode(entry.target) if entry.target else _lfs_pointer(entry))
        if blob in blobs:
            found[entry.path] = blobs[blob]
        elif blobs and entry.kind == "file" and entry.content == "stored":
            to_read.append((entry, blobs))
    streams = ctx.objects.open_many([entry.digest for entry, _ in to_read])
    with suppress(ContentUnavailable):  # What can't be compared is not known to match.
        for (entry, blobs), stream in zip(to_read, streams, strict=True):
            if same := [blob for blob in _blob_ids(entry.size, stream) if blob in blobs]:
                found[entry.path] = blobs[same[0]]
    return found


def text_of(ctx: Context, objects: "GitObjects", version: "Entry | GitFile | None") -> bytes | None:
    """Return a small text file's content with plain newlines, from the ledger or from git."""
    content = None
    if isinstance(version, Entry):
        if version.kind == "file" and version.content == "stored" and version.size <= _MERGED_BYTES:
            with suppress(ContentUnavailable), ctx.objects.open(version.digest) as stream:
                content = stream.read()
    elif version:
        content = objects.content(version, _MERGED_BYTES)
    return None if content is None or b"\0" in content else content.replace(b"\r\n", b"\n")


class _Sources:
    """The commits that git may have taken files from during a turn."""

    def __init__(
        self,
        ctx: Context,
        repository: Repository,
        objects: "GitObjects",
        start: Position,
        commits: Commits,
    ) -> None:
        now = repository.position
        assert now
        self._ctx, self._prefix, self._objects = ctx, repository.prefix, objects
        self._start, self._head = start.commit, now.commit
        self._head_is_own = now.commit in commits.made
        self._authored = commits.authored
        self._others = [start.commit, *repository.checkout.merging(), *self._stashed(start.stash)]
        self._new_stash = self._stashed(now.stash) if now.stash != start.stash else []

    def brought(self, changed: list[Transition]) -> set[str]:
        deleted = {each.path for each in changed if not each.after and self._removed(each.path)}
        written = [(each.after, self._versions(each.path)) for each in changed if each.after]
        new = matching(self._ctx, written)
        # If the file matched before too, then only its line endings or permissions were changed.
        old = [(e.before, [new[e.path]]) for e in changed if e.before and e.path in new]
        carried = {each.path for each in changed if each.path not in new and self._carried(each)}
        return deleted | carried | (new.keys() - matching(self._ctx, old).keys())

    def _carried(self, change: Transition) -> bool:
        """Return whether git put the uncommitted edits to a file onto another commit's version."""
        old, new = (self._file(commit, change.path) for commit in (self._start, self._head))
        if old == new or self._written(change.path):
            return False
        versions = old, change.before, new, change.after
        texts = [text_of(self._ctx, self._objects, each) for each in versions]
        if None in texts:
            return False
        old_lines, before, new_lines, after = (Counter((t or b"").splitlines()) for t in texts)
        # The file differs from the new commit by the same lines as it did from the old one.
        return before != old_lines and before + new_lines == after + old_lines

    def _removed(self, path: str) -> bool:
        was_known = any(self._file(commit, path) for commit in (self._start, *self._new_stash))
        return was_known and not self._file(self._head, path) and not self._written(path)

    def _versions(self, path: str) -> list["GitFile"]:
        """Return the versions of a file that are not the turn's own work."""
        own = self._written(path)
        # A merge or a rebase may have mixed the turn's edits into the version at HEAD.
        commits = self._others if own and self._head_is_own else [self._head, *self._others]
        files = (self._file(commit, path) for commit in commits)
        return [file for file in files if file and file not in own]

    def _written(self, path: str) -> list["GitFile | None"]:
        return _committed_versions(self._objects, self._authored, self._prefix + path)

    def _stashed(self, stash: str | None) -> list[str]:
        """Return a stash's commits: one of tracked files, and perhaps one of untracked files."""
        return [stash, *self._objects.parents(stash)[2:]] if stash else []

    def _file(self, commit: str | None, path: str) -> "GitFile | None":
        return self._objects.file(commit, self._prefix + path)


def _committed_versions(
    objects: "GitObjects", commits: Iterable[str], path: str
) -> list["GitFile | None"]:
    """Return the versions of a file that these commits wrote. None stands for a deletion."""
    versions = []
    for commit in commits:
        inherited = [objects.file(parent, path) for parent in objects.parents(commit)] or [None]
        if (file := objects.file(commit, path)) not in inherited:
            versions.append(file)
    return versions


def _git_has_run(repository: Repository, changed: list[Transition]) -> bool:
    """Git never writes a file without writing the index of the repository that holds it."""
    now, previous = repository.position, repository.previous
    if not (now and previous) or (now.commit, now.index_stamp) != (
        previous.commit,
        previous.index_stamp,
    ):
        return True
    folders = {repository.prefix + tree.join(tree.parent(each.path), "") for each in changed}
    return any(map(repository.ignores.is_in_nested_repository, folders))


def without_folders(change: Transition) -> Transition:
    before, after = (e if e and e.kind != "folder" else None for e in (change.before, change.after))
    return Transition(change.path, None if change.hidden else before, after)


def _lfs_pointer(entry: Entry) -> bytes:
    return LFS_POINTER + b"oid sha256:%b\nsize %d\n" % (entry.digest.hex().encode(), entry.size)


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def _blob_ids(size: int, stream: BinaryIO) -> list[str]:
    """Return the ids that git may know a file by: as it is, and with its CRLFs converted."""
    if size <= _MAX_TEXT_BYTES:
        content = stream.read()
        forms = dict.fromkeys([content, content.replace(b"\r\n", b"\n")])
        return list(map(_blob_id, forms))
    digest = hashlib.sha1(b"blob %d\0" % size, usedforsecurity=False)
    while part := stream.read(MIB):
        digest.update(part)
    return [digest.hexdigest()]
