"""What a watch knows of one folder, so that a walk can look at the changed names alone."""

import math
import os
from collections.abc import Collection, Iterator

from turnkeep.workspaces import walker
from turnkeep.workspaces.name_set import NameSet
from turnkeep.workspaces.walker import Contents


class WatchedFolder:
    def __init__(self, watch_id: int) -> None:
        self.watch_id = watch_id
        self.subfolders: dict[str, WatchedFolder] = {}
        # This counts the entries in the folder and under it.
        self.entries = 0
        # The names to look at, each with whether it was written to. None means all names.
        self.touched: dict[str, bool] | None = None
        # These are all the names that walks have found here, and those of them that are hidden.
        self._names = NameSet(())
        self._hidden: set[str] = set()

    def contents(self, fd: int, changed_since_ns: int) -> Contents:
        """Return the names that a walk must look at. Call `walked` when it has."""
        if self.touched is not None and (part := self._part(fd, self.touched, changed_since_ns)):
            return part
        names = os.listdir(fd)
        self.touched, self._names, self._hidden = None, NameSet(names), set()
        return Contents(names)

    def walked(self, hidden: Collection[str], entries: int) -> None:
        self._hidden.update(hidden)
        self.entries = entries

    def _part(self, fd: int, touched: dict[str, bool], since_ns: int) -> Contents | None:
        """Bring the touched names up to date. Return None if only a listing can do that."""
        # A subfolder that is still watched was neither made, moved nor deleted.
        for name in (others := [name for name in touched if name not in self.subfolders]):
            # Where case is ignored, an event may have another spelling of a name.
            if self._names.has_alias(name):
                return None
            if _changed_at(fd, name) is None:
                self._names.discard(name)
            else:
                self._names.add(name)
        # A file that was written and then vanished may still exist here as a hard link.
        if any(written and name not in self._names for name, written in touched.items()):
            for name in self._names:
                if (_changed_at(fd, name) or 0) >= since_ns:
                    touched.setdefault(name, False)
            others = list(touched)
        for name in others:
            for journal in self._journals(name):
                touched.setdefault(journal, False)
        names = [name for name in touched if name in self._names]
        self._hidden.difference_update(touched)
        beside = len(self._names) - len(self._hidden) - len(names)
        under = sum([each.entries for name, each in self.subfolders.items() if name not in touched])
        return Contents(names, list(touched), beside + under)

    def _journals(self, name: str) -> Iterator[str]:
        """Yield the names that must be looked at with `name`, in case it is a database."""
        for suffix in walker.JOURNAL_SUFFIXES:
            if name + suffix in self._names:
                yield name + suffix
                yield from self._journals(name + suffix)


def _changed_at(fd: int, name: str) -> float | None:
    """Return a name's ctime, or None if it is absent. One that can't be seen may have changed."""
    try:
        return os.lstat(name, dir_fd=fd).st_ctime_ns
    except OSError as error:
        return None if error.errno in walker.VANISHED else math.inf
