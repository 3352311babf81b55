"""The events of each quest's feed, including the output of its agents."""

from bisect import bisect_right
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import accumulate, takewhile
from typing import Any

import sqlalchemy as sa

from turnkeep.model import Event
from turnkeep.model.headlines import is_refresh_report
from turnkeep.store import quests, redaction, unit_of_work
from turnkeep.store.database import Tx
from turnkeep.store.schema import events
from turnkeep.store.unit_of_work import Draft

_PAGE_EVENTS = 500
_ADD = sa.insert(events)
# All other events are built from a record, or from text that is already masked.
_MASKED = dict.fromkeys(("approval_requested", "approval_resolved"), ("title", "detail"))


def append(tx: Tx, quest_id: str, drafts: Sequence[Draft], *, output_of: int | None = None) -> int:
    """Number and write events, each given as a type and data. Return the last one's `seq`."""
    # The report of a refresh must not outdate the summary that it reports.
    is_activity = not all(type_ == "record" and is_refresh_report(data) for type_, data in drafts)
    last = quests.advance(tx, quest_id, "last_seq", len(drafts), is_activity=is_activity)
    shared = {"quest_id": quest_id, "at": datetime.now(UTC), "output_of": output_of}
    masked = ((type_, redaction.fields(tx, data, _MASKED.get(type_, ()))) for type_, data in drafts)
    rows = [
        {**shared, "seq": seq, "type": type_, "data": data}
        for seq, (type_, data) in enumerate(masked, start=last - len(drafts) + 1)
    ]
    tx.execute(_ADD, rows)
    unit_of_work.of(tx).events.setdefault(quest_id, []).extend(drafts)
    return last


def after(tx: Tx, quest_id: str, seq: int, limit: int | None) -> list[Event]:
    return [Event(*row) for row in tx.execute(_after(quest_id, seq).limit(limit))]


def page(tx: Tx, quest_id: str, seq: int, room: int) -> list[Event]:
    """Return the events after `seq` that fit in about `room` bytes, but at least the first."""
    sizes = sa.select(sa.func.length(events.c.data)).order_by(events.c.seq).limit(_PAGE_EVENTS)
    rows = tx.execute(sizes.where(events.c.quest_id == quest_id, events.c.seq > seq))
    return after(tx, quest_id, seq, max(bisect_right(list(accumulate(rows.scalars())), room), 1))


def after_without_output(tx: Tx, quest_id: str, seq: int, limit: int) -> list[Event]:
    """Return the events after `seq`, except for agent output."""
    query = _after(quest_id, seq).where(events.c.type != "agent_output")
    return [Event(*row) for row in tx.execute(query.limit(limit))]


def output(tx: Tx, quest_id: str, index: int) -> list[Event]:
    """Return the output events of a turn's agent, oldest first."""
    query = _after(quest_id, 0).where(events.c.output_of == index)
    return [Event(*row) for row in tx.execute(query)]


def last_said(tx: Tx, quest_id: str, index: int, length: int) -> str:
    """Return the last `length` characters that a turn's agent wrote after its last tool call."""
    query = sa.select(events.c.data).filter_by(quest_id=quest_id, output_of=index)
    for count in (2, 32, length):  # An event may hold one character, or thousands.
        newest = tx.execute(query.order_by(events.c.seq.desc()).limit(count)).scalars().all()
        texts = [data["text"] for data in takewhile(lambda data: data["kind"] == "text", newest)]
        if len(said := "".join(reversed(texts))) >= length or len(texts) < count:
            break
    return said[-length:]


def _after(quest_id: str, seq: int) -> sa.Select[*tuple[Any, ...]]:
    return (
        sa.select(*events.c["seq", "type", "at", "data"])
        .where(events.c.quest_id == quest_id, events.c.seq > min(seq, 2**63 - 1))
        .order_by(events.c.seq)
    )
