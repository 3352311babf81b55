"""A hook's whole process, beside the import that any use of the database costs."""

import json
import subprocess
import sys
from functools import partial
from statistics import median

from benchmarks import trees
from benchmarks.measuring import Figure, timed
from tests.support.command import TURNKEEP
from turnkeep import Ledger

FILES, ROUNDS = 1000, 15


def run(scratch):
    root, home, writer = scratch / "work", scratch / "ledger", trees.Writer()
    paths = writer.tree(root, FILES)

    def hook(event, number):
        payload = {"hook_event_name": event, "session_id": "s", "turn_id": str(number)}
        given = json.dumps({**payload, "cwd": str(root), "prompt": "Go"}).encode()
        command = [TURNKEEP, "hook", "codex", "--home", home]
        return timed(partial(subprocess.run, command, input=given, stdout=subprocess.PIPE))

    with Ledger(home) as ledger:
        quest = ledger.quest(root)
        quest.sync()
        rounds = []
        for number in range(ROUNDS):
            start, tool = hook("UserPromptSubmit", number), hook("PostToolUse", number)
            writer.change(paths, 3)
            bare = timed(subprocess.check_call, [sys.executable, "-c", "import sqlalchemy"])
            rounds.append((bare, start, hook("Stop", number), tool))
            assert quest.turns(limit=1)[0].change_counts == {"modified": 3}
    bare, *hooks = map(median, zip(*rounds, strict=True))
    for what, seconds in zip(("a turn's start", "a turn's end", "a tool"), hooks, strict=True):
        detail = f"{seconds * 1000:.0f} ms, import {bare * 1000:.0f} ms"
        yield Figure(
            f"hook for {what}, against the import", seconds / bare, "x", detail, at_most=1.5
        )
