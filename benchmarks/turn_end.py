"""The end of a turn that changed 10 files, beside a shadow git repository on the same files."""

import os
import subprocess
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import trees
from benchmarks.capture import git, snapshot
from benchmarks.measuring import Figure, timed, timed_then_flushed
from turnkeep import Ledger

ROUNDS = 41
# `make bench` installs it.
NEW_GIT = Path(__file__).parent.parent / ".tools/new-git/bin/git"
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

    def beside_git(quest, paths, fastest=None):
        """Git works on the large tree either way, so that all turns come at the same pace."""
        quest.sync()
        trees.settle()
        work, theirs = partial(writer.change, paths, 10), fastest or partial(snapshot, shadow, root)
        pairs = [(turn_end(quest, work), timed_then_flushed(theirs)) for _ in range(ROUNDS)]
        return tuple(map(median, zip(*pairs, strict=True)))

    def against(what, end, git_end, at_most):
        detail = f"{end * 1000:.1f} ms, git {git_end * 1000:.0f} ms"
        return Figure(f"turn end, {what}", end / git_end, "x", detail, at_most=at_most)

    with Ledger(home) as ledger:
        quest = ledger.quest(root)
        full, git_end = beside_git(quest, paths)
        yield against("full walk, against git", full, git_end, 1.25)
        restore = median(timed(restore_ten, quest, ROUNDS - number) for number in range(5))
        detail = f"{restore * 1000:.0f} ms"
        yield Figure("restoring 10 files, in turn ends", restore / full, "x", detail, at_most=3)

        watched = ledger.quest(root, watch=True)
        end, git_end = beside_git(watched, paths)
        yield against("watched, against git", end, git_end, 0.04)
        with fastest_git(shadow, root) as fastest:
            yield against("watched, against fastest git", *beside_git(watched, paths, fastest), 0.1)

    with Ledger(scratch / "small-ledger") as ledger:
        small, _ = beside_git(ledger.quest(scratch / "small", watch=True), few_paths)
    detail = f"{end * 1000:.0f} ms, {small * 1000:.0f} ms"
    yield Figure("watched, against 1,000 files", end / small, "x", detail, at_most=2)


@contextmanager
def fastest_git(shadow, root):
    """Yield a function that takes a snapshot with a new git, its monitor, and `manyFiles`."""
    tuned = ["-c", "core.fsmonitor=true", "-c", "feature.manyFiles=true"]
    command = [NEW_GIT, "--git-dir", shadow, "--work-tree", root, *tuned]
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def run_git(*arguments):
        options = {"cwd": root, "env": environment, "stdout": subprocess.DEVNULL}
        subprocess.run([*command, *arguments], check=True, **options)

    run_git("fsmonitor--daemon", "start")
    try:
        run_git("update-index", "--index-version", "4", "--untracked-cache", "--fsmonitor")
        run_git("status")
        yield lambda: (run_git("add", "-A"), run_git("write-tree"))
    finally:
        run_git("fsmonitor--daemon", "stop")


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
