"""Agents' requests for permission."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from turnkeep.model import Model
from turnkeep.store.agent_schema import approvals
from turnkeep.store.database import Tx

Status = Literal["pending", "approved", "denied", "lapsed"]

_PENDING = (
    sa.select(approvals)
    .filter_by(quest_id=sa.bindparam("id"), status="pending")
    .order_by(approvals.c.created_at.desc())
    .limit(sa.bindparam("limit"))
)
_LAPSE = (
    sa.update(approvals)
    .filter_by(quest_id=sa.bindparam("quest"), status="pending")
    .filter_by(turn_index=sa.bindparam("index"), run_id=None)
    .values(status="lapsed")
)


@dataclass(frozen=True)
class Approval(Model):
    """An action that an agent asked leave for. It lapses if its turn ends with no run to go on."""

    id: str
    _quest_id: str
    turn_index: int
    run_id: str | None
    kind: str
    title: str
    detail: str
    _digest: str
    status: Status
    created_at: datetime
    in_agent: bool


def add(tx: Tx, **values: Any) -> Approval:
    row: sa.Row[*tuple[Any, ...]] = tx.execute(
        sa.insert(approvals).returning(approvals), values
    ).one()
    return Approval(*row)


def find(tx: Tx, approval_id: str) -> Approval | None:
    row = tx.execute(sa.select(approvals).filter_by(id=approval_id)).first()
    return Approval(*row) if row else None


def pending(tx: Tx, quest_id: str, limit: int) -> list[Approval]:
    """Newest first."""
    return [Approval(*row) for row in tx.execute(_PENDING, {"id": quest_id, "limit": limit})]


def settle(tx: Tx, approval_id: str, status: Status) -> bool:
    """False if it was no longer pending."""
    query = sa.update(approvals).filter_by(id=approval_id, status="pending")
    return bool(tx.execute(query.values(status=status)).rowcount)


def lapse(tx: Tx, quest_id: str, index: int) -> None:
    """Close the requests that a turn was waiting on."""
    tx.execute(_LAPSE, {"quest": quest_id, "index": index})
