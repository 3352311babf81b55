"""The manifest: what one walk saw. An incomplete or malformed walk is rejected as a whole."""

import struct
from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from functools import cached_property
from os import fsdecode, fsencode
from stat import S_IFDIR, S_IFLNK, S_IFMT, S_IFREG, S_IMODE
from typing import NamedTuple

from turnkeep.errors import CaptureFailed
from turnkeep.model import tree
from turnkeep.workspaces.walker import Frame, Stat

_KINDS: dict[int, tree.Kind] = {S_IFREG: "file", S_IFLNK: "link", S_IFDIR: "folder"}
_STAMP = struct.Struct("<IqQQQ")
_MAX_NAME_LENGTH = 512
_64_BITS = 2**64 - 1


class Seen(NamedTuple):
    """A file, link or folder as the walk listed it. `stamp` is its packed stat data."""

    kind: tree.Kind
    size: int
    stamp: bytes
    # True if it is old enough that any later change is sure to give it a different stamp.
    settled: bool
    target: str | None = None

    @property
    def mode(self) -> int:
        return S_IMODE(_STAMP.unpack(self.stamp)[0])

    @property
    def changed_at(self) -> float:
        """Its ctime, in seconds."""
        return int(_STAMP.unpack(self.stamp)[3]) / 1e9


@dataclass(frozen=True)
class Listing:
    """A folder's visible children, except for those that could not be read."""

    children: Mapping[str, Seen]
    signature: str | None = None
    # If this is set, the listing covers only these names.
    only: frozenset[str] | None = None

    def missing(self, names: Set[str]) -> Set[str]:
        """Return those of `names` that are now deleted, hidden or unreadable."""
        spoken_of = names if self.only is None else self.only & names
        return spoken_of - self.children.keys()


@dataclass(frozen=True)
class Manifest:
    """The result of a walk. A folder with no listing has the same children as before."""

    device: str
    listings: Mapping[str, Listing]
    gaps: Mapping[str, str]
    hidden: Mapping[str, str]

    @cached_property
    def dirty(self) -> frozenset[str]:
        """The folders in or under which something may have changed."""
        return _with_ancestors(self.listings)

    def narrowed_to(self, paths: Collection[str]) -> "Manifest":
        """Return a manifest that covers only what is at and under `paths`."""
        tops, route = frozenset(paths), _with_ancestors(paths)
        listings = {path: each for path, each in self.listings.items() if tree.within(path, tops)}
        on_route: dict[str, list[str]] = {}
        for path in route - {""}:
            on_route.setdefault(tree.parent(path), []).append(tree.name(path))
        for folder in (route & self.listings.keys()) - listings.keys():
            seen, covered = self.listings[folder].children, self.listings[folder].only
            only = frozenset(
                name
                for name in on_route[folder]
                if tree.join(folder, name) in tops or (name in seen and seen[name].kind == "folder")
                if covered is None or name in covered
            )
            children = {name: seen[name] for name in only & seen.keys()}
            listings[folder] = Listing(children, None, only)
        gaps = {at: why for at, why in self.gaps.items() if at in route or tree.within(at, tops)}
        return replace(self, listings=listings, gaps=gaps)


def stamp(stat: Stat) -> bytes:
    mode, size, mtime, ctime, inode = stat
    return _STAMP.pack(mode, size, mtime & _64_BITS, ctime & _64_BITS, inode & _64_BITS)


def parse(frames: Iterable[Frame]) -> Manifest:
    """Check and collect the walker's frames."""
    device: str | None = None
    listings: dict[str, Listing] = {}
    gaps: dict[str, str] = {}
    hidden: dict[str, str] = {}
    for count, frame in enumerate(frames):
        match frame:
            case ("root", str(name)) if count == 0:
                device = name
            case ("folder", str(path), signature, list(children)) if (
                path == "" or _is_path(path)
            ) and path not in listings:
                listings[path] = Listing(_children(path, children), signature and str(signature))
            case ("only", str(path), list(only)) if path in listings:
                listings[path] = Listing(listings[path].children, only=frozenset(only))
            case ("gap", str(path), str(reason)) if _is_path(path):
                gaps[path] = reason
            case ("hidden", str(path), str(reason)) if _is_path(path):
                hidden[path] = reason
            case ("failed", str(reason)):
                raise CaptureFailed(reason)
            case ("end", int(sent)) if sent == count and device is not None:
                return Manifest(device, listings, gaps, hidden)
            case _:
                raise malformed(f"frame {count} is not valid")
    raise CaptureFailed("The manifest is truncated: the walk stopped before its end.")


def malformed(detail: str) -> CaptureFailed:
    return CaptureFailed(f"The manifest is malformed: {detail}.")


def _children(folder: str, children: list[Frame]) -> dict[str, Seen]:
    try:
        seen = {
            name: Seen(_KINDS[S_IFMT(stat[0])], stat[1], stamp(stat), settled is True, target)
            for name, stat, settled, target in children
        }
        text = "/".join(seen)
        sound = (
            len(seen) == len(children)
            and (not seen or (_is_path(text) and text.count("/") == len(seen) - 1))
            and all(
                each.size >= 0
                and (_is_text(each.target or "\0") if each.kind == "link" else each.target is None)
                for each in seen.values()
            )
            and max(map(len, seen), default=0) <= _MAX_NAME_LENGTH
        )
    except (TypeError, ValueError, LookupError, OverflowError, struct.error):
        sound = False
    if not sound:
        raise malformed(f"the listing of {folder or '.'!r} is not valid")
    return seen


def _is_path(path: str) -> bool:
    return _is_text(path) and {"", ".", ".."}.isdisjoint(path.split("/"))


def _is_text(text: str) -> bool:
    """Return whether `text` survives encoding as a file name. If not, two texts could collide."""
    try:
        return "\0" not in text and (text.isascii() or fsdecode(fsencode(text)) == text)
    except UnicodeError:
        return False


def _with_ancestors(paths: Iterable[str]) -> frozenset[str]:
    found: set[str] = set()
    for path in paths:
        while path not in found:
            found.add(path)
            path = tree.parent(path)
    return frozenset(found)
