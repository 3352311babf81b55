"""Runs the `turnkeep` command in forks of one process, so that its imports are paid for once.

Each line of input is a job, and is answered with the fork's exit code.
"""

import gc
import importlib
import json
import os
import signal
import sys
import time

from turnkeep.cli import main

for module in ("turnkeep.cli.app", "turnkeep.journal.validation", "alembic.command", "rich.text"):
    importlib.import_module(module)
importlib.import_module("sqlalchemy.dialects.postgresql.psycopg").dialect.import_dbapi()
gc.freeze()

while line := sys.stdin.readline():
    if pid := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
        continue
    arguments, folder, variables, streams = json.loads(line)
    os.setsid()
    signal.alarm(120)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    time.tzset()
    for number, path in enumerate(streams):
        with open(path, "r+b") as file:
            os.dup2(file.fileno(), number)
    sys.argv = ["turnkeep", *arguments]
    sys.exit(main())
