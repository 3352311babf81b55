"""Recognising a quest's folder at a new path, and telling a move from a copy. Nothing is changed.

The evidence is the identity file in `.git`. A folder without one is known by its live summary, but
never by a summary that git tracks, since every clone has that.
"""

import os
from pathlib import Path
from typing import NamedTuple

from turnkeep.context import Context
from turnkeep.errors import TurnkeepError
from turnkeep.model.quests import MAIN, QuestRow, Workspace
from turnkeep.quests import identity
from turnkeep.quests.identity import Identity, IdentityFile
from turnkeep.store import quests, workspaces
from turnkeep.summary import refresher
from turnkeep.workspaces import git_commands, git_facts, git_reflog
from turnkeep.workspaces.summary_file import FALLBACK_NAME, NAME, Marked, SummaryFile


class Sighting(NamedTuple):
    """A quest's folder, or a copy of it, at a path that the ledger does not know."""

    quest: QuestRow
    old: Path
    new: Path
    is_copy: bool
    # Whether an identity file shows it. Anyone can write a summary's markers.
    is_proven: bool


def around(ctx: Context, folder: Path) -> Sighting | None:
    """Look at `folder` and above it, as far as the workspace that holds it."""
    places = [folder, *folder.parents]
    holder = ctx.db.query(workspaces.nearest, ctx.host, list(map(str, places)))
    for place in places:
        if holder and _root_of(ctx, holder) == place:
            return _displaced(ctx, holder, place)
        # A copy inside a quest, such as a backup, is part of that quest's outputs.
        if (seen := at(ctx, place)) and not (holder and seen.is_copy):
            return seen
    return None


def at(ctx: Context, place: Path) -> Sighting | None:
    """Return what `place` is, given that no workspace is there."""
    file = IdentityFile.of(ctx.id, place)
    if file and (found := file.read()):
        return _by_identity(ctx, file, found)
    return _by_summary(ctx, place)


def fresh_clone(ctx: Context, quest: QuestRow) -> Path | None:
    """Return the quest's root if a clone has taken its place, and nobody has accepted that yet."""
    root = refresher.local_root(ctx, quest)
    file = IdentityFile.of(ctx.id, root) if root else None
    if file and not file.read() and (checkout := git_facts.checkout_at(file.top)):
        cloned_at = git_reflog.cloned_at(checkout)
        if cloned_at and cloned_at >= int(quest.created_at.timestamp()):
            return root
    return None


def _root_of(ctx: Context, workspace: Workspace) -> Path:
    if workspace.sandbox:
        return Path(ctx.db.query(quests.get, workspace.quest_id).root or "")
    return Path(workspace.path)


def _displaced(ctx: Context, holder: Workspace, root: Path) -> Sighting | None:
    """Find a quest's folder that was renamed to make room for another, such as a fresh clone."""
    file = IdentityFile.of(ctx.id, root) if holder.name == MAIN else None
    if not file or file.read() == Identity(holder.quest_id, is_original=True):
        return None
    if not (original := identity.find_original(file, holder.quest_id, root)):
        return None
    quest = ctx.db.query(quests.get, holder.quest_id)
    return Sighting(quest, root, original, is_copy=False, is_proven=True)


def _by_identity(ctx: Context, file: IdentityFile, found: Identity) -> Sighting | None:
    quest, new = ctx.db.query(quests.find, found.quest_id), file.top / file.inside
    old = refresher.local_root(ctx, quest) if quest else None
    if not (quest and old):
        return None
    at_old = None if _is_vacated(old, new) else identity.read(ctx.id, old)
    if found.is_original:
        is_copy = at_old == found
    else:  # A move to another file system is a copy whose original was then deleted.
        is_copy = bool(
            (at_old and at_old.quest_id == quest.id)
            or (not _is_vacated(old, new) and _has_live_summary(old, quest))
            or identity.find_original(file, quest.id, old)
        )
    return Sighting(quest, old, new, is_copy, is_proven=True)


def _by_summary(ctx: Context, place: Path) -> Sighting | None:
    marked = _live_summary(place)
    quest = ctx.db.query(quests.find, marked.quest_id) if marked else None
    old = refresher.local_root(ctx, quest) if quest else None
    if not (marked and quest and old):
        return None
    is_copy = not _is_vacated(old, place)
    # An outdated summary is more likely from an archive or a backup than the quest's own.
    if is_copy or refresher.is_current(ctx, quest, marked):
        return Sighting(quest, old, place, is_copy, is_proven=False)
    return None


def _is_vacated(old: Path, new: Path) -> bool:
    """Return whether `old` is gone, is a link now, or is only another name for `new`."""
    try:
        return os.path.realpath(old) != str(old) or not old.is_dir() or old.samefile(new)
    except OSError:
        return False


def _has_live_summary(folder: Path, quest: QuestRow) -> bool:
    marked = _live_summary(folder)
    return bool(marked and marked.quest_id == quest.id)


def _live_summary(folder: Path) -> Marked | None:
    for name in (FALLBACK_NAME, NAME):
        if (marked := SummaryFile.at(folder / name).marked) and not _may_be_tracked(folder / name):
            return marked
    return None


def _may_be_tracked(file: Path) -> bool:
    try:
        return bool(git_facts.top_of(file.parent)) and git_commands.tracks(file)
    except TurnkeepError:
        return True
