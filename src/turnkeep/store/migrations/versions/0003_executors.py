"""What the executors need: interrupts, conversations, schedules, runs, approvals and workers."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _required(name: str, type_: Any, *constraints: Any) -> sa.Column[Any]:
    return sa.Column(name, type_, *constraints, nullable=False)


def _quest_id() -> sa.Column[Any]:
    return _required("quest_id", sa.Text(), sa.ForeignKey("quests.id", ondelete="CASCADE"))


def upgrade() -> None:
    op.add_column("turns", sa.Column("interrupt", sa.Text()))
    workspace = sa.ForeignKey("workspaces.id", ondelete="CASCADE")
    op.create_table(
        "conversations",
        sa.Column("workspace_id", sa.Integer(), workspace, primary_key=True),
        sa.Column("agent", sa.Text(), primary_key=True),
        _required("session", sa.Text()),
        _required("turn_index", sa.Integer()),
    )
    op.create_table(
        "schedules",
        sa.Column("id", sa.Text(), primary_key=True),
        _quest_id(),
        sa.Column("workspace", sa.Text()),
        _required("name", sa.Text()),
        _required("cron", sa.Text()),
        _required("timezone", sa.Text()),
        _required("budget_seconds", sa.Double()),
        _required("allow", sa.Text()),
        _required("notify", sa.Text()),
        sa.Column("agent", sa.Text()),
        sa.Column("prompt", sa.Text()),
        sa.Column("command", sa.Text()),
        _required("paused", sa.Boolean()),
        _required("fired_until", sa.Double()),
    )
    op.create_index("schedules_by_name", "schedules", ["quest_id", "name"], unique=True)
    op.create_table(
        "runs",
        sa.Column("number", sa.Integer(), primary_key=True),
        _required("id", sa.Text()),
        _quest_id(),
        sa.Column("schedule_id", sa.Text(), sa.ForeignKey("schedules.id", ondelete="SET NULL")),
        _required("schedule", sa.Text()),
        _required("due_at", sa.Double()),
        _required("status", sa.Text()),
        sa.Column("turn_index", sa.Integer()),
        sa.Column("reason", sa.Text()),
        sa.Column("notify_error", sa.Text()),
        sa.Column("approval_id", sa.Text()),
        sa.Column("session", sa.Text()),
        sa.Column("worker", sa.Text()),
        _required("handovers", sa.Integer()),
        sqlite_autoincrement=True,
    )
    op.create_index("runs_by_id", "runs", ["id"], unique=True)
    op.create_index("runs_by_quest", "runs", ["quest_id", "number"])
    op.create_index("runs_by_schedule", "runs", ["schedule_id", "status"])
    op.create_index("runs_by_status", "runs", ["status"])
    op.create_table(
        "approvals",
        sa.Column("id", sa.Text(), primary_key=True),
        _quest_id(),
        _required("turn_index", sa.Integer()),
        sa.Column("run_id", sa.Text()),
        _required("kind", sa.Text()),
        _required("title", sa.Text()),
        _required("detail", sa.Text()),
        _required("digest", sa.Text()),
        _required("status", sa.Text()),
        _required("created_at", sa.Double()),
    )
    op.create_index("approvals_by_status", "approvals", ["quest_id", "status", "created_at"])
    op.create_table(
        "workers",
        sa.Column("id", sa.Text(), primary_key=True),
        _required("host", sa.Text()),
        _required("process", sa.Text()),
        _required("expires_at", sa.Double()),
    )
