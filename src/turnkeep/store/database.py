"""Connections and transactions. Most of what differs between SQLite and PostgreSQL is here."""

import os
import shutil
import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeAlias, TypeVar, cast

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from turnkeep import extras
from turnkeep.errors import InvalidInput, LedgerBusy, LedgerUnavailable, TurnkeepError
from turnkeep.model.usage import Price
from turnkeep.settings import Settings
from turnkeep.store import database_file
from turnkeep.store.connections import Connections
from turnkeep.store.schema import ledger
from turnkeep.store.unit_of_work import Listeners, UnitOfWork

Tx: TypeAlias = sa.Connection
T = TypeVar("T")
P = ParamSpec("P")

FILE_NAME = "ledger.db"
POSTGRES_SCHEMA = "turnkeep"
_DEFAULT_URL = sa.URL.create("sqlite")
_UNTRANSLATABLE_CHARACTER = "22P05"
_SQLITE_CLOCK = sa.literal_column("((julianday('now') - 2440587.5) * 86400.0)", sa.Double)
_POSTGRES_CLOCK = sa.literal_column("extract(epoch from clock_timestamp())::float8", sa.Double)
_ROWS_PER_INSERT = 500
_ROWS_PER_FETCH = 2000


class Database:
    def __init__(self, settings: Settings, file: Path | None = None) -> None:
        """Use the SQLite `file` if one is given, and otherwise the database in the settings."""
        self.closed = threading.Event()
        self.listeners = Listeners()
        self._busy_seconds = settings.busy_seconds
        url = _url(settings)
        self.file = file or (Path(url.database or "") if url.drivername == "sqlite" else None)
        self.read_only = bool(self.file and database_file.is_read_only(self.file))
        self._remove_copy: Callable[[], object] = lambda: None
        if self.file:
            self.name = self.location = str(self.file)
            if self.file.is_relative_to(settings.home):  # A relative path survives moving the home.
                self.location = str(self.file.relative_to(settings.home))
            self._connections = _sqlite(self.file, settings.busy_seconds, self.read_only)
            self._begin_read = "BEGIN"
            self.note_journal(wal=True)
        else:
            self.name = url.set(drivername="postgresql", query={}).render_as_string()
            host, port = url.query.get("host", url.host), url.query.get("port", url.port)
            self.location = f"postgresql://{host}:{port or 5432}/{url.database or url.username}"
            self._connections = Connections(_postgres(url), None)
            self._begin_read, self._begin_write = _postgres_preambles(settings)
            self._begin_unsynced = self._begin_write
            self.uses_wal = False
        self._engine.update_execution_options(redact=settings.redact, prices=dict(settings.prices))

    @property
    def _engine(self) -> sa.Engine:
        return self._connections.engine

    def read(self) -> AbstractContextManager[Tx]:
        """Open a read transaction, which sees one snapshot of the database."""
        if self.read_only and self._connections.file:
            return self._read_without_locks(self._connections.file)
        return self._transaction(self._begin_read)

    def query(self, read: Callable[Concatenate[Tx, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call one function of the store in a read transaction of its own."""
        with self.read() as tx:
            return read(tx, *args, **kwargs)

    @contextmanager
    def write(self, *, synced: bool = True) -> Iterator[Tx]:
        """Open a write transaction. If the block succeeds, commit and complete its unit of work.

        With `synced=False`, SQLite does not wait for the disk, so a crash of the machine can undo
        the commit until the next synced one. Use that for rows that only matter to running
        processes.
        """
        self.require_writable()
        with self._transaction(self._begin_write if synced else self._begin_unsynced) as tx:
            work = tx.info["unit_of_work"] = UnitOfWork()
            yield tx
        work.complete(self.listeners)

    def require_writable(self) -> None:
        if self.read_only:
            raise LedgerUnavailable(
                f"The ledger is read-only: {self.name} or its folder can't be written. To change "
                "it, make it writable, or use a copy from `turnkeep backup`."
            )

    @contextmanager
    def connect(self) -> Iterator[Tx]:
        try:
            with self._connections.lend() as connection:
                yield connection
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise self.explain(error.orig) from error
        except sa.exc.TimeoutError as error:
            raise LedgerBusy(f"Every connection to {self.name} is in use.") from error

    def note_journal(self, *, wal: bool) -> None:
        """Set how SQLite syncs. Without WAL it always must, or a crash could corrupt the file."""
        self.uses_wal = wal
        # A writer can wait for the lock only if it asks at the start, not when it first writes.
        self._begin_write, self._begin_unsynced = (
            f"PRAGMA synchronous = {level if wal else 'EXTRA'}; BEGIN IMMEDIATE"
            for level in ("FULL", "NORMAL")
        )

    def read_from_copy(self) -> Path:
        """Switch to reading a temporary file, which the caller fills and `close` deletes."""
        import tempfile

        copy = Path(tempfile.mkdtemp(prefix="turnkeep-")).resolve() / "ledger.db"
        self._remove_copy = weakref.finalize(self, _remove_folder, copy.parent, os.getpid())
        self._connections = _sqlite(copy, self._busy_seconds, read_only=True)
        return copy

    def close_idle_connections(self) -> None:
        self._connections.close_idle()

    def close(self) -> None:
        self.closed.set()
        self._connections.close_idle()
        self._remove_copy()

    def explain(self, error: BaseException | None) -> TurnkeepError:
        """Translate an error from the database driver into one for the user."""
        code = getattr(error, "sqlite_errorname", None) or getattr(error, "sqlstate", "")
        if str(code).startswith(("SQLITE_BUSY", "55P03")):
            return LedgerBusy(
                f"The ledger is busy: another process has kept {self.name} locked for over "
                f"{self._busy_seconds:g} s (busy_seconds). Resume or end that process."
            )
        cause = str(error).partition("\n")[0]
        if code == _UNTRANSLATABLE_CHARACTER:
            cause += ". Move the ledger to a UTF8 database with pg_dump."
        return LedgerUnavailable(f"Can't use the ledger's database at {self.name}: {cause}")

    @contextmanager
    def _transaction(self, preamble: str) -> Iterator[Tx]:
        pid = os.getpid()
        with self.connect() as tx:  # This rolls back whatever is not committed.
            tx.begin()
            if not self.file:
                tx.exec_driver_sql(preamble)
            else:
                try:  # Calling the driver directly is faster, and a turn has many transactions.
                    sqlite_connection(tx).executescript(preamble)
                except sqlite3.Error as error:
                    raise self.explain(error) from error
            yield tx
            if os.getpid() == pid:
                tx.commit()

    @contextmanager
    def _read_without_locks(self, file: Path) -> Iterator[Tx]:
        """Read a read-only file, and raise if another user or mount changed it meanwhile."""
        before, locked = _modified(file), bool(database_file.journals(file))
        with self._transaction(self._begin_read) as tx:
            yield tx
        if not locked and _modified(file) != before:
            raise LedgerBusy(f"{self.name} changed while it was being read. Try again.")


def _modified(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return None


def _remove_folder(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _url(settings: Settings) -> sa.URL:
    try:
        url = sa.make_url(settings.database_url) if settings.database_url else _DEFAULT_URL
    except (ArgumentError, ValueError):
        raise InvalidInput("Bad value for database_url: it is not a valid URL.") from None
    if url.drivername == "sqlite":
        return url.set(database=os.path.realpath(settings.home / (url.database or FILE_NAME)))
    return url.set(drivername="postgresql+psycopg")


def _sqlite(file: Path, seconds: float, read_only: bool) -> Connections:
    if read_only:
        # Connect anew each time, since the way to read depends on whether a writer is active.
        creator = partial(database_file.connect_read_only, file, seconds)
        engine = sa.create_engine(_DEFAULT_URL, creator=creator, poolclass=sa.NullPool)
    else:
        engine = sa.create_engine(
            _DEFAULT_URL,
            creator=partial(database_file.connect, file, seconds),
            poolclass=sa.QueuePool,
            max_overflow=-1,
            # A write empties the page cache of every other connection, so reuse the latest one.
            pool_use_lifo=True,
        )
    return Connections(engine, file)


def _postgres(url: sa.URL) -> sa.Engine:
    try:
        return sa.create_engine(
            # In a SQL_ASCII database, psycopg would otherwise give bytes for text.
            url.set(query={"connect_timeout": "10", **url.query, "client_encoding": "utf8"}),
            pool_pre_ping=True,
            max_overflow=15,
            # A plan that was prepared while a table was nearly empty would keep scanning all of it.
            connect_args={"prepare_threshold": None},
        )
    except ImportError:
        raise LedgerUnavailable(extras.missing("postgres", "PostgreSQL")) from None


def _postgres_preambles(settings: Settings) -> tuple[str, str]:
    # Set per transaction and not per session, so that they hold behind a connection pooler.
    search_path = f"SET LOCAL search_path = {POSTGRES_SCHEMA}"
    patience = max(round(settings.busy_seconds * 1000), 2)
    return (
        f"SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; {search_path}",
        # A frozen writer is disconnected before those who wait for its locks time out.
        f"{search_path}; SET LOCAL lock_timeout = {patience}; "
        f"SET LOCAL idle_in_transaction_session_timeout = {patience // 2}",
    )


def is_sqlite(tx: Tx) -> bool:
    return tx.dialect.name == "sqlite"


def redacts(tx: Tx) -> bool:
    """Return the `redact` setting, which says whether to mask secrets in new rows."""
    return bool(tx.get_execution_options().get("redact", True))


def prices(tx: Tx) -> Mapping[str, Price]:
    """Return the `prices` setting, which applies whenever a turn is read."""
    found: Mapping[str, Price] = tx.get_execution_options().get("prices", {})
    return found


def sqlite_connection(tx: Tx) -> sqlite3.Connection:
    return cast(sqlite3.Connection, tx.connection.driver_connection)


def clock(tx: Tx) -> sa.ColumnElement[float]:
    """Return SQL for the database's time in seconds, which is the same for all hosts."""
    return _SQLITE_CLOCK if is_sqlite(tx) else _POSTGRES_CLOCK


def lock_ledger(tx: Tx, *, shared: bool = False) -> None:
    """Lock the ledger's row until the commit. SQLite has one writer, so it needs no lock."""
    if not is_sqlite(tx):
        tx.execute(sa.select(ledger).with_for_update(read=shared))


def execute_many(tx: Tx, sql: str, rows: Sequence[tuple[Any, ...]]) -> None:
    """Run `sql`, with `?` for its parameters, once per row. It skips SQLAlchemy Core for speed."""
    if rows:
        tx.exec_driver_sql(sql if is_sqlite(tx) else sql.replace("?", "%s"), list(rows))


def fetch(tx: Tx, sql: str, parameters: Sequence[object]) -> Iterator[Any]:
    """Run a query with `?` for its parameters, and return the driver's unconverted rows."""
    rows = tx.exec_driver_sql(sql if is_sqlite(tx) else sql.replace("?", "%s"), tuple(parameters))
    return chain.from_iterable(rows.partitions(_ROWS_PER_FETCH))


def marks(values: Sized) -> str:
    return ",".join("?" * len(values))


def insert_many(
    tx: Tx, table: sa.Table, rows: Sequence[tuple[Any, ...]], on_conflict: str = ""
) -> None:
    """Insert rows that hold all of a table's columns, in order."""
    names = table.columns.keys()
    into = f"INTO {table.name} ({', '.join(names)})"
    # Every statement releases the GIL and must wait for it, so give SQLite many rows in each.
    together = len(rows) - len(rows) % _ROWS_PER_INSERT if is_sqlite(tx) else 0
    for group in batches(rows[:together], _ROWS_PER_INSERT):
        select, parameters = _selecting(table, group)
        # OR FAIL avoids a journal for each statement. An error rolls back the transaction anyway.
        tx.exec_driver_sql(f"INSERT OR FAIL {into} {select} {on_conflict}", parameters)
    execute_many(tx, f"INSERT {into} VALUES ({marks(names)}) {on_conflict}", rows[together:])


def _selecting(table: sa.Table, rows: Sequence[tuple[Any, ...]]) -> tuple[str, tuple[Any, ...]]:
    """Build a SQLite query that yields `rows`. Binding is slow, so shared values bind once."""
    terms, shared = [], []
    varying: list[Sequence[Any]] = []
    for column, values in zip(table.columns, zip(*rows, strict=True), strict=True):
        if values.count(values[0]) == len(values):
            shared.append(values[0])
            terms.append("?")
        else:
            # sqlite3 binds a bytearray directly, but looks for an adapter for each `bytes`.
            binary = isinstance(column.type, sa.LargeBinary)
            varying.append([v and bytearray(v) for v in values] if binary else values)
            terms.append(f"column{len(varying)}")
    tuples = ",".join([f"({marks(varying)})"] * len(rows))
    # Without a WHERE, an ON CONFLICT after this would be read as part of a join.
    query = f"SELECT {', '.join(terms)} FROM (VALUES {tuples}) WHERE true"
    return query, (*shared, *chain.from_iterable(zip(*varying, strict=True)))


def batches(items: Sequence[T], size: int = 1000) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def file_problems(tx: Tx) -> Iterator[str]:
    """Yield the problems that SQLite's own check finds in the database file."""
    if is_sqlite(tx):
        findings = tx.exec_driver_sql("PRAGMA quick_check(10)").scalars()
        yield from (f"SQLite reports: {each}." for each in findings if each != "ok")
