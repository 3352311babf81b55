"""Turning transitions into the changes that people read: one per file, with renames detected."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nsmallest
from itertools import chain
from typing import get_args

from turnkeep.model import Change, ChangeKind, Overview, tree
from turnkeep.model.tree import Entry, Mark, Transition

# A file or link before and after a change. At most one is None, and a rename has two paths.
Pair = tuple[Entry | None, Entry | None]

_NOT_OWN = Mark.BY_GIT | Mark.GIT_IGNORED
_PATHS_IN_OVERVIEW = 5


def net(transitions: Iterable[Transition]) -> list[Transition]:
    """Combine the transitions of several captures, oldest first, into one for each path."""
    folded: dict[str, Transition] = {}
    for each in transitions:
        first = folded.get(each.path)
        folded[each.path] = each._replace(before=first.before) if first else each
    return list(filter(makes_a_difference, folded.values()))


def makes_a_difference(change: Transition) -> bool:
    return not change.after.same_as(change.before) if change.after else bool(change.before)


def of_turn(transitions: Iterable[Transition]) -> list[Transition]:
    """Combine the transitions of a turn's captures into what the turn itself changed."""
    return net(each for each in transitions if not (each.marks and Mark.BASELINE in each.marks))


def pair_up(transitions: Iterable[Transition]) -> Iterator[Pair]:
    """Pair each file's old version with its new one. Equal content at a new path is a rename."""
    gone: list[Entry] = []
    new: list[Entry] = []
    for _, before, after, hidden, _ in transitions:
        before = None if hidden or not before or before.kind == "folder" else before
        after = None if not after or after.kind == "folder" else after
        if before and after:
            if not after.same_as(before):  # Otherwise the same bytes were just stored again.
                yield before, after
        elif before:
            gone.append(before)
        elif after:
            new.append(after)
    if gone and new:
        # Match equal names first, so that identical files in a moved folder pair up correctly.
        for by_name in (True, False):
            renames, gone, new = _match(sorted(gone), sorted(new), by_name)
            yield from renames
    yield from ((entry, None) for entry in gone)
    yield from ((None, entry) for entry in new)


def change_of(pair: Pair, marks: Mark = Mark.NONE) -> Change:
    before, after = pair
    entry = after or before
    assert entry
    old_path = before.path if before and before.path != entry.path else None
    return Change(
        entry.path, _kind(pair), old_path, Mark.BY_GIT in marks, Mark.GIT_IGNORED in marks
    )


def marked_pairs(transitions: Iterable[Transition]) -> Iterator[tuple[Pair, Mark]]:
    """Yield each pair with its marks. A rename has those that both of its paths have."""
    transitions = list(transitions)
    marks = {each.path: each.marks for each in transitions if each.marks}
    for before, after in pair_up(transitions):
        old, new = (before or after, after or before) if marks else (None, None)
        if old and new and old.path in marks and new.path in marks:
            yield (before, after), marks[old.path] & marks[new.path]
        else:
            yield (before, after), Mark.NONE


def describe(transitions: Iterable[Transition]) -> list[Change]:
    found = (change_of(pair, marks) for pair, marks in marked_pairs(transitions))
    return sorted(found, key=lambda change: change.path)


def count(by_workspace: Sequence[list[Transition]]) -> tuple[dict[ChangeKind, int], Overview]:
    """Count a turn's changes by kind, and sum them up for lists of turns."""
    counts: Counter[tuple[ChangeKind, Mark]] = Counter()
    own_paths = []
    for pair, marks in chain.from_iterable(map(marked_pairs, by_workspace)):
        counts[_kind(pair), marks] += 1
        if not (marks and marks & _NOT_OWN) and (entry := pair[1] or pair[0]):
            own_paths.append(entry.path)
    own = {key: number for key, number in counts.items() if not key[1] & _NOT_OWN}
    ignored = sum(number for (_, marks), number in counts.items() if Mark.GIT_IGNORED in marks)
    by_git = counts.total() - len(own_paths) - ignored
    shown = nsmallest(_PATHS_IN_OVERVIEW, own_paths)
    return _by_kind(counts), Overview(_by_kind(own), shown, by_git, ignored)


def _by_kind(counts: Mapping[tuple[ChangeKind, Mark], int]) -> dict[ChangeKind, int]:
    totals = dict.fromkeys(get_args(ChangeKind), 0)
    for (kind, _), number in counts.items():
        totals[kind] += number
    return {kind: number for kind, number in totals.items() if number}


def _kind(pair: Pair) -> ChangeKind:
    before, after = pair
    if before and after:
        return "modified" if before.path == after.path else "renamed"
    return "added" if after else "deleted"


def _match(
    gone: list[Entry], new: list[Entry], by_name: bool
) -> tuple[list[Pair], list[Entry], list[Entry]]:
    def key(entry: Entry) -> tuple[str, bytes, str]:
        # All empty files have the same content, so they must also have the same name.
        return entry.kind, entry.digest, tree.name(entry.path) if by_name or not entry.size else ""

    sources = defaultdict(list)
    for entry in reversed(gone):
        sources[key(entry)].append(entry)
    renames: list[Pair] = []
    unmatched = []
    for entry in new:
        if twins := sources.get(key(entry)):
            renames.append((twins.pop(), entry))
        else:
            unmatched.append(entry)
    return renames, [entry for twins in sources.values() for entry in twins], unmatched
