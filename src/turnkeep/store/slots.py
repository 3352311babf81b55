"""Slots. A slot is the lock that lets one process at a time run a turn or capture in a workspace.

Its row says who holds it and until when. Each new holder gets a higher token, so that writes from
an earlier holder can be refused.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa

from turnkeep.errors import quest_removed
from turnkeep.processes import Process
from turnkeep.store.database import Tx, clock, lock_ledger
from turnkeep.store.schema import slots

_HELD = sa.update(slots).where(
    slots.c.workspace_id == sa.bindparam("id"), slots.c.token == sa.bindparam("held")
)


@dataclass(frozen=True)
class SlotRow:
    token: int
    holder: Process | None
    capturing: bool
    expired: bool
    # The turn of an HTTP caller that has the slot. The server is `holder` only during a request.
    lent_to: int | None

    def is_free(self) -> bool:
        return self.expired or (self.holder.is_dead() if self.holder else self.lent_to is None)

    def is_held(self) -> bool:
        """Return whether the slot is in use. A running holder counts even if its lease expired."""
        return not self.is_free() or bool(self.holder and self.holder.is_running())


def get(tx: Tx, workspace_id: int, *, lock: bool = False) -> SlotRow:
    row = tx.execute(_select(clock(tx), lock), {"id": workspace_id}).first()
    if row is None:
        raise quest_removed()
    holder = Process(*row.holder) if row.holder else None
    return SlotRow(row.token, holder, row.capturing, bool(row[3]), row.lent_to)


def take(tx: Tx, workspace_id: int, holder: Process, seconds: float, lent_to: int | None) -> int:
    """Give the slot, which the caller has locked and found free, to `holder`. Return its token."""
    values = {"id": workspace_id, "seconds": seconds, "holder": holder, "lent_to": lent_to}
    return int(tx.execute(_taking(clock(tx)), values).scalar_one())


def renew(tx: Tx, workspace_id: int, token: int, seconds: float) -> bool:
    query = _HELD.values(expires_at=clock(tx) + seconds)
    return tx.execute(query, {"id": workspace_id, "held": token}).rowcount == 1


def lend(tx: Tx, workspace_id: int, token: int, index: int) -> None:
    """Pass the slot to a turn's HTTP caller. The old token can no longer renew or release it."""
    query = sa.update(slots).where(slots.c.workspace_id == workspace_id, slots.c.token == token)
    unheld = {"holder": None, "capturing": False, "expires_at": None}
    tx.execute(query.values(token=token + 1, lent_to=index, **unheld))


def renew_loan(tx: Tx, workspace_id: int, index: int, seconds: float) -> bool:
    query = sa.update(slots).where(slots.c.workspace_id == workspace_id, slots.c.lent_to == index)
    return tx.execute(query.values(lent_until=clock(tx) + seconds)).rowcount == 1


def set_capturing(tx: Tx, workspace_id: int, token: int, capturing: bool) -> None:
    _update(tx, workspace_id, token, capturing=capturing)


def pin(tx: Tx, workspace_id: int, token: int, capture: int) -> None:
    """Make `gc` keep all content from `capture` on, for as long as this holder has the slot."""
    lock_ledger(tx, shared=True)  # Thinning has either finished by now, or will see the pin.
    _update(tx, workspace_id, token, pinned_from=capture)


def pinned_from(tx: Tx, workspace_id: int) -> int | None:
    query = sa.select(slots.c.pinned_from).where(slots.c.workspace_id == workspace_id)
    return tx.execute(query).scalar() if get(tx, workspace_id).is_held() else None


def release(tx: Tx, workspace_id: int, token: int) -> None:
    _update(tx, workspace_id, token, holder=None, capturing=False, expires_at=None, lent_to=None)


@cache
def _select(now: sa.ColumnElement[float], lock: bool) -> sa.Executable:
    expired = sa.func.coalesce(slots.c.expires_at, slots.c.lent_until) < now
    query = sa.select(*slots.c["token", "holder", "capturing"], expired, slots.c.lent_to)
    query = query.where(slots.c.workspace_id == sa.bindparam("id"))
    return query.with_for_update() if lock else query


@cache
def _taking(now: sa.ColumnElement[float]) -> sa.Executable:
    return (
        sa.update(slots)
        .where(slots.c.workspace_id == sa.bindparam("id"))
        .values(token=slots.c.token + 1, expires_at=now + sa.bindparam("seconds"))
        .values(capturing=True, pinned_from=None)
        .returning(slots.c.token)
    )


def _update(tx: Tx, workspace_id: int, token: int, **values: Any) -> None:
    tx.execute(_HELD, {"id": workspace_id, "held": token, **values})
