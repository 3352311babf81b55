"""The feed's rows."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any

import sqlalchemy as sa

from turnkeep.model import Event
from turnkeep.store import quests
from turnkeep.store.database import Tx
from turnkeep.store.schema import events

Draft = tuple[str, Mapping[str, Any]]

_PAGE_EVENTS = 500
_ADD = sa.insert(events)


def append(tx: Tx, quest_id: str, drafts: Sequence[Draft], *, output_of: int | None = None) -> int:
    """Number and write events, given as type and data. Returns the last one's `seq`."""
    last = quests.advance(tx, quest_id, "last_seq", len(drafts))
    shared = {"quest_id": quest_id, "at": datetime.now(UTC), "output_of": output_of}
    rows = [
        {**shared, "seq": seq, "type": type_, "data": data}
        for seq, (type_, data) in enumerate(drafts, start=last - len(drafts) + 1)
    ]
    tx.execute(_ADD, rows)
    return last


def after(tx: Tx, quest_id: str, seq: int, limit: int | None) -> list[Event]:
    return [Event(*row) for row in tx.execute(_after(quest_id, seq).limit(limit))]


def page(tx: Tx, quest_id: str, seq: int, room: int) -> list[Event]:
    """The events after `seq` that fit in about `room` bytes, and at least one if there is one."""
    sizes = sa.select(sa.func.length(events.c.data)).order_by(events.c.seq).limit(_PAGE_EVENTS)
    rows = tx.execute(sizes.where(events.c.quest_id == quest_id, events.c.seq > seq))
    return after(tx, quest_id, seq, max(bisect_right(list(accumulate(rows.scalars())), room), 1))


def after_without_output(tx: Tx, quest_id: str, seq: int, limit: int) -> list[Event]:
    """As `after`, less the agent's output, which changes nothing."""
    query = _after(quest_id, seq).where(events.c.type != "agent_output")
    return [Event(*row) for row in tx.execute(query.limit(limit))]


def output(tx: Tx, quest_id: str, index: int) -> list[Event]:
    """What the agent of a turn said, oldest first."""
    query = _after(quest_id, 0).where(events.c.output_of == index)
    return [Event(*row) for row in tx.execute(query)]


def _after(quest_id: str, seq: int) -> sa.Select[*tuple[Any, ...]]:
    return (
        sa.select(*events.c["seq", "type", "at", "data"])
        .where(events.c.quest_id == quest_id, events.c.seq > min(seq, 2**63 - 1))
        .order_by(events.c.seq)
    )
