"""The object store's index: which bytes are in which pack, and who is still writing."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import sqlalchemy as sa

from turnkeep.errors import ObjectsCollected
from turnkeep.processes import Process
from turnkeep.store.database import Tx, batches, clock, execute_many, insert_sql, is_sqlite
from turnkeep.store.schema import chunks, leases, ledger, objects, packs

LEASE_SECONDS = 3600

_ADD_OBJECT = f"{insert_sql(objects)} ON CONFLICT DO NOTHING"


class Span(NamedTuple):
    """`size` bytes from `start` of what one zstd frame of a pack decompresses to."""

    frame_offset: int
    frame_size: int
    start: int
    size: int


class Location(NamedTuple):
    digest: bytes
    pack: str
    span: Span


def known(tx: Tx, digests: Iterable[bytes]) -> set[bytes]:
    mark = "?" if is_sqlite(tx) else "%s"
    found: set[bytes] = set()
    for batch in batches(sorted(digests)):
        sql = f"SELECT digest FROM objects WHERE digest IN ({','.join([mark] * len(batch))})"
        found.update(tx.exec_driver_sql(sql, tuple(batch)).scalars().all())
    return found


def require(tx: Tx, digests: Collection[bytes]) -> None:
    """Make sure that objects are there, and stay there until rows that name them are committed."""
    if digests:
        tx.execute(sa.select(ledger).with_for_update(read=True))
        if len(known(tx, digests)) < len(set(digests)):
            raise ObjectsCollected("Objects were removed while they were being reused.")


def locate(tx: Tx, digests: Iterable[bytes]) -> dict[bytes, Location]:
    query = sa.select(objects.c.digest, packs.c.name, *(objects.c[name] for name in Span._fields))
    query = query.join(packs, packs.c.id == objects.c.pack_id)
    return {
        digest: Location(digest, pack, Span(*span))
        for batch in batches(list(digests))
        for digest, pack, *span in tx.execute(query.where(objects.c.digest.in_(batch)))
    }


def chunks_of(tx: Tx, digest: bytes) -> list[bytes]:
    query = sa.select(chunks.c.digest).where(chunks.c.file == digest).order_by(chunks.c.position)
    return list(tx.execute(query).scalars())


def any_packs(tx: Tx) -> bool:
    return tx.execute(sa.select(packs.c.id).limit(1)).first() is not None


def add_pack(tx: Tx, lease: int, name: str, size: int, spans: Mapping[bytes, Span]) -> None:
    new_pack = sa.insert(packs).returning(packs.c.id)
    pack_id = tx.execute(new_pack, {"name": name, "size": size}).scalar_one()
    # In order, so that two writers of the same objects can't deadlock.
    rows = [(digest, span.size, lease, pack_id, *span[:3]) for digest, span in spans.items()]
    execute_many(tx, _ADD_OBJECT, sorted(rows))


def add_chunked(tx: Tx, lease: int, digest: bytes, size: int, parts: Sequence[bytes]) -> None:
    require(tx, parts)
    if not known(tx, [digest]):
        execute_many(tx, _ADD_OBJECT, [(digest, size, lease, None, None, None, None)])
        rows = [(digest, position, part) for position, part in enumerate(parts)]
        execute_many(tx, f"{insert_sql(chunks)} ON CONFLICT DO NOTHING", rows)


def take_lease(tx: Tx) -> int:
    query = sa.insert(leases).values(holder=Process.local(), expires_at=clock(tx) + LEASE_SECONDS)
    return int(tx.execute(query.returning(leases.c.id)).scalar_one())


def renew_lease(tx: Tx, lease: int) -> None:
    tx.execute(sa.select(ledger).with_for_update(read=True))
    query = sa.update(leases).where(leases.c.id == lease)
    if not tx.execute(query.values(expires_at=clock(tx) + LEASE_SECONDS)).rowcount:
        raise ObjectsCollected("The writer stalled for so long that its objects were removed.")


def drop_lease(tx: Tx, lease: int) -> None:
    tx.execute(sa.delete(leases).where(leases.c.id == lease))
