import json
from contextlib import ExitStack

import pytest

from tests.support import resident


@pytest.fixture(autouse=True)
def _wanted(home, monkeypatch):
    monkeypatch.delenv("TURNKEEP_DAEMON")


@pytest.fixture
def start(home, embedded):
    """Starts a resident process, which first runs the Python that it is given."""
    with ExitStack() as stack:
        yield lambda *prelude, **env: stack.enter_context(resident.running(home, *prelude, **env))


@pytest.fixture
def send(turnkeep):
    """Sends a hook's payload. Unlike `hook`, it takes variables, and waits for nothing else."""

    def send_(event, session="one", *, env=(), cwd=None, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": session, **fields})
        result = turnkeep("hook", "claude", input=payload.encode(), env=env, cwd=cwd)
        return json.loads(result.stdout)

    return send_


@pytest.fixture
def no_successor(monkeypatch):
    """Hooks that record for themselves start no resident process, which would only take time."""
    monkeypatch.setattr("tests.support.command.Fork", resident.fork_that_starts_none)
