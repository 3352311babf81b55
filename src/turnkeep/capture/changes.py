"""Turning transitions into the changes that people read: one per file, with renames detected."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from turnkeep.model import Change, ChangeKind, tree
from turnkeep.model.tree import Entry, Transition

# A file or link before and after a change. At most one is None, and a rename has two paths.
Pair = tuple[Entry | None, Entry | None]


def net(transitions: Iterable[Transition]) -> list[Transition]:
    """Combine the transitions of several captures, oldest first, into one for each path."""
    folded: dict[str, Transition] = {}
    for each in transitions:
        first = folded.get(each.path)
        folded[each.path] = each._replace(before=first.before) if first else each
    return [
        each
        for each in folded.values()
        if (not each.after.same_as(each.before) if each.after else each.before)
    ]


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


def change_of(pair: Pair) -> Change:
    before, after = pair
    entry = after or before
    assert entry
    old_path = before.path if before and before.path != entry.path else None
    return Change(entry.path, _kind(pair), old_path)


def describe(transitions: Iterable[Transition]) -> list[Change]:
    return sorted(map(change_of, pair_up(transitions)), key=lambda change: change.path)


def count(transitions: Iterable[Transition]) -> dict[ChangeKind, int]:
    counts = Counter(map(_kind, pair_up(transitions)))
    order: tuple[ChangeKind, ...] = ("added", "modified", "deleted", "renamed")
    return {kind: counts[kind] for kind in order if counts[kind]}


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
