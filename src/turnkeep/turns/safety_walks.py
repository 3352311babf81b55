"""The full walk of a watched workspace that follows a turn's end, while nobody waits for it.

It finds the writes that the watcher can miss. It takes the slot only if there is something to read.
"""

import threading
import time
from contextlib import suppress

from turnkeep.capture import unreported
from turnkeep.capture.publish import Attribution
from turnkeep.context import Context
from turnkeep.errors import CaptureFailed, NotFound, SlotBusy, SlotLost
from turnkeep.store import captures, turns, workspaces
from turnkeep.turns.slot import Slot, best_effort
from turnkeep.turns.turn_capture import capture
from turnkeep.workspaces import walker

FOUND_LATE = "a walk after its end found writes that the watcher had not reported"


class SafetyWalks:
    """Schedules the walks. Each waits until the stat data of the turn's files has settled."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._timers: dict[int, threading.Timer] = {}
        self._walking: dict[int, threading.Lock] = {}

    @property
    def is_busy(self) -> bool:
        return any(timer.is_alive() for timer in self._timers.copy().values())

    def note_turn_start(self, workspace_id: int) -> None:
        """Put off a walk that has not begun to this turn's end, unless it is overdue."""
        self._ctx.watches.leave_full_walks_to_caller(workspace_id)
        timer = self._timers.get(workspace_id)
        if timer and not self._ctx.watches.is_overdue(workspace_id):
            timer.cancel()

    def note_turn_end(self, workspace_id: int) -> None:
        self.note_turn_start(workspace_id)
        timer = threading.Timer(walker.SETTLING_NS / 1e9 + 0.05, self._walk, [workspace_id])
        timer.daemon = True
        timer.start()
        self._timers[workspace_id] = timer

    def close(self) -> None:
        """Make the walks that are waiting now, since no later capture would credit their turns."""
        for workspace_id, timer in self._timers.copy().items():
            if timer.is_alive():
                timer.cancel()
                self._walk(workspace_id)

    def _walk(self, workspace_id: int) -> None:
        # A failure is left for the next capture to meet and report.
        expected = suppress(CaptureFailed, NotFound, SlotBusy, SlotLost)
        with (
            self._walking.setdefault(workspace_id, threading.Lock()),
            best_effort("The walk after a turn failed."),
            expected,
        ):
            walk(self._ctx, workspace_id)


def walk(ctx: Context, workspace_id: int) -> None:
    if not ctx.watches.is_watching(workspace_id):
        return
    began = time.monotonic()
    if suspects := unreported.suspects(ctx, ctx.db.query(workspaces.get, workspace_id)):
        with Slot.acquire(ctx, workspace_id, wait=0) as slot:
            _capture_unreported(slot, suspects)
    ctx.watches.note_full_walk(workspace_id, began)


def _capture_unreported(slot: Slot, suspects: dict[str, float]) -> None:
    """Give the last turn what changed before its end. The next capture gets the rest."""
    ctx, workspace = slot.ctx, slot.workspace
    with ctx.watches.drained(workspace, slot.token) as watch:
        if not (watch and watch.changed is not None and watch.has_same_root()):
            return  # The next capture looks at every file anyway.
        missed = [path for path in suspects if not watch.has_reported(path)]
        for path in missed:
            watch.suspect(path)
    with ctx.db.read() as tx:
        if not missed or turns.pending(tx, workspace.id):
            return
        index = captures.turn_of(tx, workspace.id, workspace.last_capture)
        ended_at = turns.get(tx, workspace.quest_id, index).ended_at
        # A capture that left out the gaps would say that there are none.
        gaps = [gap.path for gap in captures.gaps(tx, workspace.id, workspace.last_capture)]
    end = ended_at.timestamp() if ended_at else 0
    if paths := [path for path in missed if suspects[path] <= end]:
        capture(
            slot,
            Attribution(index, "healing", FOUND_LATE),
            only=paths + gaps,
            # A person may save one of these files while they are being read.
            recheck=lambda: unreported.unchanged_since(ctx, workspace, paths, end) + gaps,
        )
