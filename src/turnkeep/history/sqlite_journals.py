"""Keeping a SQLite database and its journals consistent in a restore or undo.

A capture stores a database as one file, and replacing it removes its live journals. This module
handles journals that were stored as files: those with no database, and those from format 0005.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import partial

from turnkeep.context import Context
from turnkeep.errors import ContentUnavailable
from turnkeep.history.restore_steps import Steps
from turnkeep.model import names
from turnkeep.model.quests import Workspace
from turnkeep.model.tree import Entry, Transition
from turnkeep.store import content_references, entries
from turnkeep.workspaces.walker import JOURNAL_MAGIC, JOURNAL_SUFFIXES, SQLITE_MAGIC, database_of


def with_journals(
    ctx: Context, workspace: Workspace, moves: Iterable[Transition], target: int
) -> list[Transition]:
    """Add the changes that return each restored database's journals to their state at `target`."""
    by_path = {move.path: move for move in moves}
    wanted = {path: w.after for path, w in by_path.items() if w.after and w.after.kind == "file"}
    beside = [path + suffix for path in wanted for suffix in JOURNAL_SUFFIXES]
    with ctx.db.read() as tx:
        stored = entries.ever_stored(tx, workspace.id, beside) - by_path.keys()
        at = partial(entries.at, tx, workspace.id)
        journals = [
            Transition(path, at(path, workspace.last_capture), at(path, target)) for path in stored
        ]
    for journal in journals:
        differs = not journal.after.same_as(journal.before) if journal.after else journal.before
        if differs and _is_database(ctx, wanted[str(database_of(journal.path))]):
            by_path[journal.path] = journal
    return list(by_path.values())


def kept_apart(
    ctx: Context, workspace: Workspace, plan: Steps, target: int
) -> Iterator[tuple[str, str]]:
    """Yield each path, with a reason, whose step would pair a database with the wrong journal."""
    changed = {step.path for step in plan.steps}
    for path, _, after, *_ in plan.steps:
        if not (after and after.kind == "file"):
            continue
        staying = [path + suffix for suffix in ("-wal", "-journal") if path + suffix in plan.left]
        if staying and _is_database(ctx, after):
            yield path, f"its journal {names.display(staying[0])} must stay; move that away"
        database = database_of(path)
        if database and database not in changed and _starts_with(ctx, after.digest, *JOURNAL_MAGIC):
            with ctx.db.read() as tx:
                now = entries.at(tx, workspace.id, database, workspace.last_capture)
                then = entries.at(tx, workspace.id, database, target)
            if database in plan.left and (now or then):
                yield path, "its database stays"
            elif now and not now.same_as(then) and _is_database(ctx, now):
                yield path, "it is another version's journal; restore its database"


def stored_journals(ctx: Context, workspace_ids: Collection[int], path: str) -> dict[bytes, int]:
    """Return the digest and size of every stored version of the journals of a database."""
    found: dict[bytes, int] = {}
    with ctx.db.read() as tx:
        for suffix in JOURNAL_SUFFIXES:
            found |= content_references.contents_at(tx, workspace_ids, path + suffix)
    return {at: size for at, size in found.items() if _starts_with(ctx, at, *JOURNAL_MAGIC)}


def _is_database(ctx: Context, entry: Entry) -> bool:
    is_held = entry.kind == "file" and entry.content == "stored"
    return is_held and _starts_with(ctx, entry.digest, SQLITE_MAGIC)


def _starts_with(ctx: Context, digest: bytes, *starts: bytes) -> bool:
    with suppress(ContentUnavailable), ctx.objects.open(digest) as content:
        return content.read(len(SQLITE_MAGIC)).startswith(starts)
    return False
