"""A three-way merge of lines, on the same bounded line matching that `diff` uses.

Lines are bytes and keep their endings, so no encoding, BOM or kind of newline is ever changed.
As in git, edits conflict unless at least one unchanged line lies between them.
"""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from turnkeep.history.patches import align


class Overlap(NamedTuple):
    """A stretch of lines that both sides changed, in different ways."""

    # Where the stretch starts in our text, counting from 1.
    line: int
    base: Sequence[bytes]
    ours: Sequence[bytes]
    theirs: Sequence[bytes]


class Merged(NamedTuple):
    # This is of use only if there are no overlaps.
    text: bytes
    overlaps: list[Overlap]


class _Run(NamedTuple):
    """Lines that neither side changed: where they start in each text, and how many there are."""

    base: int
    ours: int
    theirs: int
    size: int


def merge(base: bytes, ours: bytes, theirs: bytes) -> Merged:
    """Apply both our edits and their edits to `base`."""
    old, left, right = (BytesIO(text).readlines() for text in (base, ours, theirs))
    lines: list[bytes] = []
    overlaps = []
    last = _Run(0, 0, 0, 0)
    for run in [*_unchanged(old, left, right), _Run(len(old), len(left), len(right), 0)]:
        between = Overlap(
            last.ours + last.size + 1,
            old[last.base + last.size : run.base],
            left[last.ours + last.size : run.ours],
            right[last.theirs + last.size : run.theirs],
        )
        if between.ours == between.base:
            lines += between.theirs
        elif between.theirs in (between.base, between.ours):
            lines += between.ours
        else:
            overlaps.append(between)
        lines += old[run.base : run.base + run.size]
        last = run
    return Merged(b"".join(lines), overlaps)


def _unchanged(base: list[bytes], ours: list[bytes], theirs: list[bytes]) -> Iterator[_Run]:
    """Yield the intersections of the blocks that each side shares with the base."""
    our_blocks, their_blocks = (iter(align(base, side).blocks) for side in (ours, theirs))
    left, right = next(our_blocks, None), next(their_blocks, None)
    while left and right:
        start, end = max(left.a, right.a), min(left.a + left.size, right.a + right.size)
        if start < end:
            yield _Run(start, left.b + start - left.a, right.b + start - right.a, end - start)
        if end == left.a + left.size:
            left = next(our_blocks, None)
        else:
            right = next(their_blocks, None)
