"""A quest at a glance, alone or in the list of all."""

from dataclasses import asdict
from datetime import datetime

from turnkeep.context import Context
from turnkeep.journal import state, summary, summary_file
from turnkeep.journal.attention import needs_attention
from turnkeep.model import QuestOverview, Status
from turnkeep.store import garbage, quests, runs, schedules, workers, workspaces
from turnkeep.store.database import Tx
from turnkeep.store.quests import QuestRow

NO_WORKER = "No worker is alive, so no schedule runs. Start `turnkeep worker` or `turnkeep serve`."


def overviews(
    ctx: Context, limit: int | None = None, after: tuple[datetime, str] | None = None
) -> list[QuestOverview]:
    with ctx.db.read() as tx:
        rows = quests.by_activity(tx, limit, after)
    return [_overview(row, _target(ctx, row)) for row in rows]


def overview(ctx: Context, quest_id: str) -> QuestOverview:
    with ctx.db.read() as tx:
        row = quests.get(tx, quest_id)
    return _overview(row, _target(ctx, row))


def status(ctx: Context, quest_id: str, workspace_id: int) -> Status:
    with ctx.db.read() as tx:
        now = state.read(tx, quest_id, workspace_id)
        ledger_bytes = garbage.disk_bytes(tx) + (ctx.db.file.stat().st_size if ctx.db.file else 0)
        unattended = lacks_worker(tx, quest_id)
    here, branches = now.workspaces[workspace_id], summary.occasion(ctx, now, "")
    target = _target(ctx, now.quest)
    attention, notes = needs_attention(now), []
    if unattended:
        attention.append(NO_WORKER)
    if now.quest.summary_error:
        attention.append(now.quest.summary_error)
    if target and target.note:
        notes.append(f"The live summary is {target.path.name}, because {target.note}.")
    if target and not target.path.parent.is_dir():
        attention.insert(0, "The quest's folder is missing. If it moved, run `turnkeep repoint`.")
    return Status(
        **asdict(_overview(now.quest, target)),
        workspace=here.workspace.name,
        sandbox=here.workspace.sandbox,
        outputs=here.workspace.outputs_path,
        branch=branches.branch,
        head=branches.head,
        running=here.running,
        last_turn=here.turns[0] if here.turns else None,
        artifact_count=here.workspace.artifact_count,
        stored_bytes=now.quest.stored_bytes,
        ledger_bytes=ledger_bytes,
        attention=tuple(attention),
        notes=tuple(notes),
    )


def lacks_worker(tx: Tx, quest_id: str) -> bool:
    """Whether the quest has scheduled work, and no worker that can reach it."""
    if not any(
        not each.paused or runs.having(tx, "queued", schedule_id=each.id)
        for each in schedules.of_quest(tx, quest_id)
    ):
        return False
    return not any(
        map(workspaces.active(tx, quest_id).is_reachable_from, workers.alive(tx).values())
    )


def _target(ctx: Context, quest: QuestRow) -> summary_file.Target | None:
    root = summary.local_root(ctx, quest)
    return summary_file.target(root) if root else None


def _overview(quest: QuestRow, target: summary_file.Target | None) -> QuestOverview:
    return QuestOverview(
        id=quest.id,
        name=quest.name,
        goal=quest.goal,
        root=quest.root,
        summary_path=str(target.path) if target else None,
        turn_count=quest.last_turn,
        created_at=quest.created_at,
        active_at=quest.active_at,
    )
