"""Recording a hook's call without the resident process.

The hook's own process only waits. A detached fork does the work, so that it may take longer than
the agent waits, or fail.
"""

import gc
import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from turnkeep.agents.hook_call import Call, Delivery
from turnkeep.agents.hook_state import HookQueue
from turnkeep.service import hook_calls


def receive(ledger_home: str, fields: tuple[Any, ...], set_limit: Callable[[float], object]) -> str:
    """Return the JSON for the agent. `fields` are those of a `Delivery`."""
    recorder = _ForkRecorder(set_limit)
    hook_calls.receive(Path(ledger_home), Delivery(*fields), recorder)
    return recorder.answered or "{}"


class _ForkRecorder:
    def __init__(self, set_limit: Callable[[float], object]) -> None:
        self.hook_pid = os.getpid()
        self.answered = ""
        self._set_limit = set_limit

    def set_limit(self, seconds: float) -> None:
        self._set_limit(seconds)

    def join(self, queue: HookQueue) -> None:
        os.closerange(3, 256)  # An agent may wait for any pipe that it gave us to be closed.
        queue.join()

    def record(self, call: Call) -> None:
        reading, self._writing = os.pipe()
        if not os.fork():
            os.close(reading)
            _work(call)
        os.close(self._writing)
        with open(reading) as from_fork:
            self.answered = from_fork.readline().strip()

    def answer(self, answer: str) -> None:
        with open(self._writing, "w") as to_parent:
            print(answer, file=to_parent)


def _work(call: Call) -> NoReturn:
    try:
        with hook_calls.logging_errors(call), ExitStack() as later:
            os.setsid()
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            call.queue.wait(on_slow_work=call.reply.send)
            hook_calls.record_once(call, partial(_record, later))
            call.queue.leave()
    finally:
        os._exit(0)


def _record(later: ExitStack, call: Call) -> object:
    from turnkeep.workspaces import helper_process

    helper_process.start_early()
    from turnkeep.service import hook_log, hook_turns, ledgers

    gc.freeze()  # The command turned collection off for its imports.
    gc.set_threshold(50_000)
    gc.enable()
    hook_log.take_warnings(call.home)
    if call.event.kind != "session_start":
        call.queue.set_due(60)  # If the ledger is broken, spare the next tool calls the wait.
    with hook_log.about(call.event):
        ctx = later.enter_context(closing(ledgers.open_ledger(call.home).ctx))
        if ctx.settings.daemon:
            from turnkeep.service import daemon_control

            daemon_control.start_if_wanted(ctx)
        return hook_turns.handle(ctx, call, later)
