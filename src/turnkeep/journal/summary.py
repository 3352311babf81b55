"""Keeping `SUMMARY.md` current. It follows committed rows, and is never a source."""

import logging
from contextlib import suppress
from pathlib import Path

from turnkeep.context import Context
from turnkeep.errors import TurnkeepError, describe
from turnkeep.journal import state, summary_file
from turnkeep.journal.render import render
from turnkeep.locks import file_lock
from turnkeep.store import quests, turns
from turnkeep.store.quests import QuestRow

log = logging.getLogger("turnkeep")


def text(ctx: Context, quest_id: str, reason: str) -> str:
    """The summary as of now, whatever is on disk."""
    with ctx.db.read() as tx:
        return render(state.read(tx, quest_id), reason)


def refresh(ctx: Context, quest_id: str, reason: str, turn: int | None = None) -> None:
    """Rewrite the summary. A failure is a warning, kept on the quest and on `turn`."""
    try:
        _write(ctx, quest_id, reason)
    except Exception as error:
        cause = error.strerror if isinstance(error, OSError) else describe(error)
        warning = f"The summary was not refreshed: {cause}"
        log.warning("%s", warning)
        with suppress(TurnkeepError), ctx.db.write() as tx:
            if turn:
                turns.warn(tx, quest_id, turn, [warning])
            quests.update(tx, quest_id, summary_error=warning)


def mend(ctx: Context, quest_id: str) -> None:
    """Refresh the summary if a crash or a failure left it behind the ledger."""
    with ctx.db.read() as tx:
        quest = quests.get(tx, quest_id)
    if (root := local_root(ctx, quest)) and root.is_dir():
        on_disk = summary_file.read(summary_file.target(root).path)
        current = on_disk and (on_disk.quest_id, on_disk.seq) == (quest.id, quest.last_seq)
        if quest.summary_error or not current:
            refresh(ctx, quest_id, "mended")


def local_root(ctx: Context, quest: QuestRow) -> Path | None:
    return Path(quest.root) if quest.root and quest.host == ctx.host else None


def _write(ctx: Context, quest_id: str, reason: str) -> None:
    # The rows are read under the lock, so an older state never replaces a newer one.
    with file_lock(ctx.settings.home / "locks" / quest_id, ctx.settings.busy_seconds):
        with ctx.db.read() as tx:
            now = state.read(tx, quest_id)
        if not (root := local_root(ctx, now.quest)):
            return
        generated = summary_file.wrap(render(now, reason), quest_id, now.quest.last_seq)
        target = summary_file.target(root)
        summary_file.write(target.path, generated)
        if not target.note:
            summary_file.retire(root / summary_file.FALLBACK_NAME, generated)
    if now.quest.summary_error:
        with ctx.db.write() as tx:
            quests.update(tx, quest_id, summary_error=None)
