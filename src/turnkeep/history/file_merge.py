"""Taking one turn's edits out of a file that has changed since, or saying why that fails."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple

from turnkeep.context import Context
from turnkeep.errors import ContentUnavailable
from turnkeep.history import line_merge, reader
from turnkeep.history.line_merge import Overlap
from turnkeep.history.patches import MAX_TEXT_BYTES
from turnkeep.model import names, units
from turnkeep.model.tree import Entry
from turnkeep.model.units import MIB

# Merged files wait in memory until they are written, so one undo merges only this much.
MAX_TOTAL_BYTES = 64 * MIB
_OVERLAPS_SHOWN = 3
_LINES_SHOWN = 6
_LINE_LENGTH = 160


class Versions(NamedTuple):
    """One path before the turn, after it, and now."""

    path: str
    before: Entry | None
    after: Entry | None
    now: Entry | None


class Merge(NamedTuple):
    entry: Entry
    # This is None if the entry's content is that of a stored version.
    content: bytes | None = None


class Conflict(NamedTuple):
    cause: str
    # These show the overlapping edits. They are few, short and safe to print.
    lines: Sequence[str] = ()


def merge_each(ctx: Context, files: Iterable[Versions]) -> Iterator[tuple[str, Merge | Conflict]]:
    room = MAX_TOTAL_BYTES
    for versions in files:
        if room > 0:
            yield versions.path, _merge(ctx, versions)
            room -= min(versions.now.size, MAX_TEXT_BYTES) if versions.now else 0
        else:
            limit = units.size(MAX_TOTAL_BYTES)
            yield versions.path, Conflict(f"one undo merges at most {limit}; use --path")


def _merge(ctx: Context, versions: Versions) -> Merge | Conflict:
    _, before, after, now = versions
    if not (before and after and now):
        return Conflict(_why_missing(versions))
    if any(each.kind != "file" for each in (before, after, now)):
        return Conflict("it is or was a link or a folder")
    if any(each.content != "stored" for each in (before, after, now)):
        return Conflict("the content of one version is not stored")
    permitted = _with_merged_mode(before, after, now)
    if before.digest in (after.digest, now.digest):
        return Merge(permitted)
    if now.digest == after.digest:
        return Merge(permitted._replace(size=before.size, digest=before.digest))
    if any(each.size > MAX_TEXT_BYTES for each in (before, after, now)):
        return Conflict(f"it is too large to merge, at over {units.size(MAX_TEXT_BYTES)}")
    try:
        texts = [_read(ctx, each) for each in (after, now, before)]
    except ContentUnavailable:
        return Conflict("the content of one version is damaged; run `turnkeep verify`")
    if any(b"\0" in text for text in texts):
        return Conflict("it is binary")
    text, overlaps = line_merge.merge(*texts)
    if overlaps:
        return Conflict("the same or adjacent lines were changed later", list(_shown(overlaps)))
    return Merge(permitted._replace(size=len(text), digest=sha256(text).digest()), text)


def _read(ctx: Context, entry: Entry) -> bytes:
    with reader.open_entry(ctx, entry) as stream:
        return stream.read()


def _why_missing(versions: Versions) -> str:
    if not versions.now:
        return "it was deleted or renamed later"
    if versions.after:
        return "the turn added it, and it was changed later"
    if versions.before:
        return "the turn deleted it, and it was made again later"
    return "it was made later, and is in the way"


def _with_merged_mode(before: Entry, after: Entry, now: Entry) -> Entry:
    """Return the present version, less each change of permissions that only the turn made."""
    executable = before.executable if now.executable == after.executable else now.executable
    mode = now.mode if executable == now.executable else None
    if before.mode is not None and after.mode is not None and now.mode is not None:
        changed_later = after.mode ^ now.mode
        mode = (now.mode & changed_later) | (before.mode & ~changed_later)
    return now._replace(executable=executable, mode=mode, stamp=None)


def _shown(overlaps: Sequence[Overlap]) -> Iterator[str]:
    for overlap in overlaps[:_OVERLAPS_SHOWN]:
        yield f"at line {overlap.line:,}:"
        yield from _labelled("before the turn", overlap.theirs)
        yield from _labelled("after the turn", overlap.base)
        yield from _labelled("now", overlap.ours)
    if len(overlaps) > _OVERLAPS_SHOWN:
        yield f"… and at {units.count(len(overlaps) - _OVERLAPS_SHOWN, 'more place')}"


def _labelled(label: str, lines: Sequence[bytes]) -> Iterator[str]:
    shown = [_printable(line) for line in lines[:_LINES_SHOWN]] or ["(no lines)"]
    if len(lines) > _LINES_SHOWN:
        shown.append(f"… and {units.count(len(lines) - _LINES_SHOWN, 'more line')}")
    for number, text in enumerate(shown):
        yield f"  {'' if number else label:>15} | {text}"


def _printable(line: bytes) -> str:
    text = line.rstrip(b"\r\n").decode(errors="backslashreplace")
    cut = text[:_LINE_LENGTH] + "…" * (len(text) > _LINE_LENGTH)
    return names.printable(cut.expandtabs(4))
