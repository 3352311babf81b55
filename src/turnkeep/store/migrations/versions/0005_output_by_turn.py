"""Finding a turn's output in the feed."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("events", sa.Column("output_of", sa.Integer()))
    connection = op.get_bind()
    outputs = sa.text("SELECT quest_id, seq, data FROM events WHERE type = 'agent_output'")
    mark = sa.text("UPDATE events SET output_of = :turn WHERE quest_id = :quest AND seq = :seq")
    if marks := [
        {"quest": quest, "seq": seq, "turn": json.loads(data)["turn_index"]}
        for quest, seq, data in connection.execute(outputs)
    ]:
        connection.execute(mark, marks)
    op.create_index("events_by_output", "events", ["quest_id", "output_of", "seq"])
