"""Turning the wanted changes of a restore or undo into ordered steps that lose no data."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field, replace
from stat import S_IRWXU

from turnkeep.capture import changes
from turnkeep.capture.ignore_rules import Hidden
from turnkeep.model import tree
from turnkeep.model.tree import Entry, Mark, Transition


@dataclass(frozen=True)
class Unknown:
    """The paths that a capture did not see, because they were hidden or unreadable."""

    hidden: Hidden
    gaps: Collection[str]

    def why(self, path: str, is_folder: bool) -> str | None:
        if tree.within(path, self.gaps):
            return "unreadable"
        return "hidden" if self.hidden.covers(path, is_folder) else None


@dataclass(frozen=True)
class Steps:
    # Each step goes from what is there to what is wanted. They must be applied in this order.
    steps: list[Transition]
    # These paths are left unchanged, each with the reason.
    left: dict[str, str]
    # The content of the files that a merge made, by digest. The ledger has all other content.
    merged: Mapping[bytes, bytes] = field(default_factory=dict)

    def is_merged(self, entry: Entry) -> bool:
        return entry.kind == "file" and entry.digest in self.merged


def plan(
    moves: Iterable[Transition],
    now: Unknown,
    then: Unknown,
    must_stay: Mapping[str, str],
    named: Collection[str] = (),
) -> Steps:
    """Return the steps for the changes that are safe, and the reasons for leaving out the rest.

    `must_stay` has existing paths that can't be changed. A missing file at or under a `named` path
    is restored even if a rule now hides it.
    """
    left = dict(must_stay)
    possible = []
    for move in sorted(moves, key=lambda move: move.path):
        if changes_only_a_folder(move) and not _differ_in_mode(move.before, move.after):
            continue
        asked_for = not move.before and tree.within(move.path, named)
        if reason := _obstacle(
            move, replace(now, hidden=Hidden.exactly(())) if asked_for else now, then
        ):
            if not tree.within(move.path, left):
                left[move.path] = reason
        elif not tree.within(move.path, left):
            possible.append(move)

    occupied = {folder for path in left for folder in tree.ancestors(path)}
    steps = []
    for move in possible:
        if changes_only_a_folder(move) or not (_is_folder(move.before) and move.path in occupied):
            steps.append(move)
        elif move.after:
            left[move.path] = "it is now a folder, with files that must stay"
    # Removals go first, deepest first, so that each folder is empty when it is removed.
    removals = [each for each in reversed(steps) if each.after is None or _is_folder(each.before)]
    writes = [each for each in steps if each.after and not _is_folder(each.before)]
    return Steps(removals + writes, left)


def changes_only_a_folder(step: Transition) -> bool:
    """Return whether the path is a folder before and after, so that at most its mode changes."""
    return _is_folder(step.before) and _is_folder(step.after)


def changes_a_file(step: Transition) -> bool:
    """Return whether the path is a file or a link on either side."""
    return any(each and each.kind != "folder" for each in (step.before, step.after))


def needs_mode_set(step: Transition) -> bool:
    """Return whether a folder's mode is set last, as its only change or because it locks us out."""
    if not step.after or step.after.kind != "folder" or step.after.mode is None:
        return False
    return _is_folder(step.before) or bool(~step.after.mode & S_IRWXU)


def only(moves: Iterable[Transition], paths: Collection[str]) -> list[Transition]:
    """Return the changes at and under `paths`, and those for the folders that they need."""
    moves = list(moves)
    chosen = [move for move in moves if tree.within(move.path, paths)]
    needed = {folder for move in chosen if move.after for folder in tree.ancestors(move.path)}
    above = (w for w in moves if w.path in needed and not tree.within(w.path, paths))
    return chosen + [move for move in above if not changes_only_a_folder(move)]


def part_of_turn(done: list[Transition], paths: Collection[str]) -> list[Transition]:
    """Return a turn's changes at and under `paths`, with those that can't be parted from them.

    These are the other half of each rename, the deleted folders that a file must go back into, and
    the new folders that hold nothing else of the turn's.
    """
    chosen = {each.path for each in done if tree.within(each.path, paths)}
    for old, new in changes.pair_up(done):
        if old and new and not chosen.isdisjoint((old.path, new.path)):
            chosen |= {old.path, new.path}
    above = {folder for path in chosen for folder in tree.ancestors(path)}
    others = {each.path for each in done} - chosen - above
    in_use = {folder for path in others for folder in tree.ancestors(path)}

    def is_needed(change: Transition) -> bool:
        if change.path not in above or changes_only_a_folder(change):
            return False
        return _is_folder(change.before) or (not change.before and change.path not in in_use)

    return [each for each in done if each.path in chosen or is_needed(each)]


def separable(done: Iterable[Transition], paths: Set[str]) -> set[str]:
    """Return those of `paths` that can stay as they are while the rest of `done` is reversed."""
    rest = [each for each in done if each.path not in paths]
    above = {folder for each in rest for folder in tree.ancestors(each.path)}
    # These paths become files again, so nothing can stay under them.
    files = {each.path for each in rest if each.before and not _is_folder(each.before)}
    return {path for path in paths - above if not tree.within(path, files)}


def reversal(
    done: Iterable[Transition], later: Iterable[Transition]
) -> tuple[list[Transition], list[str]]:
    """Return the changes that reverse `done`, and the paths where they would overwrite `later`."""
    since = {each.path: each for each in later}
    # These folders hold later work. Deletions by an unfinished undo don't count as such work.
    worked_in = {
        folder
        for each in since.values()
        if each.hidden or (each.after and not changes_only_a_folder(each))
        for folder in tree.ancestors(each.path)
    }
    moves: dict[str, Transition] = {}
    conflicts = set()
    for path, before, after, _, marks in done:
        current = since[path].after if path in since else after
        if _is_folder(before) and _is_folder(current):
            if _takes_mode_back(before, after, current):
                moves[path] = Transition(path, current, before)
            continue
        if (_is_folder(before) and _is_folder(after)) or _same(current, before):
            continue
        made_folder = _is_folder(after) and _is_folder(current)
        touched = path in (worked_in if made_folder else since)
        if made_folder and touched and before is None:
            continue  # The turn made this folder, but later work is in it, so it stays.
        moves[path] = Transition(path, current, before, marks=marks & Mark.GIT_IGNORED)
        if touched and not (path in since and since[path].hidden):
            conflicts.add(path)

    written = {path: move.after for path, move in moves.items() if move.after}
    needed = {folder for path in written for folder in tree.ancestors(path)}
    replaced = {path for path, entry in written.items() if entry.kind != "folder"}
    for path, (_, _, current, *_) in since.items():
        if path in needed and not _is_folder(current):
            moves[path] = Transition(path, current, Entry(path, "folder", 0, b""))
        elif current and path not in moves and tree.within(path, replaced):
            moves[path] = Transition(path, current, None)
        else:
            continue
        if current:
            conflicts.add(path)
    return list(moves.values()), sorted(conflicts)


def _obstacle(move: Transition, now: Unknown, then: Unknown) -> str | None:
    path, current, wanted, *_ = move
    if why := now.why(path, _is_folder(wanted or current)):
        return f"{why} now"
    # A gap's stored version is older than the turn, so it is restored only if nothing is there.
    if current and (why := then.why(path, _is_folder(wanted or current))):
        return f"{why} at that turn"
    for entry, when in ((current, "now"), (wanted, "at that turn")):
        if entry and entry.content in tree.KEPT_OUT:
            return f"not stored {when}"
        if entry and entry.unstable:
            return f"unstable {when}"
    return None


def _takes_mode_back(before: Entry | None, after: Entry | None, current: Entry | None) -> bool:
    """Return whether a folder still has the mode that the turn, or an unfinished undo, gave it."""
    ours = {each.mode for each in (before, after) if each and each.mode is not None}
    ours |= {mode | S_IRWXU for mode in ours}
    by_turn = not _is_folder(after) or _differ_in_mode(before, after)
    return bool(by_turn and current and current.mode in ours and _differ_in_mode(before, current))


def _differ_in_mode(one: Entry | None, other: Entry | None) -> bool:
    return bool(one and other and None not in (one.mode, other.mode) and one.mode != other.mode)


def _is_folder(entry: Entry | None) -> bool:
    return entry is not None and entry.kind == "folder"


def _same(one: Entry | None, other: Entry | None) -> bool:
    return one.same_as(other) if one else other is None
