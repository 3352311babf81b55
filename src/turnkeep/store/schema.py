"""The tables. `docs/storage.md` explains them; a test holds that the migrations add up to them."""

import json
import os
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

from turnkeep import names

# The `until` of an entry that is still current.
CURRENT = 2**31 - 1


class Prose(TypeDecorator[str]):
    """Text from users and agents, which may hold what PostgreSQL refuses."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else names.storable(value)


class FilePath(TypeDecorator[str]):
    """A path, kept as the bytes that the file system knows it by."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> bytes | None:
        return None if value is None else os.fsencode(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        return None if value is None else os.fsdecode(value)


class Json(TypeDecorator[Any]):
    """JSON as ASCII text, since `jsonb` refuses NUL and the surrogates of undecodable names."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


class Moment(TypeDecorator[datetime]):
    """A time, as seconds since 1970."""

    impl = Double
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> float | None:
        return None if value is None else value.timestamp()

    def process_result_value(self, value: float | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


def _required(name: str, type_: Any, default: object = None) -> Column[Any]:
    return Column(name, type_, nullable=False, default=default)


def _quest_id(*, primary_key: bool = True) -> Column[Any]:
    owner = ForeignKey("quests.id", ondelete="CASCADE")
    return Column("quest_id", Text, owner, nullable=False, primary_key=primary_key)


def _workspace_id(*, primary_key: bool = True) -> Column[Any]:
    owner = ForeignKey("workspaces.id", ondelete="CASCADE")
    return Column("workspace_id", Integer, owner, nullable=False, primary_key=primary_key)


# Only tables with no index but their key are WITHOUT ROWID. On any other, SQLite's planner prefers
# scanning the key to using the index.
metadata = MetaData()

# One row. Writers of objects lock it shared, and whoever removes objects locks it exclusively.
ledger = Table("ledger", metadata, Column("id", Text, primary_key=True))

quests = Table(
    "quests",
    metadata,
    Column("id", Text, primary_key=True),
    _required("name", Prose),
    Column("goal", Prose),
    _required("host", Text),
    Column("root", FilePath),
    _required("created_at", Moment),
    _required("active_at", Moment),
    _required("last_turn", Integer, 0),
    _required("last_seq", BigInteger, 0),
    _required("stored_bytes", BigInteger, 0),
    Column("summary_error", Prose),
    Column("active_workspace_id", Integer),
    Column("head_workspace_id", Integer),
    Index("quests_by_name", "name", unique=True),
    Index("quests_by_activity", "active_at"),
)

workspaces = Table(
    "workspaces",
    metadata,
    Column("id", Integer, primary_key=True),
    _quest_id(primary_key=False),
    _required("name", Prose),
    _required("host", Text),
    _required("path", FilePath),
    _required("outputs", FilePath),
    # A hash of the host and folder that it is found by: a path may be too long to index.
    _required("place", LargeBinary),
    _required("last_capture", Integer, 0),
    _required("artifact_count", Integer, 0),
    # The rules and limits of the last capture, hashed, and the device that the outputs were on.
    Column("fingerprint", LargeBinary),
    Column("device", Text),
    # What the last walk hid, even if it found no change and so left no capture.
    Column("rules", Json),
    Column("capture_error", Prose),
    Index("workspaces_by_name", "quest_id", "name", unique=True),
    Index("workspaces_by_place", "place", unique=True),
    sqlite_autoincrement=True,
)

slots = Table(
    "slots",
    metadata,
    _workspace_id(),
    _required("token", BigInteger, 0),
    Column("holder", Json),
    _required("capturing", Boolean, False),
    Column("expires_at", Double),
)

turns = Table(
    "turns",
    metadata,
    _quest_id(),
    Column("number", Integer, primary_key=True),
    _workspace_id(primary_key=False),
    _required("kind", Text),
    Column("outcome", Text),
    _required("capture", Text, "pending"),
    Column("capture_error", Prose),
    _required("gaps", Json, ()),
    _required("gap_count", Integer, 0),
    Column("uncertain", Prose),
    _required("thinned", Boolean, False),
    _required("warnings", Json, ()),
    _required("change_counts", Json, {}),
    Column("ref", Prose),
    Column("prompt", Prose),
    Column("message", Prose),
    Column("error", Prose),
    Column("exit_code", Integer),
    _required("metadata", Json, {}),
    Column("agent", Json),
    _required("started_at", Moment),
    Column("ended_at", Moment),
    Index("turns_by_workspace", "workspace_id", "number"),
    Index("turns_by_ref", "workspace_id", "ref"),
)

captures = Table(
    "captures",
    metadata,
    _workspace_id(),
    Column("number", Integer, primary_key=True),
    _required("turn_index", Integer),
    _required("at", Moment),
    _required("gaps", Json),
    _required("rules", Json),
    # Paths that are new to the index, but may be old: the walk before this one hid them.
    _required("revealed", Json),
    Index("captures_by_turn", "workspace_id", "turn_index", "number"),
)

# A version of a path, which holds for the captures in `since <= number < until`.
entries = Table(
    "entries",
    metadata,
    _workspace_id(),
    Column("folder", LargeBinary, primary_key=True),
    Column("name", LargeBinary, primary_key=True),
    Column("since", Integer, primary_key=True),
    _required("until", Integer),
    _required("hidden", Boolean),
    _required("path", LargeBinary),
    _required("kind", Text),
    _required("size", BigInteger),
    _required("digest", LargeBinary),
    _required("executable", Boolean),
    Column("target", LargeBinary),
    _required("content", Text),
    _required("unstable", Boolean),
    Column("stamp", LargeBinary),
    Index("entries_by_start", "workspace_id", "since"),
    Index("entries_by_end", "workspace_id", "until", "folder", "name"),
)

signatures = Table(
    "signatures",
    metadata,
    _workspace_id(),
    Column("folder", LargeBinary, primary_key=True),
    _required("path", LargeBinary),
    _required("signature", Text),
    _required("capture", Integer),
    sqlite_with_rowid=False,
)

artifacts = Table(
    "artifacts",
    metadata,
    _workspace_id(),
    Column("name", FilePath, primary_key=True),
    _required("state", Text),
    _required("kind", Text),
    _required("type", Text),
    _required("version", Integer),
    _required("turn_index", Integer),
    _required("size", BigInteger),
    _required("digest", LargeBinary),
    _required("stored", Boolean),
    Index("artifacts_by_turn", "workspace_id", "state", "turn_index", "name"),
)

events = Table(
    "events",
    metadata,
    _quest_id(),
    Column("seq", BigInteger, primary_key=True),
    _required("type", Text),
    _required("at", Moment),
    _required("data", Json),
)

# The full-text index on `words` differs by database, and is in the migration alone.
records = Table(
    "records",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    _quest_id(primary_key=False),
    _required("id", Prose),
    _required("kind", Text),
    _required("section", Text),
    _required("ordinal", Integer),
    _workspace_id(primary_key=False),
    Column("turn_index", Integer),
    Column("branch", Prose),
    _required("created_at", Moment),
    Column("superseded_by", Text),
    _required("fingerprint", LargeBinary),
    _required("headline", Prose),
    _required("content", Json),
    _required("words", Text),
    Index("records_by_id", "quest_id", "id", unique=True),
    Index("records_in_order", "quest_id", "number"),
    Index("records_by_kind", "quest_id", "kind", "number"),
    Index("records_by_section", "quest_id", "section", "ordinal"),
    sqlite_autoincrement=True,
)

evidence = Table(
    "evidence",
    metadata,
    Column(
        "record", BigInteger, ForeignKey("records.number", ondelete="CASCADE"), primary_key=True
    ),
    Column("position", Integer, primary_key=True),
    _required("quest_id", Text),
    _required("workspace_id", Integer),
    _required("place", LargeBinary),
    _required("path", FilePath),
    _required("digest", LargeBinary),
    _required("size", BigInteger),
    _required("stale", Boolean, False),
    # Its record was superseded, so its staleness needs no attention.
    _required("retired", Boolean, False),
    _required("forgotten", Boolean, False),
    Column("unchecked_since", BigInteger),
    Index("evidence_by_path", "workspace_id", "place", "stale", "digest"),
    Index("evidence_to_check", "workspace_id", "unchecked_since"),
    Index("evidence_to_show", "quest_id", "stale", "retired", "record"),
)

forgotten = Table(
    "forgotten",
    metadata,
    _quest_id(primary_key=False),
    _required("path", FilePath),
    _required("digest", LargeBinary),
    _required("size", BigInteger),
    Index("forgotten_by_quest", "quest_id"),
)

leases = Table(
    "leases",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("holder", Json),
    _required("expires_at", Double),
    sqlite_autoincrement=True,
)

packs = Table(
    "packs",
    metadata,
    Column("id", Integer, primary_key=True),
    _required("name", Text),
    _required("size", BigInteger),
    _required("object_count", Integer),
    sqlite_autoincrement=True,
)

# Where an object's bytes are. One with no pack is a large file, made of `chunks`.
objects = Table(
    "objects",
    metadata,
    Column("digest", LargeBinary, primary_key=True),
    _required("size", BigInteger),
    _required("lease", Integer),
    Column("pack_id", Integer),
    Column("frame_offset", Integer),
    Column("frame_size", Integer),
    Column("start", Integer),
    # Its share of the frame's compressed bytes.
    _required("weight", Integer),
    # Set by `verify`. The next writer that has these bytes stores them again.
    _required("damaged", Boolean),
    sqlite_with_rowid=False,
)

chunks = Table(
    "chunks",
    metadata,
    Column("file", LargeBinary, primary_key=True),
    Column("position", BigInteger, primary_key=True),
    _required("digest", LargeBinary),
    sqlite_with_rowid=False,
)
