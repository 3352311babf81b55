"""An open ledger's settings, database, object store and watchers, as one object."""

import socket
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from turnkeep import invocation
from turnkeep.feed.followers import Announcer
from turnkeep.feed.redis_relay import Relay
from turnkeep.locks import file_lock
from turnkeep.settings import Settings
from turnkeep.store import startup
from turnkeep.store.database import Database
from turnkeep.store.objects import Objects
from turnkeep.store.packs import pack_store
from turnkeep.store.unit_of_work import Listeners
from turnkeep.workspaces import helper_process, mounts, sandboxes
from turnkeep.workspaces.interfaces import Sandbox
from turnkeep.workspaces.watcher_pool import WatcherPool

# Called with the bytes that a capture has copied, and the bytes that it has to copy in all.
Progress = Callable[[int, int], object]


@dataclass
class Meters:
    """Callbacks for the metrics that a server exports."""

    turn_ended: Callable[[float], object] = lambda seconds: None
    capture_failed: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Context:
    id: str
    settings: Settings
    db: Database
    objects: Objects
    announcer: Announcer
    watches: WatcherPool
    # The name of the host whose folders this process can reach.
    host: str
    progress: Progress | None
    sandbox_kinds: sandboxes.Kinds
    meters: Meters = field(default_factory=Meters)

    @classmethod
    def open(
        cls,
        settings: Settings,
        progress: Progress | None,
        sandbox_kinds: sandboxes.Kinds,
        refresh_summary: Callable[["Context", str, str, int | None], object],
    ) -> "Context":
        """Open the ledger. `refresh_summary` is passed in, since the summary is a higher layer."""
        db = Database(settings)
        try:
            ledger_id = startup.prepare(db, settings, mounts.may_be_shared)
            packs = pack_store(settings, ledger_id)
            relay = Relay(settings.redis_url, ledger_id) if settings.redis_url else None
        except BaseException:
            db.close()
            raise
        # An embedded ledger has one host, whatever a laptop calls itself on today's network.
        host = "" if db.file else settings.host_name or socket.gethostname()
        parts = Objects(db, packs), Announcer(relay), WatcherPool(settings)
        ctx = cls(ledger_id, settings, db, *parts, host, progress, sandbox_kinds)
        db.listeners = Listeners(ctx.announcer.announce, partial(refresh_summary, ctx))
        return ctx

    @property
    def scratch(self) -> Path:
        """The folder where captures copy a database to merge it with its journal."""
        return self.settings.home / "scratch"

    def summary_lock(self, quest_id: str) -> AbstractContextManager[None]:
        """Return the lock to hold while changing a quest's summary file."""
        return file_lock(self.settings.home / "locks" / quest_id, self.settings.busy_seconds)

    def close(self) -> None:
        self.watches.close()
        helper_process.end_idle()
        self.db.close()
        if self.announcer.relay:
            self.announcer.relay.close()

    def sandbox_at(self, url: str) -> Sandbox:
        invocation.require_own_process()  # Reaching a sandbox takes the caller's credentials.
        return sandboxes.sandbox_at(url, self.sandbox_kinds)
