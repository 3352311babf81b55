"""Starting the resident process, asking after it, and stopping it.

Whoever holds the lock file beside the socket is the resident process, or is about to be. The hook
that starts it takes the lock and hands it over, so of many hooks at once only one starts anything.
"""

import fcntl
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from turnkeep import client, home, processes, safe_files, settings
from turnkeep.context import Context
from turnkeep.errors import Refused
from turnkeep.masking import mask
from turnkeep.model import names
from turnkeep.model.checkup import DaemonStatus
from turnkeep.processes import Process
from turnkeep.service.caller import Caller, requires
from turnkeep.settings import Settings

log = logging.getLogger("turnkeep")

# Besides turnkeep's settings, the resident process gets only these of a hook's variables.
_PASSED_ON = (
    *client.SHARED_VARIABLES,
    *("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "LD_LIBRARY_PATH"),
    *("PYTHONHOME", "PYTHONUSERBASE", "PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX"),
)
_ERRORS = "stderr"
_START_SECONDS, _GRACE_SECONDS, _ANSWER_SECONDS = 20, 5, 2


def start_if_wanted(ctx: Context) -> None:
    """Start the resident process unless there is one. A failure only leaves hooks slower."""
    if not _is_wanted(ctx.settings) or ctx.db.read_only:
        return
    folder = Path(client.folder_in(ctx.settings.home))
    try:
        safe_files.make_folder(folder)
        lock = os.open(folder / "lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, safe_files.PRIVATE)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _spawn(ctx.settings.home, lock)
        finally:
            os.close(lock)
    except BlockingIOError:
        pass
    except OSError as error:
        log.warning("The resident process can't be started: %s.", error)


@requires("write", all_quests=True)
def status(caller: Caller) -> DaemonStatus:
    return status_in(caller.settings.home)


@requires("write", all_quests=True)
def stop(caller: Caller) -> DaemonStatus:
    return stop_in(caller.settings.home)


def status_in(ledger_home: Path | None = None) -> DaemonStatus:
    """This and `stop_in` open no ledger, so they work while that is broken or locked."""
    if not (connection := _connect(ledger_home or home.find())):
        return DaemonStatus(running=False, pid=None, responding=False)
    with closing(connection), suppress(OSError):
        connection.receive(_ANSWER_SECONDS)
        return DaemonStatus(running=True, pid=connection.peer_pid or None, responding=True)
    return DaemonStatus(running=True, pid=connection.peer_pid or None, responding=False)


def stop_in(ledger_home: Path | None = None) -> DaemonStatus:
    """Let it finish what it is doing, kill it if that takes long, and wait until it is gone."""
    if connection := _connect(ledger_home or home.find()):
        connection.close()
        if not connection.peer_pid:
            raise Refused("The resident process runs outside this container. Stop it from there.")
        process = Process.local(connection.peer_pid)
        processes.kill_if_suspended(process.pid)
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError):
                os.kill(process.pid, number)
            if _wait_until(lambda: not process.is_running(), _GRACE_SECONDS):
                break
        else:
            return DaemonStatus(running=True, pid=process.pid, responding=False)
    return DaemonStatus(running=False, pid=None, responding=False)


def last_failure(ledger_home: Path) -> str | None:
    """Return the last line that the latest resident process printed, which it does if it fails."""
    with suppress(OSError):
        said = Path(client.folder_in(ledger_home), _ERRORS).read_text(errors="replace")
        return names.one_line(mask(said.strip().rpartition("\n")[2]), 300) or None
    return None


def _is_wanted(chosen: Settings) -> bool:
    """It does not run where it would have to keep credentials from an agent's environment."""
    uses_libpq_variables = chosen.database_url.startswith("postgres") and any(
        name.startswith("PG") and name != "PGDATA" for name in os.environ
    )
    return chosen.daemon and not (chosen.objects_url.startswith("s3://") or uses_libpq_variables)


def _spawn(ledger_home: Path, lock: int) -> None:
    variables = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    packages = os.path.dirname(client.PROGRAM[0])
    if packages in map(os.path.abspath, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        variables["PYTHONPATH"] = packages
    python = [sys.executable, "-P", "-X", f"utf8={sys.flags.utf8_mode}"]
    errors = Path(client.folder_in(ledger_home), _ERRORS)
    errors.unlink(missing_ok=True)
    with safe_files.create(errors) as stderr:
        started = subprocess.Popen(
            [*python, "-m", "turnkeep.daemon", ledger_home, str(lock)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            env=variables | settings.variables(),
            cwd="/",
            pass_fds=[lock],
            start_new_session=True,
        )
    started.returncode = 0  # It outlives this process, so there is nothing to wait for.


def _connect(ledger_home: Path) -> client.Connection | None:
    """Connect, and wait for a resident process that is only starting."""
    deadline = time.monotonic() + _START_SECONDS
    while not (connection := client.connect(ledger_home)) and _is_locked(ledger_home):
        if time.monotonic() > deadline:
            break
        time.sleep(0.02)
    return connection


def _is_locked(ledger_home: Path) -> bool:
    try:
        with open(Path(client.folder_in(ledger_home), "lock"), "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()
