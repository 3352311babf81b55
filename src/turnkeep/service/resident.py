"""The ledger as the resident process holds it: open, watched, and checked before each use."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from turnkeep import processes, settings
from turnkeep.agents.hook_call import Call
from turnkeep.agents.hook_call import Delivery as Delivery
from turnkeep.agents.hook_state import HookQueue
from turnkeep.errors import LedgerTooNew, TurnkeepError
from turnkeep.invocation import NeedsOwnProcess
from turnkeep.service import hook_calls, hook_log, hook_turns, ledgers
from turnkeep.store import dead_holders, migrate
from turnkeep.turns.safety_walks import SafetyWalks
from turnkeep.workspaces import helper_process

# This is enough for a second hook that the agent runs for the same event.
_QUEUE_SECONDS = 1


class ResidentLedger:
    def __init__(self, home: Path) -> None:
        self.caller = ledgers.open_ledger(home)
        self.idle_seconds = self.caller.settings.daemon_idle_seconds
        self._ctx = self.caller.ctx
        self._ctx.watches.include_all()
        self._file_then = self._identify_file()
        self._is_another = False
        self._confinement = processes.confinement(os.getpid())
        self._safety_walks = SafetyWalks(self._ctx)
        helper_process.start_early()

    @property
    def is_busy(self) -> bool:
        return self._safety_walks.is_busy

    def is_gone(self) -> bool:
        """Return whether the database was deleted, replaced, migrated or made read-only."""
        return self._is_another or self._identify_file() != self._file_then

    def is_outdated(self) -> bool:
        """Return whether the settings file has changed. Call this on nobody's behalf."""
        return not self._loads_the_same_settings()

    def suits(self, pid: int) -> bool:
        """Return whether the current invocation has this process's settings, files and rights."""
        return processes.confinement(pid) == self._confinement and self._loads_the_same_settings()

    def check_database(self) -> None:
        """Make the checks that opening the ledger makes. A client meets any failure for itself."""
        try:
            with self._ctx.db.read() as tx:
                if not (migrate.is_current(tx) and migrate.ledger_id(tx) == self._ctx.id):
                    self._is_another = True
            if not self._is_another:
                return dead_holders.end_vanished(self._ctx.db)
        except LedgerTooNew:
            self._is_another = True
        except TurnkeepError:
            pass
        raise NeedsOwnProcess

    def receive_hook(self, delivery: Delivery, pid: int, send: Callable[..., object]) -> None:
        """Record a hook's call. `send` gets the messages for the hook's process."""
        with ExitStack() as later, ExitStack() as held:
            recorder = _Recorder(pid, send, partial(self._record, later), held)
            hook_calls.receive(self._ctx.settings.home, delivery, recorder)

    def rest(self) -> None:
        """Let go of what is quick to get back. The database is then as if nobody had it open."""
        self._ctx.db.close_idle_connections()
        helper_process.end_idle(keep=1)

    def close(self) -> None:
        self._safety_walks.close()
        self._ctx.close()

    def _record(self, later: ExitStack, call: Call) -> object:
        self.check_database()
        with hook_log.about(call.event):
            if workspace := hook_turns.handle(self._ctx, call, later):
                if call.event.kind == "begin":
                    self._safety_walks.note_turn_start(workspace.id)
                elif call.event.kind in ("finish", "subagent_end", "session_end"):
                    self._safety_walks.note_turn_end(workspace.id)
            return workspace

    def _loads_the_same_settings(self) -> bool:
        with suppress(TurnkeepError):
            return settings.load(self._ctx.settings.home, {}) == self._ctx.settings
        return False

    def _identify_file(self) -> object:
        if file := self._ctx.db.file:
            with suppress(OSError):
                stat = file.stat()
                return stat.st_dev, stat.st_ino, os.access(file, os.W_OK)
        return None


class _Recorder:
    def __init__(
        self,
        hook_pid: int,
        send: Callable[..., object],
        record: Callable[[Call], object],
        held: ExitStack,
    ) -> None:
        self.hook_pid = hook_pid
        self._send = send
        self._record = record
        self._held = held

    def set_limit(self, seconds: float) -> None:
        self._send("limit", seconds)

    def join(self, queue: HookQueue) -> None:
        # A call that waited here after its hook had answered would be lost if this process died.
        if not queue.join_when_empty(_QUEUE_SECONDS):
            raise NeedsOwnProcess
        self._held.callback(queue.leave)

    def record(self, call: Call) -> None:
        self._send("started", time.time())
        with hook_calls.logging_errors(call):
            hook_calls.record_once(call, self._record)

    def answer(self, answer: str) -> None:
        self._send("done", answer)
