"""Reading objects by their SHA-256. Every read is checked against that hash."""

import io
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from itertools import accumulate
from typing import TYPE_CHECKING, BinaryIO

from turnkeep.errors import DamagedObject
from turnkeep.store import object_index
from turnkeep.store.database import Database, batches
from turnkeep.store.object_index import Location
from turnkeep.store.object_writer import MAX_CHUNK, ObjectWriter
from turnkeep.store.packs import PackStore

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


class Objects:
    def __init__(self, db: Database, packs: PackStore) -> None:
        self.packs = packs
        self._db = db
        # Files that were stored together tend to be read together.
        self._last_frame: tuple[tuple[str, int], bytes] = (("", 0), b"")

    def writer(self) -> ObjectWriter:
        return ObjectWriter(self._db, self.packs)

    def reader(self) -> "ObjectReader":
        return ObjectReader(self._db, self)

    def open(self, digest: bytes) -> BinaryIO:
        """Return a seekable stream that holds one chunk in memory at a time."""
        with self._db.read() as tx:
            parts = object_index.chunks_of(tx, digest) or [digest]
            found = object_index.locate(tx, parts)
        if any(part not in found for part in parts):
            raise DamagedObject(
                f"Object {digest.hex()[:12]} is not in the store: it was purged, or lost."
            )
        return io.BufferedReader(_Stream(self, [found[part] for part in parts]))

    def open_many(self, digests: Sequence[bytes]) -> Iterator[BinaryIO]:
        """Open each object in turn, with one query for every thousand small files."""
        for batch in batches(digests):
            found = self._db.query(object_index.locate, batch)
            for digest in batch:
                yield io.BytesIO(self.read(found[digest])) if digest in found else self.open(digest)

    def read(self, location: Location) -> bytes:
        """Read one packed object, and look it up again if `gc` has moved it to another pack."""
        while (data := self.read_at(location)) is None:
            with self._db.read() as tx:
                moved = object_index.locate(tx, [location.digest]).get(location.digest, location)
            if moved == location:
                raise DamagedObject(
                    f"Object {location.digest.hex()[:12]} in pack {location.pack} is missing or "
                    "damaged. `turnkeep verify` lists what is affected, and repairs what it can."
                )
            location = moved
        return data

    def read_at(self, location: Location) -> bytes | None:
        """Read one packed object, or return None if the bytes at `location` don't match."""
        import zstandard

        digest, pack, span = location
        key, frame = self._last_frame
        if key != (pack, span.frame_offset):
            packed = self.packs.get(pack, span.frame_offset, span.frame_size) or b""
            try:
                # The read is bounded, since a damaged header may claim any size.
                frame = zstandard.ZstdDecompressor().stream_reader(packed).read(MAX_CHUNK)
            except zstandard.ZstdError:
                return None
        data = frame[span.start : span.start + span.size]
        if sha256(data).digest() != digest:
            return None
        self._last_frame = (pack, span.frame_offset), frame
        return data


class ObjectReader:
    """Reads whole objects in any order, with one query for every thousand that it expects."""

    def __init__(self, db: Database, objects: Objects) -> None:
        self._db = db
        self._objects = objects
        self._found: dict[bytes, Location] = {}

    def expect(self, digests: Iterable[bytes]) -> None:
        self._found |= self._db.query(object_index.locate, list(digests))

    def read(self, digest: bytes) -> bytes:
        if location := self._found.get(digest):
            return self._objects.read(location)
        return self._objects.open(digest).read()


class _Stream(io.RawIOBase):
    def __init__(self, objects: Objects, parts: list[Location]) -> None:
        self._objects = objects
        self._parts = parts
        self._starts = list(accumulate((part.span.size for part in parts), initial=0))
        self._position = 0
        self._loaded = (-1, b"")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._starts[-1])[whence]
        if position < 0:
            raise ValueError("negative seek position")
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        if self._position >= self._starts[-1]:
            return 0
        index = bisect_right(self._starts, self._position) - 1
        if self._loaded[0] != index:
            self._loaded = index, self._objects.read(self._parts[index])
        view, start = memoryview(buffer), self._position - self._starts[index]
        data = self._loaded[1][start : start + len(view)]
        view[: len(data)] = data
        self._position += len(data)
        return len(data)
