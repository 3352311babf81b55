"""What a server needs: tokens, lent slots, and a way to find the workspaces to sweep."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("slots", sa.Column("lent_to", sa.Integer()))
    op.add_column("slots", sa.Column("lent_until", sa.Double()))
    op.add_column("turns", sa.Column("output_bytes", sa.Integer()))
    op.create_index("turns_by_capture", "turns", ["capture"])
    op.add_column("workspaces", sa.Column("due_at", sa.Double()))
    op.create_index("workspaces_by_due", "workspaces", ["due_at"])
    op.create_table(
        "tokens",
        sa.Column("digest", sa.Text(), primary_key=True),
        sa.Column("name", sa.Text()),
        sa.Column("parent", sa.Text(), sa.ForeignKey("tokens.digest", ondelete="CASCADE")),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("quest_id", sa.Text(), sa.ForeignKey("quests.id", ondelete="CASCADE")),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("expires_at", sa.Double()),
    )
    op.create_index("tokens_by_name", "tokens", ["name"], unique=True)
    op.create_index("tokens_by_parent", "tokens", ["parent"])
    op.create_index("tokens_by_expiry", "tokens", ["expires_at"])
