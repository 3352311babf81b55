"""Sharing a large walk with a worker process, since threads would only wait for the GIL.

The worker walks the same tree backwards and reports each unchanged folder as its entry count, a
space, its path and a NUL. The main walk skips those folders, so the two meet in the middle. It
never waits for the worker: if that is slow, dies or can't start, the walk does all the work.
"""

import marshal
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress

from turnkeep.workspaces import walker
from turnkeep.workspaces.git_filter import GitGuide
from turnkeep.workspaces.walker import Frame, Request

# After the first time, the walk estimates what is left. If that exceeds the second, it gets help.
JUDGED_AFTER_SECONDS = 0.004
WORTH_SHARING_SECONDS = 0.07

_PROGRAM = """import sys
sys.path.append(sys.argv[1])
from turnkeep.workspaces import parallel_walk_worker
parallel_walk_worker.run_worker()"""
_CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
_spare_cores = threading.Semaphore(_CORES - 1)


def walk(root: int, request: Request) -> Iterator[Frame]:
    with closing(ParallelWalk(root, request)) as guide:
        yield from walker.walk(root, request, guide)


class ParallelWalk(GitGuide):
    """Starts a worker if the walk turns out to be long, and collects the worker's reports."""

    def __init__(self, root: int, request: Request) -> None:
        self._root = root
        self._request = request
        self._began = time.monotonic()
        self._folders = 0
        self._tried = False
        self._cleanup = ExitStack()
        self._pipe: int | None = None
        self._unfinished = b""
        self._found: dict[str, int] = {}

    def unchanged(self, path: str) -> int | None:
        self._folders += 1
        if not self._tried and self._is_long():
            self._tried = True
            with suppress(OSError):
                self._start()
        if self._pipe is not None:
            self._listen(self._pipe)
        return self._found.get(path)

    def close(self) -> None:
        self._cleanup.close()

    def _is_long(self) -> bool:
        spent = time.monotonic() - self._began
        expected = spent / self._folders * (len(self._request.signatures) - self._folders)
        return spent > JUDGED_AFTER_SECONDS and expected > WORTH_SHARING_SECONDS

    def _start(self) -> None:
        import subprocess
        import tempfile

        # If Python is embedded or frozen, `sys.executable` is the application and not Python.
        is_python = os.path.basename(sys.executable or "").lower().startswith("python")
        if not (is_python and _spare_cores.acquire(blocking=False)):
            return
        self._cleanup.callback(_spare_cores.release)
        rules, *rest = self._request
        packages = os.path.abspath(os.path.join(__file__, "../../.."))
        with tempfile.TemporaryFile() as orders:  # A pipe would block until the worker read it.
            orders.write(marshal.dumps([[tuple(rule) for rule in rules], *rest]))
            orders.seek(0)
            worker = subprocess.Popen(
                [sys.executable, "-ISB", "-c", _PROGRAM, packages, str(self._root)],
                stdin=orders,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[self._root],
            )
        self._cleanup.enter_context(worker)
        self._cleanup.callback(worker.kill)
        assert worker.stdout
        os.set_blocking(worker.stdout.fileno(), False)
        self._pipe = worker.stdout.fileno()

    def _listen(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            *reports, self._unfinished = (self._unfinished + os.read(pipe, 65536)).split(b"\0")
            for report in reports:
                entries, _, path = report.partition(b" ")
                self._found[os.fsdecode(path)] = int(entries)
