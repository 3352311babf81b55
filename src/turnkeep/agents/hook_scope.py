"""Deciding, without a ledger, whether a hook may have anything to record where it was called."""

import os
from pathlib import Path

from turnkeep import invocation
from turnkeep.agents.adapters import HookEvent, Level
from turnkeep.turns import disabled

# `workspaces/summary_file.py` has these names too, but is slow to import.
_SUMMARIES = ("SUMMARY.md", "SUMMARY.turnkeep.md")


def folders_of(event: HookEvent) -> list[Path]:
    """Return the agent's working folder, and then its project's folder if that is another."""
    named = filter(None, (event.text("cwd") or ".", event.project_folder))
    folders = (os.path.join(invocation.folder(), folder) for folder in named)
    return list(dict.fromkeys(Path(os.path.realpath(folder)) for folder in folders))


def may_record(home: Path, level: Level, folders: list[Path]) -> bool:
    if level == "shared" and not home.is_dir():
        return False
    if level == "user" and not any(map(may_have_a_quest, folders)):
        return False
    return not is_disabled(home, folders)


def is_disabled(home: Path, folders: list[Path]) -> bool:
    return any(disabled.covering(home, folder) for folder in folders)


def named_paths(event: HookEvent) -> list[str]:
    """Return the files that a tool wrote, and the agent's folder with a slash at its end."""
    folder = os.path.join(invocation.folder(), event.text("cwd") or ".")
    files = (os.path.split(os.path.join(folder, path)) for path in event.written)
    # A file that is itself a link keeps its name, and a tool that wrote through it named both.
    real = [os.path.join(os.path.realpath(parent), name) for parent, name in files]
    targets = [os.path.realpath(path) for path in real if os.path.islink(path)]
    return [*real, *targets, os.path.join(os.path.realpath(folder), "")]


def may_have_a_quest(folder: Path) -> bool:
    """A repository may be given a quest, and any other quest has a summary at its root."""
    own = Path(os.path.realpath(os.path.expanduser("~")))
    for place in (folder, *folder.parents):
        names = _SUMMARIES if own.is_relative_to(place) else (".git", *_SUMMARIES)
        if any(os.path.lexists(place / name) for name in names):
            return True
    return False
