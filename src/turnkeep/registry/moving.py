"""Pointing a workspace at another folder or sandbox. Its history goes on from there."""

from pathlib import Path

from turnkeep.context import Context
from turnkeep.errors import InvalidInput
from turnkeep.journal import git, summary
from turnkeep.registry import places
from turnkeep.store import quests, workspaces
from turnkeep.store.workspaces import MAIN, Site, Workspace
from turnkeep.turns.slot import Slot


def to_folder(ctx: Context, workspace: Workspace, folder: Path, *, force: bool) -> None:
    """Say that a workspace is now at `folder` or, if it is in a sandbox, that its root is."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder} is not a folder.")
    places.check_folder(ctx, folder, workspace.outputs, force)
    with Slot.acquire(ctx, workspace.id) as slot, slot.fenced() as tx:
        quests.lock_names(tx)
        other = workspaces.nearest(tx, ctx.host, [str(folder)])
        if other and other.id != workspace.id:
            owner = quests.get(tx, other.quest_id).name
            raise InvalidInput(f"{folder} already belongs to the quest {owner}.")
        moved = []  # With it, the worktrees that are inside it.
        for each in workspaces.of_quest(tx, workspace.quest_id):
            if each.sandbox:
                workspaces.move(tx, each.id, Site(each.host, each.path, (ctx.host, str(folder))))
            elif Path(each.path).is_relative_to(workspace.path):
                moved.append(folder / Path(each.path).relative_to(workspace.path))
                workspaces.move(tx, each.id, Site.local(ctx.host, moved[-1]))
                workspaces.update(tx, each.id, device=None)
        if workspace.name == MAIN:
            quests.update(tx, workspace.quest_id, host=ctx.host, root=str(folder))
    if nested := [path for path in moved if path != folder and path.is_dir()]:
        git.repair_worktrees(folder, [_worktree_top(path) for path in nested])
    summary.refresh(ctx, workspace.quest_id, "the quest moved")


def to_sandbox(ctx: Context, workspace: Workspace, url: str, *, force: bool) -> Workspace:
    """The device stays as it was, so that a new sandbox's emptiness is not taken for deletion."""
    with ctx.db.read() as tx:
        quest = quests.get(tx, workspace.quest_id)
        if len(workspaces.of_quest(tx, quest.id)) > 1:
            raise InvalidInput("A quest with branches can't move to a sandbox.")
    at = places.in_sandbox(ctx, url, places.root_of(quest.id, quest.host, quest.root), force)
    with Slot.acquire(ctx, workspace.id) as slot, slot.fenced() as tx:
        workspaces.move(tx, workspace.id, at)
        moved = workspaces.get(tx, workspace.id)
    summary.refresh(ctx, quest.id, "the quest moved")
    return moved


def _worktree_top(folder: Path) -> Path:
    return next((top for top in (folder, *folder.parents) if (top / ".git").exists()), folder)
