"""The slot's row: who holds it, under which fencing token, and until when."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from turnkeep.errors import NotFound
from turnkeep.processes import Process
from turnkeep.store.database import Tx, clock
from turnkeep.store.schema import slots


@dataclass(frozen=True)
class SlotRow:
    token: int
    holder: Process | None
    capturing: bool
    expired: bool

    def is_free(self) -> bool:
        return self.holder is None or self.expired or self.holder.is_dead()

    def is_held(self) -> bool:
        """Whether someone is at work. A holder that is known to live needs no lease for that."""
        return self.holder is not None and (self.holder.is_running() or not self.is_free())


def get(tx: Tx, workspace_id: int, *, lock: bool = False) -> SlotRow:
    query = sa.select(
        slots.c.token, slots.c.holder, slots.c.capturing, slots.c.expires_at < clock(tx)
    ).where(slots.c.workspace_id == workspace_id)
    row = tx.execute(query.with_for_update() if lock else query).first()
    if row is None:
        raise NotFound("The quest has been removed from the ledger.")
    token, holder, capturing, expired = row
    return SlotRow(token, Process(*holder) if holder else None, capturing, bool(expired))


def take(tx: Tx, workspace_id: int, holder: Process, seconds: float) -> int:
    """Give the slot, which the caller has locked and found free, to `holder`; return its token."""
    query = (
        sa.update(slots)
        .where(slots.c.workspace_id == workspace_id)
        .values(token=slots.c.token + 1, expires_at=clock(tx) + seconds)
        .values(holder=holder, capturing=True)
        .returning(slots.c.token)
    )
    return int(tx.execute(query).scalar_one())


def renew(tx: Tx, workspace_id: int, token: int, seconds: float) -> bool:
    return _update(tx, workspace_id, token, expires_at=clock(tx) + seconds)


def set_capturing(tx: Tx, workspace_id: int, token: int, capturing: bool) -> None:
    _update(tx, workspace_id, token, capturing=capturing)


def release(tx: Tx, workspace_id: int, token: int) -> None:
    _update(tx, workspace_id, token, holder=None, capturing=False, expires_at=None)


def _update(tx: Tx, workspace_id: int, token: int, **values: Any) -> bool:
    held = (slots.c.workspace_id == workspace_id, slots.c.token == token)
    return tx.execute(sa.update(slots).where(*held).values(values)).rowcount == 1
