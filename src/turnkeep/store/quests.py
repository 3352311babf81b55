"""Quests and their counters."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from turnkeep.errors import quest_removed
from turnkeep.model.quests import QuestRow
from turnkeep.store.database import Tx, batches, lock_ledger
from turnkeep.store.schema import events, quests, turns

_BY_ID = sa.select(quests).where(quests.c.id == sa.bindparam("id"))
_ADVANCE = {
    column.name: sa.update(quests)
    .where(quests.c.id == sa.bindparam("quest"))
    .values({column: column + sa.bindparam("by")})
    .returning(column)
    for column in (quests.c.last_turn, quests.c.last_seq, quests.c.stored_bytes)
}


def lock_names(tx: Tx) -> None:
    """Keep others from creating or moving a quest or workspace until this transaction ends."""
    lock_ledger(tx)


def add(tx: Tx, quest_id: str, *, name: str, goal: str | None, host: str, root: str | None) -> None:
    now = datetime.now(UTC)
    values = {"id": quest_id, "name": name, "goal": goal, "host": host, "root": root}
    tx.execute(sa.insert(quests), {**values, "created_at": now, "active_at": now})


def find(tx: Tx, quest_id: str) -> QuestRow | None:
    row = tx.execute(_BY_ID, {"id": quest_id}).first()
    return QuestRow(*row) if row else None


def get(tx: Tx, quest_id: str) -> QuestRow:
    if quest := find(tx, quest_id):
        return quest
    raise quest_removed()


def named(tx: Tx, name: str) -> QuestRow | None:
    row = tx.execute(sa.select(quests).where(quests.c.name == name)).first()
    return QuestRow(*row) if row else None


def by_activity(
    tx: Tx, limit: int | None = None, after: tuple[datetime, str] | None = None
) -> list[QuestRow]:
    """Return quests, latest active first. `after` is the time and id that ended the last page."""
    query = sa.select(quests).order_by(quests.c.active_at.desc(), quests.c.id)
    if after:
        later = sa.or_(quests.c.active_at < after[0], quests.c.id > after[1])
        query = query.where(quests.c.active_at <= after[0], later)
    return [QuestRow(*row) for row in tx.execute(query.limit(limit))]


def rooted_and_active(tx: Tx, host: str, since: datetime, until: datetime) -> list[str]:
    query = sa.select(quests.c.id).where(quests.c.host == host, quests.c.root.is_not(None))
    return list(tx.execute(query.where(quests.c.active_at.between(since, until))).scalars())


def under(tx: Tx, host: str, folder: str) -> list[tuple[str, str]]:
    """Return the name and root of each quest whose root is below a folder."""
    # Paths are compared as bytes, and "0" is the byte after "/".
    is_below = (quests.c.root > f"{folder}/") & (quests.c.root < f"{folder}0")
    query = sa.select(quests.c.name, quests.c.root).where(quests.c.host == host, is_below)
    return [(name, root) for name, root in tx.execute(query.order_by(quests.c.root))]


def last_seqs(tx: Tx, quest_ids: Collection[str]) -> dict[str, int]:
    query = sa.select(quests.c.id, quests.c.last_seq)
    return {
        row.id: row.last_seq
        for batch in batches(list(quest_ids))
        for row in tx.execute(query.where(quests.c.id.in_(batch)))
    }


def update(tx: Tx, quest_id: str, **values: Any) -> None:
    tx.execute(sa.update(quests).where(quests.c.id == quest_id), values)


def remove(tx: Tx, quest_id: str) -> None:
    tx.execute(sa.delete(quests).where(quests.c.id == quest_id))


def advance(tx: Tx, quest_id: str, counter: str, by: int = 1, *, is_activity: bool = True) -> int:
    """Add to one of a quest's counters, and return the new value.

    This locks the quest's row until the commit, which keeps turn and event numbers in commit order
    with no gaps. All of a quest's writers wait for that lock, so call this as late as possible.
    """
    values: dict[str, object] = {"quest": quest_id, "by": by}
    if is_activity:
        values["active_at"] = datetime.now(UTC)
    if (total := tx.execute(_ADVANCE[counter], values).scalar()) is None:
        raise quest_removed()
    return int(total)


def lock(tx: Tx, quest_id: str) -> None:
    tx.execute(_BY_ID.with_for_update(key_share=True), {"id": quest_id})


def counter_problems(tx: Tx, quest: QuestRow) -> Iterator[str]:
    """Yield a problem unless turns and events run without a gap from 1 to the quest's counters."""
    for column, last in ((turns.c.number, quest.last_turn), (events.c.seq, quest.last_seq)):
        query = sa.select(sa.func.count(), sa.func.coalesce(sa.func.max(column), 0))
        count, highest = tx.execute(query.where(column.table.c.quest_id == quest.id)).one()
        if not count == highest == last:
            yield f"there are {count:,} {column.table.name} where there should be {last:,}"
