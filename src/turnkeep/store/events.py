"""The feed's rows."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from turnkeep.model import Event
from turnkeep.store import quests
from turnkeep.store.database import Tx
from turnkeep.store.schema import events

Draft = tuple[str, Mapping[str, Any]]


def append(tx: Tx, quest_id: str, drafts: Sequence[Draft]) -> int:
    """Number and write events, given as type and data. Returns the last one's `seq`."""
    last = quests.advance(tx, quest_id, "last_seq", len(drafts))
    shared = {"quest_id": quest_id, "at": datetime.now(UTC)}
    rows = [
        {**shared, "seq": seq, "type": type_, "data": data}
        for seq, (type_, data) in enumerate(drafts, start=last - len(drafts) + 1)
    ]
    tx.execute(sa.insert(events), rows)
    return last


def after(tx: Tx, quest_id: str, seq: int, limit: int | None) -> list[Event]:
    query = (
        sa.select(events.c.seq, events.c.type, events.c.at, events.c.data)
        .where(events.c.quest_id == quest_id, events.c.seq > min(seq, 2**63 - 1))
        .order_by(events.c.seq)
    )
    return [Event(*row) for row in tx.execute(query.limit(limit))]
