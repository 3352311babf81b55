"""A worktree's baseline: its files as git checked them out, so that only real edits are changes.

Files that still match the commit are taken as the walk found them, and only the others are read
from git.
"""

import os
from collections.abc import Generator, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from stat import S_IFDIR, S_IFLNK, S_IFREG, S_ISLNK, S_IXUSR
from typing import TYPE_CHECKING

from turnkeep.capture import comparison, git_marks, manifest
from turnkeep.capture.ignore_rules import Hidden
from turnkeep.capture.ingest import Ingest
from turnkeep.capture.manifest import Listing, Manifest, Seen
from turnkeep.capture.repository import Repository
from turnkeep.context import Context
from turnkeep.model import tree
from turnkeep.model.tree import Entry
from turnkeep.model.units import MIB
from turnkeep.workspaces import summary_file
from turnkeep.workspaces.guest_replies import WholeFile

if TYPE_CHECKING:
    from turnkeep.workspaces.git_objects import GitFile, GitObjects

# libgit2 holds a whole file in memory, so a larger one is listed but not stored.
_MAX_BYTES = 64 * MIB


def rewind(
    ctx: Context,
    repository: Repository,
    commit: str,
    seen: Manifest,
    hidden: Hidden,
    ingest: Ingest,
) -> Manifest:
    """Return the manifest as it would be for `commit`, and make `ingest.copies` agree with it."""
    on_disk = {
        tree.join(folder, name): each
        for folder, listing in seen.listings.items()
        for name, each in listing.children.items()
    }
    with repository.objects() as objects:
        prefix = repository.prefix
        found = ((path, objects.file(commit, prefix + path)) for path in on_disk)
        committed = {path: file for path, file in found if file}
        edited = _edited(ctx, committed, on_disk, ingest.copies)
        is_sparse = repository.checkout.is_sparse()
        for full_path, file in objects.files(commit, prefix.removesuffix("/")):
            path = full_path.removeprefix(prefix)
            if path not in on_disk and not (
                path in summary_file.NAMES
                or hidden.covers(path, is_folder=False)
                or tree.within(path, seen.gaps)
                or (is_sparse and tree.parent(path) not in seen.listings)
            ):
                edited[path] = file
        files = {path: on_disk[path] for path in committed}
        files |= _Originals(ctx, objects, edited, ingest).store(on_disk)
        return replace(seen, listings=_listings(files, on_disk, seen.listings))
    return seen


def _edited(
    ctx: Context,
    committed: Mapping[str, "GitFile"],
    on_disk: Mapping[str, Seen],
    copies: comparison.Copies,
) -> dict[str, "GitFile"]:
    """Return the committed files that differ on disk. One that was not stored may not differ."""
    pairs, edited = [], {}
    for path, file in committed.items():
        target = on_disk[path].target
        entry = comparison.link_entry(path, target) if target else copies.get(path)
        if isinstance(entry, Entry) and entry.content == "stored":
            pairs.append((entry, [file]))
        elif on_disk[path].kind == "folder":
            edited[path] = file
    same = git_marks.matching(ctx, pairs)
    return edited | {entry.path: files[0] for entry, files in pairs if entry.path not in same}


class _Originals:
    """Reads edited and deleted files from git, for `Ingest` to store like any others."""

    def __init__(
        self, ctx: Context, objects: "GitObjects", files: Mapping[str, "GitFile"], ingest: Ingest
    ) -> None:
        self._ctx, self._objects, self._files, self._ingest = ctx, objects, files, ingest
        self._listed: dict[str, Seen] = {}

    def store(self, on_disk: Mapping[str, Seen]) -> dict[str, Seen]:
        listed = self._listed
        to_copy = {}
        for path, file in self._files.items():
            content = self._content(path, file)
            if S_ISLNK(file.mode) and content:
                listed[path] = _seen("link", S_IFLNK, len(content), os.fsdecode(content))
                continue
            mode = 0o755 if file.mode & S_IXUSR else 0o644
            now = on_disk.get(path)
            if now and now.kind == "file" and (now.mode ^ mode) & S_IXUSR == 0:
                mode = now.mode
            listed[path] = _seen("file", S_IFREG | mode, len(content or b""))
            if content is None or content.startswith(git_marks.LFS_POINTER):
                digest = sha256(b"listed\0" + file.blob.encode()).digest()
                self._ingest.copies[path] = Entry(path, "file", 0, digest, content="listed")
            else:
                to_copy[path] = listed[path]
        self._ingest.copy(self, to_copy, {})
        return listed

    def read(self, paths: Sequence[str], seconds: float) -> Generator[WholeFile, None, None]:
        for path in paths:
            content = self._content(path, self._files[path]) or b""
            yield WholeFile((S_IFREG | self._listed[path].mode, len(content), 0, 0, 0), content)

    def _content(self, path: str, file: "GitFile") -> bytes | None:
        """Return the committed bytes, with CRLFs if the edited file has them throughout."""
        content, now = self._objects.content(file, _MAX_BYTES), self._ingest.copies.get(path)
        if content and b"\r" not in content and isinstance(now, Entry) and now.content == "stored":
            with self._ctx.objects.open(now.digest) as stream:
                start = stream.read(MIB)
            if b"\0" not in content and 0 < start.count(b"\r\n") == start.count(b"\n"):
                return content.replace(b"\n", b"\r\n")
        return content


def _seen(kind: tree.Kind, mode: int, size: int, target: str | None = None) -> Seen:
    return Seen(kind, size, manifest.stamp((mode, size, 0, 0, 0)), False, target)


def _listings(
    files: Mapping[str, Seen], on_disk: Mapping[str, Seen], walked: Mapping[str, Listing]
) -> dict[str, Listing]:
    """Arrange files in folders. A folder that is just as the walk found it keeps its signature."""
    folders: dict[str, dict[str, Seen]] = {"": {}}
    for path, each in files.items():
        while path:
            folder, _, name = path.rpartition("/")
            is_known = folder in folders
            folders.setdefault(folder, {})[name] = each
            path, each = "" if is_known else folder, on_disk.get(folder, each)
            if each.kind != "folder":
                each = _seen("folder", S_IFDIR | 0o755, 0)
    same = {at: each for at, each in walked.items() if each.children == folders.get(at)}
    return {folder: Listing(children) for folder, children in folders.items()} | same
