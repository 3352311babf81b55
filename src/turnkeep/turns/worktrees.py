"""Capturing what a turn does in the repository's other worktrees, as part of that turn.

A turn answers for a worktree that was added while it ran, that its tool calls went to, or that one
of the last few turns here changed. It leaves out any in which another turn is open, any that only
another turn's tool calls went to, and any that is disabled.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from turnkeep.capture import repository
from turnkeep.capture.publish import Attribution
from turnkeep.errors import CaptureFailed, SlotBusy, SlotLost
from turnkeep.model.quests import Workspace
from turnkeep.store import captures, turns, workspaces
from turnkeep.store.database import Tx
from turnkeep.turns import claims, disabled
from turnkeep.turns.slot import Slot, best_effort
from turnkeep.turns.turn_capture import capture
from turnkeep.workspaces import git_facts
from turnkeep.workspaces.git_facts import Checkout, Position

# A worktree is followed until this many turns in a row have left it unchanged.
FOLLOWED_TURNS = 8
_NO_START = "it changed a worktree that was not captured at its start"


def capture_before(slot: Slot) -> None:
    """Keep earlier changes in the followed worktrees out of the turn that is about to begin."""
    if not (linked := _linked(slot)):
        return
    for each in slot.ctx.db.query(turns.pending, slot.workspace.id):
        capture_for(slot, each.number)
    for workspace in slot.ctx.db.query(_followed, slot.workspace):
        if Path(workspace.path) in linked:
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
        others = [each.conversation for each in turns.pending(tx, own.id) if each.number != index]
    start = Position(*origin.start) if origin.start else None
    named, named_by_others = _claims(slot, [origin.conversation]), _claims(slot, others)
    for folder, checkout in linked.items():
        is_new = bool(start and checkout.git_dir.name not in start.worktrees)
        is_visited = _leads_into(named, checkout)
        if not is_visited and _leads_into(named_by_others, checkout):
            continue
        workspace = next((each for each in followed if each.path == str(folder)), None)
        reason = uncertain_reason or (None if workspace or is_new else _NO_START)
        if not workspace and (is_new or is_visited):
            workspace = _adopt(slot, folder, checkout, used_too=is_visited)
        if workspace:
            attribution = Attribution(index, "during", reason, is_elsewhere=True)
            with suppress(CaptureFailed), _slot_if_idle(slot, workspace) as other:
                if other:
                    capture(other, attribution, since_creation=is_new)


def _adopt(slot: Slot, folder: Path, checkout: Checkout, *, used_too: bool) -> Workspace | None:
    """Return a worktree's workspace. Without `used_too`, nobody else may have worked there yet."""
    with slot.ctx.db.write() as tx:
        name = checkout.branch() or checkout.top.name
        workspace = workspaces.add_worktree(tx, slot.ctx.host, slot.workspace, folder, name)
        last_walk = workspaces.last_walk(tx, workspace.id)[1]
    is_used = workspace.last_capture and not repository.is_replaced(checkout, last_walk)
    is_ours = workspace.quest_id == slot.workspace.quest_id
    return workspace if is_ours and (used_too or not is_used) else None


def _leads_into(paths: set[str], checkout: Checkout) -> bool:
    return any(path.startswith(f"{checkout.top}/") for path in paths)


def _linked(slot: Slot) -> dict[Path, Checkout]:
    """Map the counterpart of the workspace's folder in each other linked worktree to that one."""
    folder = Path(slot.workspace.path)
    if slot.workspace.host != slot.ctx.host or not (own := git_facts.checkout_of(folder)):
        return {}
    others = filter(None, map(git_facts.checkout_at, own.other_tops()))
    found = {each.top / folder.relative_to(own.top): each for each in others if each.is_linked()}
    home = slot.ctx.settings.home
    return {
        at: each for at, each in found.items() if at.is_dir() and not disabled.covering(home, at)
    }


def _claims(slot: Slot, conversations: list[str | None]) -> set[str]:
    home = slot.ctx.settings.home
    return {path for each in conversations if each for path in claims.read(home, each)}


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
