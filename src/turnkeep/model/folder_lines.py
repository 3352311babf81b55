"""A folder's digest, and the lines that it is a hash of: one for each child, in byte order."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping
from hashlib import sha256
from os import fsencode
from typing import get_args

from turnkeep.model.tree import Entry, Kind

# These bytes separate a name from its digest, by kind and executable bit.
_MARKS = {kind: [f"\0{kind} {flag} ".encode() for flag in (0, 1)] for kind in get_args(Kind)}
_LINE = re.compile(rb"[^\0]+\0[a-z]+ [01] .{32}", re.DOTALL)
_LINES_PER_BLOCK = 64

# A child's name, kind, executable bit and digest.
Child = tuple[bytes, Kind, bool, bytes]


class FolderLines:
    """The lines never change. They are joined in blocks, so a new version copies only a few."""

    def __init__(self, blocks: list[bytes]) -> None:
        self._blocks = blocks
        hashed = sha256(b"folder\0")
        for block in blocks:
            hashed.update(block)
        self.digest = hashed.digest()

    @classmethod
    def of(cls, children: Mapping[str, Entry]) -> "FolderLines":
        return cls(_in_blocks(_lines(children)))

    @classmethod
    def of_rows(cls, children: Iterable[Child]) -> "FolderLines":
        lines = [name + _MARKS[kind][flag] + digest for name, kind, flag, digest in children]
        return cls(_in_blocks(lines))

    def replacing(self, old: Mapping[str, Entry], new: Mapping[str, Entry]) -> "FolderLines":
        """Return the lines of this folder with the `new` children in place of the `old` ones."""
        if not (differing := set(_lines(old)).symmetric_difference(_lines(new))):
            return self
        blocks = self._blocks.copy() or [b""]
        by_block = defaultdict(set)
        for line in differing:
            # This sorts after any line with that name, and before those with later names.
            past_name = line[: line.index(0)] + b"\1"
            by_block[max(bisect(blocks, past_name) - 1, 0)].add(line)
        # Each differing line is either there and must go, or is not and must be added.
        for index, lines in sorted(by_block.items(), reverse=True):
            blocks[index : index + 1] = _in_blocks(lines ^ set(_LINE.findall(blocks[index])))
        return FolderLines(blocks)


def _lines(children: Mapping[str, Entry]) -> list[bytes]:
    names = fsencode("/".join(children)).split(b"/")  # One call is far faster than one for each.
    named = zip(names, children.values(), strict=False)
    return [name + _MARKS[each.kind][each.executable] + each.digest for name, each in named]


def _in_blocks(unsorted: Iterable[bytes]) -> list[bytes]:
    lines = sorted(unsorted)
    # Blocks of equal size keep a full one from shedding a tiny one at every insert.
    count = -(-len(lines) // _LINES_PER_BLOCK)
    return [
        b"".join(lines[len(lines) * number // count : len(lines) * (number + 1) // count])
        for number in range(count)
    ]
