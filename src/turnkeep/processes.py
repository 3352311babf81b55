"""Identifying a process, so that another process can later tell whether it has died."""

import os
import signal
import socket
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

# This replaces the boot id of a process that is known to have ended.
ENDED = "ended"


class Process(NamedTuple):
    host: str
    # The boot id, which is empty if the system does not provide one.
    boot: str
    namespace: str
    pid: int
    # The start time tells this process from a later one that reuses its pid.
    started: str | None

    @classmethod
    def local(cls, pid: int | None = None) -> "Process":
        """Identify the process `pid` on this host, or by default the current process."""
        pid = pid or os.getpid()
        return cls(socket.gethostname(), *_boot_and_namespace(), pid, _start_time(pid))

    def is_dead(self) -> bool:
        """Return True only if there is proof that the process has ended.

        A process in another boot or namespace can't be checked from here, even if it has our host
        name, because two containers may share a name. Only a lease can expire it.
        """
        if self.boot == ENDED:
            return True
        if not self._is_visible():
            return False
        if (started := _start_time(self.pid)) is None:
            return _has_exited(self.pid)
        return self.started not in (None, started)

    def is_running(self) -> bool:
        """Return True only if the process is on this host and is certainly running."""
        return (
            self._is_visible()
            and self.started is not None
            and self.started == _start_time(self.pid)
        )

    def ended_since(self, moment: float) -> bool:
        """Return whether a reboot has ended it, given that it ran here at Unix time `moment`."""
        boot = _boot_and_namespace()[0]
        if not boot or self.boot in ("", boot):
            return False
        # On macOS, version 0.1 stored the host name in place of the boot id.
        return moment < _boot_time() or (self.boot == self.host and _has_exited(self.pid))

    def _is_visible(self) -> bool:
        return bool(self.boot) and (self.boot, self.namespace) == _boot_and_namespace()

    def __str__(self) -> str:
        return f"process {self.pid} on {self.host}"


def stop_signals() -> list[signal.Signals]:
    """Return the signals that ask for a clean stop. SIGHUP is one, except under nohup."""
    hangs_up = signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *[signal.SIGHUP] * hangs_up]


def kill_if_suspended(pid: int) -> None:
    with suppress(OSError):
        if pid and _is_suspended(pid):
            os.kill(pid, signal.SIGKILL)


def ancestors(of: int) -> list[tuple[Process, list[str]]]:
    """Return a process's ancestors, nearest first, each with its command line."""
    found = []
    with suppress(OSError):
        pid = os.getppid() if of == os.getpid() else _parent_and_argv(of)[0]
        while pid:
            parent, argv = _parent_and_argv(pid)
            found.append((Process.local(pid), argv))
            pid = parent
    return found


def _has_exited(pid: int) -> bool:
    """Ask the kernel whether `pid` has exited, since /proc may hide other users' processes."""
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass
    return _is_zombie(pid)


if sys.platform == "linux":
    # Start times in /proc count from the boot, so changing the clock does not affect them.

    @cache
    def _boot_and_namespace() -> tuple[str, str]:
        namespace = os.readlink("/proc/self/ns/pid")
        with suppress(OSError):
            # A time namespace shifts the start times that its processes read.
            offset = Path("/proc/self/timens_offsets").read_text().split()[-2:]
            namespace += "" if offset == ["0", "0"] else f"+{'.'.join(offset)}"
        with suppress(OSError):
            if os.readlink("/proc/self") == str(os.getpid()):  # Else /proc is another namespace's.
                return Path("/proc/sys/kernel/random/boot_id").read_text().strip(), namespace
        return "", namespace

    def _boot_time() -> float:
        return time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)

    def _stat(pid: int) -> list[bytes]:
        """Return the /proc stat fields after the name, or [] if the process can't be seen."""
        try:
            return _read(pid, "stat").rpartition(b")")[2].split()
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            return []

    def _start_time(pid: int) -> str | None:
        fields = _stat(pid)
        return fields[19].decode() if fields and fields[0] not in (b"Z", b"X") else None

    def _is_zombie(pid: int) -> bool:
        return _stat(pid)[:1] in ([b"Z"], [b"X"])

    def _is_suspended(pid: int) -> bool:
        return _stat(pid)[:1] == [b"T"]

    def _parent_and_argv(pid: int) -> tuple[int, list[str]]:
        parent = _read(pid, "stat").rpartition(b")")[2].split()[1]
        return int(parent), os.fsdecode(_read(pid, "cmdline")).split("\0")[:-1]

    def _read(pid: int, name: str) -> bytes:
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            return file.readall()

    def confinement(pid: int) -> object:
        """Return what decides which files and hosts a process can reach, and its limits."""
        places = ("root", "ns/mnt", "ns/net", "ns/pid", "ns/user")
        rights = (b"Gid:", b"Groups:", b"CapEff:", b"NoNewPrivs:", b"Seccomp")
        limits = (b"Max cpu time", b"Max file size", b"Max data size", b"Max address space")
        with suppress(OSError):
            lines = [line for line in _read(pid, "status").split(b"\n") if line.startswith(rights)]
            lines += (line for line in _read(pid, "limits").split(b"\n") if line.startswith(limits))
            niceness = os.getpriority(os.PRIO_PROCESS, pid)
            return lines, niceness, [os.readlink(f"/proc/{pid}/{place}") for place in places]
        return object()  # This equals nothing else.

else:
    import ctypes

    import psutil

    @cache
    def _boot_and_namespace() -> tuple[str, str]:
        value, size = ctypes.create_string_buffer(64), ctypes.c_size_t(64)
        ask = ctypes.CDLL(None).sysctlbyname
        failed = ask(b"kern.bootsessionuuid", value, ctypes.byref(size), None, ctypes.c_size_t(0))
        return "" if failed else value.value.decode(), sys.platform

    def _boot_time() -> float:
        return psutil.boot_time()

    def _start_time(pid: int) -> str | None:
        try:
            # The hash covers the pid and the kernel's start time. `create_time` follows the clock.
            return None if _is_zombie(pid) else str(hash(psutil.Process(pid)))
        except psutil.Error:
            return None

    def _is_zombie(pid: int) -> bool:
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    def _is_suspended(pid: int) -> bool:
        try:
            return psutil.Process(pid).status() == psutil.STATUS_STOPPED
        except psutil.Error:
            return False

    def confinement(pid: int) -> object:
        try:
            return psutil.Process(pid).gids()
        except psutil.Error:
            return object()

    def _parent_and_argv(pid: int) -> tuple[int, list[str]]:
        try:
            return psutil.Process(pid).ppid(), psutil.Process(pid).cmdline()
        except psutil.Error as error:
            raise OSError(str(error)) from None
