"""Searching 100,000 turns, against 1,000."""

import os
from datetime import UTC, datetime
from statistics import median

from benchmarks.measuring import Figure, timed
from benchmarks.trees import QuickWriter
from turnkeep import Ledger
from turnkeep.store import turns

FEW_TURNS, ROUNDS = 1000, 31
TURNS = int(os.environ.get("BENCH_SEARCH_TURNS", 100_000))


def run(scratch):
    writer = QuickWriter(sizes=(100, 600))
    words = writer.text().split()
    common = max(words, key=words.count)
    asked = {"a rare word": "needle", "a common word": common, "both": f"{common} needle"}
    with Ledger(scratch / "many") as one, Ledger(scratch / "few") as two:
        many, few = (
            filled(ledger, scratch / f"work-{count}", count, writer, common)
            for ledger, count in ((one, TURNS), (two, FEW_TURNS))
        )
        first, small = timed(many.search, "needle"), timed(few.search, "needle")
        detail = f"{first:.1f} s for {TURNS:,} turns, {small:.2f} s for {FEW_TURNS:,}"
        each = first / TURNS / (small / FEW_TURNS)
        yield Figure("the first search, which indexes, for each turn", each, "x", detail, at_most=2)
        for what, text in asked.items():
            assert len(many.search(text)) == len(few.search(text)) > 0
            pairs = [(timed(many.search, text), timed(few.search, text)) for _ in range(ROUNDS)]
            late, early = map(median, zip(*pairs, strict=True))
            detail = f"{late * 1000:.1f} ms, {early * 1000:.1f} ms"
            yield Figure(f"search for {what}", late / early, "x", detail, at_most=3)


def filled(ledger, root, count, writer, common):
    """Add only the turns' rows, since real turns would take an hour. Ten have the rare word."""
    quest = ledger.quest(root)
    workspace, ended = quest._caller.workspace(), {"outcome": "success", "capture": "complete"}
    with ledger._caller.ctx.db.write() as tx:
        for number in range(count):
            prompt = writer.text() + f" {common} needle" * (number % (count // 10) == 0)
            said = {"prompt": prompt, "message": writer.text(), "ended_at": datetime.now(UTC)}
            turns.add(tx, workspace, "agent", **said, **ended)
    return quest
