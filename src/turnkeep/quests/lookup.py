"""Finding a quest by its name or by a folder, which may be a worktree that is new to it."""

import os
from itertools import product
from pathlib import Path
from typing import NamedTuple

from turnkeep.context import Context
from turnkeep.errors import NotFound
from turnkeep.model.quests import MAIN, Workspace
from turnkeep.quests import relocation
from turnkeep.store import quests, workspaces
from turnkeep.summary import refresher
from turnkeep.workspaces import git_facts
from turnkeep.workspaces.summary_file import FALLBACK_NAME, NAME, SummaryFile


class Moved(NamedTuple):
    name: str
    old: Path
    new: Path

    def __str__(self) -> str:
        return (
            f"The quest {self.name} seems to have moved from {self.old} to {self.new}. "
            "Run `turnkeep repoint` to keep its history."
        )


def named(ctx: Context, name: str) -> Workspace:
    """Return the main workspace of the quest `name`."""
    with ctx.db.read() as tx:
        if quest := quests.named(tx, name):
            return workspaces.of_quest(tx, quest.id)[0]
    raise NotFound(f"There is no quest named {name!r}. `turnkeep quests` lists them.")


def sibling(ctx: Context, quest_id: str, name: str) -> Workspace:
    with ctx.db.read() as tx:
        by_name = {each.name: each for each in workspaces.of_quest(tx, quest_id)}
    if name not in by_name:
        raise NotFound(f"There is no workspace {name!r}; the quest has {', '.join(by_name)}.")
    return by_name[name]


def holding(ctx: Context, folder: Path) -> Workspace:
    """Return the innermost workspace that `folder` is in."""
    found = ctx.db.query(workspaces.nearest, ctx.host, list(map(str, (folder, *folder.parents))))
    checkout = git_facts.checkout_of(folder)
    if checkout and not (
        found and (found.sandbox or Path(found.path).is_relative_to(checkout.top))
    ):
        found = adopt_worktree(ctx, folder) or found
    if found:
        return found
    if (seen := relocation.around(ctx, folder)) and seen.is_copy:
        raise NotFound(
            f"No quest holds {seen.new}, which is a copy of the folder of {seen.quest.name}. "
            "Run `turnkeep init` there, or name a quest with --quest."
        )
    if moved := moved_here(ctx, folder):
        raise NotFound(str(moved))
    raise NotFound(f"No quest holds {folder}. Run `turnkeep init` there, or name one with --quest.")


def moved_here(ctx: Context, folder: Path) -> Moved | None:
    """Find a quest whose folder is gone, and whose summary is in `folder` or above it.

    This is too little to move it unasked: a clone or an archive may have that summary.
    """
    for place, name in product((folder, *folder.parents), (FALLBACK_NAME, NAME)):
        if marked := SummaryFile.at(place / name).marked:
            quest = ctx.db.query(quests.find, marked.quest_id)
            old = quest and refresher.local_root(ctx, quest)
            if quest and old and (not os.path.isdir(old) or os.path.realpath(old) != str(old)):
                return Moved(quest.name, old, place)
    return None


def adopt_worktree(ctx: Context, folder: Path, *, exactly: bool = False) -> Workspace | None:
    """Register the worktree that `folder` is in, if another checkout has a quest in that place.

    With `exactly`, only if `folder` is itself the counterpart of that quest's root.
    """
    checkout = git_facts.checkout_of(folder)
    if not checkout or not checkout.is_linked():
        return None
    inside = folder.relative_to(checkout.top)
    for place in (inside,) if exactly else (inside, *inside.parents):
        for top in checkout.other_tops():
            main = ctx.db.query(workspaces.nearest, ctx.host, [str(top / place)])
            if main and main.name == MAIN and not main.sandbox and _confirms(top, checkout):
                return register_worktree(
                    ctx, main, checkout.top / place, checkout.branch() or checkout.top.name
                )
    return None


def _confirms(top: Path, worktree: git_facts.Checkout) -> bool:
    """Ask the other checkout too, since a forged repository can list any folder as its own."""
    other = git_facts.checkout_at(top)
    return bool(other and other.common_dir.resolve() == worktree.common_dir)


def register_worktree(ctx: Context, main: Workspace, folder: Path, name: str) -> Workspace:
    with ctx.db.write() as tx:
        return workspaces.add_worktree(tx, ctx.host, main, folder, name)
