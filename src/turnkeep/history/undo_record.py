"""What the ledger remembers of undos: which turn is the last to undo, and which are undone."""

from collections.abc import Mapping

from turnkeep.feed import payloads
from turnkeep.history import turn_workspaces
from turnkeep.model import Turn
from turnkeep.model.quests import Workspace
from turnkeep.store import captures, events, turns
from turnkeep.store.captures import Owner
from turnkeep.store.database import Tx

# An undo's metadata names the turn that it takes back, under a key that says how far it got.
_UNFINISHED = "unfinished_undo_of"
_UNFINISHED_IN_PART = "unfinished_partial_undo_of"
_FINISHED = "undo_of"
_RESTORED = "restore_of"
# This metadata marks an external turn that was captured only to prepare for a restore or diff.
IN_PASSING = {"captured_for": "restore"}
_LOOKED_AT = 100


def last_turn_in(tx: Tx, workspace: Workspace) -> Turn | None:
    return next(iter(_recent(tx, workspace)), None)


def turn_to_undo(tx: Tx, workspace: Workspace, *, in_part: bool) -> int | None:
    """Return the turn to undo. After an unfinished undo, that is the same turn again.

    An unfinished undo of some paths is continued only by another undo of some paths.
    """
    recent = _recent(tx, workspace)
    # Skip turns that changed no file, such as fixing the permissions that stopped the undo.
    last = next((t for t in recent if t.kind != "external" or t.change_counts), None)
    for key in (_UNFINISHED, _UNFINISHED_IN_PART) if in_part else (_UNFINISHED,):
        if last and (index := _target(last, key)):
            return index
    return recent[0].index if recent else None


def starting_metadata(index: int, *, in_part: bool) -> Mapping[str, int]:
    return {_UNFINISHED_IN_PART if in_part else _UNFINISHED: index}


def restoring_metadata(index: int) -> Mapping[str, int]:
    return {_RESTORED: index}


def is_undo(metadata: Mapping[str, object]) -> bool:
    return _RESTORED not in metadata


def capture_returned_to(tx: Tx, workspace_id: int, turn: Owner) -> int | None:
    """Return the capture whose files a restore or undo put back, if its metadata tells."""
    if turn.kind != "restore":
        return None
    if index := turn.metadata.get(_RESTORED):
        return captures.as_of_turn(tx, workspace_id, index)
    index = turn.metadata.get(_FINISHED) or turn.metadata.get(_UNFINISHED)
    undone = captures.of_turn(tx, workspace_id, index) if index else ()
    return undone[0] - 1 if undone else None


def finish(tx: Tx, workspace: Workspace, undo: int, whole_turn: int | None) -> None:
    """Record that the turn `undo` has done all it can, and any turn that it took back whole."""
    quest_id = workspace.quest_id
    turns.update(tx, quest_id, undo, metadata={_FINISHED: whole_turn} if whole_turn else {})
    # Undoing an undo brings its turn back. If that is an undo too, it applies again, and so on.
    index = whole_turn
    undone_by: int | None = undo
    while index:
        in_part = any(each.id != workspace.id for each in still_to_undo(tx, quest_id, index))
        turns.update(tx, quest_id, index, undone_by=None if in_part else undone_by)
        turn = turns.get(tx, quest_id, index)
        events.append(tx, quest_id, [payloads.turn_captured("turn_updated", turn, 0)])
        index, undone_by = _target(turn, _FINISHED), None if undone_by else index


def still_to_undo(tx: Tx, quest_id: str, index: int) -> list[Workspace]:
    """If a turn changed several workspaces, return those where no undo has taken that back."""
    changed = turn_workspaces.changed_by(tx, quest_id, index)
    return [
        workspace
        for workspace in (changed if changed[1:] else ())
        if turn_workspaces.still_exists(workspace)
        and all(t.undone_by or _target(t, _FINISHED) != index for t in _recent(tx, workspace))
    ]


def _target(turn: Turn, key: str) -> int | None:
    return turn.metadata.get(key) if turn.kind == "restore" else None


def _recent(tx: Tx, workspace: Workspace) -> list[Turn]:
    every = turn_workspaces.recent_turns(tx, workspace, _LOOKED_AT)
    return [turn for turn in every if (turn.kind, turn.metadata) != ("external", IN_PASSING)]
