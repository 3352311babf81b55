"""Watched turns with 200,000 files in one folder, beside the same files at 100 to a folder."""

import time
from itertools import count
from statistics import median

import psutil

from benchmarks import trees
from benchmarks.measuring import MB, Figure, in_new_process
from turnkeep import Ledger

FILES = 2 * trees.FILES
ROUNDS = 21
CHANGED = 10

_added = count()


def run(scratch):
    writer = trees.QuickWriter(sizes=(100, 300))
    spread_paths = writer.tree(scratch / "spread", FILES)
    paths = writer.tree(scratch / "one", FILES, lambda number: "all")
    with Ledger(scratch / "spread-ledger") as spread_ledger:
        spread = Side(spread_ledger, scratch / "spread", spread_paths, writer)
        for where, root in ("a subfolder", scratch / "one"), ("the root", scratch / "one/all"):
            with Ledger(scratch / f"{root.name}-ledger") as ledger:
                yield from compare(Side(ledger, root, paths, writer), spread, where)
    yield idle_memory(scratch, writer)


def compare(one_folder, spread, where):
    for work in (Side.edit, Side.add, Side.delete):
        # The sides take turns, so that both see the same machine.
        rounds = [(*one_folder.turn(work), *spread.turn(work)) for _ in range(ROUNDS)]
        start, end, spread_start, spread_end = map(median, zip(*rounds, strict=True))
        for moment, ours, theirs in ("start", start, spread_start), ("end", end, spread_end):
            what = f"turn {moment}, {work.__name__} {CHANGED} in {where}"
            detail = f"{ours * 1000:.1f} ms, spread {theirs * 1000:.1f} ms"
            yield Figure(what, ours / theirs, "x", detail, at_most=2)


class Side:
    def __init__(self, ledger, root, paths, writer):
        self._paths = paths
        self._writer = writer
        self._quest = ledger.quest(root, watch=True)
        self._quest.sync()

    def turn(self, work):
        """Time the start and the end of a turn. Each has changes to capture."""
        work(self)
        starting = time.perf_counter()
        with self._quest.turn() as turn:
            start = time.perf_counter() - starting
            work(self)
            ending = time.perf_counter()
        end = time.perf_counter() - ending
        assert len(turn.changes) == CHANGED
        return start, end

    def edit(self):
        self._writer.change(self._paths, CHANGED)

    def add(self):
        for path in self._writer.random.sample(self._paths, CHANGED):
            path.with_stem(f"{path.stem}-{next(_added)}").write_text(self._writer.text())

    def delete(self):
        for _ in range(CHANGED):
            self._paths.pop(self._writer.random.randrange(len(self._paths))).unlink()


def idle_memory(scratch, writer):
    roots = [scratch / f"quest-{number}" for number in range(10)]
    for root in roots:
        writer.tree(root, trees.FILES // 10)
    used, _ = in_new_process(watch_all, scratch / "idle-ledger", roots)
    return Figure("idle, watching 10 quests of 10,000 files", used, "MB", at_most=150)


def watch_all(home, roots):
    """Return the memory in use, with the helper's, after a turn has changed every folder."""
    with Ledger(home) as ledger:
        for root in roots:
            with ledger.quest(root, watch=True).turn():
                for folder in root.glob("*/*"):
                    (folder / "new.txt").write_text(str(folder))
        process = psutil.Process()
        return sum(each.memory_info().rss for each in (process, *process.children())) / MB
