"""Finding the versions that one capture saw and another did not, however far apart the two are.

An entry's `lifetime` is the number of digits in `until - since`. A version that lasted for fewer
than 100 captures, and that capture 5,000 saw, must have begun after 4,900 and ended before 5,100.
Both indexes of `entries` are ordered by `lifetime` first, so each lifetime has only a short stretch
of an index to search, and the versions that came and went in between are never read.

Adding 0 to a column keeps PostgreSQL from inferring the condition of the other index.
"""

from collections.abc import Iterator
from typing import NamedTuple

from turnkeep.store.schema import BY_END, BY_START, CURRENT_LIFETIME

# This is the lifetime of a version that ends at the capture `?`.
ENDING_AT = "length(CAST(? - since AS TEXT))"


class Query(NamedTuple):
    sql: str
    parameters: list[object]


def at_least(digits: int) -> str:
    """Return a condition on `lifetime`. With a list of values, the rest of an index is used too."""
    return f"lifetime IN ({', '.join(map(str, range(digits, CURRENT_LIFETIME + 1)))})"


def begun(select: Query, start: int, end: int) -> Query:
    """Narrow `select` to the versions that capture `end` saw, and the earlier `start` did not."""
    condition = f"{BY_START} AND since > ? AND since <= ? AND until + 0 > ?"
    parts = [(which, [end - reach, end, end]) for which, reach in _reaches(end - start)]
    return _union(select, condition, parts)


def ended(select: Query, start: int, end: int) -> Query:
    """Narrow `select` to the versions that capture `start` saw, and the later `end` did not."""
    condition = f"{BY_END} AND until > ? AND until <= ? AND since + 0 <= ?"
    parts = [(which, [start, start + reach, start]) for which, reach in _reaches(end - start)]
    return _union(select, condition, parts)


def _reaches(distance: int) -> Iterator[tuple[str, int]]:
    """Yield conditions that cover all lifetimes, each with how many captures it must search."""
    digits = 1
    while 10**digits < distance:
        yield f"lifetime = {digits}", 10**digits
        digits += 1
    yield at_least(digits), distance


def _union(select: Query, condition: str, parts: list[tuple[str, list[int]]]) -> Query:
    return Query(
        " UNION ALL ".join(f"{select.sql} AND {which} AND {condition}" for which, _ in parts),
        [value for _, bounds in parts for value in (*select.parameters, *bounds)],
    )
