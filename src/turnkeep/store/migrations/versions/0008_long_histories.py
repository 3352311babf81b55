"""Indexing entries by lifetime, and storing once what turn after turn repeats."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    _index_by_lifetime()
    op.create_table(
        "shared_values",
        sa.Column("key", sa.Text(), primary_key=True),
        sa.Column(
            "quest_id", sa.Text(), sa.ForeignKey("quests.id", ondelete="CASCADE"), nullable=False
        ),
        sa.Column("text", sa.Text(), nullable=False),
    )
    op.create_index("shared_values_by_quest", "shared_values", ["quest_id"])
    _move_last_walks()


def _index_by_lifetime() -> None:
    op.drop_index("entries_by_start", "entries")
    op.drop_index("entries_by_end", "entries")
    op.add_column(
        "entries", sa.Column("lifetime", sa.Integer(), nullable=False, server_default="10")
    )
    op.execute(
        "UPDATE entries SET lifetime = length(CAST(until - since AS TEXT)) WHERE until < 2147483647"
    )
    for name, columns, condition in (
        ("entries_by_start", "lifetime, workspace_id, since", "since <> 0"),
        ("entries_by_end", "lifetime, workspace_id, until, folder, name", "until <> 0"),
    ):
        op.execute(f"CREATE INDEX {name} ON entries ({columns}) WHERE {condition}")


def _move_last_walks() -> None:
    owner = sa.ForeignKey("workspaces.id", ondelete="CASCADE")
    op.create_table(
        "last_walks",
        sa.Column("workspace_id", sa.Integer(), owner, primary_key=True, autoincrement=False),
        sa.Column("digest", sa.LargeBinary()),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("git", sa.Text(), nullable=False),
    )
    op.execute(
        "INSERT INTO last_walks (workspace_id, rules, git) "
        "SELECT id, rules, '{}' FROM workspaces WHERE rules IS NOT NULL"
    )
    op.execute("ALTER TABLE workspaces DROP COLUMN rules")
