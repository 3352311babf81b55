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


class Requests:
    def __init__(self, ledger: ResidentLedger, leave: Callable[[], object]) -> None:
        self.last_served_at = time.monotonic()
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
        is_alike = all(variables.get(at) == os.environ.get(at) for at in client.SHARED_VARIABLES)
        if not (is_alike and habits == self._habits):
            raise NeedsOwnProcess
        if not self._ledger.sees_the_same_as(connection.peer_pid):
            raise NeedsOwnProcess
        with invocation.on_behalf_of(folder, variables):
            if self._ledger.has_old_settings():
                raise NeedsOwnProcess
            try:
                if kind == "hook":
                    delivery = Delivery(*arguments)
                    self._ledger.receive_hook(delivery, connection.peer_pid, connection.send)
                    connection.send("done", "{}")  # A client that had an answer has left by now.
                else:
                    connection.send(*self._commands.run(variables, *arguments))
            finally:
                self.last_served_at = time.monotonic()

    def _is_outdated(self) -> bool:
        """Return whether the program, the settings file or the ledger is no longer the same."""
        return (
            any(_stamp(file) != then for file, then in self._sources.items())
            or self._ledger.has_old_settings()
            or self._ledger.is_gone()
            or not self._ledger.is_as_opened()
        )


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
