"""`make torture`: SIGKILL at random moments, on SQLite and PostgreSQL by turns."""

import argparse
import os
import shutil
import tempfile
import time
from collections import Counter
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
with postgres.server() as server:
    for number, done in enumerate(range(0, asked.kills, KILLS_PER_LEDGER)):
        url = server.new_database() if number % 2 else "sqlite:///ledger.db"
        folder = Path(tempfile.mkdtemp(prefix="turnkeep-torture-"))
        kills = min(KILLS_PER_LEDGER, asked.kills - done)
        try:
            total += torture(folder, url, kills, f"{asked.seed}/{number}")
        except Exception as error:
            error.add_note(f"Seed {asked.seed}, ledger {number}. Its files are kept in {folder}.")
            raise
        shutil.rmtree(folder)
        seconds, database = time.monotonic() - began, url.partition(":")[0]
        print(f"{done + kills:5} kills, {seconds:4.0f} s: {database} is sound", flush=True)

for what, count in sorted(total.items()):
    print(f"{count:5} {what}")
