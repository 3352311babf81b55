"""Blame of a 2,000-line file with 1,000 versions, beside `git blame` on the same history."""

import os
import random
import subprocess
from functools import partial
from statistics import median

from benchmarks.measuring import Figure, timed
from benchmarks.trees import Writer
from tests.support.command import TURNKEEP
from turnkeep import Ledger

LINES, VERSIONS, EDITS, ROUNDS = 2000, 1000, 3, 9


def run(scratch):
    root, home = scratch / "work", scratch / "ledger"
    root.mkdir()
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "TURNKEEP_HOME": str(home)}
    call = partial(subprocess.run, cwd=root, env=environment, check=True, capture_output=True)
    git = ["git", "--git-dir", scratch / "shadow.git", "--work-tree", root]
    git += ["-c", "user.name=bench", "-c", "user.email=bench@example.com"]
    call([*git, "init"])
    with Ledger(home) as ledger:
        quest = ledger.quest(root)
        for text in versions():
            (root / "code.txt").write_text(text)
            quest.reconcile(prompt="Edit")
            call([*git, "add", "code.txt"])
            call([*git, "commit", "-m", "Edit"])
        works = (
            partial(call, [*git, "blame", "code.txt"]),
            partial(quest.blame, "code.txt"),
            partial(call, [TURNKEEP, "blame", "code.txt"]),
        )
        rounds = [list(map(timed, works)) for _ in range(ROUNDS)]
    theirs, *ours = map(median, zip(*rounds, strict=True))
    for what, seconds in zip(("in the library", "as a process of its own"), ours, strict=True):
        detail = f"{seconds * 1000:.0f} ms, git {theirs * 1000:.0f} ms"
        yield Figure(f"blame {what}, against git", seconds / theirs, "x", detail, at_most=2)


def versions():
    """Each version replaces a few lines, in separate places."""
    writer, choice = Writer(), random.Random(1)
    lines = [writer.text()[:60] + "\n" for _ in range(LINES)]
    for _ in range(VERSIONS):
        yield "".join(lines)
        for _ in range(EDITS):
            del lines[choice.randrange(LINES)]
            lines.insert(choice.randrange(LINES), writer.text()[:60] + "\n")
