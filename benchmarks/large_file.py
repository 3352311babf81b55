"""Storing one 2 GB file that doesn't compress, and reading it back."""

import hashlib
import random

from benchmarks.measuring import MB, Figure, in_new_process, timed
from turnkeep import Ledger


def run(scratch):
    root = scratch / "work"
    root.mkdir()
    noise = random.Random(1)
    with (root / "model.bin").open("wb") as file:
        for _ in range(2000):
            file.write(noise.randbytes(MB))
    seconds, peak = in_new_process(round_trip, scratch / "ledger", root)
    yield Figure("a 2 GB file, peak memory", peak, "MB", f"stored in {seconds:.1f} s", at_most=300)


def round_trip(home, root):
    with Ledger(home) as ledger:
        quest = ledger.quest(root)
        seconds = timed(quest.sync)
        with quest.open("model.bin") as stored, (root / "model.bin").open("rb") as original:
            assert len({hashlib.file_digest(f, "sha256").digest() for f in (stored, original)}) == 1
    return seconds
