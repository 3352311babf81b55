"""The stretches of agents' transcripts that turns keep, and how far each file has been read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from turnkeep.store import passages
from turnkeep.store.database import Tx, batches
from turnkeep.store.schema import stretches, transcript_files, turns

HASH_BYTES = 8
# The key of the lines that come before a file's first prompt.
OPENING = "opening"


class Thread(NamedTuple):
    """One conversation of an agent's, or that of one of its subagents."""

    agent: str
    session: str
    subagent: str = ""


class Stretch(NamedTuple):
    """Consecutive lines of a transcript. `key` stands for the prompt that they follow."""

    number: int
    quest_id: str
    turn_index: int
    agent: str
    session: str
    subagent: str
    key: str
    at: datetime | None
    # This is None if the lines were thinned, or were only counted.
    digest: bytes | None
    line_hashes: bytes

    @property
    def thread(self) -> Thread:
        return Thread(self.agent, self.session, self.subagent)


class TranscriptFile(NamedTuple):
    thread: Thread
    path: str | None
    bookmark: dict[str, Any] | None
    # Whether a turn was open when it was last read, so that more may have come.
    due: bool


class Cutoff(NamedTuple):
    """The oldest turn whose transcript `gc` keeps, and the time since which it keeps all."""

    first_turn: int
    since: datetime | None = None


KEEP_ALL = Cutoff(0)


def add(tx: Tx, quest_id: str, thread: Thread, rows: Sequence[dict[str, Any]]) -> None:
    if rows:
        tx.execute(sa.insert(stretches).values(quest_id=quest_id, **thread._asdict()), rows)


def of_turn(tx: Tx, quest_id: str, index: int) -> list[Stretch]:
    return _select(tx, quest_id, stretches.c.turn_index == index)


def of_thread(tx: Tx, quest_id: str, thread: Thread) -> list[Stretch]:
    return _select(tx, quest_id, *_is(stretches, thread))


def with_keys(tx: Tx, quest_id: str, keys: Sequence[str]) -> list[Stretch]:
    return [
        each
        for batch in batches(keys)
        for each in _select(tx, quest_id, stretches.c.key.in_(batch))
    ]


def stored(tx: Tx, quest_id: str) -> list[Stretch]:
    return _select(tx, quest_id, stretches.c.digest.is_not(None))


def line_hashes(every: Iterable[Stretch]) -> Counter[bytes]:
    joined = b"".join(each.line_hashes for each in every)
    return Counter(joined[at : at + HASH_BYTES] for at in range(0, len(joined), HASH_BYTES))


def turns_with_prompt(tx: Tx, quest_id: str, thread: Thread, indexes: Sequence[int]) -> set[int]:
    """Return those of the turns that have kept a prompt's stretch of this thread."""
    query = sa.select(*stretches.c["turn_index", "agent", "session", "subagent"]).where(
        stretches.c.quest_id == quest_id,
        stretches.c.turn_index.in_(indexes),
        stretches.c.key != OPENING,
    )
    return {index for index, *own in tx.execute(query) if Thread(*own) == thread}


def turn_at(tx: Tx, quest_id: str, thread: Thread, moment: datetime) -> int | None:
    """Return the turn of the thread's last prompt that came by `moment`."""
    query = sa.select(stretches.c.turn_index).where(
        stretches.c.quest_id == quest_id, *_is(stretches, thread), stretches.c.at <= moment
    )
    return tx.execute(query.order_by(stretches.c.at.desc()).limit(1)).scalar()


def rewrite(tx: Tx, stretch: Stretch, digest: bytes, more_hashes: bytes) -> None:
    query = sa.update(stretches).filter_by(number=stretch.number, digest=stretch.digest)
    tx.execute(query.values(digest=digest, line_hashes=stretch.line_hashes + more_hashes))
    passages.drop(tx, stretch.quest_id, [stretch.turn_index])


def older(quest_id: str, cutoff: Cutoff) -> sa.ColumnElement[bool]:
    """An imported turn has a late number, so it is older if it began before the first kept one."""
    first = turns.alias()
    began = sa.select(first.c.started_at).filter_by(quest_id=quest_id, number=cutoff.first_turn)
    is_old_import = sa.and_(
        turns.c.kind == "imported",
        turns.c.started_at < began.scalar_subquery(),
        turns.c.ended_at < cutoff.since if cutoff.since else sa.true(),
    )
    is_old = sa.or_(turns.c.number < cutoff.first_turn, is_old_import)
    old = sa.select(turns.c.number).where(turns.c.quest_id == quest_id, is_old)
    return sa.and_(stretches.c.quest_id == quest_id, stretches.c.turn_index.in_(old))


def thin(tx: Tx, quest_id: str, cutoff: Cutoff) -> list[int]:
    """Drop the lines of older turns, and return those turns. Their tokens stay counted."""
    query = sa.update(stretches).where(older(quest_id, cutoff), stretches.c.digest.is_not(None))
    thinned = tx.execute(query.values(digest=None).returning(stretches.c.turn_index)).scalars()
    passages.drop(tx, quest_id, indexes := sorted(set(thinned)))
    return indexes


def files(tx: Tx, quest_id: str, thread: Thread) -> dict[Thread, TranscriptFile]:
    """Return what is known of a conversation's file, and of those of its subagents."""
    same = transcript_files.c.agent == thread.agent, transcript_files.c.session == thread.session
    return {each.thread: each for each in _files(tx, quest_id, *same)}


def due_files(tx: Tx, quest_id: str) -> list[TranscriptFile]:
    return _files(tx, quest_id, transcript_files.c.due)


def save_file(tx: Tx, quest_id: str, file: TranscriptFile) -> None:
    own = transcript_files.c.quest_id == quest_id, *_is(transcript_files, file.thread)
    values = {"path": file.path, "bookmark": file.bookmark, "due": file.due}
    if not tx.execute(sa.update(transcript_files).where(*own), values).rowcount:
        tx.execute(
            sa.insert(transcript_files), {"quest_id": quest_id, **file.thread._asdict(), **values}
        )


def _files(tx: Tx, quest_id: str, *where: sa.ColumnElement[bool]) -> list[TranscriptFile]:
    query = sa.select(transcript_files).where(transcript_files.c.quest_id == quest_id, *where)
    return [TranscriptFile(Thread(*row[1:4]), *row[4:]) for row in tx.execute(query)]


def _is(table: sa.Table, thread: Thread) -> list[sa.ColumnElement[bool]]:
    return [table.c[name] == value for name, value in thread._asdict().items()]


def _select(tx: Tx, quest_id: str, *where: sa.ColumnElement[bool]) -> list[Stretch]:
    # With ORDER BY, the planner would go through all stretches by number.
    rows = tx.execute(sa.select(stretches).where(stretches.c.quest_id == quest_id, *where))
    return sorted(map(Stretch._make, rows), key=lambda each: each.number)
