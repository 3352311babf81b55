"""The first capture of ten times the files, with default settings, and a turn end after it."""

import time

from benchmarks import trees
from benchmarks.capture import first_capture
from benchmarks.measuring import Figure, in_new_process
from turnkeep import Ledger


def run(scratch):
    writer = trees.QuickWriter()
    usual, _, _ = measure(writer, scratch / "usual", trees.FILES)
    large, peak, paths = measure(writer, scratch / "large", 10 * trees.FILES)
    end = turn_end(writer, scratch / "large", paths)
    detail = f"{large:.1f} s, {usual:.2f} s; a later turn end, {end:.1f} s"
    yield Figure("first capture of 10 times the files", large / usual, "x", detail, at_most=12)
    yield Figure("its peak memory", peak, "MB", at_most=1000)


def measure(writer, place, files):
    paths = writer.tree(place / "work", files)
    trees.warm(paths)
    seconds, peak = in_new_process(first_capture, place / "ledger", place / "work", files)
    return seconds, peak, paths


def turn_end(writer, place, paths):
    with Ledger(place / "ledger") as ledger:
        with ledger.quest(place / "work").turn() as turn:
            writer.change(paths, 10)
            ending = time.perf_counter()
        seconds = time.perf_counter() - ending
        assert (turn.capture, len(turn.changes)) == ("complete", 10)
    return seconds
