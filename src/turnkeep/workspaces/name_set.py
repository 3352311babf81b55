"""A folder's names, in about a fifth of the memory that a `set` takes."""

import unicodedata
from collections.abc import Collection, Iterator

_NAMES_PER_BUCKET = 100


class NameSet:
    """Each bucket is one string, with a slash before and after each name.

    Names that a file system may take for the same one share a bucket. Most folders never change,
    so all names stay in one bucket until one is looked up.
    """

    def __init__(self, names: Collection[str]) -> None:
        self._buckets = [_joined(names)]
        self._count = len(names)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[str]:
        for bucket in self._buckets:
            yield from bucket.split("/")[1:-1]

    def __contains__(self, name: str) -> bool:
        index = self._index(name)
        return f"/{name}/" in self._buckets[index]

    def has_alias(self, name: str) -> bool:
        """Return whether `name` is here only in another letter case or Unicode form."""
        index, framed = self._index(name), f"/{name}/"
        bucket = self._buckets[index]
        return framed not in bucket and _folded(framed) in _folded(bucket)

    def add(self, name: str) -> None:
        if name not in self:
            self._buckets[self._index(name)] += f"{name}/"
            self._count += 1

    def discard(self, name: str) -> None:
        if name in self:
            index = self._index(name)
            self._buckets[index] = self._buckets[index].replace(f"/{name}/", "/")
            self._count -= 1

    def _index(self, name: str) -> int:
        if self._count > 4 * _NAMES_PER_BUCKET * len(self._buckets):
            self._spread()
        return hash(_folded(name)) % len(self._buckets)

    def _spread(self) -> None:
        buckets: list[list[str]] = [[] for _ in range(self._count // _NAMES_PER_BUCKET)]
        for name in self:
            buckets[hash(_folded(name)) % len(buckets)].append(name)
        self._buckets = list(map(_joined, buckets))


def _joined(names: Collection[str]) -> str:
    return f"/{'/'.join(names)}/" if names else "/"


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFKD", text).upper().casefold()
