"""The life of the resident process: it listens, gives each client a thread, and leaves."""

import gc
import os
import resource
import select
import signal
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

from turnkeep import client
from turnkeep.daemon import commands
from turnkeep.daemon.requests import Requests
from turnkeep.errors import describe
from turnkeep.service import hook_log
from turnkeep.service.resident import ResidentLedger

# How often an idle process looks whether its ledger is still there.
_CHECK_SECONDS = 2
# After this long without work, it closes the database.
_REST_SECONDS = 5
_MAX_DESCRIPTORS = 4096


def main(home: Path, lock: int) -> NoReturn:
    try:
        os.set_inheritable(lock, False)
        signal.pthread_sigmask(signal.SIG_SETMASK, ())  # The agent may have blocked some.
        with suppress(ValueError, OSError):
            most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, _MAX_DESCRIPTORS), most))
        commands.redirect_output(unattended=hook_log.take_warnings(home))
        # A thread that waits for the disk must not wait long for a busy one each time.
        sys.setswitchinterval(0.0002)
        Server(home, lock).run()
    except Exception as error:
        print(describe(error), file=sys.stderr, flush=True)  # `doctor` shows this.
    finally:
        os._exit(0)


class Server:
    def __init__(self, home: Path, lock: int) -> None:
        self._lock = lock
        self._socket_file = Path(client.folder_in(home), client.SOCKET_NAME)
        self._listener = socket.socket(socket.AF_UNIX)
        self._woken, self._wake = os.pipe()
        self._threads: list[threading.Thread] = []
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self.leave())
        self._ledger = ResidentLedger(home)
        self._requests = Requests(self._ledger, self.leave)
        gc.freeze()
        gc.set_threshold(50_000)
        gc.enable()

    def run(self) -> None:
        self._listen()
        socket_then, has_rested = self._identify_socket(), False
        while not (self._ledger.is_gone() or self._identify_socket() != socket_then):
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            is_busy = bool(self._threads) or self._ledger.is_busy
            idle = 0 if is_busy else time.monotonic() - self._requests.last_served_at
            if idle >= self._ledger.idle_seconds:
                break
            if idle >= _REST_SECONDS and not has_rested:
                self._ledger.rest()
                gc.collect()
            has_rested = idle >= _REST_SECONDS
            seconds = min(_CHECK_SECONDS, self._ledger.idle_seconds - idle)
            ready = select.select([self._listener.fileno(), self._woken], [], [], seconds)[0]
            if self._woken in ready:
                break
            if ready:
                self._accept()
        self._close(is_ours=self._identify_socket() == socket_then)

    def leave(self) -> None:
        os.write(self._wake, b"\0")

    def _listen(self) -> None:
        folder = self._socket_file.parent
        if folder.is_symlink() or folder.stat().st_uid != os.geteuid():
            raise PermissionError(f"{folder} is not this user's own folder.")
        folder.chmod(0o700)
        self._socket_file.unlink(missing_ok=True)  # We have the lock, so it is a dead process's.
        client.at_socket(str(folder), self._listener.bind)
        self._socket_file.chmod(0o600)
        self._listener.listen(socket.SOMAXCONN)

    def _accept(self) -> None:
        with suppress(OSError):
            connected = self._listener.accept()[0]
            self._threads.append(threading.Thread(target=self._serve, args=[connected]))
            self._threads[-1].start()

    def _serve(self, connected: socket.socket) -> None:
        with closing(connected), suppress(OSError):
            self._requests.serve(client.Connection(connected))

    def _identify_socket(self) -> tuple[int, int] | None:
        with suppress(OSError):
            stat = self._socket_file.lstat()
            return stat.st_dev, stat.st_ino
        return None

    def _close(self, *, is_ours: bool) -> None:
        """Make way for a successor at once, and then finish the work in hand."""
        if is_ours:
            self._socket_file.unlink()
        self._listener.close()
        os.close(self._lock)
        for thread in self._threads:
            thread.join()
        if is_ours and not self._ledger.is_gone():
            self._ledger.close()
