"""Finding the turn behind each line of a file, from stored versions alone.

All lines start as suspects of the newest edit. Each edit passes the lines that it did not write to
the version that they came from, and is blamed for the rest.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from difflib import Match
from itertools import chain, islice, pairwise
from typing import NamedTuple

from turnkeep.context import Context
from turnkeep.errors import InvalidInput
from turnkeep.history import patches, reader
from turnkeep.history.lineage import Edit, Lineage
from turnkeep.history.patches import MAX_TEXT_BYTES
from turnkeep.model import names, units
from turnkeep.model.blame import BlameLine
from turnkeep.model.quests import Workspace
from turnkeep.store import turns

log = logging.getLogger("turnkeep")

_PROMPT_LENGTH = 200
# If an edit brought back only part of a file, this many older versions are searched for that part.
_MAX_SOURCES = 20


class _Run(NamedTuple):
    """Consecutive lines: where they start in some version, and in the file that is blamed."""

    start: int
    final: int
    size: int


def blame(ctx: Context, workspace: Workspace, path: str, index: int | None) -> list[BlameLine]:
    entry, shown = reader.entry_at(ctx, workspace, path, index), names.display(path or ".")
    if entry.kind == "folder":
        raise InvalidInput(f"{shown} is a folder; name a file in it.")
    reader.require_content([entry])
    lineage = Lineage(ctx, workspace.id, ctx.db.query(reader.capture_as_of, workspace, index))
    if (lines := lineage.lines(entry)) is None:
        raise InvalidInput(f"{shown} is over {units.size(MAX_TEXT_BYTES)}, too large for blame.")
    if any(b"\0" in line for line in lines):
        raise InvalidInput(
            f"{shown} is binary. `turnkeep log PATH` lists the turns that changed it."
        )
    found = authors(lineage, next(each for each in lineage.edits(path) if each.entry == entry))
    if lost := found.count(None):
        log.warning(
            "The author of %s is unknown, since an older version's content is not in the ledger.",
            units.count(lost, "line"),
        )
    indexes = {edit.turn.index for edit in found if edit}
    prompts = {
        number: names.one_line(prompt, _PROMPT_LENGTH)
        for number, prompt in ctx.db.query(turns.prompts, workspace.quest_id, indexes).items()
    }
    texts = (line.removesuffix(b"\r").decode(errors="replace") for line in lines)
    return [
        BlameLine(
            number, text, edit.turn.index, edit.author, prompts.get(edit.turn.index), edit.path
        )
        if edit
        else BlameLine(number, text, None, "unknown", None, path)
        for number, (text, edit) in enumerate(zip(texts, found, strict=True), start=1)
    ]


def authors(lineage: Lineage, newest: Edit) -> list[Edit | None]:
    """Return the edit that wrote each line of a version, or None where that can't be told."""
    count = len(_lines(lineage, newest) or ())
    found: list[Edit | None] = [None] * count
    suspects = {newest.capture: {newest.path: (newest, [_Run(0, 0, count)])}}
    while suspects:
        for edit, runs in suspects.pop(max(suspects)).values():
            is_certain, runs = True, sorted(runs)
            for source in _sources(lineage, edit):
                if (blocks := _shared(lineage, source, edit)) is None:
                    is_certain = False
                    continue
                passed, runs = _divide(runs, blocks)
                if passed:
                    waiting = suspects.setdefault(source.capture, {})
                    waiting.setdefault(source.path, (source, []))[1].extend(passed)
                if not runs:
                    break
            for _, final, size in runs if is_certain else ():
                found[final : final + size] = [edit] * size
    return found


def _sources(lineage: Lineage, edit: Edit) -> Iterator[Edit]:
    """Yield the versions that an edit's lines may have come from, likeliest first."""
    meant = [found] if edit.may_bring_back and (found := lineage.restored(edit)) else []
    if edit.may_bring_back:
        yield from (each for each in chain(meant, lineage.older(edit)) if _is_same(each, edit))
    if replaced := lineage.replaced(edit):
        yield replaced
    if edit.turn.kind == "restore":
        yield from chain(meant, islice(lineage.older(edit), _MAX_SOURCES))
    elif edit.author == "git":
        steps = pairwise(lineage.edits(edit.path)[edit.age + 1 :])
        displaced = (old for new, old in steps if new.author == "git" and old.entry)
        yield from islice(displaced, _MAX_SOURCES)


def _shared(lineage: Lineage, old: Edit, new: Edit) -> Sequence[Match] | None:
    """Return the runs of lines that two versions share, or None if one of them can't be read."""
    assert new.entry
    if _is_same(old, new):  # This holds even if `gc` has thinned one of them.
        return [Match(0, 0, new.entry.size)]
    after, before = _lines(lineage, new), _lines(lineage, old)
    return None if before is None or after is None else patches.align(before, after).blocks


def _divide(runs: Iterable[_Run], blocks: Sequence[Match]) -> tuple[list[_Run], list[_Run]]:
    """Split sorted runs into those that the older version has, at their place in it, and others."""
    passed, kept, first = [], [], 0
    for start, final, size in runs:
        end, shift = start + size, final - start
        while first < len(blocks) and blocks[first].b + blocks[first].size <= start:
            first += 1
        for old, new, length in islice(blocks, first, None):
            if new >= end:
                break
            if new > start:
                kept.append(_Run(start, start + shift, new - start))
                start = new
            stop = min(end, new + length)
            passed.append(_Run(old + start - new, start + shift, stop - start))
            start = stop
        if start < end:
            kept.append(_Run(start, start + shift, end - start))
    return passed, kept


def _is_same(one: Edit, other: Edit) -> bool:
    return bool(one.entry and other.entry and one.entry.digest == other.entry.digest)


def _lines(lineage: Lineage, edit: Edit) -> list[bytes] | None:
    return lineage.lines(edit.entry) if edit.entry else None
