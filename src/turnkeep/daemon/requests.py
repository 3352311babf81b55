"""Serving one client of the resident process, if its result would be the same as the client's."""

import logging
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from turnkeep import client, invocation
from turnkeep.daemon import commands
from turnkeep.errors import describe
from turnkeep.invocation import NeedsOwnProcess
from turnkeep.service.resident import Delivery, ResidentLedger

log = logging.getLogger("turnkeep")

_REQUEST_SECONDS = 10
# After declining this many hooks and serving nobody for this long, it makes way for another.
_MISFITS, _USEFUL_SECONDS = 4, 60


class Requests:
    def __init__(self, ledger: ResidentLedger, leave: Callable[[], object]) -> None:
        self.last_served_at = self._useful_until = time.monotonic()
        self._misfits = 0
        self._ledger = ledger
        self._leave = leave
        self._habits = client.habits()
        self._commands = commands.Commands(ledger.caller)
        self._sources = {file: _stamp(file) for file in _source_files()}

    def serve(self, connection: client.Connection) -> None:
        if connection.peer_uid != os.geteuid():
            return
        connection.send("hello")
        program, *request = connection.receive(_REQUEST_SECONDS)
        try:
            if program != client.PROGRAM or self._is_outdated():
                self._leave()
                raise NeedsOwnProcess
            self._serve(connection, *request)
        except NeedsOwnProcess:
            if self._ledger.is_gone():
                self._leave()
            connection.send("declined", [])
        except ConnectionError:
            pass
        except Exception as error:  # Without an answer, the client does the work itself.
            log.warning("The resident process could not serve a request. %s", describe(error))

    def _serve(
        self,
        connection: client.Connection,
        habits: object,
        folder: str,
        variables: dict[str, str],
        kind: str,
        arguments: tuple[Any, ...],
    ) -> None:
        pid = connection.peer_pid
        is_alike = all(variables.get(at) == os.environ.get(at) for at in client.SHARED_VARIABLES)
        with invocation.on_behalf_of(folder, variables):
            if not (is_alike and habits == self._habits and self._ledger.suits(pid)):
                self._misfits += kind == "hook"
                if self._misfits >= _MISFITS and time.monotonic() > self._useful_until:
                    self._leave()
                raise NeedsOwnProcess
            self._misfits, self._useful_until = 0, time.monotonic() + _USEFUL_SECONDS
            try:
                if kind == "hook":
                    self._ledger.receive_hook(Delivery(*arguments), pid, connection.send)
                    connection.send("done", "{}")  # A client that had an answer has left by now.
                else:
                    self._ledger.check_database()
                    connection.send(*self._commands.run(variables, *arguments))
            finally:
                self.last_served_at = time.monotonic()

    def _is_outdated(self) -> bool:
        is_upgraded = any(_stamp(file) != then for file, then in self._sources.items())
        return is_upgraded or self._ledger.is_outdated() or self._ledger.is_gone()


def _source_files() -> set[str]:
    """Return turnkeep's folders. Installers and git replace a file, which changes its folder."""
    files = (getattr(module, "__file__", None) or "" for module in sys.modules.copy().values())
    own = {os.path.dirname(file) for file in files if file.startswith(client.PROGRAM[0] + os.sep)}
    return own | {client.__file__, sys.executable}


def _stamp(file: str) -> object:
    with suppress(OSError):
        stat = os.stat(file)
        return stat.st_ino, stat.st_mtime_ns
    return None
