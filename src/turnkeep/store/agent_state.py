"""What the ledger remembers of each agent in a workspace: its conversation, and its hooks."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from turnkeep.model import Hook
from turnkeep.store.database import Tx
from turnkeep.store.schema import conversations, hooks

_STAMP = sa.update(hooks).filter_by(workspace_id=sa.bindparam("id"), agent=sa.bindparam("name"))


class Conversation(NamedTuple):
    session: str
    turn_index: int


def conversation(tx: Tx, workspace_id: int, agent: str) -> Conversation | None:
    query = sa.select(*conversations.c["session", "turn_index"])
    row = tx.execute(query.filter_by(workspace_id=workspace_id, agent=agent)).first()
    return Conversation(*row) if row else None


def set_conversation(tx: Tx, workspace_id: int, agent: str, conversation: Conversation) -> None:
    """Replace the agent's conversation. The caller must hold the workspace's slot."""
    key = {"workspace_id": workspace_id, "agent": agent}
    tx.execute(sa.delete(conversations).filter_by(**key))
    tx.execute(sa.insert(conversations), key | conversation._asdict())


def stamp_hooks(
    tx: Tx, workspace_id: int, agent: str, what: Literal["installed_at", "fired_at"]
) -> None:
    key, now = {"workspace_id": workspace_id, "agent": agent}, {what: datetime.now(UTC)}
    if not tx.execute(_STAMP, {"id": workspace_id, "name": agent, what: now[what]}).rowcount:
        # Another conversation's first hook may have just made the row.
        with suppress(IntegrityError), tx.begin_nested():
            tx.execute(sa.insert(hooks).values(**key, **now))


def hooks_of(tx: Tx, workspace_id: int) -> tuple[Hook, ...]:
    query = sa.select(*hooks.c["agent", "installed_at", "fired_at"]).order_by(hooks.c.agent)
    return tuple(Hook(*row) for row in tx.execute(query.filter_by(workspace_id=workspace_id)))


def remove_hooks(tx: Tx, workspace_id: int, agent: str) -> None:
    tx.execute(sa.delete(hooks).filter_by(workspace_id=workspace_id, agent=agent))
