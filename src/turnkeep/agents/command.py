"""One turn around a command, which gets our standard streams and our terminal as they are."""

import logging
import math
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from turnkeep.agents import TURN_VARIABLE, orphans, terminal
from turnkeep.errors import TurnkeepError
from turnkeep.model import Outcome
from turnkeep.processes import Process
from turnkeep.store import turns
from turnkeep.turns.held import HeldTurn
from turnkeep.turns.state import Ending, OpenTurn

log = logging.getLogger("turnkeep")

_SIGNALLED = {
    signal.SIGINT: Ending(Outcome.INTERRUPTED, exit_code=130),
    signal.SIGTERM: Ending(Outcome.CANCELLED, exit_code=143),
    signal.SIGHUP: Ending(Outcome.CANCELLED, exit_code=129),
}
_DEADLINE = Ending(Outcome.DEADLINE, exit_code=124)
_SLOT_LOST = Ending(Outcome.ABANDONED, exit_code=75)


def run(held: HeldTurn, argv: Sequence[str], *, deadline: float | None, cwd: str | None) -> int:
    """Run `argv` as the turn `held`, and return the code to exit with. Main thread only."""
    command = _Command()
    # The handlers outlast the turn, so that a second Ctrl-C doesn't cost it its capture.
    with ExitStack() as handlers, held:
        turn = held._started()
        handlers.enter_context(command.catching_signals())
        turn.ending = command.run(turn, argv, deadline, cwd)
    return turn.ending.exit_code or 0


class _Command:
    def __init__(self) -> None:
        # Why to stop, in the order heard. The queue only wakes the wait; it is safe in a handler.
        self._reasons: list[Ending] = []
        self._wake: queue.SimpleQueue[None] = queue.SimpleQueue()

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        previous = {number: signal.getsignal(number) for number in _SIGNALLED}
        if previous[signal.SIGHUP] == signal.SIG_IGN:  # Under nohup.
            del previous[signal.SIGHUP]
        for number in previous:
            signal.signal(number, lambda got, _: self._ask_stop(_SIGNALLED[signal.Signals(got)]))
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def run(
        self, turn: OpenTurn, argv: Sequence[str], deadline: float | None, cwd: str | None
    ) -> Ending:
        mark = f"{turn.quest_id}:{turn.index}"
        marks = f"{os.environ.get(TURN_VARIABLE, '')} {mark}".strip()
        environment = {**os.environ, TURN_VARIABLE: marks, **({"PWD": cwd} if cwd else {})}
        put_modes_back = terminal.remember_modes()
        orphans.adopt()
        try:
            # Descriptors that we were handed pass on too. Our own all close on exec.
            process = subprocess.Popen(argv, cwd=cwd, env=environment, close_fds=False)
        except OSError as error:
            cause = f"Can't start {argv[0]}: {error.strerror}."
            return Ending(Outcome.SANDBOX_ERROR, error=cause, exit_code=127)
        agent = Process.local(process.pid)

        def stop() -> None:
            if self._reasons or process.returncode is None:
                self._stop(process, agent, mark, turn.slot.ctx.settings.stop_grace_seconds)
                put_modes_back()

        turn.stop_agent = stop
        turn.slot.on_lost = lambda: self._ask_stop(_SLOT_LOST)
        with suppress(TurnkeepError), turn.slot.fenced() as tx:
            turns.update(tx, turn.quest_id, turn.index, agent=agent)
        return self._wait(turn, process, math.inf if deadline is None else deadline)

    def _wait(self, turn: OpenTurn, process: subprocess.Popen[bytes], seconds: float) -> Ending:
        def reap() -> None:
            process.wait()
            self._wake.put(None)

        threading.Thread(target=reap, daemon=True).start()
        end = time.monotonic() + seconds
        while process.returncode is None and not self._reasons:
            if (left := end - time.monotonic()) <= 0:
                self._ask_stop(_DEADLINE)
            # In slices: a signal that another thread received is handled only when this one wakes.
            with suppress(queue.Empty):
                self._wake.get(timeout=min(max(left, 0), 0.25))
            if turn.capturing.acquire(blocking=False):  # A refresh waits for children of its own.
                orphans.reap(but=process.pid)
                turn.capturing.release()
        return self._reasons[0] if self._reasons else _ending(process.returncode)

    def _ask_stop(self, reason: Ending) -> None:
        self._reasons.append(reason)
        self._wake.put(None)

    def _stop(
        self, process: subprocess.Popen[bytes], agent: Process, mark: str, grace: float
    ) -> None:
        from turnkeep.agents.family import Family, wait_until

        def hurried() -> bool:
            return self._reasons.count(_SIGNALLED[signal.SIGINT]) > 1

        family = Family(agent, mark)
        if self._reasons[:1] == [_SIGNALLED[signal.SIGINT]]:
            family.living()  # Note who is whose child while the parents still live.
            if not terminal.is_ours():
                family.signal(signal.SIGINT)
            wait_until(lambda: hurried() or process.returncode is not None, grace)
        if survivors := family.stop(grace, hurried):
            log.warning("These processes could not be stopped: %s.", survivors)


def _ending(returncode: int) -> Ending:
    if returncode < 0:
        cause = f"The command was killed by signal {-returncode} ({signal.strsignal(-returncode)})."
        return Ending(Outcome.FAILURE, error=cause, exit_code=128 - returncode)
    if returncode:
        cause = f"The command exited with {returncode}."
        return Ending(Outcome.FAILURE, error=cause, exit_code=returncode)
    return Ending(Outcome.SUCCESS, exit_code=0)
