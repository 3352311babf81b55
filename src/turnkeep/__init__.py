"""A ledger of what AI agents produce. The names exported here are the whole public library."""

TYPE_CHECKING = False  # Every hook imports this, and `typing` takes as long as starting Python.
if TYPE_CHECKING:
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
    from turnkeep.held_turn import HeldTurn
    from turnkeep.ledger import Ledger
    from turnkeep.model import Artifact, Branch, Change, Event, Evidence, Gap, Outcome, Record, Turn
    from turnkeep.quest import Quest
    from turnkeep.workspaces.interfaces import Sandbox

else:

    def __getattr__(name: str) -> object:
        """Import each name on first use, since a hook often ends without opening the ledger."""
        if name not in __all__:
            raise AttributeError(f"module 'turnkeep' has no attribute {name!r}")
        from importlib import import_module

        homes = ("errors", "model", "workspaces.interfaces", "held_turn", "quest", "ledger")
        modules = (import_module(f"turnkeep.{home}") for home in homes)
        return next(vars(module)[name] for module in modules if name in vars(module))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__} - {"TYPE_CHECKING"})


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
