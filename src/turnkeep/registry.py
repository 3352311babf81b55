"""Making, finding and moving quests."""

import os
import re
import secrets
from itertools import count, product
from pathlib import Path
from typing import NamedTuple

from turnkeep import names, tree
from turnkeep.context import Context
from turnkeep.errors import InvalidInput, NotFound
from turnkeep.journal import git, repository, summary, summary_file, worktrees
from turnkeep.journal.summary_file import FALLBACK_NAME, NAME
from turnkeep.store import quests, workspaces
from turnkeep.store.database import Tx
from turnkeep.store.packs import objects_folder
from turnkeep.store.workspaces import MAIN, Workspace
from turnkeep.turns.slot import Slot

MAX_NAME_LENGTH = 64
MAX_GOAL_LENGTH = 10_000


class Moved(NamedTuple):
    name: str
    old: Path
    new: Path

    def __str__(self) -> str:
        return (
            f"The quest {self.name} seems to have moved from {self.old} to {self.new}. "
            "Run `turnkeep repoint` to keep its history."
        )


def open_or_create(
    ctx: Context,
    folder: Path,
    *,
    name: str | None,
    goal: str | None,
    outputs: str | None,
    force: bool,
) -> Workspace:
    """The workspace at `folder`, in a new quest if there is none. A new `goal` replaces the old."""
    _check_name_and_goal(name, goal)
    subfolder = None if outputs is None else _subfolder(folder, outputs)
    with ctx.db.read() as tx:
        workspace = workspaces.nearest(tx, ctx.host, [str(folder)])
    if workspace is None and name is None and not force:
        workspace = worktrees.adopt(ctx, folder, exactly=True)
    if workspace is None:
        workspace = _create(ctx, folder, name, goal, subfolder or "", force)
    with ctx.db.read() as tx:
        quest = quests.get(tx, workspace.quest_id)
    if name not in (None, quest.name):
        raise InvalidInput(f"{folder} already belongs to the quest {quest.name}.")
    if subfolder not in (None, workspace.outputs):
        raise InvalidInput(f"The outputs of {quest.name} are already {workspace.outputs_path}.")
    set_goal(ctx, quest.id, goal)
    return workspace


def set_goal(ctx: Context, quest_id: str, goal: str | None) -> None:
    if goal is None:
        return
    _check_name_and_goal(None, goal)
    with ctx.db.write() as tx:
        if quests.get(tx, quest_id).goal == goal:
            return
        quests.update(tx, quest_id, goal=goal)
    summary.refresh(ctx, quest_id, "the goal changed")


def named(ctx: Context, name: str) -> Workspace:
    """The main workspace of a quest."""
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
    """The innermost workspace that `folder` is in."""
    with ctx.db.read() as tx:
        found = workspaces.nearest(tx, ctx.host, list(map(str, (folder, *folder.parents))))
    checkout = repository.checkout_of(folder)
    if checkout and not (found and Path(found.path).is_relative_to(checkout.top)):
        found = worktrees.adopt(ctx, folder) or found
    if found:
        return found
    if moved := moved_here(ctx, folder):
        raise NotFound(str(moved))
    raise NotFound(f"No quest holds {folder}. Run `turnkeep init` there, or name one with --quest.")


def moved_here(ctx: Context, folder: Path) -> Moved | None:
    """A quest whose folder is gone, and whose summary is in `folder` or above it."""
    for place, name in product((folder, *folder.parents), (FALLBACK_NAME, NAME)):
        if marked := summary_file.read(place / name):
            with ctx.db.read() as tx:
                quest = quests.find(tx, marked.quest_id)
            old = quest and summary.local_root(ctx, quest)
            if quest and old and (not os.path.isdir(old) or os.path.realpath(old) != str(old)):
                return Moved(quest.name, old, place)
    return None


def repoint(ctx: Context, workspace: Workspace, folder: Path, *, force: bool) -> None:
    """Say that a workspace is now at `folder`. Its history goes on from there."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder.")
    _check_place(ctx, folder, workspace.outputs, force)
    with Slot.acquire(ctx, workspace.id) as slot, slot.fenced() as tx:
        quests.lock_names(tx)
        other = workspaces.nearest(tx, ctx.host, [str(folder)])
        if other and other.id != workspace.id:
            owner = quests.get(tx, other.quest_id).name
            raise InvalidInput(f"{folder} already belongs to the quest {owner}.")
        moved = []  # With it, the worktrees that are inside it.
        for each in workspaces.of_quest(tx, workspace.quest_id):
            if Path(each.path).is_relative_to(workspace.path):
                moved.append(folder / Path(each.path).relative_to(workspace.path))
                workspaces.move(tx, each.id, ctx.host, str(moved[-1]))
        if workspace.name == MAIN:
            quests.update(tx, workspace.quest_id, host=ctx.host, root=str(folder))
    if nested := [path for path in moved if path != folder and path.is_dir()]:
        git.repair_worktrees(folder, [_worktree_top(path) for path in nested])
    summary.refresh(ctx, workspace.quest_id, "the quest moved")


def _worktree_top(folder: Path) -> Path:
    return next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder)


def _create(
    ctx: Context, folder: Path, name: str | None, goal: str | None, outputs: str, force: bool
) -> Workspace:
    _check_place(ctx, folder, outputs, force)
    if not force and (moved := moved_here(ctx, folder)):
        raise InvalidInput(f"{moved} For a new quest, `turnkeep init --force`.")
    with ctx.db.read() as tx:
        _free_name(tx, name, folder)
    try:
        (folder / outputs).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"Can't make the folder {folder / outputs}: {error.strerror}.") from None
    with ctx.db.write() as tx:
        quests.lock_names(tx)
        if raced := workspaces.nearest(tx, ctx.host, [str(folder)]):
            return raced
        quest_id, host, path = secrets.token_hex(8), ctx.host, str(folder)
        quests.add(tx, quest_id, name=_free_name(tx, name, folder), goal=goal, host=host, root=path)
        workspace = workspaces.add(tx, quest_id, name=MAIN, host=host, path=path, outputs=outputs)
        quests.update(
            tx, quest_id, active_workspace_id=workspace.id, head_workspace_id=workspace.id
        )
    summary.refresh(ctx, quest_id, "the quest began")
    return workspace


def _free_name(tx: Tx, wanted: str | None, folder: Path) -> str:
    if wanted is None:
        stem = re.sub(r"[^\w. -]+", "-", folder.name).strip(". -")[: MAX_NAME_LENGTH - 8] or "quest"
        candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        return next(name for name in candidates if not quests.named(tx, name))
    if (taken := quests.named(tx, wanted)) and taken.root != str(folder):
        raise InvalidInput(
            f"The name {wanted} is taken by the quest at {taken.root}. Choose another or, if that "
            "quest moved here, run `turnkeep repoint`."
        )
    return wanted


def _check_name_and_goal(name: str | None, goal: str | None) -> None:
    if name is not None and not (
        0 < len(name) <= MAX_NAME_LENGTH
        and name == names.printable(name).strip()
        and "/" not in name
        and name.strip(".")
    ):
        raise InvalidInput(
            f"{name[:80]!r} can't name a quest: use 1 to {MAX_NAME_LENGTH} printable characters, "
            "with no slash."
        )
    if goal and len(goal) > MAX_GOAL_LENGTH:
        raise InvalidInput(f"A goal may be at most {MAX_GOAL_LENGTH:,} characters.")


def _check_place(ctx: Context, folder: Path, outputs: str, force: bool) -> None:
    ledger = (ctx.settings.home, objects_folder(ctx.settings))
    if folder / outputs in ledger or folder.is_relative_to(ledger[1]):
        raise InvalidInput(f"{folder / outputs} is the ledger's own folder. Choose another.")
    if not force and folder in (Path("/"), Path.home().resolve()):
        raise InvalidInput(
            f"A quest at {folder} would capture everything under it. Use a project's folder, or "
            "`turnkeep init --force`."
        )


def _subfolder(folder: Path, outputs: str) -> str:
    try:
        return tree.relative((folder / outputs).resolve(), str(folder))
    except ValueError:
        raise InvalidInput(f"The outputs must be a folder inside {folder}.") from None
