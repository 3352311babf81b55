"""Comparing two lists of lines in time that stays near linear. Pure.

difflib alone is quadratic on large or repetitive files. So lines that are unique on both sides
anchor the comparison first, as in patience diff, and difflib gets only the small gaps between them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

CONTEXT = 3
_MAX_CELLS = 40_000
_MAX_DEPTH = 6

Lines = Sequence[bytes]


def split(data: bytes) -> list[bytes]:
    """At newlines only, as git does."""
    *whole, rest = data.split(b"\n")
    return [line + b"\n" for line in whole] + [rest] * bool(rest)


def hunks(old: Lines, new: Lines) -> Iterator[bytes]:
    """The lines of a unified diff, from its first @@ on."""
    for group in _Anchored(old, new).get_grouped_opcodes(CONTEXT):
        ranges = _range(group[0][1], group[-1][2]), _range(group[0][3], group[-1][4])
        yield b"@@ -%b +%b @@\n" % ranges
        for tag, old_start, old_end, new_start, new_end in group:
            yield from _marked(b" " if tag == "equal" else b"-", old[old_start:old_end])
            if tag != "equal":
                yield from _marked(b"+", new[new_start:new_end])


def _range(start: int, end: int) -> bytes:
    count = end - start
    return b"%d" % end if count == 1 else b"%d,%d" % (start + bool(count), count)


def _marked(mark: bytes, lines: Lines) -> Iterator[bytes]:
    for line in lines:
        if line.endswith(b"\n"):
            yield mark + line
        else:
            yield mark + line + b"\n"
            yield b"\\ No newline at end of file\n"


class _Anchored(SequenceMatcher[bytes]):
    """difflib's grouping into hunks, over our own matching."""

    def __init__(self, old: Lines, new: Lines) -> None:
        super().__init__(None, (), ())
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[Match] = []
        for a, b, size in _matches(self._old, self._new, 0, 0, 0):
            if blocks and (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) == (
                a,
                b,
            ):
                blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + size)
            elif size:
                blocks.append(Match(a, b, size))
        return [*blocks, Match(len(self._old), len(self._new), 0)]


def _matches(old: Lines, new: Lines, a: int, b: int, depth: int) -> Iterator[tuple[int, int, int]]:
    """Runs of equal lines, in order. `a` and `b` are where `old` and `new` start in their files."""
    head = _common(old, new)
    tail = _common(old[head:][::-1], new[head:][::-1])
    yield a, b, head
    old, new, a, b = old[head : len(old) - tail], new[head : len(new) - tail], a + head, b + head
    if 0 < len(old) * len(new) <= _MAX_CELLS:
        for match in SequenceMatcher(None, old, new).get_matching_blocks():
            yield a + match.a, b + match.b, match.size
    elif old and new and depth < _MAX_DEPTH and (anchors := _anchors(old, new)):
        i = j = 0
        for next_i, next_j in [*anchors, (len(old), len(new))]:
            if next_i > i and next_j > j:
                yield from _matches(old[i:next_i], new[j:next_j], a + i, b + j, depth + 1)
            yield a + next_i, b + next_j, int(next_i < len(old))
            i, j = next_i + 1, next_j + 1
    yield a + len(old), b + len(new), tail


def _common(old: Lines, new: Lines) -> int:
    differing = (n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(old), len(new)))


def _anchors(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """The longest run of lines that are unique on both sides and in the same order on both."""
    in_old, in_new = Counter(old), Counter(new)
    place = {line: j for j, line in enumerate(new) if in_new[line] == 1 and in_old[line] == 1}
    pairs = [(i, place[line]) for i, line in enumerate(old) if line in place]
    ends: list[int] = []  # For each length, the pair that ends the best run of that length.
    previous: list[int] = []
    for number, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j, key=lambda end: pairs[end][1])
        previous.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [number]
    run, number = [], ends[-1] if ends else -1
    while number >= 0:
        run.append(pairs[number])
        number = previous[number]
    return run[::-1]
