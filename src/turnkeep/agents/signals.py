"""Turning the signals that would end this process into the end of its turn."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from turnkeep.model import Outcome
from turnkeep.processes import stop_signals
from turnkeep.turns.open_turn import Ending

CTRL_C = Ending(Outcome.INTERRUPTED, exit_code=130)
_ENDINGS: dict[int, Ending] = {
    signal.SIGINT: CTRL_C,
    signal.SIGTERM: Ending(Outcome.CANCELLED, exit_code=143),
    signal.SIGHUP: Ending(Outcome.CANCELLED, exit_code=129),
}


@contextmanager
def caught(stop: Callable[[Ending], object]) -> Iterator[None]:
    """Main thread only. `stop` is called in a signal handler."""
    previous = {
        number: signal.signal(number, lambda got, _: stop(_ENDINGS[got]))
        for number in stop_signals()
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
