"""Naming a process so that another can later tell whether it has died."""

import os
import signal
import socket
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    host: str
    boot: str
    namespace: str
    pid: int
    # Pids are reused; a pid with its start time is not.
    started: str | None

    @classmethod
    def local(cls, pid: int | None = None) -> "Process":
        """The process `pid` on this host, or this one."""
        pid = pid or os.getpid()
        return cls(socket.gethostname(), *_boot_and_namespace(), pid, _start_time(pid))

    def is_dead(self) -> bool:
        """True only when certain. Of a process on another host, only its lease can tell."""
        boot, namespace = _boot_and_namespace()
        if self.boot != boot:
            return self.host == socket.gethostname()
        return self.namespace == namespace and not self.is_running()

    def is_running(self) -> bool:
        """True only when certain, which takes a process on this host."""
        return (
            (self.boot, self.namespace) == _boot_and_namespace()
            and self.started is not None
            and self.started == _start_time(self.pid)
        )

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"


def stop_signals() -> list[signal.Signals]:
    """Those on which to stop in good order. A terminal's closing is one, except under nohup."""
    hangs_up = signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *[signal.SIGHUP] * hangs_up]


def ancestors() -> list[tuple[Process, list[str]]]:
    """This process's, from its parent up, each with its command line."""
    found, pid = [], os.getppid()
    with suppress(OSError):
        while pid:
            parent, argv = _parent_and_argv(pid)
            found.append((Process.local(pid), argv))
            pid = parent
    return found


if sys.platform == "linux":
    # /proc counts from boot, so unlike a wall-clock start time this survives a change of the clock.

    @cache
    def _boot_and_namespace() -> tuple[str, str]:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return boot, os.readlink("/proc/self/ns/pid")

    def _start_time(pid: int) -> str | None:
        try:
            state, *rest = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        except (FileNotFoundError, ProcessLookupError):
            return None
        return None if state in (b"Z", b"X") else rest[18].decode()

    def _parent_and_argv(pid: int) -> tuple[int, list[str]]:
        parent = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[1]
        return int(parent), os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")[:-1]

else:
    import psutil

    @cache
    def _boot_and_namespace() -> tuple[str, str]:
        return socket.gethostname(), ""

    def _start_time(pid: int) -> str | None:
        try:
            process = psutil.Process(pid)
            return None if process.status() == psutil.STATUS_ZOMBIE else str(process.create_time())
        except psutil.NoSuchProcess:
            return None

    def _parent_and_argv(pid: int) -> tuple[int, list[str]]:
        try:
            return psutil.Process(pid).ppid(), psutil.Process(pid).cmdline()
        except psutil.Error as error:
            raise OSError(str(error)) from None
