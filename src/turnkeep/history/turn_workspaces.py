"""Where turns worked. An agent may leave its turn's workspace for a worktree of the same quest."""

import os

from turnkeep.errors import InvalidInput, Refused
from turnkeep.history import reader, restore_steps
from turnkeep.model import Turn
from turnkeep.model.quests import Workspace
from turnkeep.store import captures, turns, workspaces
from turnkeep.store.database import Tx


def changed_by(tx: Tx, quest_id: str, index: int) -> list[Workspace]:
    """Return the workspaces whose files a turn changed, its own first, or else just its own."""
    own = turns.workspace_id(tx, quest_id, index)
    others = [each for each in captures.workspaces_of_turn(tx, quest_id, index) if each != own]
    changed = [
        each
        for each in ([own, *others] if others else ())
        if any(map(restore_steps.changes_a_file, reader.transitions(tx, each, index)))
    ]
    return [workspaces.get(tx, each) for each in changed or [own]]


def recent_turns(tx: Tx, workspace: Workspace, limit: int) -> list[Turn]:
    """Return the last turns that worked here, newest first, with those of other workspaces."""
    own = turns.of_workspace(tx, workspace.id, limit)
    others = captures.last_turns(tx, workspace.id, limit) - {turn.index for turn in own}
    every = own + [turns.get(tx, workspace.quest_id, index) for index in others]
    return sorted(every, key=lambda turn: -turn.index)[:limit]


def require_worked_in(tx: Tx, workspace: Workspace, index: int) -> None:
    reader.require_files(turn := turns.get(tx, workspace.quest_id, index))
    other = turn.workspace
    if other != workspace.name and not captures.of_turn(tx, workspace.id, index):
        raise InvalidInput(f"Turn {index} was in the workspace {other}. Add --workspace {other}.")


def to_undo_in(tx: Tx, here: Workspace, index: int, *, pinned: bool) -> Workspace:
    """Return the caller's workspace, or the one worktree that the caller's turn changed instead."""
    require_worked_in(tx, here, index)
    changed = changed_by(tx, here.quest_id, index)
    if any(each.id == here.id for each in changed):
        return here
    listed = " and ".join(each.name for each in changed)
    if not (present := [each for each in changed if still_exists(each)]):
        raise Refused(
            f"Turn {index} changed only {listed}, whose folder is gone. "
            f"`turnkeep diff {index}` still shows what it did."
        )
    if pinned or present[1:] or turns.workspace_id(tx, here.quest_id, index) != here.id:
        raise InvalidInput(
            f"Turn {index} changed nothing in {here.name}, only in {listed}. "
            f"Add --workspace {present[0].name}."
        )
    return present[0]


def still_exists(workspace: Workspace) -> bool:
    return os.path.isdir(workspace.path)
