"""The pool of helper processes that read and write workspace files on this host.

Closing any descriptor of a file drops all of a process's POSIX locks on it, and SQLite then loses
committed rows. So turnkeep opens no workspace file in its caller's process. A helper can also be
abandoned if it hangs on a dead mount. Each runs the guest program, as a sandbox does.
"""

import atexit
import logging
import os
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from turnkeep.errors import SandboxUnavailable
from turnkeep.workspaces import local_folder, walker, wire
from turnkeep.workspaces.channel import Channel
from turnkeep.workspaces.guest_replies import Replies
from turnkeep.workspaces.interfaces import Files
from turnkeep.workspaces.remote_folder import GuestFolder
from turnkeep.workspaces.sqlite_files import Snapshots

log = logging.getLogger("turnkeep")

MAX_IDLE = 4
_PROGRAM = """import sys
sys.path.append(sys.argv[1])
from turnkeep.workspaces import guest
guest.serve_as_helper()"""


def files(path: str, outputs: str, scratch: Path, seconds: float, largest: int) -> Files:
    """Return the `Files` of a local folder. Databases up to `largest` are copied in `scratch`."""
    if _python() is None:
        from turnkeep.workspaces import parallel_walk

        snapshots = Snapshots(str(scratch), largest)
        return local_folder.LocalFolder(path, outputs, parallel_walk.walk, snapshots)
    place = wire.Place(path, outputs, str(scratch), largest)
    return GuestFolder(lambda limit: _pool().lend(path, limit, seconds), place, path, seconds)


def read_small_file(path: str, seconds: float) -> bytes:
    """Run `walker.read_small_file` in a helper process."""
    if _python() is None:
        return walker.read_small_file(path)
    with _pool().lend(path, seconds, seconds) as channel:
        channel.write(wire.message("read_small_file", wire.Place(path)))
        return Replies(channel.read).data()


def start_early() -> None:
    """Start a helper now, so that it is ready when this process has finished its imports."""
    if _python():
        with suppress(SandboxUnavailable):  # The first job will try again, and report the error.
            _pool().add_idle()


def is_helper(pid: int) -> bool:
    return pid in _pool().pids


def end_idle(keep: int = 0) -> None:
    """End the idle helpers. New ones are started when they are needed."""
    _pool().end_idle(keep)


@atexit.register
def _end_at_exit() -> None:
    _pool().max_idle = 0  # A turn that was left open ends later, and may start a helper.
    end_idle()


class _Pool:
    def __init__(self, rights: tuple[int, ...]) -> None:
        self.rights = rights
        self.max_idle = MAX_IDLE
        self.pids: set[int] = set()
        self._idle: list[Channel] = []
        self._starting = threading.Lock()

    @contextmanager
    def lend(self, label: str, seconds: float, patience: float) -> Iterator[Channel]:
        """Lend a helper for one job. It is reused only if the job finishes without an error."""
        channel = self._take(f"the helper process for {label}", seconds, patience)
        try:
            channel.await_greeting()
            yield channel
        except BaseException:
            self._end(channel)
            raise
        self._idle.append(channel)
        self.end_idle(keep=self.max_idle)

    def add_idle(self) -> None:
        self._idle.append(self._start())

    def end_idle(self, keep: int = 0) -> None:
        while len(self._idle) > keep and (channel := self._pop()):
            channel.kill()
            self._end(channel)

    def disown(self) -> None:
        while self._idle:
            self._idle.pop().disown()

    def _take(self, label: str, seconds: float, patience: float) -> Channel:
        if not (channel := self._pop()):
            # Start one at a time, so that in a burst of turns most find a helper free by then.
            with self._starting:
                if not (channel := self._pop()):
                    channel = self._start()
                    channel.limit(label, seconds, patience)
                    channel.await_greeting()
        channel.limit(label, seconds, patience)
        return channel

    def _start(self) -> Channel:
        channel = Channel(_command(), "a helper process", 0, 0, cwd="/")
        self.pids.add(channel.pid)
        return channel

    def _pop(self) -> Channel | None:
        while True:
            try:
                channel = self._idle.pop()
            except IndexError:
                return None
            if channel.is_running():
                return channel
            self._end(channel)

    def _end(self, channel: Channel) -> None:
        channel.close()
        self.pids.discard(channel.pid)


# Pools are kept by pid, so that a forked child starts its own helpers.
_pools: dict[int, _Pool] = {}


def _pool() -> _Pool:
    rights = (os.geteuid(), os.getegid(), *os.getgroups())
    pool = _pools.setdefault(os.getpid(), _Pool(rights))
    if pool.rights != rights:  # A helper must not keep rights that its parent has given up.
        pool.max_idle = 0
        pool.end_idle()
        pool = _pools[os.getpid()] = _Pool(rights)
    return pool


def _after_fork_in_child() -> None:
    for pool in _pools.values():
        pool.disown()


os.register_at_fork(after_in_child=_after_fork_in_child)


def _command() -> list[str]:
    # Python runs in isolated mode, so that no file in the workspace can be imported as a module.
    flags = ["-ISB" if sys.dont_write_bytecode else "-IS", "-X", f"utf8={sys.flags.utf8_mode}"]
    return [str(_python()), *flags, "-c", _PROGRAM, str(Path(__file__).parents[2])]


def _python() -> Path | None:
    return _python_for(_pool().rights)


@cache
def _python_for(rights: tuple[int, ...]) -> Path | None:
    """Find a Python to run. If Python is embedded or frozen, `sys.executable` is not one."""
    installed = Path(sysconfig.get_path("scripts"), "python{}.{}".format(*sys.version_info))
    for program in () if getattr(sys, "frozen", False) else (Path(sys.executable or ""), installed):
        needed = ((program, os.X_OK), (__file__, os.R_OK), (os.__file__, os.R_OK))
        if program.name.lower().startswith("python") and all(
            os.access(path, how, effective_ids=True) for path, how in needed
        ):
            return program
    log.warning(
        "There is no Python that this user can start, so files are read in this process. Don't "
        "keep a SQLite database open in a workspace: reading it here would drop its locks."
    )
    return None
