"""A turn's end in a container, beside the two costs that it can't avoid."""

import os
import subprocess
import time
from statistics import median
from unittest import mock

from benchmarks import trees
from benchmarks.measuring import Figure, timed
from tests.support import docker
from turnkeep import Ledger

FILES, ROUNDS = 10_000, 11


def run(scratch):
    with docker.engine() as engine, mock.patch.dict(os.environ, engine.environment):
        container = engine.new_container()
        trees.Writer().tree(container.root, FILES)
        trees.Writer().tree(scratch / "work", FILES)
        bare = ["docker", "exec", container.name, "python3", "-c", "pass"]
        with Ledger(scratch / "ledger") as ledger:
            here = ledger.quest(scratch / "work")
            there = ledger.quest(name="there", sandbox=container.url)
            rounds = [
                (turn_end(there), turn_end(here), timed(subprocess.check_call, bare))
                for _ in range(ROUNDS)
            ]
    remote, local, entering = (median(each) * 1000 for each in zip(*rounds, strict=True))
    detail = f"{remote:.0f} ms; local {local:.0f} ms, docker exec {entering:.0f} ms"
    what = "turn end in a container, against the sum"
    yield Figure(what, remote / (local + entering), "x", detail, at_most=1.5)


def turn_end(quest):
    with quest.turn() as turn:
        ending = time.perf_counter()
    seconds = time.perf_counter() - ending
    assert (turn.capture, turn.changes) == ("complete", [])
    return seconds
