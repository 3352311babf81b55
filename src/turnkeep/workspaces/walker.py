"""Walking an outputs folder. The walk only reads, follows no link, and opens no device or FIFO.

This file imports only the standard library and runs on Python 3.8, so that it can be sent to a
sandbox as it is. `walk` yields frames of plain data:

    ("root", device)
    ("folder", path, signature or None, [(name, stat, settled, link target or None), ...])
    ("only", path, [name, ...])
    ("gap", path, reason)
    ("hidden", path, reason)
    ("end", the number of frames before this one)

The journals of a SQLite database are not listed, and their times count as the database's own.

A folder gets no frame if its signature (a hash of its listing) matches the one in the request.
"only" follows a folder's frame if that covers only some names, because the guide knew the rest to
be unchanged. A walk that can't finish yields ("failed", reason) in place of "end".
"""

from __future__ import annotations

import errno
import hashlib
import marshal
import operator
import os
import re
import time
from contextlib import closing
from functools import lru_cache
from stat import S_ISDIR, S_ISLNK, S_ISREG
from typing import Any, Collection, Generator, Iterator, NamedTuple, Sequence, Tuple

Frame = Tuple[Any, ...]
# The fields are the mode, size, mtime and ctime in nanoseconds, and inode.
Stat = Tuple[int, int, int, int, int]

# Timestamps are coarse, so a file that changed this recently can change again unnoticed.
SETTLING_NS = 2_000_000_000
MIB = 1024**2
MAX_SMALL_FILE_BYTES = 4 * MIB
TOOL_MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
SQLITE_MAGIC = b"SQLite format 3\0"
JOURNAL_SUFFIXES = ("-wal", "-journal", "-shm")
# Journals start with these. A rollback journal has zeros before its sync and after its commit.
JOURNAL_MAGIC = (b"\x37\x7f\x06", b"\xd9\xd5\x05", b"\x18\xe2\x2d", bytes(8))
# These reasons for hiding a file depend on its content, or on that of the file beside it.
JOURNAL = "it is kept as part of its database"
JOURNAL_OF_HIDDEN = "it is the journal of a hidden database"
PRIVATE_KEY = "a .key file that is not a Keynote deck"
# Opening a name without following links raises these if it is no longer what was listed.
VANISHED = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)

_OPEN_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_ZIP_MAGIC = b"PK\3\4"
_mode_of = operator.itemgetter(0)
stat_data = operator.attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")


class Rule(NamedTuple):
    # This regex must match all of `prefix` plus the path, which ends in "/" for a folder.
    pattern: str
    prefix: str
    # These are literal texts, separated by "|". Every match has one of them in "/name/", ignoring
    # case. Most folders contain none of them, and so skip the regex.
    needle: str
    hides: bool
    origin: str


class Request(NamedTuple):
    rules: Sequence[Rule]
    signatures: dict[str, str]
    max_entries: int
    max_depth: int
    seconds: float
    # Report every hidden path, and not only those that no rule explains.
    explain: bool = False
    # If this is given, look only at these paths, which must include the folders above each. "a/b/"
    # means everything directly in that folder, and "" means everything at the top.
    only: Collection[str] | None = None
    settling_ns: int = SETTLING_NS
    # In a git repository on this host, these are the fields of a `git_filter.GitView`.
    git: Sequence[Any] | None = None
    # If this is false, a rule that un-hides a path only takes back the rules before it.
    may_unhide: bool = True


class Contents(NamedTuple):
    """The names to look at in a folder."""

    names: list[str]
    # If the rest is known to be unchanged, this has `names` and those that may have been deleted.
    only: list[str] | None = None
    # This counts the entries at and under the rest.
    skipped: int = 0


class Walked(NamedTuple):
    """What a walk found among a folder's `Contents`."""

    only: list[str] | None
    subfolders: list[str]
    hidden: Collection[str]
    # This counts all the entries in the folder and under it.
    entries: int


class Matcher:
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules = [(re.compile(rule.pattern, re.DOTALL), rule) for rule in reversed(rules)]
        self._needles = _searches("|".join(rule.needle for rule in rules))

    def deciding(self, path: str, is_folder: bool) -> Rule | None:
        """Return the last rule that matches `path` itself, assuming its folders are visible."""
        if not self.suspects([path.rpartition("/")[2]]):
            return None
        subject = path + "/" if is_folder else path
        for pattern, rule in self._rules:
            if pattern.fullmatch(rule.prefix + subject):
                return rule
        return None

    def suspects(self, names: list[str]) -> list[str]:
        """Return those of a folder's names that a rule might match."""
        text, suspects = ("/" + "/".join(names) + "/").casefold(), set()
        for needles in self._needles:
            index, start = -1, 0
            while index + 1 < len(names) and (found := needles.search(text, start)):
                index += text.count("/", start, found.start() + 1)
                suspects.add(names[index])
                start = text.index("/", found.start() + 1)
        return list(suspects)


@lru_cache(maxsize=32)
def _searches(needles: str) -> list[re.Pattern[str]]:
    """Compile one search for each first character, which is far faster than a single search."""
    by_start: dict[str, list[str]] = {}
    for needle in needles.casefold().split("|"):
        by_start.setdefault(needle[:1], []).append(re.escape(needle))
    return [re.compile("|".join(each)) for each in by_start.values()]


def is_settled(stat: Stat, now: int, settling_ns: int = SETTLING_NS) -> bool:
    """Return whether any change after `now` is sure to show in the stat data."""
    return now - stat[3] > settling_ns and abs(now - stat[2]) > settling_ns


def regular_file_stat(folder: int, name: str) -> Stat | None:
    try:
        stat: Stat = stat_data(os.lstat(name, dir_fd=folder))
    except OSError:
        return None
    return stat if S_ISREG(stat[0]) else None


def with_journals(folder: int, name: str, stat: Stat) -> Stat:
    """Return a database's stat data, with the latest times among it and its journals."""
    journals = (regular_file_stat(folder, name + suffix) for suffix in ("-wal", "-journal"))
    stats = [stat, *filter(None, journals)]
    return stat[0], stat[1], max(s[2] for s in stats), max(s[3] for s in stats), stat[4]


def database_of(path: str) -> str | None:
    """Return the path of the database if `path` is named like a journal, or else None."""
    return path.rpartition("-")[0] if path.endswith(JOURNAL_SUFFIXES) else None


def open_folder(path: str, parent: int | None = None) -> int:
    return os.open(path, _OPEN_FOLDER, dir_fd=parent)


def descend(start: int, path: str) -> int:
    """Open the folder at `path` under `start`, without following any link."""
    folder = os.dup(start)
    for name in filter(None, path.split("/")):
        try:
            child = open_folder(name, folder)
        finally:
            os.close(folder)
        folder = child
    return folder


class Guide:
    """Observes a walk, and may let it skip folders and files. This base class skips nothing."""

    backwards = False

    def unchanged(self, path: str) -> int | None:
        """Return the number of entries under a folder if it is known to be unchanged, or None."""
        return None

    def entering(self, path: str, fd: int) -> None:
        """Take note that the folder is about to be listed."""

    def contents(self, path: str, fd: int) -> Contents:
        return Contents(os.listdir(fd))

    def head(self, path: str, folder: int) -> bytes:
        """Return the first bytes of the file at `path` in `folder`, or b"" if it is unreadable."""
        try:
            with closing(OpenFile(folder, path.rpartition("/")[2])) as file:
                return file.head()
        except OSError:
            return b""

    def git_filter(self, view: Sequence[Any]) -> Any:
        """Return a `GitFilter` for the request's `git`. A walk in a sandbox has none."""
        return None

    def walked(self, path: str, found: Walked) -> None:
        """Take note that a folder is done."""


def walk(root: int, request: Request, guide: Guide | None = None) -> Iterator[Frame]:
    yield ("root", str(os.fstat(root).st_dev))
    count, guide = 1, guide or Guide()
    try:
        guide.entering("", root)
        for frame in _Walk(request, guide).folder(root, "", guide.contents("", root), depth=0):
            yield frame
            count += 1
    except _LimitPassed as limit:
        yield ("failed", str(limit))
    else:
        yield ("end", count)


class _LimitPassed(Exception):
    pass


class _Walk:
    def __init__(self, request: Request, guide: Guide) -> None:
        self._request = request
        self._guide = guide
        self._matcher = Matcher(request.rules)
        self._deadline = time.monotonic() + request.seconds
        self._now = time.time_ns()
        self._entries = 0
        self._git = guide.git_filter(request.git) if request.git else None

    def folder(self, fd: int, path: str, contents: Contents, depth: int) -> Iterator[Frame]:
        prefix, names = path + "/" if path else "", contents.names
        text = "/".join(names).lower() + "/"
        journal_names = _ending_in(JOURNAL_SUFFIXES, names, text)
        is_whole = contents.only is None
        if (only := self._request.only) is not None and prefix not in only:
            names, is_whole = [name for name in names if prefix + name in only], False
        decided = self._decide(fd, prefix, names)
        journals = [name for name in journal_names if self._is_journal(fd, prefix, name)]
        hidden = {name: rule.origin for name, rule in decided.items() if rule.hides}
        hidden.update(dict.fromkeys(journals, JOURNAL))
        if self._request.explain:
            yield from (("hidden", prefix + name, reason) for name, reason in hidden.items())
        by_git, git_signature = self._hidden_by_git(fd, path, names, decided, is_whole)
        for name in by_git.keys() - hidden.keys():
            hidden[name] = by_git[name]
            yield ("hidden", prefix + name, by_git[name])
        for suspects, is_secret, reason in (
            (_ending_in((".key",), names, text), self._is_private_key, PRIVATE_KEY),
            (journal_names, self._is_journal_of_hidden, JOURNAL_OF_HIDDEN),
        ):
            for name in suspects:
                if not (name in decided or name in hidden) and is_secret(fd, prefix, name):
                    hidden[name] = reason
                    yield ("hidden", prefix + name, reason)
        if hidden:
            names = [name for name in names if name not in hidden]
        entries_before = self._entries
        self._check_limits(len(names) + contents.skipped)

        gaps: dict[str, str] = {}
        children = _stat_all(fd, names, gaps)
        for name in {journal.rpartition("-")[0] for journal in journals} & children.keys():
            children[name] = with_journals(fd, name, children[name])
        others = _not_regular(children)
        for name in reversed(others) if self._guide.backwards else others:
            mode = children[name][0]
            if S_ISDIR(mode):
                # A folder's own times also change with its hidden files, so they are left out.
                children[name] = (mode, 0, 0, 0, 0)
                try:
                    if not (yield from self._enter(fd, prefix, name, name in decided, depth + 1)):
                        del children[name]
                except OSError as error:
                    del children[name]
                    _note_gap(gaps, name, error)
            elif not S_ISLNK(mode):
                del children[name]
                if self._request.explain:
                    yield ("hidden", prefix + name, "not a file, folder or link")

        # Version 2 of marshal depends on the values alone, not on which objects they share.
        signature = hashlib.sha256(marshal.dumps(children, 2)).hexdigest()[:32] + git_signature
        if gaps or contents.only is not None or signature != self._request.signatures.get(path):
            yield from self._report(fd, path, signature, children, contents.only, gaps)
        subfolders = [name for name in others if name in children and S_ISDIR(children[name][0])]
        entries = self._entries - entries_before
        self._guide.walked(path, Walked(contents.only, subfolders, hidden, entries))

    def _report(
        self,
        fd: int,
        path: str,
        signature: str,
        children: dict[str, Stat],
        only: list[str] | None,
        gaps: dict[str, str],
    ) -> Iterator[Frame]:
        listing = list(self._list(fd, children, gaps))
        whole = only is None and not gaps and len(listing) == len(children)
        trusted = whole and all(child[2] for child in listing)
        yield ("folder", path, signature if trusted else None, listing)
        if only is not None:
            yield ("only", path, only)
        prefix = path + "/" if path else ""
        yield from (("gap", prefix + name, reason) for name, reason in gaps.items())

    def _enter(
        self, parent: int, prefix: str, name: str, wanted: bool, depth: int
    ) -> Generator[Frame, None, bool]:
        """Walk a subfolder, and return whether it is visible."""
        if depth > self._request.max_depth:
            raise OSError(0, f"more than {self._request.max_depth} folders deep (max_depth)")
        if (entries := self._guide.unchanged(prefix + name)) is not None:
            self._check_limits(entries)
            return True
        fd = open_folder(name, parent)
        try:
            self._guide.entering(prefix + name, fd)
            contents = self._guide.contents(prefix + name, fd)
            marker = next((marker for marker in TOOL_MARKERS if marker in contents.names), None)
            if marker and not wanted:
                yield ("hidden", prefix + name, f"holds {marker}")
                return False
            yield from self.folder(fd, prefix + name, contents, depth)
            return True
        finally:
            os.close(fd)

    def _decide(self, fd: int, prefix: str, names: list[str]) -> dict[str, Rule]:
        decided = {}
        for name in self._matcher.suspects(names):
            rule = self._matcher.deciding(prefix + name, False)
            as_folder = self._matcher.deciding(prefix + name, True)
            if as_folder is not rule and _is_folder(fd, name):
                rule = as_folder
            if rule and (rule.hides or self._request.may_unhide):
                decided[name] = rule
        return decided

    def _hidden_by_git(
        self, fd: int, path: str, names: list[str], decided: dict[str, Rule], is_whole: bool
    ) -> tuple[dict[str, str], str]:
        """Return what to hide on git's account, and an ending for the folder's signature.

        The ending says that these names and patterns hide nothing, which spares the next walk
        from matching them again.
        """
        if not self._git:
            return {}, ""
        prefix = path + "/" if path else ""
        ending = self._git.signature(prefix, names) if is_whole else ""
        if ending and self._request.signatures.get(path, "").endswith(ending):
            return {}, ending
        wanted = {name for name, rule in decided.items() if not rule.hides}
        hidden = self._git.hidden(prefix, names, wanted, lambda name: _is_folder(fd, name))
        return hidden, "" if hidden or wanted else ending

    def _is_journal(self, fd: int, prefix: str, name: str) -> bool:
        database = database_of(name)
        return bool(
            database
            and regular_file_stat(fd, name)
            and regular_file_stat(fd, database)
            and self._guide.head(prefix + database, fd) == SQLITE_MAGIC
        )

    def _is_journal_of_hidden(self, fd: int, prefix: str, name: str) -> bool:
        """Detect the journal of a hidden database. It holds the same rows, and may outlast it."""
        database = database_of(name)
        rule = self._matcher.deciding(prefix + database, False) if database else None
        return bool(
            rule
            and rule.hides
            and regular_file_stat(fd, name)
            and self._guide.head(prefix + name, fd).startswith(JOURNAL_MAGIC)
        )

    def _is_private_key(self, fd: int, prefix: str, name: str) -> bool:
        """Tell a key from a Keynote deck, which also ends in .key but is a zip or a folder."""
        is_file = regular_file_stat(fd, name) is not None
        return is_file and not self._guide.head(prefix + name, fd).startswith(_ZIP_MAGIC)

    def _list(self, fd: int, children: dict[str, Stat], gaps: dict[str, str]) -> Iterator[Frame]:
        for name, stat in children.items():
            mode, settled = stat[0], is_settled(stat, self._now, self._request.settling_ns)
            try:
                yield name, stat, settled, os.readlink(name, dir_fd=fd) if S_ISLNK(mode) else None
            except OSError as error:
                _note_gap(gaps, name, error)

    def _check_limits(self, entries: int) -> None:
        self._entries += entries
        if self._entries > self._request.max_entries:
            raise _LimitPassed(
                f"The outputs hold more than {self._request.max_entries:,} entries. "
                "Hide some in .turnkeepignore, or raise max_entries."
            )
        if time.monotonic() > self._deadline:
            raise _LimitPassed(
                f"The walk took longer than {self._request.seconds:g} s. "
                "Hide large folders in .turnkeepignore, or raise walk_seconds."
            )


def _ending_in(suffixes: tuple[str, ...], names: list[str], text: str) -> list[str]:
    """Filter names by suffix. Searching `text`, the joined names, rules out most folders fast."""
    for suffix in suffixes:
        if suffix + "/" in text:
            return [name for name in names if name.lower().endswith(suffixes)]
    return []


def _stat_all(fd: int, names: list[str], gaps: dict[str, str]) -> dict[str, Stat]:
    # Nearly all of a walk's time is spent in this loop.
    stats, lstat = {}, os.lstat
    for name in names:
        try:
            stats[name] = stat_data(lstat(name, dir_fd=fd))
        except OSError as error:
            _note_gap(gaps, name, error)
    return stats


def _not_regular(children: dict[str, Stat]) -> list[str]:
    # A folder has few distinct modes, and most folders hold only files.
    modes = {mode for mode in set(map(_mode_of, children.values())) if not S_ISREG(mode)}
    return [name for name, stat in children.items() if stat[0] in modes] if modes else []


def _is_folder(fd: int, name: str) -> bool:
    try:
        return S_ISDIR(os.lstat(name, dir_fd=fd).st_mode)
    except OSError:
        return False


def _note_gap(gaps: dict[str, str], name: str, error: OSError) -> None:
    if error.errno not in VANISHED:
        gaps[name] = error.strerror or str(error)


def read_small_file(path: str) -> bytes:
    """Read a regular file, without following a link. Return b"" if it is large or unreadable."""
    try:
        with closing(OpenFile(None, path)) as file:
            return file.read(file.stat[1]) if file.stat[1] <= MAX_SMALL_FILE_BYTES else b""
    except OSError:
        return b""


class OpenFile:
    """A regular file, read up to the size that it had when it was opened."""

    is_database = False

    def __init__(self, folder: int | None, name: str) -> None:
        # O_NONBLOCK avoids waiting if a FIFO has replaced the file since the walk.
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
        self.fd = os.open(name, flags, dir_fd=folder)
        try:
            self.stat: Stat = stat_data(os.fstat(self.fd))
            if not S_ISREG(self.stat[0]):
                raise FileNotFoundError(errno.ENOENT, "no longer a regular file")
        except OSError:
            self.close()
            raise
        self._left = self.stat[1]

    def read(self, size: int) -> bytes:
        size = min(size, self._left)
        data = os.read(self.fd, size) if size else b""
        while len(data) < size and (more := os.read(self.fd, size - len(data))):
            data += more
        self._left -= len(data)
        return data

    def head(self) -> bytes:
        """Return enough of the file's first bytes to tell its format."""
        return os.pread(self.fd, len(SQLITE_MAGIC), 0)

    def changed(self) -> bool:
        return bool(stat_data(os.fstat(self.fd)) != self.stat)

    def close(self) -> None:
        os.close(self.fd)
