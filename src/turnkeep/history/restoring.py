"""Restore and undo. Neither displaces a byte that the ledger doesn't hold, and each is a turn."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from turnkeep import names, tree
from turnkeep.capture import changes, survey
from turnkeep.capture.rules import Hidden, is_routine
from turnkeep.context import Context
from turnkeep.errors import (
    CaptureFailed,
    ContentUnavailable,
    NotFound,
    Refused,
    SandboxUnavailable,
    TurnkeepError,
)
from turnkeep.history import planning, reading, wishes
from turnkeep.history.planning import Steps, Unknown
from turnkeep.history.wishes import Wishes
from turnkeep.journal import scopes, summary, summary_file
from turnkeep.model import RACED, Gap, Outcome, Restoration
from turnkeep.sandboxes.editing import Changed
from turnkeep.sandboxes.protocol import Edits
from turnkeep.store import captures, turns, workspaces
from turnkeep.store.database import Tx
from turnkeep.store.workspaces import Workspace
from turnkeep.tree import Entry, Transition
from turnkeep.turns import healing, life
from turnkeep.turns.open_turn import Brief, Ending
from turnkeep.turns.slot import Slot
from turnkeep.units import MIB

Confirm = Callable[[Restoration], bool]

# The metadata of an external turn that was made on the way to a restore or undo.
_OURS = {"captured_for": "restore"}


def restore(
    ctx: Context, workspace_id: int, index: int, paths: Collection[str], confirm: Confirm
) -> Restoration:
    prompt = f"Restore {names.some(list(paths)) + ' ' if paths else ''}to turn {index}"
    with ctx.db.read() as tx:
        turns.get(tx, workspaces.get(tx, workspace_id).quest_id, index)
    with Slot.acquire(ctx, workspace_id) as slot:
        return _run(slot, lambda tx, now: wishes.to_restore(tx, now, index, paths), prompt, confirm)


def undo(
    ctx: Context, workspace_id: int, index: int | None, confirm: Confirm, *, force: bool
) -> Restoration:
    with Slot.acquire(ctx, workspace_id) as slot:
        with ctx.db.read() as tx:
            # Not an earlier attempt's own capture: a dry run must not change what "last" means.
            recent = turns.of_workspace(tx, workspace_id, 100)
        latest = next((t for t in recent if (t.kind, t.metadata) != ("external", _OURS)), None)
        if latest is None:
            raise NotFound("There is no turn to undo.")
        chosen = latest.index if index is None else index
        prompt = f"Undo turn {chosen}"
        return _run(
            slot, lambda tx, now: wishes.to_undo(tx, now, chosen, force=force), prompt, confirm
        )


def _run(
    slot: Slot, wish: Callable[[Tx, Workspace], Wishes], prompt: str, confirm: Confirm
) -> Restoration:
    bare = _capture_first(slot)
    plan = _plan(slot, wish, bare=bare)
    with _refusing_without_content():  # Known from the rows, so said before the question is.
        reading.require_content(_files(plan))
    result = _restoration(slot, prompt, plan, None)
    with slot.fenced() as tx:
        slot.set_capturing(tx, False)  # A person may take their time; don't keep others waiting.
    if not confirm(result) or not plan.steps:
        return result
    _check_objects(slot.ctx, plan)
    files = scopes.of(slot.ctx, slot.workspace).files
    if bare:
        with _explaining("make", slot.workspace.outputs_path):
            files.make()
        healing.catch_up(slot, rehash=True, timed=False)
    with files.editing(slot.check) as editor:
        _check_files(editor, plan)
        with life.running(slot, Brief("restore", prompt)) as turn:
            try:
                done = _apply(slot, editor, plan)
            except TurnkeepError as error:
                lost = isinstance(error, SandboxUnavailable)
                outcome = Outcome.SANDBOX_ERROR if lost else Outcome.FAILURE
                turn.ending = Ending(outcome, error=str(error))
                raise
    return _restoration(slot, prompt, done, turn.index)


def _capture_first(slot: Slot) -> bool:
    """Returns whether the outputs are missing or empty, so that no capture is needed to be safe."""
    slot.ctx.watches.distrust(slot.workspace.id)
    try:
        if external := healing.catch_up(slot, timed=False):
            with slot.fenced() as tx:
                turns.update(tx, slot.workspace.quest_id, external, metadata=_OURS)
    except CaptureFailed as error:
        with suppress(CaptureFailed, OSError):
            if scopes.of(slot.ctx, slot.workspace).files.is_bare():
                return True
        raise Refused(
            f"Nothing was changed, because the capture before it failed. {error}"
        ) from None
    summary.mend(slot.ctx, slot.workspace.quest_id)
    return False


def _plan(slot: Slot, wish: Callable[[Tx, Workspace], Wishes], *, bare: bool) -> Steps:
    ctx = slot.ctx
    with ctx.db.read() as tx:
        workspace = workspaces.get(tx, slot.workspace.id)
        workspace = replace(workspace, last_capture=0) if bare else workspace
        wanted = wish(tx, workspace)
        gaps = {gap.path for gap in captures.gaps(tx, workspace.id, workspace.last_capture)}
        now = Unknown(Hidden.from_json(None if bare else workspaces.rules(tx, workspace.id)), gaps)
    hidden = {}
    if not bare:
        near = {tree.join(folder, "") for folder in wishes.folders(wanted)}
        seen = survey.look_at(ctx, workspace, scopes.of(ctx, workspace), near)
        hidden = {at: why for at, why in seen.hidden.items() if not is_routine(at, why)}
    return planning.plan(wanted.transitions, now, wanted.then, hidden)


def _check_objects(ctx: Context, plan: Steps) -> None:
    """Read through all that will be written, and the stored copy of all that will be displaced."""
    with _refusing_without_content():
        for _, stream in reading.open_entries(
            ctx, list({e.digest: e for e in _files(plan)}.values())
        ):
            while stream and stream.read(MIB):
                pass


def _files(plan: Steps) -> list[Entry]:
    return [e for step in plan.steps for e in (step.before, step.after) if e and e.kind == "file"]


@contextmanager
def _refusing_without_content() -> Iterator[None]:
    try:
        yield
    except ContentUnavailable as error:
        raise Refused(f"Nothing was changed. {error}") from None


def _check_files(editor: Edits, plan: Steps) -> None:
    for step in plan.steps:
        try:
            if step.before:
                with _explaining("read", step.path):
                    editor.verify(step.path, step.before)
        except Changed:
            raise Refused(
                f"Nothing was changed: {names.display(step.path)} is not as it was captured. "
                "Run `turnkeep sync --rehash`, and then this again."
            ) from None


def _apply(slot: Slot, editor: Edits, plan: Steps) -> Steps:
    contents = reading.open_entries(slot.ctx, [step.after for step in plan.steps if step.after])
    done, left = [], dict(plan.left)
    for step in plan.steps:
        try:
            with _explaining("change", step.path), _summary_aside(slot, step):
                if step.after:
                    editor.put(*next(contents), step.before)
                elif step.before:
                    editor.remove(step.before)
            done.append(step)
        except Changed:
            left[step.path] = RACED
    return Steps(done, left)


@contextmanager
def _summary_aside(slot: Slot, step: Transition) -> Iterator[None]:
    """Make way for someone's own SUMMARY.md, if the generated one has taken its place."""
    elsewhere = slot.workspace.outputs or slot.workspace.sandbox
    if step.path != summary_file.NAME or step.before or elsewhere:
        yield
        return
    with summary.locked(slot.ctx, slot.workspace.quest_id):
        summary_file.step_aside(Path(slot.workspace.path))
        yield


def _restoration(slot: Slot, title: str, plan: Steps, turn: int | None) -> Restoration:
    left = tuple(Gap(*each) for each in sorted(plan.left.items()))
    return Restoration(
        title, slot.workspace.name, tuple(changes.describe(plan.steps)), len(plan.steps), left, turn
    )


@contextmanager
def _explaining(verb: str, path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TurnkeepError(
            f"Can't {verb} {names.display(path)}: {error.strerror}. Nothing is lost; "
            "run this again once that is mended."
        ) from None
