"""Whole hook processes and reading commands, beside an empty Python program and beside git."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial
from itertools import count
from statistics import median

from benchmarks import trees
from benchmarks.capture import git, snapshot
from benchmarks.measuring import Figure, timed, timed_then_flushed
from tests.support.command import TURNKEEP
from turnkeep import Ledger

ROUNDS = 31
# After this long without a hook, the resident process has closed the database.
PAUSE_SECONDS, PAUSED_ROUNDS = 10, 5

_prompts = count()


class Project:
    """A folder with Claude Code's hooks, which are run as it runs them."""

    def __init__(self, root, home, writer, paths):
        self.root, self._writer, self._paths = root, writer, paths
        self._home = home
        self._environment = {**os.environ, "TURNKEEP_HOME": str(home), "HOME": str(home.parent)}
        self.command("hooks", "install", "claude")
        self.command("sync")
        self._hooks = json.loads((root / ".claude/settings.local.json").read_text())["hooks"]

    def command(self, *arguments):
        return self._time([TURNKEEP, *arguments])

    def hook(self, event, prompt):
        payload = {"hook_event_name": event, "session_id": self.root.name, "cwd": str(self.root)}
        given = json.dumps({**payload, "prompt_id": prompt, "prompt": "Go"}).encode()
        return self._time(["sh", "-c", self._hooks[event][0]["hooks"][0]["command"]], given)

    def turn(self, reference, pause=0):
        """Return the seconds of `reference`, and of the hooks at the start, a tool and the end."""
        prompt = f"prompt-{next(_prompts)}"
        time.sleep(pause)
        start = self.hook("UserPromptSubmit", prompt)
        self._writer.change(self._paths, 10)
        tool = self.hook("PostToolUse", prompt)
        time.sleep(pause)
        end = self.hook("Stop", prompt)
        with Ledger(self._home) as ledger:
            (turn,) = ledger.quest(self.root).turns(limit=1)
            assert (turn.capture, turn.change_counts) == ("complete", {"modified": 10})
        return timed_then_flushed(reference), start, tool, end

    def warm_up(self):
        """The first hook starts the resident process, and its first capture is a full walk."""
        self.turn(bare_python)
        self.command("daemon", "status")
        self.turn(bare_python)

    def _time(self, command, given=None):
        options = {"cwd": self.root, "env": self._environment, "capture_output": True}
        return timed(partial(subprocess.run, command, input=given, check=True, **options))


@contextmanager
def stopping_the_resident_process(home):
    try:
        yield
    finally:
        with Ledger(home) as ledger:
            assert not ledger.stop_daemon().running


def run(scratch):
    home, writer = scratch / "ledger", trees.Writer()
    with stopping_the_resident_process(home):
        yield from small(scratch / "small", home, writer)
        yield from large("100,000 files", scratch / "large", writer.tree, home, writer)
        if os.environ.get("BENCH_TREE"):
            yield from large("a real tree", scratch / "real", trees.real, home, writer)
    yield from without_resident_process(scratch, writer)


def bare_python():
    subprocess.run([sys.executable, "-c", ""], check=True, capture_output=True)


def small(root, home, writer):
    project = Project(root, home, writer, writer.tree(root, 1000))
    project.warm_up()
    rounds = [project.turn(bare_python) for _ in range(ROUNDS)]
    yield from figures("1,000 files, against Python", rounds, 4)
    rounds = [project.turn(bare_python, PAUSE_SECONDS) for _ in range(PAUSED_ROUNDS)]
    yield from figures("the same, after a pause", rounds, 4)
    for name in ("status", "log", "diff"):
        pairs = [(timed(bare_python), project.command(name)) for _ in range(ROUNDS)]
        bare, seconds = map(median, zip(*pairs, strict=True))
        yield Figure(f"{name}, against Python", seconds / bare, "x", _ms(seconds, bare), at_most=6)


def large(what, root, make_tree, home, writer):
    paths, shadow = make_tree(root), root.with_suffix(".git")
    project = Project(root, home, writer, paths)
    git(shadow, root, "init", "--quiet")
    (shadow / "info" / "exclude").write_text("SUMMARY.md\n")
    snapshot(shadow, root)
    trees.settle()
    project.warm_up()
    rounds = [project.turn(partial(snapshot, shadow, root)) for _ in range(ROUNDS)]
    yield from figures(f"{what}, against git", rounds, 0.2)


def without_resident_process(scratch, writer):
    root, home = scratch / "alone", scratch / "ledger-alone"
    home.mkdir()
    (home / "turnkeep.toml").write_text("daemon = false\n")
    project = Project(root, home, writer, writer.tree(root, 1000))
    importing = partial(subprocess.check_call, [sys.executable, "-c", "import sqlalchemy"])
    rounds = [project.turn(importing) for _ in range(ROUNDS // 2)]
    yield from figures("daemon = false, against SQLAlchemy", rounds, 1.5)


def figures(what, rounds, at_most):
    theirs, *hooks = map(median, zip(*rounds, strict=True))
    for name, seconds in zip(("start", "tool", "end"), hooks, strict=True):
        yield Figure(f"{name} hook: {what}", seconds / theirs, "x", _ms(seconds, theirs), at_most)


def _ms(ours, theirs):
    return f"{ours * 1000:.0f} ms, {theirs * 1000:.0f} ms"
