"""The end of a turn that changed 10 files, beside a shadow git repository on the same files."""

import time
from statistics import median

from benchmarks import trees
from benchmarks.capture import git, snapshot
from benchmarks.measuring import Figure, timed
from turnkeep import Ledger

ROUNDS = 11


def run(scratch):
    root, home, shadow = scratch / "work", scratch / "ledger", scratch / "shadow.git"
    writer = trees.Writer()
    paths = writer.tree(root)
    git(shadow, root, "init", "--quiet")
    (shadow / "info" / "exclude").write_text("SUMMARY.md\n")
    snapshot(shadow, root)

    ours, theirs = [], []
    with Ledger(home) as ledger:
        quest = ledger.quest(root)
        quest.sync()
        trees.settle()
        for _ in range(ROUNDS):
            with quest.turn() as turn:
                writer.change(paths, 10)
                theirs.append(timed(snapshot, shadow, root))
                ending = time.perf_counter()
            ours.append(time.perf_counter() - ending)
            assert len(turn.changes) == 10
        restores = [timed(restore_ten, quest, ROUNDS - number) for number in range(5)]
    end, git_end = median(ours), median(theirs)
    detail = f"{end * 1000:.0f} ms, git {git_end * 1000:.0f} ms"
    yield Figure("turn end with 10 changed, against git", end / git_end, "x", detail, at_most=1.25)
    restore = median(restores)
    detail = f"{restore * 1000:.0f} ms"
    yield Figure("restoring 10 files, in turn ends", restore / end, "x", detail, at_most=3)


def restore_ten(quest, turn):
    assert len(quest.restore(turn).changes) == 10
