"""Watching one workspace's outputs with inotify, so that a walk can skip what has not changed.

A folder is watched before it is listed, so each change shows either in that listing or in a later
event. A walk skips a folder only if it is watched and nothing at or under it has changed. In the
others, it looks only at the names that events have given.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, suppress
from stat import S_ISREG

from inotify_simple import Event, INotify, flags

from turnkeep.model import tree
from turnkeep.model.folder_lines import FolderLines
from turnkeep.workspaces import git_ignores, helper_process, walker
from turnkeep.workspaces.git_filter import GitGuide
from turnkeep.workspaces.local_folder import LocalFolder
from turnkeep.workspaces.parallel_walk import ParallelWalk
from turnkeep.workspaces.walker import Contents, Frame, Request, Walked
from turnkeep.workspaces.watched_folder import WatchedFolder

_MOVED = flags.MOVED_FROM | flags.MOVED_TO
_NAME_CHANGED = flags.CREATE | flags.DELETE | _MOVED
# CLOSE_WRITE is the only sign of a write through mmap, and comes once the file is unmapped.
_EVENTS = _NAME_CHANGED | flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
_LOST_TRACK = flags.Q_OVERFLOW | flags.UNMOUNT
_COARSEST_STAMP_NS = 2_000_000_000


class Watch(GitGuide):
    """A watch serves one capture at a time, which calls `drain`, `walk` and then `committed`."""

    def __init__(self, path: str, outputs: str, token: int) -> None:
        self.place = (path, outputs)
        self.pid = os.getpid()
        self._token = token
        # If a folder could not be watched, this is why, and the watch is dropped after the capture.
        self.refusal: OSError | None = None
        self.walked_fully_at = time.monotonic()
        # Captures keep these here, so as not to load a folder's rows whenever one of them changes.
        self.folder_lines: dict[str, FolderLines] = {}
        self._inotify = INotify()
        # A walk has read these events ahead, and they still belong to the next `drain`.
        self._read_ahead: list[Event] = []
        self._folders: dict[str, WatchedFolder] = {}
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
        self._root_inode = 0

    @property
    def changed(self) -> Collection[str] | None:
        """The watched folders that the next walk will enter, or None if it will be a full walk."""
        return self._changed & self._folders.keys() if self._trusted else None

    @property
    def to_list(self) -> list[str] | None:
        """Those of `changed` in which the next walk will look at every name."""
        if (changed := self.changed) is None:
            return None
        return [path for path in changed if self._folders[path].touched is None]

    def distrust(self) -> None:
        """Make the next walk a full one."""
        self._trusted = False

    def has_reported(self, path: str) -> bool:
        """Return whether `path` had an event since the last capture, or its folder is unwatched."""
        return path in self._changed or tree.parent(path) not in self._folders

    def has_same_root(self) -> bool:
        """No event tells that the outputs, or a folder above them, were swapped for another."""
        with suppress(OSError):
            return os.stat(os.path.join(*self.place)).st_ino == self._root_inode
        return False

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
        events, self._read_ahead = self._read_ahead + self._inotify.read(timeout=0), []
        for watch_id, mask, _, name in events:
            if mask & _LOST_TRACK:
                return False
            if (path := self._paths.get(watch_id)) is None:
                continue
            # Either may change what git ignores anywhere under this folder.
            if name == git_ignores.FILE_NAME or (name == ".git" and mask & _NAME_CHANGED):
                self.distrust()
            if name:
                self._touch(tree.join(path, name))
                self._note_write(path, name, mask)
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

    def contents(self, path: str, fd: int) -> Contents:
        if not (folder := self._folders.get(path)):
            return super().contents(path, fd)
        if not self._trusted:
            folder.touched = None
        elif folder.touched is not None:
            self._note_late_moves()
        return folder.contents(fd, self._recent_ns)

    def head(self, path: str, folder: int) -> bytes:
        return self._head(path)

    def read_ignore_file(self, path: str) -> bytes:
        return helper_process.read_small_file(path, self._seconds)

    def walked(self, path: str, found: Walked) -> None:
        if folder := self._folders.get(path):
            folder.walked(found.hidden, found.entries)
            looked_at = folder.subfolders if found.only is None else found.only
            for name in set(looked_at).difference(found.subfolders):
                self._forget(tree.join(path, name))

    @property
    def _recent_ns(self) -> int:
        """Whatever has changed since the last whole capture has at least this ctime."""
        return self._complete_until_ns - _COARSEST_STAMP_NS

    def _walk(self, root: int, request: Request) -> Iterator[Frame]:
        self._again, linked, self._root_inode = [], False, os.fstat(root).st_ino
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
            self._folders[path], self._paths[watch_id] = WatchedFolder(watch_id), path
            if path:
                self._folders[tree.parent(path)].subfolders[tree.name(path)] = self._folders[path]
        elif self._paths[watch_id] != path:  # It moved here after the events were read.
            self._lost_track = True

    def _changed_hard_links(self, root: int, folder: str, listing: list[Frame]) -> list[str]:
        """Return the recently changed files with hard links, whose other names get no event."""
        since = self._recent_ns
        recent = [
            tree.join(folder, name)
            for name, stat, *_ in listing
            if stat[3] >= since and S_ISREG(stat[0])
        ]
        try:
            return [path for path in recent if os.lstat(path, dir_fd=root).st_nlink > 1]
        except OSError:
            return recent

    def _touch(self, path: str) -> None:
        """Make the next walk look at `path`, and so also at the folders above it."""
        self._changed.add(path)
        while path:
            path, _, name = path.rpartition("/")
            self._changed.add(path)
            if (touched := self._touched_in(path)) is not None:
                touched.setdefault(name, False)

    def _note_write(self, folder: str, name: str, mask: int) -> None:
        """Note whether a name has a written file. One that is moved takes that with it."""
        touched = self._touched_in(folder)
        if touched is not None and not mask & (flags.DELETE | flags.ISDIR):
            touched[name] = not mask & flags.MOVED_FROM

    def _note_late_moves(self) -> None:
        """Look at both names of a file that was renamed since `drain`, or it would seem deleted."""
        events = self._inotify.read(timeout=0)
        self._read_ahead += events
        for watch_id, mask, _, name in events:
            path = self._paths.get(watch_id) if mask & _MOVED else None
            if path is not None and (touched := self._touched_in(path)) is not None:
                touched.setdefault(name, False)

    def _touched_in(self, path: str) -> dict[str, bool] | None:
        return folder.touched if (folder := self._folders.get(path)) else None

    def _forget(self, path: str) -> None:
        if folder := self._folders.pop(path, None):
            for name in list(folder.subfolders):
                self._forget(tree.join(path, name))
            if parent := self._folders.get(tree.parent(path)):
                parent.subfolders.pop(tree.name(path), None)
            del self._paths[folder.watch_id]
            self.folder_lines.pop(path, None)
            with suppress(OSError):  # The kernel drops a deleted folder's watch itself.
                self._inotify.rm_watch(folder.watch_id)
