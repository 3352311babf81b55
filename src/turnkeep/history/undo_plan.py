"""The goal of an undo: which changes to reverse, merge or leave, and what needs force."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from turnkeep.capture.ignore_rules import Hidden
from turnkeep.context import Context
from turnkeep.errors import NeedsForce, NotFound, Refused
from turnkeep.history import file_merge, git_checks, reader, restore_steps, undo_record
from turnkeep.history.file_merge import Conflict, Merge, Versions
from turnkeep.history.restore_plan import Goal
from turnkeep.history.restore_steps import Unknown
from turnkeep.model import OVERLAPPED, Turn, names, tree
from turnkeep.model.plans import BROUGHT_BY_GIT, IGNORED_AND_CHANGED
from turnkeep.model.quests import Workspace
from turnkeep.model.tree import Mark, Transition
from turnkeep.store import captures, entries, turns
from turnkeep.store.database import Tx

_CONFLICTS_SHOWN = 10


@dataclass(frozen=True)
class UndoRequest:
    # None means the last turn.
    turn: int | None = None
    # If there are none, the whole turn is taken back.
    paths: Collection[str] = ()
    merge: bool = False
    force: bool = False
    # The caller named its workspace, so no other may be changed.
    pinned: bool = False


def to_undo(ctx: Context, workspace: Workspace, index: int, asked: UndoRequest) -> Goal:
    with ctx.db.read() as tx:
        turn = turns.get(tx, workspace.quest_id, index)
        if not (numbers := captures.of_turn(tx, workspace.id, index)):
            raise Refused(f"Turn {index} was never captured, so what it did is unknown.")
        done = [each for each in reader.transitions(tx, workspace.id, index) if not each.hidden]
        _require_changed(tx, workspace, index, done, asked.paths)
        later = _done_by_others(tx, workspace, numbers)
        then = _unknown_before(tx, workspace, numbers)
        elsewhere = list(_elsewhere(tx, workspace, index))
    chosen = restore_steps.part_of_turn(done, asked.paths) if asked.paths else done
    in_git = git_checks.recoverable_from_git(ctx, workspace, turn, chosen)
    in_git.difference_update(each.path for each in _files(chosen) if each.path in asked.paths)
    undone = [each for each in chosen if each.path not in in_git]
    moves, conflicts = restore_steps.reversal(undone, later)

    left = {each.path: BROUGHT_BY_GIT for each in _files(chosen) if each.path in in_git}
    left |= _older_among(conflicts, undone, later)
    if not asked.force:
        left |= _ignored_among(ctx, workspace, {*conflicts} - {*asked.paths}, [*undone, *later])
    contested = _versions([path for path in conflicts if path not in left], undone, moves)
    outcomes = dict(file_merge.merge_each(ctx, contested)) if asked.merge else {}
    merges = {path: each for path, each in outcomes.items() if isinstance(each, Merge)}
    unmerged = [each for each in contested if each.path not in merges]

    mismatch = git_checks.branch_mismatch(ctx, workspace, turn)
    reasons = list(filter(None, [_uncertainty(turn, chosen, asked), mismatch]))
    return Goal(
        list(_with_merges(moves, merges)),
        then,
        target=numbers[0] - 1,
        warnings=[*git_checks.switch_advice(ctx, workspace, turn, _files(undone)), *elsewhere],
        left=left,
        merged={entry.digest: text for entry, text in merges.values() if text is not None},
        whole_turn=index if _paths(chosen) == _paths(done) else None,
        check=partial(_check, ctx, index, asked, reasons, unmerged, outcomes),
    )


def _require_changed(
    tx: Tx, workspace: Workspace, index: int, done: list[Transition], paths: Collection[str]
) -> None:
    changed = {at for each in done for at in (each.path, *tree.ancestors(each.path))}
    for path in paths:
        if path not in changed:
            shown = names.display(path)
            known = entries.ever_stored(tx, workspace.id, [path])
            hint = f"`turnkeep log {shown}` lists those that did" if known else "nor did any other"
            if elsewhere := " ".join(_elsewhere(tx, workspace, index)):
                raise NotFound(f"Turn {index} did not change {shown} here. {elsewhere}")
            raise NotFound(f"Turn {index} did not change {shown}; {hint}.")


def _done_by_others(tx: Tx, workspace: Workspace, own: list[int]) -> list[Transition]:
    """Return what other turns have changed between the first of the captures `own` and now."""
    now = workspace.last_capture
    if not now:
        return [Transition(e.path, e, None) for e in entries.tree_at(tx, workspace.id, own[-1])]
    # Turns that hooks report can overlap, so another turn's captures may lie between these.
    meanwhile = {
        each.path: each._replace(after=entries.at(tx, workspace.id, each.path, now))
        for number in sorted(set(range(own[0], own[-1])).difference(own))
        for each in entries.transitions(tx, workspace.id, number)
    }
    afterwards = {each.path: each for each in reader.between(tx, workspace.id, own[-1], now)}
    return list((meanwhile | afterwards).values())


def _unknown_before(tx: Tx, workspace: Workspace, own: list[int]) -> Unknown:
    # A path that was only unhidden during the turn was not created by it.
    revealed = [path for each in own for path in captures.revealed(tx, workspace.id, each)]
    gaps = {gap.path for gap in captures.gaps(tx, workspace.id, own[0] - 1)}
    return Unknown(Hidden.exactly(revealed), gaps)


def _elsewhere(tx: Tx, workspace: Workspace, index: int) -> Iterator[str]:
    for other in undo_record.still_to_undo(tx, workspace.quest_id, index):
        if other.id != workspace.id:
            command = f"turnkeep undo {index} --workspace {shlex.quote(other.name)}"
            yield f"Turn {index} also changed the workspace {other.name}; `{command}` undoes that."


def _older_among(
    conflicts: Iterable[str], done: Iterable[Transition], later: Iterable[Transition]
) -> dict[str, str]:
    """Return the conflicts with paths that were only captured late, and so are nobody's work."""
    older = {each.path for each in later if Mark.BASELINE in each.marks} - _paths(done)
    return {path: "hidden at that turn" for path in conflicts if path in older}


def _ignored_among(
    ctx: Context, workspace: Workspace, conflicts: set[str], changes: Iterable[Transition]
) -> dict[str, str]:
    """Return the conflicts that are only in what git ignores."""
    contested = [each for each in changes if each.path in conflicts]
    ignored = {each.path for each in contested if Mark.GIT_IGNORED in each.marks}
    unmarked = [each for each in contested if each.path not in ignored]
    ignored |= git_checks.ignored_now(ctx, workspace, unmarked)
    return dict.fromkeys(sorted(ignored), IGNORED_AND_CHANGED)


def _versions(paths: list[str], done: list[Transition], moves: list[Transition]) -> list[Versions]:
    after = {each.path: each.after for each in done}
    by_path = {move.path: move for move in moves}
    return [Versions(at, by_path[at].after, after.get(at), by_path[at].before) for at in paths]


def _with_merges(moves: list[Transition], merges: Mapping[str, Merge]) -> Iterator[Transition]:
    for move in moves:
        if move.path not in merges:
            yield move
        elif not merges[move.path].entry.same_as(move.before):
            yield move._replace(after=merges[move.path].entry)


def _paths(changes: Iterable[Transition]) -> set[str]:
    return {each.path for each in changes if not restore_steps.changes_only_a_folder(each)}


def _files(changes: Iterable[Transition]) -> list[Transition]:
    return list(filter(restore_steps.changes_a_file, changes))


def _uncertainty(turn: Turn, chosen: list[Transition], asked: UndoRequest) -> str | None:
    """Say why the turn is uncertain, unless its own tool calls named all that `--path` chose."""
    if not turn.uncertain:
        return None
    files = _files(chosen)
    is_named = files and all(Mark.NAMED in each.marks for each in files)
    if asked.paths and is_named and turn.uncertain.startswith(OVERLAPPED):
        return None
    return f"Turn {turn.index} is uncertain: {turn.uncertain}."


def _check(
    ctx: Context,
    index: int,
    asked: UndoRequest,
    reasons: Sequence[str],
    unmerged: Sequence[Versions],
    outcomes: Mapping[str, Merge | Conflict],
    staying: Collection[str],
) -> list[str]:
    """Raise NeedsForce with every reason at once, or under force return what to warn of."""
    conflicts = [each for each in unmerged if not tree.within(each.path, staying)]
    listed = names.some([each.path for each in conflicts], 20)
    if asked.force:
        return [f"This overwrites the later changes to {listed}."] if conflicts else []
    if not conflicts:
        if reasons:
            raise NeedsForce(" ".join(reasons), "--force undoes it anyway.")
        return []
    over_them = f"--force undoes turn {index} over them."
    if asked.merge:
        raise NeedsForce(
            " ".join([*reasons, f"The later changes to {listed} conflict with this undo."]),
            f"Nothing was changed; --path takes back other files, and {over_them}",
            details=list(_explained(conflicts, outcomes)),
        )
    mergeable = all(isinstance(each, Merge) for _, each in file_merge.merge_each(ctx, conflicts))
    way_out = over_them
    if mergeable:
        flags = "--merge --force" if reasons else "--merge"
        way_out = f"{flags} would be clean and keeps those changes, while {over_them}"
    raise NeedsForce(
        " ".join([*reasons, f"Later turns changed {listed} too."]),
        f"Nothing was changed; {way_out}",
        mergeable=mergeable,
    )


def _explained(
    conflicts: Sequence[Versions], outcomes: Mapping[str, Merge | Conflict]
) -> Iterator[str]:
    for path, *_ in conflicts[:_CONFLICTS_SHOWN]:
        if isinstance(conflict := outcomes[path], Conflict):
            yield f"{names.display(path)}: {conflict.cause}"
            yield from (f"  {line}" for line in conflict.lines)
    if len(conflicts) > _CONFLICTS_SHOWN:
        yield f"… and {len(conflicts) - _CONFLICTS_SHOWN:,} more"
