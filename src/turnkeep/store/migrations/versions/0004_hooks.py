"""What agents' hooks need: turns that nobody holds, and when each hook last fired."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("turns", sa.Column("conversation", sa.Text()))
    op.create_index("turns_pending", "turns", ["workspace_id", "capture"])
    op.add_column(
        "approvals", sa.Column("in_agent", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    workspace = sa.ForeignKey("workspaces.id", ondelete="CASCADE")
    op.create_table(
        "hooks",
        sa.Column("workspace_id", sa.Integer(), workspace, primary_key=True),
        sa.Column("agent", sa.Text(), primary_key=True),
        sa.Column("installed_at", sa.Double()),
        sa.Column("fired_at", sa.Double()),
    )
