"""How much the store grows when each turn appends to a large file that doesn't compress."""

import random

from benchmarks.measuring import MB, Figure, disk_used
from turnkeep import Ledger


def run(scratch):
    noise, home = random.Random(1), scratch / "ledger"
    with Ledger(home) as ledger:
        quest = ledger.quest(scratch / "work")
        for number, megabytes in enumerate([200, *[1] * 20]):
            with quest.turn() as turn, (quest.outputs / "train.log").open("ab") as file:
                file.write(noise.randbytes(megabytes * MB))
            assert len(turn.changes) == 1
            if number == 0:
                first = disk_used(home)
        growth = disk_used(home) - first
    yield Figure("20 appends of 1 MB to 200 MB, growth", growth, "MB", at_most=60)
