"""Garbage collection: removing objects that no row refers to, and rewriting their packs.

This is safe while others write. Objects written under a live lease are left alone. A writer that
reuses an object which is removed here finds out in `object_index.require`, under the same lock.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

import sqlalchemy as sa

from turnkeep.processes import Process
from turnkeep.store import content_references, object_index
from turnkeep.store.database import Database, Tx, batches, clock, lock_ledger
from turnkeep.store.object_writer import PACK_BYTES, QUEUE_BYTES, Pack
from turnkeep.store.objects import Objects
from turnkeep.store.schema import chunks, leases, objects, packs


def collect(db: Database, store: Objects) -> None:
    with db.write() as tx:
        lock_ledger(tx)
        _drop_dead_leases(tx)
        _sweep(tx)
    # Deleting packs before each rewrite may make room for it on a full disk.
    _delete_unused_packs(db, store)
    for group in list(_packs_to_rewrite(db)):
        _repack(db, store, group)
        _delete_unused_packs(db, store)


def remove(tx: Tx, digests: Collection[bytes]) -> None:
    """Remove objects from the index, even leased ones. The next `collect` deletes their bytes."""
    for batch in batches(list(digests)):
        # An object that is also a chunk of a larger file stays, since that file needs it.
        unshared = objects.c.digest.not_in(
            sa.select(chunks.c.digest).where(chunks.c.digest.in_(batch))
        )
        tx.execute(sa.delete(objects).where(objects.c.digest.in_(batch), unshared))
        tx.execute(sa.delete(chunks).where(chunks.c.file.in_(batch)))


def disk_bytes(tx: Tx) -> int:
    return int(tx.execute(sa.select(sa.func.sum(packs.c.size))).scalar() or 0)


def ledger_bytes(tx: Tx, database_file: Path | None) -> int:
    """Return the size of the packs, and of the database if it is a file."""
    return disk_bytes(tx) + (database_file.stat().st_size if database_file else 0)


def _drop_dead_leases(tx: Tx) -> None:
    rows = tx.execute(sa.select(leases.c.id, leases.c.holder, leases.c.expires_at < clock(tx)))
    for lease, holder, expired in rows.all():
        if expired or Process(*holder).is_dead():
            object_index.drop_lease(tx, lease)


def _sweep(tx: Tx) -> None:
    unleased = sa.select(objects.c.digest).where(objects.c.lease.not_in(sa.select(leases.c.id)))
    files = sa.except_(unleased.where(objects.c.pack_id.is_(None)), *content_references.named())
    tx.execute(sa.delete(chunks).where(chunks.c.file.in_(files)))
    unused = sa.except_(unleased, *content_references.named(), sa.select(chunks.c.digest))
    tx.execute(sa.delete(objects).where(objects.c.digest.in_(unused)))


def _packs_to_rewrite(db: Database) -> Iterator[list[int]]:
    """Yield the packs that are small or hold garbage, in groups that fill about one new pack."""
    with db.read() as tx:
        wasteful = object_index.wasteful_packs(tx)
        rows = tx.execute(sa.select(packs).order_by(packs.c.id)).all()
    group: list[int] = []
    size = 0
    for row in rows:
        if row.id in wasteful or row.size < PACK_BYTES // 32:
            group.append(row.id)
            size += row.size
        if size >= PACK_BYTES // 2 or len(group) == 1000 or row is rows[-1]:
            if len(group) > 1 or wasteful.intersection(group):
                yield group
            group, size = [], 0


def _repack(db: Database, store: Objects, pack_ids: list[int]) -> None:
    found = db.query(object_index.in_packs, pack_ids)
    pack, queue, queued = Pack(), {}, 0
    for location in found:
        if (data := store.read_at(location)) is None:
            continue  # It is damaged, or another collection moved it, so its row stays.
        queue[location.digest] = data
        if (queued := queued + len(data)) >= QUEUE_BYTES:
            pack.add(queue)
            queue, queued = {}, 0
    pack.add(queue)
    with store.writer() as writer:
        writer.relocate(pack, pack_ids)
    # An object that `verify` marked as damaged must not keep its pack, which may hold purged
    # content. But if the whole pack is missing, the rows stay in case it is put back.
    present = set(store.packs.names())
    lost = [each.digest for each in found if each.digest not in pack.spans and each.pack in present]
    for batch in batches(lost):
        with db.write() as tx:
            lock_ledger(tx)
            left_behind = objects.c.pack_id.in_(
                object_index.wasteful_packs(tx).intersection(pack_ids)
            )
            tx.execute(
                sa.delete(objects).where(
                    objects.c.digest.in_(batch), objects.c.damaged, left_behind
                )
            )


def _delete_unused_packs(db: Database, store: Objects) -> None:
    # List first. Any pack in the list then has a row or a lease when the transaction starts.
    on_disk = store.packs.names()
    with db.write() as tx:
        lock_ledger(tx)
        unused = sa.except_(sa.select(packs.c.id), sa.select(objects.c.pack_id))
        emptied = sa.delete(packs).where(packs.c.id.in_(unused)).returning(packs.c.name)
        doomed = set(tx.execute(emptied).scalars())
        known = set(tx.execute(sa.select(packs.c.name)).scalars())
        writing = {str(lease) for lease in tx.execute(sa.select(leases.c.id)).scalars()}
    doomed.update(
        name for name in on_disk if name not in known and name.split("-")[0] not in writing
    )
    for name in doomed:
        store.packs.delete(name)
    if doomed:
        store.packs.sync_deletions()
