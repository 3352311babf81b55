"""The first schema."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "chunks",
        sa.Column("file", sa.LargeBinary(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("file", "position"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "leases",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ledger", sa.Column("id", sa.Text(), nullable=False), sa.PrimaryKeyConstraint("id")
    )
    op.create_table(
        "objects",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("lease", sa.Integer(), nullable=False),
        sa.Column("pack_id", sa.Integer()),
        sa.Column("frame_offset", sa.Integer()),
        sa.Column("frame_size", sa.Integer()),
        sa.Column("start", sa.Integer()),
        sa.Column("weight", sa.Integer(), nullable=False),
        sa.Column("damaged", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "packs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("object_count", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "quests",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("goal", sa.Text()),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("root", sa.LargeBinary()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("active_at", sa.Double(), nullable=False),
        sa.Column("last_turn", sa.Integer(), nullable=False),
        sa.Column("last_seq", sa.BigInteger(), nullable=False),
        sa.Column("stored_bytes", sa.BigInteger(), nullable=False),
        sa.Column("summary_error", sa.Text()),
        sa.Column("active_workspace_id", sa.Integer()),
        sa.Column("head_workspace_id", sa.Integer()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("quests_by_activity", "quests", ["active_at"])
    op.create_index("quests_by_name", "quests", ["name"], unique=True)
    op.create_table(
        "events",
        sa.Column("quest_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["quest_id"], ["quests.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("quest_id", "seq"),
    )
    op.create_table(
        "forgotten",
        sa.Column("quest_id", sa.Text(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["quest_id"], ["quests.id"], ondelete="CASCADE"),
    )
    op.create_index("forgotten_by_quest", "forgotten", ["quest_id"])
    op.create_table(
        "workspaces",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("quest_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("outputs", sa.LargeBinary(), nullable=False),
        sa.Column("place", sa.LargeBinary(), nullable=False),
        sa.Column("last_capture", sa.Integer(), nullable=False),
        sa.Column("artifact_count", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.LargeBinary()),
        sa.Column("device", sa.Text()),
        sa.Column("rules", sa.Text()),
        sa.Column("capture_error", sa.Text()),
        sa.ForeignKeyConstraint(["quest_id"], ["quests.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("workspaces_by_name", "workspaces", ["quest_id", "name"], unique=True)
    op.create_index("workspaces_by_place", "workspaces", ["place"], unique=True)
    op.create_table(
        "artifacts",
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("turn_index", sa.Integer(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("stored", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace_id", "name"),
    )
    op.create_index(
        "artifacts_by_turn", "artifacts", ["workspace_id", "state", "turn_index", "name"]
    )
    op.create_table(
        "captures",
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("turn_index", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("gaps", sa.Text(), nullable=False),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("revealed", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace_id", "number"),
    )
    op.create_index("captures_by_turn", "captures", ["workspace_id", "turn_index", "number"])
    op.create_table(
        "entries",
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("folder", sa.LargeBinary(), nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.Column("since", sa.Integer(), nullable=False),
        sa.Column("until", sa.Integer(), nullable=False),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("executable", sa.Boolean(), nullable=False),
        sa.Column("target", sa.LargeBinary()),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("unstable", sa.Boolean(), nullable=False),
        sa.Column("stamp", sa.LargeBinary()),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace_id", "folder", "name", "since"),
    )
    op.create_index("entries_by_end", "entries", ["workspace_id", "until", "folder", "name"])
    op.create_index("entries_by_start", "entries", ["workspace_id", "since"])
    op.create_table(
        "records",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("quest_id", sa.Text(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("section", sa.Text(), nullable=False),
        sa.Column("ordinal", sa.Integer(), nullable=False),
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("turn_index", sa.Integer()),
        sa.Column("branch", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("superseded_by", sa.Text()),
        sa.Column("fingerprint", sa.LargeBinary(), nullable=False),
        sa.Column("headline", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["quest_id"], ["quests.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("number"),
        sqlite_autoincrement=True,
    )
    op.create_index("records_by_id", "records", ["quest_id", "id"], unique=True)
    op.create_index("records_by_kind", "records", ["quest_id", "kind", "number"])
    op.create_index("records_by_section", "records", ["quest_id", "section", "ordinal"])
    op.create_index("records_in_order", "records", ["quest_id", "number"])
    op.create_table(
        "signatures",
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("folder", sa.LargeBinary(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("signature", sa.Text(), nullable=False),
        sa.Column("capture", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace_id", "folder"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "slots",
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("token", sa.BigInteger(), nullable=False),
        sa.Column("holder", sa.Text()),
        sa.Column("capturing", sa.Boolean(), nullable=False),
        sa.Column("expires_at", sa.Double()),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("workspace_id"),
    )
    op.create_table(
        "turns",
        sa.Column("quest_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.Column("capture", sa.Text(), nullable=False),
        sa.Column("capture_error", sa.Text()),
        sa.Column("gaps", sa.Text(), nullable=False),
        sa.Column("gap_count", sa.Integer(), nullable=False),
        sa.Column("uncertain", sa.Text()),
        sa.Column("thinned", sa.Boolean(), nullable=False),
        sa.Column("warnings", sa.Text(), nullable=False),
        sa.Column("change_counts", sa.Text(), nullable=False),
        sa.Column("ref", sa.Text()),
        sa.Column("prompt", sa.Text()),
        sa.Column("message", sa.Text()),
        sa.Column("error", sa.Text()),
        sa.Column("exit_code", sa.Integer()),
        sa.Column("metadata", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text()),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("ended_at", sa.Double()),
        sa.ForeignKeyConstraint(["quest_id"], ["quests.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["workspace_id"], ["workspaces.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("quest_id", "number"),
    )
    op.create_index("turns_by_ref", "turns", ["workspace_id", "ref"])
    op.create_index("turns_by_workspace", "turns", ["workspace_id", "number"])
    op.create_table(
        "evidence",
        sa.Column("record", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("quest_id", sa.Text(), nullable=False),
        sa.Column("workspace_id", sa.Integer(), nullable=False),
        sa.Column("place", sa.LargeBinary(), nullable=False),
        sa.Column("path", sa.LargeBinary(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("stale", sa.Boolean(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("forgotten", sa.Boolean(), nullable=False),
        sa.Column("unchecked_since", sa.BigInteger()),
        sa.ForeignKeyConstraint(["record"], ["records.number"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("record", "position"),
    )
    op.create_index("evidence_by_path", "evidence", ["workspace_id", "place", "stale", "digest"])
    op.create_index("evidence_to_check", "evidence", ["workspace_id", "unchecked_since"])
    op.create_index("evidence_to_show", "evidence", ["quest_id", "stale", "retired", "record"])
    op.execute(sa.text("INSERT INTO ledger (id) VALUES (:id)").bindparams(id=secrets.token_hex(8)))
    for statement in _FULL_TEXT[op.get_bind().dialect.name]:
        op.execute(statement)


_FULL_TEXT = {
    "sqlite": [
        """CREATE VIRTUAL TABLE record_words USING fts5(
            words, content='records', content_rowid='number', tokenize='ascii')""",
        """CREATE TRIGGER record_words_add AFTER INSERT ON records BEGIN
            INSERT INTO record_words (rowid, words) VALUES (new.number, new.words); END""",
        """CREATE TRIGGER record_words_remove AFTER DELETE ON records BEGIN
            INSERT INTO record_words (record_words, rowid, words)
            VALUES ('delete', old.number, old.words); END""",
    ],
    "postgresql": [
        """CREATE INDEX record_words ON records
            USING gin (array_to_tsvector(string_to_array(words, ' ')))""",
    ],
}
