"""Planning a restore or undo.

`to_restore` and `undo_plan.to_undo` read the goal from the ledger. `make` then checks the workspace
for paths that must not change, and has `restore_steps` work out the steps.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from turnkeep.capture import scan
from turnkeep.capture.ignore_rules import Hidden, is_routine
from turnkeep.context import Context
from turnkeep.errors import NotFound, Refused
from turnkeep.history import (
    git_checks,
    protected_files,
    reader,
    restore_steps,
    sqlite_journals,
    turn_workspaces,
)
from turnkeep.history.restore_steps import Steps, Unknown
from turnkeep.model import names, tree
from turnkeep.model.plans import HIDDEN
from turnkeep.model.quests import Workspace
from turnkeep.model.tree import Entry, Mark, Transition
from turnkeep.store import captures, entries, slots, turns, workspaces
from turnkeep.store.database import Tx
from turnkeep.turns.slot import Slot
from turnkeep.workspaces import walker
from turnkeep.workspaces.local_folder import HARD_LINK, OPEN_DATABASE

OPEN_ELSEWHERE = "a program has this database open; close it, and run this again"


@dataclass(frozen=True)
class Goal:
    """The changes that would take the workspace from its last capture back to an earlier one."""

    transitions: list[Transition]
    # These paths were hidden or unreadable at the target.
    then: Unknown
    # The number of the capture to go back to.
    target: int
    # The paths that the user asked for by name, if any.
    named: Collection[str] = ()
    warnings: Sequence[str] = ()
    # The rest is for an undo. It leaves these paths alone, each for a reason.
    left: Mapping[str, str] = field(default_factory=dict)
    # The content of the files that a merge made, by digest.
    merged: Mapping[bytes, bytes] = field(default_factory=dict)
    # The turn, if all of it is taken back.
    whole_turn: int | None = None
    # This is given the paths that stay anyway. It raises NeedsForce, or returns more warnings.
    check: Callable[[Collection[str]], Sequence[str]] = lambda staying: ()


class Plan(NamedTuple):
    steps: Steps
    warnings: tuple[str, ...]
    whole_turn: int | None


FindGoal = Callable[[Context, Workspace], Goal]


def make(slot: Slot, find_goal: FindGoal, *, bare: bool) -> Plan:
    """Return the plan, and keep `gc` from removing the content that it needs."""
    ctx = slot.ctx
    _pin(slot, 0)  # Pin everything until we know how far back the plan goes.
    with ctx.db.read() as tx:
        workspace = workspaces.get(tx, slot.workspace.id)
        workspace = replace(workspace, last_capture=0) if bare else workspace
        gaps = {gap.path for gap in captures.gaps(tx, workspace.id, workspace.last_capture)}
        now = Unknown(Hidden.from_json(None if bare else workspaces.rules(tx, workspace.id)), gaps)
        still_open = [each.number for each in turns.pending(tx, workspace.id) if not each.outcome]
    wanted = find_goal(ctx, workspace)
    _pin(slot, wanted.target)
    transitions = sqlite_journals.with_journals(ctx, workspace, wanted.transitions, wanted.target)
    must_stay, findings = ({}, {}) if bare else _look(ctx, workspace, wanted, transitions)
    staying = {path: OPEN_ELSEWHERE for path, found in findings.items() if found == OPEN_DATABASE}
    staying |= wanted.left
    staying |= protected_files.among(transitions, partial(_content, ctx, wanted.merged))
    warnings = (*wanted.warnings, *wanted.check(staying))
    must_stay |= staying

    while True:
        plan = restore_steps.plan(transitions, now, wanted.then, must_stay, wanted.named)
        if not (apart := dict(sqlite_journals.kept_apart(ctx, workspace, plan, wanted.target))):
            warnings += tuple(_warnings(plan, findings, still_open))
            return Plan(replace(plan, merged=wanted.merged), warnings, wanted.whole_turn)
        must_stay |= apart


def _content(ctx: Context, merged: Mapping[bytes, bytes], entry: Entry) -> bytes:
    if entry.digest in merged:
        return merged[entry.digest]
    with reader.open_entry(ctx, entry) as stream:
        return stream.read()


def _pin(slot: Slot, capture: int) -> None:
    with slot.fenced() as tx:
        slots.pin(tx, slot.workspace.id, slot.token, capture)


def _look(
    ctx: Context, workspace: Workspace, wanted: Goal, transitions: list[Transition]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the paths that must not change, with reasons, and what `inspect` says of the rest."""
    scope = scan.scope_of(ctx, workspace)
    near = {tree.join(folder, "") for folder in folders(wanted)}
    hidden = scan.look_at(ctx, workspace, scope, near).hidden
    moving = {move.path: move for move in transitions}
    above = {folder for path in wanted.named for folder in tree.ancestors(path)}

    def is_in_the_way(path: str, reason: str) -> bool:
        database = walker.database_of(path)
        if reason == walker.JOURNAL:  # A journal is handled together with its database.
            return path in moving and database not in moving
        is_related = path in above or tree.within(path, wanted.named) or database in moving
        return (is_related or not wanted.named) and not is_routine(path, reason)

    must_stay = {at: f"{HIDDEN} ({why})" for at, why in hidden.items() if is_in_the_way(at, why)}
    if not wanted.then.hidden.saw_summary_text:
        removed = (name for name in scope.annotated if name in moving and not moving[name].after)
        must_stay |= dict.fromkeys(removed, "its text was not captured at that turn")
    replaced = [path for path, move in moving.items() if move.before and move.before.kind == "file"]
    return must_stay, scope.files.inspect(replaced) if replaced else {}


def _warnings(plan: Steps, findings: dict[str, str], still_open: list[int]) -> Iterator[str]:
    for index in still_open:
        yield f"Turn {index} is still open, so its agent may be writing here. Stop it first."
    if linked := [s.path for s in plan.steps if s.after and findings.get(s.path) == HARD_LINK]:
        yield (
            f"This splits a hard link: {names.some(linked, 10)} will be written anew, and the "
            "other names will keep the present content."
        )
    if opened := [s.path for s in plan.steps if _lets_others_read(s)]:
        yield f"This lets other users read what is private now: {names.some(opened, 10)}."
    if folders := sorted(s.path for s in plan.steps if restore_steps.changes_only_a_folder(s)):
        yield f"This changes the permissions of these folders: {names.some(folders, 10)}."


def _lets_others_read(step: Transition) -> bool:
    now, wanted = (each.mode if each else None for each in (step.before, step.after))
    return now is not None and wanted is not None and not now & 0o044 and bool(wanted & 0o044)


def to_restore(ctx: Context, workspace: Workspace, index: int, paths: Collection[str]) -> Goal:
    with ctx.db.read() as tx:
        turn_workspaces.require_worked_in(tx, workspace, index)
        turn = turns.get(tx, workspace.quest_id, index)
        if not (target := captures.as_of_turn(tx, workspace.id, index)):
            raise Refused(
                f"Nothing had been captured by turn {index}, so there is nothing to restore."
            )
        moves = _back_to(tx, workspace, target)
        moments = (target, workspace.last_capture)
        for path in filter(None, paths):
            if not any(entries.at(tx, workspace.id, path, each) for each in moments):
                raise NotFound(f"There is no {names.display(path)}, now or as of turn {index}.")
        rules = Hidden.from_json(captures.rules(tx, workspace.id, target))
        then = Unknown(rules, {gap.path for gap in captures.gaps(tx, workspace.id, target)})
    chosen = restore_steps.only(moves, set(paths)) if paths else moves
    mismatch = git_checks.branch_mismatch(ctx, workspace, turn)
    warnings = [f"{mismatch} This changes files, and does not switch branches."] if mismatch else []
    return Goal(chosen, then, target, set(filter(None, paths)), warnings)


def _back_to(tx: Tx, workspace: Workspace, target: int) -> list[Transition]:
    if not (now := workspace.last_capture):
        return [Transition(e.path, None, e) for e in entries.tree_at(tx, workspace.id, target)]
    # The other marks say who made a change, which is not true of its reversal.
    return [
        Transition(path, after, before, hidden, marks & Mark.GIT_IGNORED)
        for path, before, after, hidden, marks in reader.between(tx, workspace.id, target, now)
    ]


def folders(goal: Goal) -> set[str]:
    """Return the folders that contain a wanted change, or that would be removed."""
    found = {""}
    for path, before, *_ in goal.transitions:
        found.update(tree.ancestors(path), [path] if before and before.kind == "folder" else ())
    return found
