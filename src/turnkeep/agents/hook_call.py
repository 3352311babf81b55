"""One call of a hook, as the code that records it sees it."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from turnkeep.agents.adapters import HookEvent, Level
from turnkeep.agents.conversation_notes import ConversationNotes
from turnkeep.agents.hook_state import HookQueue

if TYPE_CHECKING:
    from turnkeep.processes import Process


class Delivery(NamedTuple):
    """What the hook's own process was given, and when."""

    agent: str
    level: Level
    payload: bytes
    # Unix time, which also tells this call from all others, and the same on the monotonic clock.
    called_at: float
    began: float
    # If the resident process may have done some or all of the work, the Unix time when it began.
    first_tried_at: float | None = None


class Reply:
    """The answer to the hook's own process, which the agent is waiting for."""

    def __init__(self, deliver: Callable[[str, str], object], deadline: float) -> None:
        # Text for the agent's context, and text for the user.
        self.context = self.notice = ""
        # When the agent stops waiting, or stopped, by the monotonic clock.
        self.deadline = deadline
        self.is_sent = False
        self._deliver = deliver

    def send(self) -> bool:
        """Let the agent go on. Return False if it has done so already."""
        if self.is_sent:
            return False
        self.is_sent, self.deadline = True, min(self.deadline, time.monotonic())
        with suppress(OSError):
            self._deliver(self.context, self.notice)
            return True
        return False


class Call(NamedTuple):
    delivery: Delivery
    event: HookEvent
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

    @property
    def level(self) -> Level:
        return self.delivery.level
