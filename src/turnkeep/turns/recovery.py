"""Telling which turns have lost their holder, closing them, and repeating failed captures."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from turnkeep.capture.publish import Attribution
from turnkeep.errors import SlotLost
from turnkeep.feed import payloads
from turnkeep.model import Outcome, Turn
from turnkeep.model.quests import Workspace
from turnkeep.processes import Process
from turnkeep.store import captures, events, slots, turns, workspaces
from turnkeep.store.database import Tx
from turnkeep.turns import worktrees
from turnkeep.turns.open_turn import Ending
from turnkeep.turns.slot import Slot, best_effort
from turnkeep.turns.turn_capture import capture

# How many of a workspace's turns count as recent.
RECENT_TURNS = 8
log = logging.getLogger("turnkeep")

CAPTURED_LATE = "its changes were captured later, and may include others' edits"
UNREPORTED = Ending(Outcome.INTERRUPTED, error="The agent never reported its end.")
# In a turn's metadata, the outcome of a reply that came while subagents were still at work.
REPLY_OUTCOME = "reply_outcome"


def ending_so_far(tx: Tx, turn: turns.Pending, unreplied: Ending = UNREPORTED) -> Ending:
    """Return how a hook's turn ends if its agent says no more."""
    row = turns.get(tx, turn.quest_id, turn.number)
    if outcome := row.metadata.get(REPLY_OUTCOME):
        return Ending(Outcome(outcome), row.message, row.error)
    return unreplied


def running_turns(tx: Tx, quest_id: str) -> list[int]:
    """List the turns that are running in any workspace."""
    every = workspaces.of_quest(tx, quest_id)
    return sorted(index for each in every for index in running_and_orphaned(tx, each.id)[0])


def running_and_orphaned(tx: Tx, workspace_id: int) -> tuple[list[int], list[int]]:
    """Split the pending turns into those that someone will end, and those left to recovery."""
    pending = turns.pending(tx, workspace_id)
    held = bool(pending) and slots.get(tx, workspace_id).is_held()
    running = [each.number for each in pending if held or each.is_unheld_and_live()]
    return running, [each.number for each in pending if each.number not in running]


def stray_agent(tx: Tx, workspace: Workspace, unheld: list[Turn]) -> Process | None:
    """Return the agent of one of these turns, if it has outlived the turn's holder."""
    agents = (
        turns.agent(tx, workspace.quest_id, turn.index)
        for turn in unheld
        if turn.outcome in (None, "abandoned")
    )
    return next((agent for agent in agents if agent and agent.is_running()), None)


class Leftovers(NamedTuple):
    # The turns whose changes have not been captured in full.
    unhealed: list[Turn]
    # The indexes of hook turns whose agents may still be at work, oldest first.
    still_open: list[int]


def heal(slot: Slot, turn: Turn, *, rehash: bool = False, timed: bool = True) -> None:
    """Capture for a turn what its own capture missed: everything, or only its gaps."""
    only = _gaps(slot) if turn.capture == "partial" else None
    # An external turn has no author who could be blamed for others' edits.
    uncertain_reason = None if turn.kind == "external" else CAPTURED_LATE
    attribution = Attribution(turn.index, "healing", uncertain_reason)
    if only is None:
        worktrees.capture_for(slot, turn.index, uncertain_reason)
    capture(slot, attribution, only=only, rehash=rehash, timed=timed)


def close_orphans(slot: Slot) -> Leftovers:
    """End the turns that nobody else is going to end.

    Those need healing. If no turn is open, so does the one that ended last, unless its capture was
    complete. No older turn does, because what has changed since is more likely another's work.
    """
    with slot.fenced() as tx:
        if pending := turns.pending(tx, slot.workspace.id):
            live = [each.number for each in pending if each.is_unheld_and_live()]
            return Leftovers(
                [_close(tx, each) for each in pending if each.number not in live], live
            )
        recent = turns.of_workspace(tx, slot.workspace.id, RECENT_TURNS)
    if recent and recent[0].uncertain:  # It may have overlapped one that began before it.
        recent.sort(key=lambda turn: turn.ended_at or turn.started_at, reverse=True)
    return Leftovers([turn for turn in recent[:1] if turn.capture != "complete"], [])


def capture_owed(slot: Slot) -> None:
    """Capture the hook turns that ended while we held the slot, and so could not capture."""
    pending = slot.ctx.db.query(turns.pending, slot.workspace.id)
    for each in pending:
        if each.conversation and each.outcome:
            worktrees.capture_for(slot, each.number)
            capture(slot, Attribution(each.number, "end"))


@contextmanager
def while_waiting(slot: Slot) -> Iterator[None]:
    """Wrap a wait for the caller. Hook turns that end meanwhile are captured afterwards."""
    with slot.fenced() as tx:
        slot.set_capturing(tx, False)
    try:
        yield
    finally:
        if not slot.is_inherited():
            with suppress(SlotLost), best_effort("A turn that ended meanwhile was not captured."):
                with slot.fenced() as tx:
                    slot.set_capturing(tx, True)
                capture_owed(slot)


def _close(tx: Tx, orphan: turns.Pending) -> Turn:
    quest_id, index = orphan.quest_id, orphan.number
    reason = "The turn's holder died or lost its lease before the capture."
    turns.update(tx, quest_id, index, capture="failed", capture_error=reason)
    workspaces.set_due(tx, orphan.workspace_id, 0)  # The sweep then heals it, even if we die first.
    if orphan.outcome is None:
        ending = ending_so_far(tx, orphan) if orphan.conversation else Ending(Outcome.ABANDONED)
        ending.commit(tx, quest_id, index)
    if not orphan.conversation and orphan.agent and orphan.agent.is_running():
        warning = f"The agent of turn {index}, {orphan.agent}, outlived its holder."
        log.warning("%s It may still be writing.", warning)
        turns.warn(tx, quest_id, index, [warning])
    turn = turns.get(tx, quest_id, index)
    events.append(tx, quest_id, [payloads.turn_captured("turn_ended", turn, 0)])
    return turn


def _gaps(slot: Slot) -> list[str]:
    with slot.ctx.db.read() as tx:
        workspace = workspaces.get(tx, slot.workspace.id)
        return [gap.path for gap in captures.gaps(tx, workspace.id, workspace.last_capture)]
