"""Making up for a holder that died and for captures that failed. Only the latest turn is healed."""

import logging
from datetime import UTC, datetime

from turnkeep.capture.publish import Credit
from turnkeep.feed import drafts
from turnkeep.model import Outcome, Turn
from turnkeep.store import approvals, captures, events, turns, workspaces
from turnkeep.turns.capturing import capture
from turnkeep.turns.slot import Slot

log = logging.getLogger("turnkeep")

_DOUBT = "its changes were captured later, and may include others' edits"


def catch_up(slot: Slot, *, rehash: bool = False, timed: bool = True) -> int | None:
    """Heal, then capture what else has changed. Returns the external turn, if that made one."""
    latest = close_orphan(slot)
    if latest and latest.capture != "complete":
        heal(slot, latest, rehash=rehash, timed=timed)
    return capture(slot, Credit(None, "between"), rehash=rehash, timed=timed)


def heal(slot: Slot, turn: Turn, *, rehash: bool = False, timed: bool = True) -> None:
    """Credit the latest turn with what its capture missed: everything, or what is at its gaps."""
    only = _gaps(slot) if turn.capture == "partial" else None
    # An external turn has no author to wrong.
    doubt = None if turn.kind == "external" else _DOUBT
    capture(slot, Credit(turn.index, "healing", doubt), only=only, rehash=rehash, timed=timed)


def close_orphan(slot: Slot) -> Turn | None:
    """Return the latest turn, ending it if its holder didn't: we have the slot, so it won't."""
    quest_id = slot.workspace.quest_id
    with slot.fenced() as tx:
        turn = turns.latest(tx, slot.workspace.id)
        if turn is None or turn.capture != "pending":
            return turn
        reason = "The turn's holder died or lost the slot before its capture."
        turns.update(tx, quest_id, turn.index, capture="failed", capture_error=reason)
        workspaces.set_due(tx, slot.workspace.id, 0)  # In case we die before the capture too.
        if turn.outcome is None:
            now = datetime.now(UTC)
            turns.update(tx, quest_id, turn.index, outcome=Outcome.ABANDONED, ended_at=now)
            approvals.lapse(tx, quest_id, turn.index)
        if (agent := turns.agent(tx, quest_id, turn.index)) and agent.is_running():
            warning = f"The agent of turn {turn.index}, {agent}, outlived its holder."
            log.warning("%s It may still be writing.", warning)
            turns.warn(tx, quest_id, turn.index, [warning])
        turn = turns.get(tx, quest_id, turn.index)
        events.append(tx, quest_id, [drafts.turn_captured("turn_ended", turn, 0)])
    return turn


def _gaps(slot: Slot) -> list[str]:
    with slot.ctx.db.read() as tx:
        workspace = workspaces.get(tx, slot.workspace.id)
        return [gap.path for gap in captures.gaps(tx, workspace.id, workspace.last_capture)]
