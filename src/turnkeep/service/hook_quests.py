"""Finding the workspace for a hook's call, and making a quest if the hook may."""

from contextlib import suppress
from pathlib import Path

from turnkeep.agents.hook_call import Call
from turnkeep.agents.hook_scope import is_disabled
from turnkeep.context import Context
from turnkeep.errors import NotFound
from turnkeep.model.quests import Workspace
from turnkeep.quests import automatic, lookup, relocation
from turnkeep.service import moves
from turnkeep.store import quests
from turnkeep.turns import disabled
from turnkeep.workspaces import git_facts


def find(ctx: Context, call: Call) -> Workspace | None:
    """Return None if there is nothing to record. For a project's own hook, no quest is an error."""
    for folder in call.folders:
        moves.follow(ctx, folder)
    found = _holding_any(ctx, call.folders)
    if call.event.kind in ("session_start", "begin"):
        if found and call.level == "user" and _is_nested_repository(ctx, found, call.folders[-1]):
            found = _for_repository(ctx, call.folders[-1]) or found
        if found and call.level != "personal":
            automatic.distrust_fresh_clone(ctx, found.quest_id)
        found = found or _make(ctx, call)
    # A folder that has just been noticed as moved or copied may have been disabled with that.
    if is_disabled(ctx.settings.home, call.folders):
        return None
    if not found and call.level == "personal":
        return lookup.holding(ctx, call.folders[-1])  # This raises an error that gives the cause.
    return found


def _holding_any(ctx: Context, folders: list[Path]) -> Workspace | None:
    for folder in folders:
        with suppress(NotFound):
            return lookup.holding(ctx, folder)
    return None


def _is_nested_repository(ctx: Context, holder: Workspace, folder: Path) -> bool:
    """Return whether `folder` is in a clone inside an automatic quest, which may well ignore it."""
    top = git_facts.top_of(folder)
    return bool(
        top
        and Path(holder.path) in top.parents
        and (top / ".git").is_dir()
        and ctx.db.query(quests.get, holder.quest_id).automatic
    )


def _make(ctx: Context, call: Call) -> Workspace | None:
    for folder in call.folders:
        if (copy := relocation.around(ctx, folder)) and copy.is_copy:
            disabled.carry_over(call.home, copy.old, copy.new)
            is_off = is_disabled(ctx.settings.home, [copy.new, *call.folders])
            return None if is_off else automatic.for_copy(ctx, copy)
        if call.level == "user" and (made := _for_repository(ctx, folder)):
            return made
    return None


def _for_repository(ctx: Context, folder: Path) -> Workspace | None:
    root = automatic.repository_root(ctx, folder)
    if not root or is_disabled(ctx.settings.home, [root]):
        return None
    moves.follow(ctx, root)  # From a worktree, the main checkout has not been looked at yet.
    automatic.for_repository(ctx, root)
    return lookup.holding(ctx, folder)
