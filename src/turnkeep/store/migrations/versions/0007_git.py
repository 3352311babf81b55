"""Git facts, marks on changes, and quests that user-level hooks made."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("quests", sa.Column("automatic", sa.Boolean()))
    op.add_column("workspaces", sa.Column("git", sa.Text()))
    op.add_column("turns", sa.Column("git", sa.Text()))
    op.add_column("turns", sa.Column("overview", sa.Text()))
    op.add_column("turns", sa.Column("undone_by", sa.Integer()))
    op.add_column("entries", sa.Column("marks", sa.Integer()))
    op.add_column("entries", sa.Column("end_marks", sa.Integer()))
