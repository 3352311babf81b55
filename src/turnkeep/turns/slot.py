"""The slot: the lease that lets one turn at a time run in a workspace."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Self

from turnkeep.context import Context
from turnkeep.errors import LedgerUnavailable, SlotBusy, SlotLost, TurnkeepError, describe
from turnkeep.model.quests import Workspace
from turnkeep.processes import Process
from turnkeep.store import slots, turns, workspaces
from turnkeep.store.database import Tx
from turnkeep.store.slots import SlotRow

log = logging.getLogger("turnkeep")

_POLL_SECONDS = 0.02
# It matches no row, so a slot with this token renews and releases nothing.
_NO_TOKEN = -1


class Slot:
    """A slot that this process holds. A thread renews it until the `with` block ends."""

    def __init__(
        self, ctx: Context, workspace: Workspace, token: int, *, borrowed: bool = False
    ) -> None:
        self.ctx = ctx
        self.workspace = workspace
        # Called from another thread if another process has taken the slot.
        self.on_lost: Callable[[], object] = lambda: None
        self.token = token
        self.borrowed = borrowed
        self.is_ours = token != _NO_TOKEN
        self._pid = os.getpid()
        self._released = threading.Event()
        self._renewer = threading.Thread(target=self._renew, name="turnkeep-lease", daemon=True)

    @classmethod
    def acquire(
        cls,
        ctx: Context,
        workspace_id: int,
        wait: float | None = None,
        give_up: threading.Event | None = None,
    ) -> "Slot":
        """Wait up to `wait` seconds for a running turn, and as long as it takes for a capture."""
        patience = ctx.settings.wait_seconds if wait is None else wait
        give_up = give_up or threading.Event()
        while True:
            began = time.monotonic()
            with ctx.db.write(synced=False) as tx:  # A power cut would end the holder too.
                row = slots.get(tx, workspace_id, lock=True)
                if row.is_free():
                    lease = ctx.settings.lease_seconds
                    token = slots.take(tx, workspace_id, Process.local(), lease, None)
                    return cls(ctx, workspaces.get(tx, workspace_id), token)
                if give_up.is_set() or (patience <= 0 and not row.capturing):
                    raise _busy(tx, workspace_id, row)
            give_up.wait(_POLL_SECONDS)
            if not row.capturing:
                patience -= time.monotonic() - began

    @classmethod
    def acquire_if_free(cls, ctx: Context, workspace_id: int) -> "Slot":
        """Never wait for a turn. If one is running, `is_ours` is False, and we can't capture."""
        try:
            return cls.acquire(ctx, workspace_id, wait=0)
        except SlotBusy:
            return cls(ctx, ctx.db.query(workspaces.get, workspace_id), _NO_TOKEN)

    @classmethod
    def borrow(cls, ctx: Context, workspace_id: int, index: int) -> "Slot":
        """Take back the slot that is lent to a turn's caller, to work for that turn."""
        while True:
            with ctx.db.write() as tx:
                row = slots.get(tx, workspace_id, lock=True)
                if row.lent_to != index:
                    raise SlotLost(f"Turn {index} does not hold the slot.")
                if row.holder is None or row.is_free():
                    lease = ctx.settings.lease_seconds
                    token = slots.take(tx, workspace_id, Process.local(), lease, index)
                    return cls(ctx, workspaces.get(tx, workspace_id), token, borrowed=True)
            time.sleep(_POLL_SECONDS)

    def __enter__(self) -> Self:
        self._renewer.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self.is_inherited():
            self.release()
            self._renewer.join()

    def is_inherited(self) -> bool:
        """Whether this is a fork of the holder, which leaves the `with` block but ends nothing."""
        return os.getpid() != self._pid

    def release(self) -> None:
        self._released.set()
        try:
            self._release_row()
        except LedgerUnavailable as error:
            log.warning("The workspace can't be marked as free yet. %s", error)
            threading.Thread(target=self._retry_release, daemon=True).start()

    @contextmanager
    def fenced(self) -> Iterator[Tx]:
        """Open a transaction, unless another process has taken the slot since our lease began."""
        with self.ctx.db.write() as tx:
            if slots.get(tx, self.workspace.id, lock=True).token != self.token and self.is_ours:
                raise SlotLost("Another turn took over the workspace after this one's lease ended.")
            yield tx

    def lend(self, tx: Tx, index: int) -> None:
        """Hand the slot to the HTTP client that runs the turn, under that client's own lease."""
        workspaces.set_due(tx, self.workspace.id, self.ctx.settings.capture_interval_seconds)
        slots.lend(tx, self.workspace.id, self.token, index)
        self.ctx.watches.note_token(self.workspace.id, self.token + 1)

    def check(self) -> None:
        """Raise SlotLost unless the slot is still ours."""
        with self.fenced():
            pass

    def set_capturing(self, tx: Tx, capturing: bool) -> None:
        """Tell those who wait whether we are only capturing, or an agent is at work."""
        slots.set_capturing(tx, self.workspace.id, self.token, capturing)

    def _release_row(self) -> None:
        with self.ctx.db.write(synced=False) as tx:  # The slot of a dead holder is free anyway.
            slots.release(tx, self.workspace.id, self.token)

    def _retry_release(self) -> None:
        """Retry the release. The sweep takes the slot to be in use while this process lives."""
        while not self.ctx.db.closed.wait(1):
            with suppress(LedgerUnavailable):
                return self._release_row()
        return None

    def _renew(self) -> None:
        lease = self.ctx.settings.lease_seconds
        while not self._released.wait(min(lease / 3, 3600)):
            with suppress(TurnkeepError):  # The database may be back before the lease ends.
                with self.ctx.db.write() as tx:
                    ours = slots.renew(tx, self.workspace.id, self.token, lease)
                if not ours:
                    if not self._released.is_set():
                        self.on_lost()
                    return


def _busy(tx: Tx, workspace_id: int, row: SlotRow) -> SlotBusy:
    turn = turns.latest(tx, workspace_id)
    what = f"turn {turn.index} is running" if turn and not turn.outcome else "other work is running"
    where = f"in {row.holder}" if row.holder else "for a caller over HTTP"
    return SlotBusy(
        f"The workspace is busy: {what} {where}. Try again when that ends, "
        "or wait longer (--wait, wait_seconds)."
    )


@contextmanager
def best_effort(what_happened: str) -> Iterator[None]:
    """Turn any error into a warning, except the loss of the slot."""
    try:
        yield
    except SlotLost:
        raise
    except Exception as error:
        log.warning(
            "%s %s", what_happened, describe(error), exc_info=not isinstance(error, TurnkeepError)
        )
