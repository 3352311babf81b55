"""A quest, seen from one of its workspaces. Every method hands its work to the module for it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from turnkeep import registry, tree
from turnkeep.capture import survey
from turnkeep.context import Context
from turnkeep.errors import InvalidInput
from turnkeep.feed.following import Follower
from turnkeep.history import reading
from turnkeep.journal import scopes, status, summary
from turnkeep.model import Artifact, Event, Ignored, Status, Turn
from turnkeep.store import artifacts, events, quests, workspaces
from turnkeep.store.workspaces import Workspace
from turnkeep.tree import AnyPath
from turnkeep.turns import life
from turnkeep.turns.held import HeldTurn
from turnkeep.turns.state import Brief, Ending, parse_outcome


class Quest:
    """One piece of agent work. Get one from `Ledger.quest` or `Ledger.find`."""

    def __init__(self, ctx: Context, workspace: Workspace) -> None:
        self._ctx = ctx
        self._workspace_id = workspace.id
        self.id = workspace.quest_id
        with ctx.db.read() as tx:
            self.name = quests.get(tx, self.id).name

    def __repr__(self) -> str:
        return f"<Quest {self.name}>"

    @property
    def folder(self) -> Path:
        """Where this workspace's turns run."""
        return Path(self._workspace().path)

    @property
    def outputs(self) -> Path:
        """What they are captured from: `folder`, or a subfolder of it."""
        return Path(self._workspace().outputs_path)

    def in_workspace(self, name: str) -> "Quest":
        return Quest(self._ctx, registry.sibling(self._ctx, self.id, name))

    # Turns

    def turn(
        self,
        prompt: str | None = None,
        *,
        ref: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: float | None = None,
    ) -> HeldTurn:
        """A turn, to run as a `with` or `async with` block. However that ends, it is captured."""
        brief = Brief("agent", prompt, ref, metadata or {})
        return HeldTurn(self._ctx, self._workspace_id, brief, wait, self.get_turn)

    def reconcile(
        self,
        *,
        ref: str | None = None,
        outcome: str = "success",
        prompt: str | None = None,
        message: str | None = None,
        error: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Turn:
        """Record a turn that has just ended. Idempotent by `ref`; a failed capture won't raise."""
        brief = Brief("agent", prompt, ref, metadata or {})
        ending = Ending(parse_outcome(outcome), message, error)
        return self.get_turn(life.reconcile(self._ctx, self._workspace_id, brief, ending))

    def sync(self, *, rehash: bool = False, wait: float | None = None) -> Turn | None:
        """Heal, then capture changes as an external turn, which is returned if there were any."""
        index = life.sync(self._ctx, self._workspace_id, rehash=rehash, wait=wait)
        return self.get_turn(index) if index else None

    # Reading

    def turns(self, *, limit: int | None = None) -> list[Turn]:
        """The turns of all the quest's workspaces, newest first."""
        return reading.log(self._ctx, self.id, _checked(limit))

    def get_turn(self, index: int) -> Turn:
        return reading.turn(self._ctx, self.id, index)

    def artifacts(self, *, deleted: bool = False) -> list[Artifact]:
        """The artifacts by name, with the deleted ones too if asked."""
        with self._ctx.db.read() as tx:
            return artifacts.by_name(tx, workspaces.get(tx, self._workspace_id), deleted=deleted)

    def ignored(self) -> list[Ignored]:
        """What is hidden from captures now, and why."""
        workspace = self._workspace()
        return survey.ignored(self._ctx, workspace, scopes.of(self._ctx, workspace))

    def open(self, path: AnyPath, *, turn: int | None = None) -> BinaryIO:
        """A stored file as a seekable stream: its latest version, or that as of `turn`."""
        workspace = self._workspace()
        inside = tree.relative(path, workspace.outputs_path)
        return reading.open_file(self._ctx, workspace, inside, turn)

    def read(self, path: AnyPath, *, turn: int | None = None) -> bytes:
        with self.open(path, turn=turn) as stream:
            return stream.read()

    def events(self, *, after: int = 0, limit: int | None = None) -> list[Event]:
        """The feed so far, oldest first."""
        with self._ctx.db.read() as tx:
            return events.after(tx, self.id, after, _checked(limit))

    def follow(self, *, after: int = 0) -> Follower:
        """The feed without end, for `for` or `async for`."""
        return Follower(self._ctx.db, self._ctx.announcer, self.id, after)

    def status(self) -> Status:
        now = status.status(self._ctx, self.id, self._workspace_id)
        last = now.last_turn and reading.with_changes(self._ctx, self.id, now.last_turn)
        return replace(now, last_turn=last)

    def summary(self) -> str:
        """The summary's text, made from the ledger as it is now."""
        return summary.text(self._ctx, self.id, "read from the ledger")

    def mend_summary(self) -> None:
        """Rewrite the summary file if a crash or a failed write left it behind the ledger."""
        summary.mend(self._ctx, self.id)

    def _workspace(self) -> Workspace:
        with self._ctx.db.read() as tx:
            return workspaces.get(tx, self._workspace_id)


def _checked(limit: int | None) -> int | None:
    if limit is not None and not 0 <= limit < 2**31:
        raise InvalidInput(f"A limit must be from 0 to {2**31 - 1:,}, not {limit}.")
    return limit
