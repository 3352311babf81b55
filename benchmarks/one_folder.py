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
LAYOUTS = {
    "spread": trees.folder_of,
    "a subfolder": lambda number: "all",
    "the root": lambda number: "",
}


def run(scratch):
    writer = trees.QuickWriter(sizes=(100, 300))
    with Ledger(scratch / "ledger") as ledger:
        sides = {name: Side(ledger, scratch / name, writer, LAYOUTS[name]) for name in LAYOUTS}
        yield from compare(sides)
    yield idle_memory(scratch, writer)


def compare(sides):
    for work in (Side.edit, Side.add, Side.delete):
        # The sides take turns, so that all see the same machine.
        rounds = [[side.turn(work) for side in sides.values()] for _ in range(ROUNDS)]
        timings = dict(zip(sides, zip(*rounds, strict=True), strict=True))
        spread = timings.pop("spread")
        for name, turns in timings.items():
            for index, moment in enumerate(("start", "end")):
                ours, theirs = (median(turn[index] for turn in each) for each in (turns, spread))
                what = f"turn {moment}, {work.__name__} 10 in {name}"
                detail = f"{ours * 1000:.1f} ms, spread {theirs * 1000:.1f} ms"
                yield Figure(what, ours / theirs, "x", detail, at_most=2)


class Side:
    def __init__(self, ledger, root, writer, folder_of):
        self._writer = writer
        self._paths = writer.tree(root, FILES, folder_of)
        self._numbers = count()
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
            path.with_stem(f"{path.stem}-{next(self._numbers)}").write_text(self._writer.text())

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
