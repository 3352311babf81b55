"""Watching one workspace's outputs with inotify, so that a walk can skip what has not changed.

A folder is watched before it is listed, so each change shows either in that listing or in a later
event. A walk skips a folder only if it is watched and nothing at or under it has changed. It skips
a file only if no event has named it.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from stat import S_ISREG

from inotify_simple import INotify, flags

from turnkeep.model import tree
from turnkeep.workspaces import git_ignores, helper_process, walker
from turnkeep.workspaces.git_filter import GitGuide
from turnkeep.workspaces.local_folder import LocalFolder
from turnkeep.workspaces.parallel_walk import ParallelWalk
from turnkeep.workspaces.walker import Frame, Request

_NAME_CHANGED = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
# CLOSE_WRITE is the only sign of a write through mmap, and comes once the file is unmapped.
_EVENTS = _NAME_CHANGED | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
_LOST_TRACK = flags.Q_OVERFLOW | flags.UNMOUNT
_COARSEST_STAMP_NS = 2_000_000_000


@dataclass
class _Folder:
    watch_id: int
    subfolders: dict[str, "_Folder"] = field(default_factory=dict)
    # This counts the entries in the folder and under it.
    entries: int = 0
    # The names to look at, each with whether it was written to. None means all names.
    touched: dict[str, bool] | None = None
    # The names last listed, joined by slashes, since a set would keep an object for every file.
    names: str = ""


class Watch(GitGuide):
    """A watch serves one capture at a time, which calls `drain`, `walk` and then `committed`."""

    def __init__(self, path: str, outputs: str, token: int) -> None:
        self.place = (path, outputs)
        self.pid = os.getpid()
        self._token = token
        # If a folder could not be watched, this is why, and the watch is dropped after the capture.
        self.refusal: OSError | None = None
        self.walked_fully_at = time.monotonic()
        self._inotify = INotify()
        self._folders: dict[str, _Folder] = {}
        self._paths: dict[int, str] = {}
        # These are the changed paths of any kind, and the folders above them.
        self._changed: set[str] = set()
        # The next walk must look at these too, although no event will name them.
        self._again: list[str] = []
        self._trusted = self._lost_track = False
        self._drained_ns = self._complete_until_ns = time.time_ns()
        # These are the rules and depth limit that decided which folders are watched.
        self._view: object = None
        self._parallel: ParallelWalk | None = None
        self._head: Callable[[str], bytes]
        self._seconds = 0.0

    @property
    def changed(self) -> Collection[str] | None:
        """The watched folders that the next walk will list, or None if it will be a full walk."""
        return self._changed & self._folders.keys() if self._trusted else None

    def distrust(self) -> None:
        """Make the next walk a full one."""
        self._trusted = False

    def has_reported(self, path: str) -> bool:
        """Return whether an event since the last capture has named `path` or a path under it."""
        return path in self._changed

    def suspect(self, path: str) -> None:
        """Make the next walk look at `path`, and at all that is directly in it."""
        if folder := self._folders.get(path):
            folder.touched = None
        self._touch(path)

    def note_token(self, token: int) -> None:
        """Note the slot's token. A skipped number means that another process held the slot."""
        if token not in (self._token, self._token + 1):
            self.distrust()
        self._token = token

    def drain(self) -> bool:
        """Read the queued events. Return False if the watch has lost track of changes."""
        if self._lost_track:
            return False
        self._drained_ns = time.time_ns()
        for watch_id, mask, _, name in self._inotify.read(timeout=0):
            if mask & _LOST_TRACK:
                return False
            if (path := self._paths.get(watch_id)) is None:
                continue
            if name == git_ignores.FILE_NAME:  # It may hide files anywhere under this folder.
                self.distrust()
            if name:
                self._touch(tree.join(path, name), written=not mask & flags.MOVED_FROM)
                if database := walker.database_of(name):
                    self._touch(tree.join(path, database))
            else:  # The folder itself changed, and a new mode may hide or reveal all of it.
                self.suspect(path)
            if mask & flags.IGNORED:
                self._forget(path)
            elif mask & flags.ISDIR and mask & _NAME_CHANGED:
                self._forget(tree.join(path, name))
        return True

    def walk(self, request: Request, head: Callable[[str], bytes]) -> Iterator[Frame]:
        """Walk the outputs. Afterwards `changed` is None if the walk was full or is unreliable.

        This runs in the caller's process, so it opens only folders, and reads files with `head`.
        """
        self._head, self._seconds = head, request.seconds
        return LocalFolder(*self.place, self._walk).walk(request)

    def committed(self, gaps: Iterable[str], *, whole: bool) -> None:
        """Note that the ledger now has what the walk saw, or only part of it unless `whole`."""
        if not self._trusted:
            self._trusted, self.walked_fully_at = True, time.monotonic()
        if whole:
            for path in self._changed & self._folders.keys():
                self._folders[path].touched = {}
            self._changed, self._complete_until_ns = set(), self._drained_ns
        # Every capture must report these again, and a gap can become readable without an event.
        for path in (*gaps, *self._again):
            self._touch(path)

    def close(self) -> None:
        self._inotify.close()

    def unchanged(self, path: str) -> int | None:
        by_worker = self._parallel.unchanged(path) if self._parallel else None
        if path in self._changed or path not in self._folders:
            return None
        return self._folders[path].entries if self._trusted else by_worker

    def entering(self, path: str, fd: int) -> None:
        self._changed.add(path)
        if not (self.refusal or self._lost_track):
            try:
                self._add(path, fd)
            except OSError as error:
                self.refusal = error
        if self.refusal or self._lost_track:
            self._folders.clear()  # The rest of this walk then skips nothing.

    def head(self, path: str, folder: int) -> bytes:
        return self._head(path)

    def read_ignore_file(self, path: str) -> bytes:
        return helper_process.read_small_file(path, self._seconds)

    def untouched(self, path: str, names: list[str]) -> dict[str, int]:
        if not (folder := self._folders.get(path)):
            return {}
        known, folder.names = folder.names, "/".join(names)
        if folder.touched is None:
            return {}
        kept = dict.fromkeys(names, 0)
        # A file that was written and then vanished may still exist under another name, as a hard
        # link or in a different letter case.
        vanished = any(written and name not in kept for name, written in folder.touched.items())
        if vanished or not self._trusted:
            folder.touched = None
            return {}
        kept |= {name: each.entries for name, each in folder.subfolders.items() if name in kept}
        # A name that appeared after the events were read may belong to a renamed file.
        for name in (*folder.touched, *kept.keys() - known.split("/")):
            kept.pop(name, None)
        return kept

    def walked(self, path: str, names: Collection[str], entries: int) -> None:
        if folder := self._folders.get(path):
            for name in folder.subfolders.keys() - names:
                self._forget(tree.join(path, name))
            folder.entries = entries

    def _walk(self, root: int, request: Request) -> Iterator[Frame]:
        self._again, linked = [], False
        view = (request.rules, request.max_depth, request.git, request.may_unhide)
        # A worker can't add watches, so it is used only if they are all in place already.
        in_place, self._view = view == self._view, view
        self._trusted &= in_place
        with closing(ParallelWalk(root, request)) as parallel:
            self._parallel = parallel if in_place and not self._trusted else None
            for frame in walker.walk(root, request, self):
                if frame[0] == "hidden":
                    self._again.append(frame[1])
                elif frame[0] == "folder" and self._trusted:
                    linked = linked or bool(self._changed_hard_links(root, frame[1], frame[3]))
                elif frame[0] == "folder" and not in_place:
                    # These may have been written while unwatched, after another link was listed.
                    self._again += self._changed_hard_links(root, frame[1], frame[3])
                elif frame[0] == "end" and linked:
                    self.distrust()
                yield frame

    def _add(self, path: str, fd: int) -> None:
        # Watch by descriptor, since the path may lead elsewhere by now.
        watch_id = self._inotify.add_watch(f"/proc/self/fd/{fd}", _EVENTS)
        if watch_id not in self._paths:
            self._forget(path)  # Another folder may have been here.
            self._folders[path], self._paths[watch_id] = _Folder(watch_id), path
            if path:
                self._folders[tree.parent(path)].subfolders[tree.name(path)] = self._folders[path]
        elif self._paths[watch_id] != path:  # It moved here after the events were read.
            self._lost_track = True

    def _changed_hard_links(self, root: int, folder: str, listing: list[Frame]) -> list[str]:
        """Return the recently changed files with hard links, whose other names get no event."""
        since = self._complete_until_ns - _COARSEST_STAMP_NS
        recent = [
            tree.join(folder, name)
            for name, stat, *_ in listing
            if stat[3] >= since and S_ISREG(stat[0])
        ]
        try:
            return [path for path in recent if os.lstat(path, dir_fd=root).st_nlink > 1]
        except OSError:
            return recent

    def _touch(self, path: str, *, written: bool = False) -> None:
        """Make the next walk look at `path`, and so also at the folders above it."""
        self._changed.add(path)
        while path:
            path, _, name = path.rpartition("/")
            self._changed.add(path)
            if (folder := self._folders.get(path)) and folder.touched is not None:
                folder.touched[name] = written
            written = False

    def _forget(self, path: str) -> None:
        if folder := self._folders.pop(path, None):
            for name in list(folder.subfolders):
                self._forget(tree.join(path, name))
            if parent := self._folders.get(tree.parent(path)):
                parent.subfolders.pop(tree.name(path), None)
            del self._paths[folder.watch_id]
            with suppress(OSError):  # The kernel drops a deleted folder's watch itself.
                self._inotify.rm_watch(folder.watch_id)
