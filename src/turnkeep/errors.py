"""One class per cause. Each message names the cause and, where there is one, the way out."""

from __future__ import annotations


class TurnkeepError(Exception):
    """The base of everything that turnkeep raises on purpose."""

    exit_code = 1


class InvalidInput(TurnkeepError, ValueError):
    """An argument, a setting or a file that the user wrote can't be used."""

    exit_code = 2


class InvalidRecord(InvalidInput):
    """A record can't be filed. `problems` says what is wrong with each bad field."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        listed = [f"{field} {problem}" for field, problem in self.problems.items()]
        return f"Nothing was recorded: {'; '.join(listed)}."


class NotFound(TurnkeepError, LookupError):
    """There is no such quest, workspace, turn or path."""


class SlotBusy(TurnkeepError):
    """Another turn holds the workspace's slot."""

    exit_code = 75


class SlotLost(TurnkeepError):
    """Another process took the slot, so its former holder may write nothing."""


class CaptureFailed(TurnkeepError):
    """The outputs could not be seen or stored. No row changed."""


class SandboxUnavailable(CaptureFailed):
    """A sandbox can't be reached, stopped answering, or can't start a program."""


class Refused(TurnkeepError):
    """A restore, undo or purge could have lost something, or was not agreed to. Nothing changed."""


class NeedsForce(Refused):
    """An undo could take back more than the turn did, so it must be forced."""

    def __init__(
        self,
        reason: str,
        way_out: str = "",
        *,
        details: list[str] | None = None,
        mergeable: bool = False,
    ) -> None:
        """`details` shows a merge's conflicts, and `mergeable` says that a merge has none."""
        super().__init__("\n".join([f"{reason} {way_out}".strip(), *(details or ())]))
        self.reason = reason
        self.way_out = way_out
        self.details = details or []
        self.mergeable = mergeable


class Unauthenticated(TurnkeepError):
    """No valid token came with the request."""


class Forbidden(TurnkeepError):
    """The token, the origin or the settings don't allow this."""


class OtherHost(TurnkeepError):
    """The workspace is a folder on another host, whose server must be asked."""


class ContentUnavailable(TurnkeepError):
    """The ledger knows the file but does not hold its bytes."""


class DamagedObject(ContentUnavailable):
    """Stored bytes are missing or no longer match their hash."""


class ObjectsCollected(CaptureFailed):
    """Objects that a writer relied on were removed before it could commit."""


class LedgerUnavailable(TurnkeepError):
    """The database or the object store can't be reached, read or written."""


class LedgerBusy(LedgerUnavailable):
    """Another process has kept the database locked for too long."""

    exit_code = 75


class LedgerTooNew(LedgerUnavailable):
    """A later version of turnkeep wrote this ledger."""


def describe(error: BaseException) -> str:
    """Say in one phrase what went wrong, for a warning or a turn's `error`."""
    if isinstance(error, TurnkeepError):
        return str(error)
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__


def quest_removed() -> NotFound:
    """Return a plain NotFound, because the API names an error's kind after its class."""
    return NotFound("The quest has been removed from the ledger.")
