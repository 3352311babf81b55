"""The object store's index: where each object is in its pack, and the leases of active writers."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from turnkeep.errors import ObjectsCollected
from turnkeep.processes import Process
from turnkeep.store import database
from turnkeep.store.database import Tx, batches, clock, insert_many, lock_ledger, marks
from turnkeep.store.schema import chunks, leases, objects, packs

LEASE_SECONDS = 3600

_REPLACE = ", ".join(f"{name} = excluded.{name}" for name in objects.columns.keys()[1:])
_REPAIR = f"ON CONFLICT (digest) DO UPDATE SET {_REPLACE} WHERE objects.damaged"
_ANY_SOUND = sa.select(objects.c.size).where(~objects.c.damaged).limit(1)
_ADD_PACK = sa.insert(packs).returning(packs.c.id)
_DROP_LEASE = sa.delete(leases).where(leases.c.id == sa.bindparam("id"))


class Span(NamedTuple):
    """An object's place in a pack: `size` bytes from `start` in one decompressed zstd frame."""

    frame_offset: int
    frame_size: int
    start: int
    size: int
    weight: int


# These are the fields of a `Span`. The garbage collector soon stops visiting a plain tuple.
PlainSpan = tuple[int, int, int, int, int]


class Location(NamedTuple):
    digest: bytes
    pack: str
    span: Span


def known(tx: Tx, digests: Iterable[bytes]) -> set[bytes]:
    return set(_of_sound(tx, "digest", digests))


def require(tx: Tx, digests: Collection[bytes]) -> None:
    """Raise unless the objects are stored, and keep `gc` from removing them until the commit."""
    if distinct := set(digests):
        lock_ledger(tx, shared=True)
        if sum(_of_sound(tx, "count(*)", distinct)) < len(distinct):
            raise ObjectsCollected("Objects were removed while they were being reused.")


def _of_sound(tx: Tx, selected: str, digests: Iterable[bytes]) -> Iterator[Any]:
    for batch in batches(sorted(digests)):
        sql = f"SELECT {selected} FROM objects WHERE digest IN ({marks(batch)}) AND NOT damaged"
        yield from (row[0] for row in database.fetch(tx, sql, list(map(bytearray, batch))))


def locate(tx: Tx, digests: Iterable[bytes]) -> dict[bytes, Location]:
    """Return where these objects are. Files that are stored as chunks are left out."""
    found = (_locations(tx, objects.c.digest.in_(batch)) for batch in batches(list(digests)))
    return {location.digest: location for batch in found for location in batch}


def in_packs(tx: Tx, ids: Sequence[int]) -> list[Location]:
    """Return the objects in these packs that are still indexed, in the order they are stored."""
    return sorted(_locations(tx, objects.c.pack_id.in_(ids)), key=lambda each: each[1:])


def _locations(tx: Tx, where: sa.ColumnElement[bool]) -> list[Location]:
    query = sa.select(objects.c.digest, packs.c.name, *objects.c[Span._fields])
    rows = tx.execute(query.join(packs, packs.c.id == objects.c.pack_id).where(where))
    return [Location(digest, pack, Span(*span)) for digest, pack, *span in rows]


def pack_ids(tx: Tx) -> list[int]:
    return list(tx.execute(sa.select(packs.c.id)).scalars())


def pack_sizes(tx: Tx) -> dict[str, int]:
    return dict(tx.execute(sa.select(packs.c.name, packs.c.size)).all())


def sound_packs(tx: Tx) -> set[str]:
    """Return the packs that hold at least one object that is not marked as damaged."""
    in_use = sa.select(objects.c.pack_id).where(~objects.c.damaged)
    return set(tx.execute(sa.select(packs.c.name).where(packs.c.id.in_(in_use))).scalars())


def wasteful_packs(tx: Tx) -> set[int]:
    """Return the packs that hold objects which are no longer in the index."""
    in_use = sa.select(objects.c.pack_id, sa.func.count()).group_by(objects.c.pack_id)
    used = dict(tx.execute(in_use).all())
    written = tx.execute(sa.select(packs.c.id, packs.c.object_count))
    return {pack_id for pack_id, count in written if used.get(pack_id, 0) < count}


def chunked(tx: Tx) -> list[bytes]:
    return list(
        tx.execute(sa.select(objects.c.digest).where(objects.c.pack_id.is_(None))).scalars()
    )


def chunks_of(tx: Tx, digest: bytes) -> list[bytes]:
    query = sa.select(chunks.c.digest).where(chunks.c.file == digest).order_by(chunks.c.position)
    return list(tx.execute(query).scalars())


def any_sound(tx: Tx) -> bool:
    return tx.execute(_ANY_SOUND).first() is not None


def mark_damaged(tx: Tx, digests: Collection[bytes]) -> None:
    """Mark these objects as damaged, and clear the mark from all others."""
    lock_ledger(tx)
    tx.execute(sa.update(objects).where(objects.c.damaged).values(damaged=False))
    for batch in batches(list(digests)):
        tx.execute(sa.update(objects).where(objects.c.digest.in_(batch)).values(damaged=True))


def add_pack(tx: Tx, name: str, size: int, object_count: int) -> int:
    values = {"name": name, "size": size, "object_count": object_count}
    return int(tx.execute(_ADD_PACK, values).scalar_one())


def add_objects(tx: Tx, lease: int, pack_id: int, spans: Mapping[bytes, PlainSpan]) -> None:
    rows = [
        (digest, size, lease, pack_id, frame_offset, frame_size, start, weight, False)
        for digest, (frame_offset, frame_size, start, size, weight) in spans.items()
    ]
    # Inserting in sorted order keeps two writers of the same objects from deadlocking.
    insert_many(tx, objects, sorted(rows, key=itemgetter(0)), _REPAIR)


def move_objects(
    tx: Tx, old: Sequence[int], pack_id: int, spans: Mapping[bytes, PlainSpan]
) -> None:
    """Point objects at a new pack, if they are still in one of the `old` packs."""
    database.execute_many(
        tx,
        "UPDATE objects SET pack_id = ?, frame_offset = ?, frame_size = ?, start = ?, weight = ? "
        f"WHERE digest = ? AND pack_id IN ({','.join(map(str, old))})",
        [(pack_id, *at, weight, digest) for digest, (*at, _, weight) in sorted(spans.items())],
    )


def add_chunked(tx: Tx, lease: int, digest: bytes, size: int, parts: Sequence[bytes]) -> None:
    require(tx, parts)
    if not known(tx, [digest]):
        insert_many(tx, objects, [(digest, size, lease, None, None, None, None, 0, False)], _REPAIR)
        tx.execute(sa.delete(chunks).where(chunks.c.file == digest))
        rows = [(digest, position, part) for position, part in enumerate(parts)]
        insert_many(tx, chunks, rows, "ON CONFLICT DO NOTHING")


def take_lease(tx: Tx) -> int:
    return int(tx.execute(_taking(clock(tx)), {"holder": Process.local()}).scalar_one())


def last_lease(tx: Tx) -> int:
    """Return the highest id that any lease has had. This works only on SQLite."""
    query = "SELECT seq FROM sqlite_sequence WHERE name = 'leases'"
    return int(tx.exec_driver_sql(query).scalar() or 0)


def renew_lease(tx: Tx, lease: int) -> None:
    lock_ledger(tx, shared=True)
    if not tx.execute(_renewing(clock(tx)), {"lease": lease}).rowcount:
        raise ObjectsCollected("The writer stalled for so long that its objects were removed.")


def drop_lease(tx: Tx, lease: int) -> None:
    tx.execute(_DROP_LEASE, {"id": lease})


@cache
def _taking(now: sa.ColumnElement[float]) -> sa.Executable:
    return sa.insert(leases).values(expires_at=now + LEASE_SECONDS).returning(leases.c.id)


@cache
def _renewing(now: sa.ColumnElement[float]) -> sa.Executable:
    ours = leases.c.id == sa.bindparam("lease")
    return sa.update(leases).where(ours).values(expires_at=now + LEASE_SECONDS)
