"""Sending warnings to `hooks.log`, in processes that no person is watching."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from turnkeep.agents import hook_state
from turnkeep.agents.adapters import HookEvent

# The agent and the folder that this thread's warnings are about.
_subject = ContextVar("subject", default=("", ""))


class _ToHookLog(logging.Handler):
    def __init__(self, home: Path) -> None:
        super().__init__(logging.WARNING)
        self._home = home

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            if self._home.is_dir():  # A warning must not bring back a home that was deleted.
                hook_state.write_log(self._home, *_subject.get(), "warning", record.getMessage())


def take_warnings(home: Path) -> logging.Handler:
    logging.getLogger("turnkeep").addHandler(handler := _ToHookLog(home))
    return handler


@contextmanager
def about(event: HookEvent) -> Iterator[None]:
    token = _subject.set((event.agent, event.text("cwd") or ""))
    try:
        yield
    finally:
        _subject.reset(token)
