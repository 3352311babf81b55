"""`make torture`: SIGKILL at random moments, on SQLite and PostgreSQL side by side."""

import argparse
import multiprocessing
import os
import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.support import postgres
from tests.torture.killing import torture

# Every check reads the whole ledger, so each gets only so many.
KILLS_PER_LEDGER = 50

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--kills", type=int, required=True)
parser.add_argument("--seed", required=True)
asked = parser.parse_args()
for name in [name for name in os.environ if name.startswith("TURNKEEP_")]:
    del os.environ[name]

total, began = Counter(), time.monotonic()
scratch = Path(tempfile.mkdtemp(prefix="turnkeep-torture-"))
print(f"Seed {asked.seed}. After a failure, the files are kept in {scratch}.", flush=True)
each = min(KILLS_PER_LEDGER, -(-asked.kills // 2))
with (
    postgres.server() as server,
    ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool,
):
    runs = {}
    for number, done in enumerate(range(0, asked.kills, each)):
        url = server.new_database() if number % 2 else "sqlite:///ledger.db"
        job = scratch / str(number), url, min(each, asked.kills - done), f"{asked.seed}/{number}"
        runs[f"ledger {number}, on {url.partition(':')[0]}"] = pool.submit(torture, *job)
    try:
        for name, run in runs.items():
            print(name, end=": ", flush=True)
            total += run.result()
            print(f"sound ({time.monotonic() - began:.0f} s)", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
shutil.rmtree(scratch)

for what, count in sorted(total.items()):
    print(f"{count:5} {what}")
