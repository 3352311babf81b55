"""A ledger of what AI agents produce. The names exported here are the whole public library."""

from turnkeep.errors import (
    CaptureFailed,
    ContentUnavailable,
    InvalidInput,
    LedgerUnavailable,
    NotFound,
    SlotBusy,
    TurnkeepError,
)
from turnkeep.ledger import Ledger
from turnkeep.model import Artifact, Change, Event, Gap, Outcome, Turn
from turnkeep.quest import Quest
from turnkeep.turns.held import HeldTurn

__all__ = [
    "Artifact",
    "CaptureFailed",
    "Change",
    "ContentUnavailable",
    "Event",
    "Gap",
    "HeldTurn",
    "InvalidInput",
    "Ledger",
    "LedgerUnavailable",
    "NotFound",
    "Outcome",
    "Quest",
    "SlotBusy",
    "Turn",
    "TurnkeepError",
]
