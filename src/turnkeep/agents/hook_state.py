"""What hooks keep in files, for when the database is too slow or is at fault: a queue and a log."""

import fcntl
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from turnkeep import safe_files

_KEPT_SECONDS = 7 * 86400
_LONGEST_WAIT_SECONDS = 600
_MAX_LOG_BYTES = 256 * 1024


def file_of(home: Path, conversation: str, subject: str) -> Path:
    key = conversation.encode(errors="replace")
    return home / "hooks" / f"{zlib.crc32(key):08x}{zlib.adler32(key):08x}.{subject}"


def make_folder(home: Path) -> None:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "hooks").mkdir(exist_ok=True)


class HookQueue:
    def __init__(self, home: Path, conversation: str) -> None:
        self._folder = home / "hooks"
        self._due, self._last, self._stray, self._slow = (
            file_of(home, conversation, subject) for subject in ("due", "last", "stray", "slow")
        )
        self._ahead: int | None = None
        self._own = -1

    def is_due(self) -> bool:
        """Return whether a tool's hook has anything to do. Finding out costs one `stat`."""
        try:
            return self._due.stat().st_mtime <= time.time()
        except OSError:
            return True

    def set_due(self, seconds: float) -> None:
        self._due.touch()
        os.utime(self._due, (time.time() + min(seconds, _KEPT_SECONDS),) * 2)

    def note_stray_work(self) -> None:
        """Note that the agent used a tool while no turn was open."""
        self._stray.touch()

    def last_stray_work(self) -> int:
        return self._stray.stat().st_mtime_ns if self._stray.exists() else 0

    def join(self) -> None:
        """Take the last place in the queue, until `leave` or the end of this process and its forks.

        Hooks finish in the background, and must not overtake each other. A plain lock would let in
        any waiter, so each locks a file of its own and waits for that of the one before it.
        """
        with self._locked():
            with suppress(FileNotFoundError):
                self._ahead = os.open(self._last, os.O_WRONLY)
            own = self._folder / f"{os.getpid()}.new"
            self._own = os.open(own, os.O_CREAT | os.O_WRONLY, 0o600)
            fcntl.flock(self._own, fcntl.LOCK_EX)
            own.replace(self._last)

    def join_when_empty(self, seconds: float) -> bool:
        """Take the first place, or return False if another hook keeps it for that long."""
        deadline = time.monotonic() + seconds
        while True:
            with self._locked():
                self._own = os.open(self._last, os.O_CREAT | os.O_WRONLY, 0o600)
                with suppress(BlockingIOError):
                    fcntl.flock(self._own, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    os.utime(self._own)
                    return True
                self.leave()
            if time.monotonic() > deadline or self._slow.exists():
                return False
            time.sleep(0.002)

    def leave(self) -> None:
        os.close(self._own)

    def wait(self, on_slow_work: Callable[[], object]) -> None:
        """Wait for the earlier hooks. `on_slow_work` is called while one is in `slow_work`."""
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while self._ahead is not None and time.monotonic() < deadline:
            with suppress(BlockingIOError):
                fcntl.flock(self._ahead, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if is_slow := self._slow.exists():
                on_slow_work()
                deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
            time.sleep(0.1 if is_slow else 0.01)
        self._slow.unlink(missing_ok=True)  # A hook that was killed leaves it.

    @contextmanager
    def slow_work(self) -> Iterator[None]:
        """Tell later hooks not to keep the agent waiting, and to wait as long as this takes."""
        self._slow.touch()
        try:
            yield
        finally:
            self._slow.unlink(missing_ok=True)

    def delete_old_files(self) -> None:
        """Remove the files of conversations that are long over."""
        for file in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    file.unlink()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        folder = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)


def log_path(home: Path) -> Path:
    return home / "hooks.log"


def write_log(home: Path, agent: str, folder: str, level: str, message: str) -> None:
    """Add a line to the log. It is always masked, since the fault may be in the settings."""
    from turnkeep.masking import mask

    entry = {"at": time.time(), "agent": agent, "folder": folder, "level": level}
    log = log_path(home)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        if log.stat().st_size > _MAX_LOG_BYTES:
            log.replace(log.with_suffix(".log.1"))
    safe_files.ensure_file(log)
    with log.open("a") as lines:
        lines.write(json.dumps({**entry, "message": mask(message)[:2000]}) + "\n")


def edit_log(home: Path, edit: Callable[[bytes], bytes]) -> None:
    for log in (log_path(home), log_path(home).with_suffix(".log.1")):
        with suppress(FileNotFoundError):
            if (edited := edit(old := log.read_bytes())) != old:
                log.write_bytes(edited)


def last_errors(home: Path, folder: str) -> dict[str, tuple[float, str]]:
    """Return for each agent the time and message of its last error in or under `folder`."""
    found = {}
    with suppress(OSError), log_path(home).open("rb") as lines:
        for line in lines:
            with suppress(ValueError, LookupError, TypeError):  # A full disk may have cut it.
                entry = json.loads(line)
                if entry["level"] == "error" and Path(entry["folder"]).is_relative_to(folder):
                    found[entry["agent"]] = (float(entry["at"]), str(entry["message"]))
    return found
