"""The answers to questions about conversations: what was said, what it cost, and where it is."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from turnkeep.model import Affected, Model, Restoration

Role = Literal["user", "assistant", "tool"]
CostKey = Literal["day", "quest", "branch", "model", "agent", "session"]
HitKind = Literal["prompt", "reply", "transcript", "record", "file"]


@dataclass(frozen=True)
class TranscriptEntry(Model):
    """A message, or a tool's call with its result as `text`."""

    role: Role
    text: str
    at: datetime | None = None
    name: str | None = None
    input: Any = None
    # The id of the subagent whose conversation this is part of.
    subagent: str | None = None


@dataclass(frozen=True)
class CostRow(Model):
    """The sum of some turns. Its last two fields say what the sum leaves out."""

    key: str | None
    turns: int
    input_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    output_tokens: int | None
    # An estimate at list prices.
    cost_usd: float | None
    turns_without_tokens: int
    # These models' tokens are counted, but not their cost.
    unpriced_models: tuple[str, ...]


@dataclass(frozen=True)
class SearchHit(Model):
    """A place that has every word of a search."""

    quest: str
    kind: HitKind
    turn_index: int | None
    record_id: str | None
    snippet: str
    at: datetime


@dataclass(frozen=True)
class Imported(Model):
    """What `import` found in an agent's store, and the turns that it made of what was new."""

    agent: str
    conversations: int
    turns: tuple[int, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Purged(Model):
    """Where `forget --text` masked a secret, and the files that still have it."""

    rows: int
    transcripts: int
    files: tuple[Affected, ...]


@dataclass(frozen=True)
class Resumption(Model):
    """How to go on from a turn: its files, and its conversation."""

    restoration: Restoration
    agent: str | None
    session: str | None
    # A shell command that continues the conversation, if there is one that can.
    command: str | None
    # The file in the agent's store that was written, or would be, since the agent had deleted it.
    put_back: str | None
    # Whether the conversation goes on from that turn, and not from a later one.
    from_turn: bool
    notes: tuple[str, ...]
