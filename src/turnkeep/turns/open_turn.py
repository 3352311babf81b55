"""The data of a turn that is under way: what it was started with, and how it is ending."""

import json
import math
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from turnkeep.errors import InvalidInput, TurnkeepError
from turnkeep.model import SETTABLE_OUTCOMES, Outcome, TurnKind, json_depth
from turnkeep.model.units import KIB
from turnkeep.processes import Process
from turnkeep.store import approvals, turns
from turnkeep.store.database import Tx
from turnkeep.turns.output import Output
from turnkeep.turns.reported import Reported
from turnkeep.turns.slot import Slot

MAX_REF_LENGTH = 256
MAX_NAME_LENGTH = 200
MAX_METADATA_BYTES = 64 * KIB
# Longer prompts, messages and errors are cut rather than refused: the turn matters more.
MAX_TEXT_LENGTH = 64 * KIB


@dataclass
class TurnRequest:
    """What is known when a turn begins. It is checked before anything is written."""

    kind: TurnKind = "agent"
    prompt: str | None = None
    ref: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    # Who keeps the slot until the turn finishes: this process, a caller over HTTP, or nobody.
    holder: Literal["process", "caller", "nobody"] = "process"
    # False if the work is done already, or if the holder of the slot has just captured.
    start_capture: bool = True
    # Whether whoever runs the turn will check for requests to interrupt it.
    interruptible: bool = False
    # Called with the turn's index in the transaction that adds it. If it raises, no turn begins.
    on_begin: Callable[[Tx, int], object] = lambda tx, index: None
    # For a turn that hooks report: the agent's conversation, its process, and the time on the
    # monotonic clock at which it stops waiting for the hook.
    conversation: str | None = None
    agent: Process | None = None
    agent_starts_at: float = math.inf

    def __post_init__(self) -> None:
        self.prompt = _text("prompt", self.prompt)
        if self.ref is not None and not (
            isinstance(self.ref, str) and 0 < len(self.ref) <= MAX_REF_LENGTH
        ):
            raise InvalidInput(f"A turn's ref must be text of 1 to {MAX_REF_LENGTH} characters.")
        if json_depth.is_too_deep(self.metadata):
            raise InvalidInput(f"A turn's metadata {json_depth.TOO_DEEP}.")
        try:
            text = json.dumps({**self.metadata}, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidInput(f"A turn's metadata must be a JSON object: {error}.") from None
        if len(text) > MAX_METADATA_BYTES:
            raise InvalidInput("A turn's metadata may be at most 64 KiB as JSON.")
        self.metadata = json.loads(text)

    def columns(self) -> dict[str, Any]:
        stored = ("kind", "prompt", "ref", "metadata", "conversation", "agent")
        interrupt = "heeded" if self.interruptible else None
        named = {"agent_name": self._name("agent"), "session": self._name("conversation")}
        return {name: getattr(self, name) for name in stored} | named | {"interrupt": interrupt}

    def _name(self, key: str) -> str | None:
        value = self.metadata.get(key)
        return value[:MAX_NAME_LENGTH] if isinstance(value, str) and value.isprintable() else None


@dataclass
class Ending:
    """What is known when a turn ends."""

    outcome: Outcome | None = None
    message: str | None = None
    error: str | None = None
    exit_code: int | None = None

    def __post_init__(self) -> None:
        self.message = _text("message", self.message)
        self.error = _text("error", self.error)

    def commit(self, tx: Tx, quest_id: str, index: int) -> None:
        turns.update(tx, quest_id, index, **asdict(self), ended_at=datetime.now(UTC))
        approvals.lapse(tx, quest_id, index)


@dataclass
class OpenTurn:
    """A turn in the process that is running or finishing it."""

    slot: Slot
    index: int
    ending: Ending = field(default_factory=Ending)
    # Why it is uncertain, should its last capture find anything.
    uncertain_reason: str | None = None
    # An earlier turn had the same `ref`. This is that turn, and it must not be changed.
    repeated: bool = False
    # Set by a runner that has an agent to stop. `finish` calls it first.
    stop_agent: Callable[[], object] = lambda: None
    # Set by a runner whose agent has a transcript of its own. `finish` calls it last.
    keep_transcript: Callable[[], object] = lambda: None
    over: threading.Event = field(default_factory=threading.Event)
    capturing: threading.Lock = field(default_factory=threading.Lock)
    output: Output = field(init=False)
    reported: Reported = field(init=False)

    def __post_init__(self) -> None:
        self.output = Output(self.slot, self.index)
        self.reported = Reported(self.slot, self.index)

    @property
    def quest_id(self) -> str:
        return self.slot.workspace.quest_id

    def is_interrupted(self) -> bool:
        """Return whether someone has asked, through the ledger, for this turn to stop."""
        with suppress(TurnkeepError):
            return self.slot.ctx.db.query(turns.is_interrupted, self.quest_id, self.index)
        return False


def parse_outcome(name: str) -> Outcome:
    if name not in SETTABLE_OUTCOMES:
        allowed = ", ".join(SETTABLE_OUTCOMES)
        raise InvalidInput(f"{name!r} is not an outcome to set; use one of {allowed}.")
    return Outcome(name)


def _text(what: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise InvalidInput(f"A turn's {what} must be text, not {type(value).__name__}.")
    if value and len(value) > MAX_TEXT_LENGTH:
        return value[: MAX_TEXT_LENGTH - 6] + " [cut]"
    return value
