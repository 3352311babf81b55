"""One call of a hook, as the fork that records it sees it."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from turnkeep.agents.adapters import HookEvent, Level
from turnkeep.agents.conversation_notes import ConversationNotes
from turnkeep.agents.hook_state import HookQueue

if TYPE_CHECKING:
    from turnkeep.processes import Process


class Reply:
    """The fork's answer to the hook's own process, which the agent is waiting for."""

    def __init__(self, pipe: int, seconds: float) -> None:
        # Text for the agent's context, and text for the user.
        self.context = self.notice = ""
        # When the agent stops waiting, or stopped, by the monotonic clock.
        self.deadline = time.monotonic() + seconds
        self.is_sent = False
        self._pipe = pipe

    def send(self) -> bool:
        """Let the agent go on. Return False if it has done so already."""
        if self.is_sent:
            return False
        self.is_sent, self.deadline = True, min(self.deadline, time.monotonic())
        with suppress(BrokenPipeError), open(self._pipe, "w") as to_parent:
            to_parent.write(json.dumps([self.context, self.notice]) + "\n")
            to_parent.flush()
            return True
        return False


def read_reply(pipe: int) -> tuple[str, str]:
    """Wait for the fork's reply or its end. Return the context and the notice."""
    with open(pipe) as from_fork:
        context, notice = json.loads(from_fork.readline() or '["", ""]')
    return context, notice


class Call(NamedTuple):
    event: HookEvent
    level: Level
    home: Path
    # Where to look for the quest, in this order.
    folders: list[Path]
    queue: HookQueue
    notes: ConversationNotes
    # The ancestors of the hook's process, each with its command line.
    ancestors: list[tuple["Process", list[str]]]
    # The divider that this call left among the conversation's claims.
    divider: str
    reply: Reply
