"""What the resident process takes while it is idle, with ten quests of 10,000 files."""

import time

import psutil

from benchmarks import trees
from benchmarks.hook import PAUSE_SECONDS, Project, bare_python, stopping_the_resident_process
from benchmarks.measuring import MB, Figure
from turnkeep import Ledger

QUESTS, FILES, IDLE_SECONDS = 10, 10_000, 60


def run(scratch):
    home, writer = scratch / "ledger", trees.QuickWriter()
    roots = [scratch / f"quest-{number}" for number in range(QUESTS)]
    projects = [Project(root, home, writer, writer.tree(root, FILES)) for root in roots]
    with stopping_the_resident_process(home):
        projects[0].warm_up()
        for project in projects * 10:
            project.turn(bare_python)
        with Ledger(home) as ledger:
            process = psutil.Process(ledger.daemon_status().pid)
        time.sleep(2 * PAUSE_SECONDS)
        family = [process, *process.children()]
        before = cpu_seconds(family)
        time.sleep(IDLE_SECONDS)
        used = cpu_seconds(family) - before
        sizes = [each.memory_info().rss / MB for each in family]
    detail = " + ".join(f"{size:.0f}" for size in sizes)
    yield Figure("idle resident process and its helper", sum(sizes), "MB", detail, at_most=150)
    detail = f"{used:.2f} s in {IDLE_SECONDS} s"
    yield Figure("its share of a core", 100 * used / IDLE_SECONDS, "%", detail, at_most=0.1)


def cpu_seconds(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes)
