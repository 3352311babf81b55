"""Turns that an agent's hooks report. They take the slot only to capture, and wait for no turn."""

from collections.abc import Callable
from contextlib import suppress

from turnkeep.context import Context
from turnkeep.errors import SlotBusy
from turnkeep.journal import summary
from turnkeep.store import slots, turns
from turnkeep.store.turns import Pending
from turnkeep.store.workspaces import Workspace
from turnkeep.turns import life
from turnkeep.turns.open_turn import Brief, Ending, OpenTurn
from turnkeep.turns.slot import Slot


def begin(ctx: Context, workspace: Workspace, brief: Brief, is_late: Callable[[], bool]) -> None:
    """`is_late` says whether the agent has stopped waiting for us, and is at work."""
    try:
        slot = Slot.acquire(ctx, workspace.id, wait=0)
    except SlotBusy:
        with ctx.db.write() as tx:
            slots.get(tx, workspace.id, lock=True)
            index = life.add_turn(
                tx, workspace, brief, "the slot was busy, so it had no start capture"
            )
    else:
        with slot:
            doubt = life.start_capture(slot)
            if is_late():
                doubt = doubt or "its agent was at work before the capture at its start had ended"
            with slot.fenced() as tx:
                index = life.add_turn(tx, workspace, brief, doubt)
    ctx.announcer.announce(workspace.quest_id)
    summary.refresh(ctx, workspace.quest_id, f"turn {index} started", index)


def end(ctx: Context, turn: Pending, ending: Ending, doubt: str | None = None) -> None:
    try:
        slot = Slot.acquire(ctx, turn.workspace_id, wait=0)
    except SlotBusy:
        # The holder makes the capture when its own turn ends.
        with ctx.db.write() as tx:
            slots.get(tx, turn.workspace_id, lock=True)
            if turn in turns.pending(tx, turn.workspace_id):
                ending.commit(tx, turn.quest_id, turn.number)
        summary.refresh(ctx, turn.quest_id, f"turn {turn.number} ended", turn.number)
    else:
        with slot:
            if _is_open(ctx, turn):
                life.end(OpenTurn(slot, turn.number, ending, doubt))


def capture_during(ctx: Context, turn: Pending) -> None:
    with suppress(SlotBusy), Slot.acquire(ctx, turn.workspace_id, wait=0) as slot:
        if _is_open(ctx, turn):
            life.capture_during(slot, turn.number)


def _is_open(ctx: Context, turn: Pending) -> bool:
    """Whoever had the slot before us may have closed it."""
    with ctx.db.read() as tx:
        return turn in turns.pending(tx, turn.workspace_id)
