"""Capturing what a turn does in the repository's other worktrees, as part of that turn.

A turn answers for a worktree that was added while it ran, that its tool calls went to, or that one
of the last few turns here changed. It leaves out any in which another turn is open.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from turnkeep.capture.publish import Attribution
from turnkeep.errors import CaptureFailed, SlotBusy, SlotLost
from turnkeep.model.quests import Workspace
from turnkeep.store import captures, turns, workspaces
from turnkeep.store.database import Tx
from turnkeep.turns import claims
from turnkeep.turns.slot import Slot, best_effort
from turnkeep.turns.turn_capture import capture
from turnkeep.workspaces import git_facts
from turnkeep.workspaces.git_facts import Checkout, Position

# A worktree is followed until this many turns in a row have left it unchanged.
FOLLOWED_TURNS = 8
_NO_START = "it changed a worktree that was not captured at its start"


def capture_before(slot: Slot) -> None:
    """Keep earlier changes in the followed worktrees out of the turn that is about to begin."""
    if _linked(slot):
        for workspace in slot.ctx.db.query(_followed, slot.workspace):
            with suppress(CaptureFailed), _slot_if_idle(slot, workspace) as other:
                if other:
                    capture(other, Attribution(None, "between"))


def capture_for(slot: Slot, index: int, uncertain_reason: str | None = None) -> None:
    """Give a turn its changes in other worktrees. A failure is only a warning."""
    with best_effort(f"The work of turn {index} in another worktree was not captured."):
        if linked := _linked(slot):
            _capture_each(slot, index, linked, uncertain_reason)


def _capture_each(
    slot: Slot, index: int, linked: dict[Path, Checkout], uncertain_reason: str | None
) -> None:
    ctx, own = slot.ctx, slot.workspace
    with ctx.db.read() as tx:
        origin, followed = turns.origin(tx, own.quest_id, index), _followed(tx, own)
    start = Position(*origin.start) if origin.start else None
    named = claims.read(ctx.settings.home, origin.conversation) if origin.conversation else set()
    for folder, checkout in linked.items():
        is_new = bool(start and checkout.git_dir.name not in start.worktrees)
        is_visited = any(path.startswith(f"{checkout.top}/") for path in named)
        workspace = next((each for each in followed if each.path == str(folder)), None)
        reason = uncertain_reason or (None if workspace or is_new else _NO_START)
        if not workspace and (is_new or is_visited):
            with ctx.db.write() as tx:
                name = checkout.branch() or checkout.top.name
                workspace = workspaces.add_worktree(tx, ctx.host, own, folder, name)
            if workspace.quest_id != own.quest_id or (workspace.last_capture and not is_visited):
                continue  # Someone else has been working there.
        if workspace:
            attribution = Attribution(index, "during", reason, is_elsewhere=True)
            with suppress(CaptureFailed), _slot_if_idle(slot, workspace) as other:
                if other:
                    capture(other, attribution, since_creation=is_new)


def _linked(slot: Slot) -> dict[Path, Checkout]:
    """Map the counterpart of the workspace's folder in each other linked worktree to that one."""
    folder = Path(slot.workspace.path)
    if slot.workspace.host != slot.ctx.host or not (own := git_facts.checkout_of(folder)):
        return {}
    others = filter(None, map(git_facts.checkout_at, own.other_tops()))
    found = {each.top / folder.relative_to(own.top): each for each in others if each.is_linked()}
    return {place: each for place, each in found.items() if place.is_dir()}


def _followed(tx: Tx, workspace: Workspace) -> list[Workspace]:
    recent = [turn.index for turn in turns.of_workspace(tx, workspace.id, FOLLOWED_TURNS)]
    ids = captures.workspaces_of_turns(tx, workspace.quest_id, recent) - {workspace.id}
    found = (workspaces.get(tx, each) for each in sorted(ids))
    return [each for each in found if Path(each.path).is_dir()]


@contextmanager
def _slot_if_idle(slot: Slot, workspace: Workspace) -> Iterator[Slot | None]:
    """Never wait, since the holder of that slot may be waiting for ours."""
    at_once = threading.Event()
    at_once.set()
    try:
        other = Slot.acquire(slot.ctx, workspace.id, give_up=at_once)
    except SlotBusy:
        yield None
        return
    with suppress(SlotLost), other:
        yield None if slot.ctx.db.query(turns.pending, workspace.id) else other
