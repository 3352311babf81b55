"""`HeldTurn`, the object of `with quest.turn()` and `async with quest.turn()`."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import Any, Self

from turnkeep.errors import InvalidInput
from turnkeep.model import CaptureState, Change, Gap, Outcome, Turn
from turnkeep.service import turns
from turnkeep.service.caller import Caller
from turnkeep.service.turns import OpenTurn, TurnRequest, parse_outcome


class HeldTurn:
    """One turn, which holds the slot for the length of a `with` or `async with` block.

    Its properties give the turn as the ledger has it now, during the block or after it.
    """

    def __init__(
        self,
        caller: Caller,
        request: TurnRequest,
        wait: float | None,
        on_start: Callable[[int], object],
    ) -> None:
        self._caller = caller
        self._give_up = threading.Event()
        self._hold = partial(turns.hold, caller, request, wait, self._give_up)
        self._on_start = on_start
        self._stack = ExitStack()
        self._open: OpenTurn | None = None

    def set_outcome(
        self, outcome: str, *, message: str | None = None, error: str | None = None
    ) -> None:
        """Say how the turn ended, with the agent's last message or error if there is one."""
        chosen = parse_outcome(outcome)
        if self.repeated:
            return
        turn = self._running("outcome")
        turn.ending = replace(turn.ending, outcome=chosen, message=message, error=error)

    def output(self, text: str) -> None:
        """Add what the agent is saying to the live feed."""
        if not self.repeated:
            self._started().output.add("text", text)

    def set_usage(
        self,
        *,
        model: str | None = None,
        input_tokens: int | None = None,
        cache_read_tokens: int | None = None,
        cache_write_tokens: int | None = None,
        output_tokens: int | None = None,
        cost_usd: float | None = None,
    ) -> None:
        """Say what a model has used in this turn so far. `input_tokens` leaves out both caches."""
        cached = {"cache_read_tokens": cache_read_tokens, "cache_write_tokens": cache_write_tokens}
        counts = {"input_tokens": input_tokens, **cached, "output_tokens": output_tokens}
        request = turns.checked_request(model, counts | {"cost_usd": cost_usd})
        if not self.repeated:
            self._running("usage").reported.count(request)

    def add_message(
        self, role: str, text: str, *, name: str | None = None, input: object = None
    ) -> None:
        """Add to the turn's transcript. For a tool, give its `name` and `input` with its result."""
        entry = {"role": role, "text": text, "name": name, "input": input, "at": datetime.now(UTC)}
        line = turns.checked_line(entry)
        if not self.repeated:
            self._running("transcript").reported.add(line)

    def snapshot(self) -> Turn:
        """Return the turn as the ledger has it now."""
        return turns.get(self._caller, self.index)

    @property
    def index(self) -> int:
        return self._started().index

    @property
    def repeated(self) -> bool:
        """Whether an earlier turn had this `ref`. This is then that turn, and does not change."""
        return bool(self._open and self._open.repeated)

    @property
    def outcome(self) -> Outcome | None:
        return self.snapshot().outcome

    @property
    def capture(self) -> CaptureState:
        return self.snapshot().capture

    @property
    def changes(self) -> list[Change]:
        return self.snapshot().changes

    @property
    def gaps(self) -> tuple[Gap, ...]:
        return self.snapshot().gaps

    @property
    def uncertain(self) -> str | None:
        return self.snapshot().uncertain

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.snapshot().warnings

    def __enter__(self) -> Self:
        if self._open:
            raise InvalidInput("A turn runs once. Call quest.turn() again for the next.")
        self._open = self._stack.enter_context(self._hold())
        self._on_start(self.index)
        return self

    def __exit__(self, *exception: Any) -> None:
        self._stack.__exit__(*exception)

    async def __aenter__(self) -> Self:
        if cancelled := await _finish_in_thread(self.__enter__, on_cancel=self._give_up.set):
            await self.__aexit__(type(cancelled), cancelled, cancelled.__traceback__)
            raise cancelled
        return self

    async def __aexit__(self, *exception: Any) -> None:
        if cancelled := await _finish_in_thread(lambda: self.__exit__(*exception)):
            raise cancelled

    def _running(self, subject: str) -> OpenTurn:
        if (turn := self._started()).over.is_set():
            raise InvalidInput(f"Turn {turn.index} has ended, so its {subject} can't be set.")
        return turn

    def _started(self) -> OpenTurn:
        if not self._open:
            raise InvalidInput("The turn has not started. Use it as `with quest.turn() as turn:`.")
        return self._open


async def _finish_in_thread(
    work: Callable[[], object], on_cancel: Callable[[], object] = lambda: None
) -> BaseException | None:
    """Finish `work` in a thread even if the task is cancelled, and return the cancellation."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    # A thread of its own: in a shared pool, turns that wait for the slot could starve the one
    # that is trying to release it.
    pool = ThreadPoolExecutor(1, "turnkeep-turn")
    done = asyncio.wrap_future(pool.submit(work))
    pool.shutdown(wait=False)
    cancelled = None
    while not done.done():
        try:
            await asyncio.wait([done])
        except asyncio.CancelledError as error:
            cancelled = error
            on_cancel()
    if not (done.exception() and cancelled):
        done.result()
    return cancelled
