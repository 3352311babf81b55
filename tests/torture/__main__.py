"""`make torture` and `make torture-power`: SIGKILL, or power cuts, at random moments."""

import argparse
import multiprocessing
import os
import shutil
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.support import postgres
from tests.torture import hook_kills, power_cuts
from tests.torture.killing import torture
from tests.torture.runs import SQLITE

# Every check reads the whole ledger, so each gets only so many kills or cuts.
BLOWS_PER_LEDGER = 48
PROCESSES = 2


def shares(count):
    return [min(BLOWS_PER_LEDGER, count - done) for done in range(0, count, BLOWS_PER_LEDGER)]


def plan_kills(server, kills):
    """Half are on each database. Gives that database's name, and a run to call."""
    for share in shares(kills - kills // 2):
        yield "SQLite", partial(torture, database_url=SQLITE, kills=share)
    for share in shares(kills // 2):
        yield "PostgreSQL", partial(torture, database_url=server.new_database(), kills=share)
    for share in shares(kills // 10):  # A tenth more on each are aimed at the resident process.
        for name, url in ("SQLite", SQLITE), ("PostgreSQL", server.new_database()):
            yield name, partial(hook_kills.torture, database_url=url, blows=share)


def plan_cuts(server, cuts, without):
    """All are on SQLite, a fifth of them in a ledger's creation. PostgreSQL gets a fifth more."""
    fifth = cuts // 5
    creations = partial(power_cuts.cut_creations, without=without)
    operations = partial(power_cuts.cut_operations, without=without)
    for share in shares(cuts - fifth):
        yield "SQLite", partial(operations, database_url=SQLITE, cuts=share)
    for share in shares(fifth):
        yield "PostgreSQL", partial(operations, database_url=server.new_database(), cuts=share)
    yield "SQLite", partial(creations, cuts=fifth - fifth // 2)
    yield "SQLite", partial(creations, cuts=fifth // 2, taken_over=True)


parser = argparse.ArgumentParser(description=__doc__)
blows = parser.add_mutually_exclusive_group(required=True)
blows.add_argument("--kills", type=int)
blows.add_argument("--cuts", type=int)
parser.add_argument("--seed", required=True)
parser.add_argument("--without", choices=power_cuts.SYNCS, help="a sync for the cuts to go without")
asked = parser.parse_args()
for name in [name for name in os.environ if name.startswith("TURNKEEP_")]:
    del os.environ[name]

totals, began = defaultdict(Counter), time.monotonic()
scratch = Path(tempfile.mkdtemp(prefix="turnkeep-torture-"))
print(f"Seed {asked.seed}. After a failure, the files are kept in {scratch}.", flush=True)
with postgres.server() as server:
    if asked.cuts is None:
        plan = plan_kills(server, asked.kills)
        pool = ProcessPoolExecutor(PROCESSES, multiprocessing.get_context("spawn"))
    else:
        plan = plan_cuts(server, asked.cuts, asked.without)
        pool = power_cuts.pool(PROCESSES, scratch)
    try:
        runs = [
            (database, pool.submit(run, scratch / str(number), seed=f"{asked.seed}/{number}"))
            for number, (database, run) in enumerate(plan)
        ]
        for number, (database, run) in enumerate(runs):
            print(f"run {number}, on {database}", end=": ", flush=True)
            totals[database] += run.result()
            print(f"sound ({time.monotonic() - began:.0f} s)", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
shutil.rmtree(scratch)

for database, total in totals.items():
    print(f"On {database}:")
    for what, count in sorted(total.items()):
        print(f"{count:5} {what}")
