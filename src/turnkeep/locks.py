"""A lock between the processes and threads of one host, which dies with its holder."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from turnkeep.errors import LedgerBusy


@contextmanager
def file_lock(path: Path, seconds: float) -> Iterator[None]:
    # Polled, because a blocking flock would wait for ever on a holder that is stopped.
    deadline = time.monotonic() + seconds
    with path.open("ab") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise LedgerBusy(
                        f"Another process has held {path} for over {seconds:g} s (busy_seconds)."
                    ) from None
                time.sleep(0.002)
        yield
