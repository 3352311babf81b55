import json

import pytest

from tests.support.programs import wait_for
from turnkeep.errors import LedgerBusy
from turnkeep.locks import file_lock


@pytest.fixture
def settle(home):
    """Waits for what hooks left running in the background."""

    def is_over(place):
        try:
            with file_lock(place, 0):
                return True
        except LedgerBusy:
            return False

    return lambda: wait_for(lambda: all(map(is_over, home.glob("hooks/*.last"))))


@pytest.fixture
def hook(turnkeep, root, settle):
    """Sends a payload as a live agent would, and returns the answer."""

    def send(event, session="one", agent="claude", **fields):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(root), **fields}
        result = turnkeep("hook", agent, input=json.dumps(payload).encode())
        settle()
        assert result.stderr == ""
        return json.loads(result.stdout)

    return send
