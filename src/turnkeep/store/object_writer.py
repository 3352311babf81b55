"""Writing objects: hash them, skip known ones, compress and pack the rest, sync, and then index."""

import secrets
from collections.abc import Callable, Iterator, Set
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from hashlib import sha256
from typing import TYPE_CHECKING, Self

from turnkeep.errors import LedgerUnavailable
from turnkeep.model.units import KIB, MIB
from turnkeep.store import object_index
from turnkeep.store.database import Database, Tx
from turnkeep.store.object_index import PlainSpan
from turnkeep.store.packs import PackStore, require_store

if TYPE_CHECKING:
    from zstandard import ZstdCompressor

MAX_CHUNK = MIB
# Small objects share a frame: together they compress better, and one is still quick to read.
FRAME_BYTES = 128 * KIB
PACK_BYTES = 16 * MIB
PACK_OBJECTS = 25_000
# Objects wait in a queue so that one query can ask whether the store has any of them.
QUEUE_BYTES = 4 * MIB
QUEUE_OBJECTS = 1000


class Pack:
    """A pack that is being built in memory, as a series of zstd frames."""

    def __init__(self) -> None:
        self.frames: list[bytes] = []  # One growing buffer would fragment the heap.
        self.size = 0
        self.spans: dict[bytes, PlainSpan] = {}

    def add(self, objects: dict[bytes, bytes]) -> None:
        frame: dict[bytes, bytes] = {}
        size = 0
        for digest, data in objects.items():
            if frame and size + len(data) > FRAME_BYTES:
                self._add_frame(frame)
                frame, size = {}, 0
            frame[digest] = data
            size += len(data)
        if frame:
            self._add_frame(frame)

    def is_full(self) -> bool:
        return self.size >= PACK_BYTES or len(self.spans) >= PACK_OBJECTS

    def _add_frame(self, objects: dict[bytes, bytes]) -> None:
        raw = b"".join(objects.values())
        frame = self._compressor.compress(raw)
        offset, frame_size, share = self.size, len(frame), len(frame) / max(len(raw), 1)
        start = 0
        for digest, data in objects.items():
            size = len(data)
            self.spans[digest] = offset, frame_size, start, size, round(size * share)
            start += size
        # Keep a copy, since zstandard's result holds as much memory as the uncompressed bytes.
        self.frames.append(bytes(memoryview(frame)))
        self.size += frame_size

    @cached_property
    def _compressor(self) -> "ZstdCompressor":
        import zstandard

        return zstandard.ZstdCompressor(level=1)


class _Background:
    """A thread that does one job at a time. A job's error is raised by the next call."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._job: Future[None] | None = None

    def start(self, job: Callable[[], None]) -> None:
        self.wait()
        self._job = self._thread.submit(job)

    def wait(self) -> None:
        if self._job:
            self._job.result()

    def close(self) -> None:
        self._thread.shutdown()


class ObjectWriter:
    """Stores objects under a lease, which protects them from `gc` until the `with` block ends.

    An object is in the store only after `flush`. The transaction that then refers to it must call
    `object_index.require`, because the lease does not cover objects that were already stored. That
    commit also syncs the writer's own commits, on which nothing depends until then.
    """

    def __init__(self, db: Database, packs: PackStore) -> None:
        self._db = db
        self._packs = packs
        self._lease: int | None = None
        self._queue: dict[bytes, bytes] = {}
        self._queue_bytes = 0
        self._pack = Pack()
        self._sealed_bytes = 0
        # The store is checked once per pack, not per queue, since in a bucket that takes a request.
        self._store_checked = False
        self._chunked: dict[bytes, tuple[int, list[bytes]]] = {}
        # Three steps overlap: hashing one queue, compressing the previous one, and writing a pack.
        self._packer = _Background("turnkeep-pack")
        self._sealer = _Background("turnkeep-seal")
        # This thread hashes a large file as a whole, while the caller's thread hashes its chunks.
        self._hasher = _Background("turnkeep-hash")
        # These are the objects of the last full pack, whose rows may not be committed yet.
        self._sealing: Set[bytes] = frozenset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._hasher.close()
        self._packer.close()
        self._sealer.close()
        if self._lease is not None:
            # A lease that stays behind only delays the removal of garbage.
            with suppress(LedgerUnavailable), self._db.write(synced=False) as tx:
                object_index.drop_lease(tx, self._lease)

    @property
    def bytes_written(self) -> int:
        """The number of bytes added to the store. It lags by a few megabytes until `flush`."""
        return self._sealed_bytes + self._pack.size

    def add(self, read: Callable[[int], bytes], known: bytes | None = None) -> tuple[bytes, int]:
        """Store all that `read` returns, and return its digest and size. A short read ends it.

        `known` is a digest that the store is known to have, which saves asking for it.
        """
        head = read(MAX_CHUNK + 1)
        if len(head) <= MAX_CHUNK:
            return self._add_whole(head, known), len(head)
        whole, size, parts = sha256(head), 0, []

        def read_and_hash(count: int) -> bytes:
            data = read(count)
            self._hasher.start(partial(whole.update, data))
            return data

        for chunk in _cut(head, read_and_hash):
            size += len(chunk)
            parts.append(self._add_whole(chunk))
        self._hasher.wait()
        self._chunked[whole.digest()] = size, parts
        return whole.digest(), size

    def flush(self) -> None:
        self._packer.wait()
        self._store(self._take_queue())
        self._sealer.wait()
        if self._pack.spans:
            self._seal(self._take_pack())
        for digest, (size, parts) in self._chunked.items():
            lease = self._leased()
            with self._db.write(synced=False) as tx:
                object_index.add_chunked(tx, lease, digest, size, parts)
        self._chunked = {}

    def relocate(self, pack: Pack, old_packs: list[int]) -> None:
        """Write `pack`, and point its objects at it instead of at `old_packs`."""
        if pack.spans:
            with self._putting(pack) as (tx, pack_id):
                object_index.move_objects(tx, old_packs, pack_id, pack.spans)

    def _add_whole(self, data: bytes, known: bytes | None = None) -> bytes:
        if (digest := sha256(data).digest()) == known:
            return digest
        self._queue[digest] = data
        self._queue_bytes += len(data)
        if self._queue_bytes >= QUEUE_BYTES or len(self._queue) >= QUEUE_OBJECTS:
            self._packer.start(partial(self._store, self._take_queue()))
        return digest

    def _take_queue(self) -> dict[bytes, bytes]:
        queue, self._queue, self._queue_bytes = self._queue, {}, 0
        return queue

    def _store(self, queue: dict[bytes, bytes]) -> None:
        if queue:
            if not self._store_checked:
                require_store(self._db, self._packs)
            self._store_checked = True
            stored = self._db.query(object_index.known, queue)
            for packed in (self._pack.spans.keys(), self._sealing):
                stored |= queue.keys() & packed
            for digest in stored:
                del queue[digest]
            self._pack.add(queue)
        if self._pack.is_full():
            self._sealing = self._pack.spans.keys()
            self._sealer.start(partial(self._seal, self._take_pack()))

    def _take_pack(self) -> Pack:
        pack, self._pack = self._pack, Pack()
        self._sealed_bytes += pack.size
        self._store_checked = False
        return pack

    def _seal(self, pack: Pack) -> None:
        with self._putting(pack) as (tx, pack_id):
            object_index.add_objects(tx, self._leased(), pack_id, pack.spans)

    @contextmanager
    def _putting(self, pack: Pack) -> Iterator[tuple[Tx, int]]:
        """Write a pack durably, and only then open the transaction that adds its row."""
        lease = self._leased()
        name = f"{lease}-{secrets.token_hex(8)}.pack"
        self._packs.put(name, pack.frames)
        with self._db.write(synced=False) as tx:
            object_index.renew_lease(tx, lease)
            yield tx, object_index.add_pack(tx, name, pack.size, len(pack.spans))

    def _leased(self) -> int:
        if self._lease is None:
            with self._db.write(synced=False) as tx:
                self._lease = object_index.take_lease(tx)
        return self._lease


def _cut(buffer: bytes, read: Callable[[int], bytes]) -> Iterator[bytes]:
    """Cut a stream into chunks by its content, so that an append or insert moves no other cut."""
    from pyfastcdc import FastCDC

    chunker = FastCDC(MAX_CHUNK // 4, max_size=MAX_CHUNK)
    while more := read(4 * MAX_CHUNK):
        # The last chunk ends only because the buffer does, so it is cut again with what follows.
        *complete, buffer = (bytes(chunk.data) for chunk in chunker.cut_buf(buffer + more))
        yield from complete
    yield from (bytes(chunk.data) for chunk in chunker.cut_buf(buffer))
