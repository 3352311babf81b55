"""The end of a turn that changed 10 files, beside a shadow git repository on the same files."""

import os
import time
from statistics import median

from benchmarks import trees
from benchmarks.capture import git, snapshot
from benchmarks.measuring import Figure, timed
from turnkeep import Ledger

ROUNDS = 41
TURNS = int(os.environ.get("BENCH_TURNS", 5000))


def run(scratch):
    writer = trees.Writer()
    yield from against_git(scratch, writer)
    yield late_against_early(scratch, writer)


def against_git(scratch, writer):
    root, home, shadow = scratch / "large", scratch / "ledger", scratch / "shadow.git"
    paths, few_paths = writer.tree(root), writer.tree(scratch / "small", 1000)
    git(shadow, root, "init", "--quiet")
    (shadow / "info" / "exclude").write_text("SUMMARY.md\n")
    snapshot(shadow, root)

    def beside_git(quest, paths):
        """Git works on the large tree either way, so that all turns come at the same pace."""
        quest.sync()
        trees.settle()
        theirs = []

        def work():
            writer.change(paths, 10)
            theirs.append(timed(snapshot, shadow, root))

        return median(turn_end(quest, work) for _ in range(ROUNDS)), median(theirs)

    with Ledger(home) as ledger:
        quest = ledger.quest(root)
        full, git_end = beside_git(quest, paths)
        detail = f"{full * 1000:.0f} ms, git {git_end * 1000:.0f} ms"
        yield Figure("turn end, full walk, against git", full / git_end, "x", detail, at_most=1.25)
        restore = median(timed(restore_ten, quest, ROUNDS - number) for number in range(5))
        detail = f"{restore * 1000:.0f} ms"
        yield Figure("restoring 10 files, in turn ends", restore / full, "x", detail, at_most=3)

        end, git_end = beside_git(ledger.quest(root, watch=True), paths)
        detail = f"{end * 1000:.0f} ms, git {git_end * 1000:.0f} ms"
        faster = git_end / end
        yield Figure("turn end, watched, times faster than git", faster, "x", detail, at_least=10)

    with Ledger(scratch / "small-ledger") as ledger:
        small, _ = beside_git(ledger.quest(scratch / "small", watch=True), few_paths)
    detail = f"{end * 1000:.0f} ms, {small * 1000:.0f} ms"
    yield Figure("the same, against 1,000 files", end / small, "x", detail, at_most=2)


def late_against_early(scratch, writer):
    """Two ledgers take turns, so that both see the same machine."""

    def ending(ledger, name, earlier_turns):
        paths = writer.tree(scratch / name, 10)
        quest = ledger.quest(scratch / name)
        for _ in range(earlier_turns):
            writer.change(paths, 1)
            quest.reconcile()
        return lambda: turn_end(quest, lambda: writer.change(paths, 10))

    with Ledger(scratch / "old-ledger") as old, Ledger(scratch / "new-ledger") as new:
        endings = ending(old, "old", TURNS - 1), ending(new, "new", 4)
        pairs = [[each() for each in endings] for _ in range(ROUNDS)]
    late, early = map(median, zip(*pairs, strict=True))
    detail = f"{late * 1000:.0f} ms, {early * 1000:.0f} ms"
    return Figure(f"turn {TURNS:,}, against turn 5", late / early, "x", detail, at_most=1.25)


def turn_end(quest, work):
    with quest.turn() as turn:
        work()
        ending = time.perf_counter()
    seconds = time.perf_counter() - ending
    assert len(turn.changes) == 10
    return seconds


def restore_ten(quest, turn):
    assert len(quest.restore(turn).changes) == 10
