"""A ledger of what AI agents produce. The names exported here are the whole public library."""

from turnkeep.errors import (
    CaptureFailed,
    ContentUnavailable,
    InvalidInput,
    InvalidRecord,
    LedgerUnavailable,
    NotFound,
    Refused,
    SlotBusy,
    TurnkeepError,
)
from turnkeep.ledger import Ledger
from turnkeep.model import Artifact, Branch, Change, Event, Evidence, Gap, Outcome, Record, Turn
from turnkeep.quest import Quest
from turnkeep.sandboxes.protocol import Sandbox
from turnkeep.turns.held import HeldTurn

__all__ = [
    "Artifact",
    "Branch",
    "CaptureFailed",
    "Change",
    "ContentUnavailable",
    "Event",
    "Evidence",
    "Gap",
    "HeldTurn",
    "InvalidInput",
    "InvalidRecord",
    "Ledger",
    "LedgerUnavailable",
    "NotFound",
    "Outcome",
    "Quest",
    "Record",
    "Refused",
    "Sandbox",
    "SlotBusy",
    "Turn",
    "TurnkeepError",
]
