"""Workspaces, and finding the one that holds a folder."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from turnkeep.errors import NotFound
from turnkeep.store.database import Tx
from turnkeep.store.schema import quests, slots, workspaces

MAIN = "main"


@dataclass(frozen=True)
class Workspace:
    id: int
    quest_id: str
    name: str
    host: str
    path: str
    outputs: str
    last_capture: int
    artifact_count: int
    fingerprint: bytes | None
    device: str | None
    capture_error: str | None

    @property
    def outputs_path(self) -> str:
        return os.path.join(self.path, self.outputs) if self.outputs else self.path


_SELECT = sa.select(*(workspaces.c[each.name] for each in fields(Workspace)))
_BY_ID = _SELECT.where(workspaces.c.id == sa.bindparam("id"))
_OF_QUEST = _SELECT.where(workspaces.c.quest_id == sa.bindparam("id")).order_by(workspaces.c.id)
_ACTIVE = _SELECT.join(quests, quests.c.active_workspace_id == workspaces.c.id).where(
    quests.c.id == sa.bindparam("id")
)


def add(tx: Tx, quest_id: str, *, name: str, host: str, path: str, outputs: str) -> Workspace:
    values = {"quest_id": quest_id, "name": name, "outputs": outputs, **_location(host, path)}
    workspace_id = tx.execute(sa.insert(workspaces).returning(workspaces.c.id), values).scalar_one()
    tx.execute(sa.insert(slots), {"workspace_id": workspace_id})
    return get(tx, workspace_id)


def get(tx: Tx, workspace_id: int) -> Workspace:
    if row := tx.execute(_BY_ID, {"id": workspace_id}).first():
        return Workspace(*row)
    raise NotFound("The quest has been removed from the ledger.")


def active(tx: Tx, quest_id: str) -> Workspace:
    if row := tx.execute(_ACTIVE, {"id": quest_id}).first():
        return Workspace(*row)
    raise NotFound("The quest has been removed from the ledger.")


def of_quest(tx: Tx, quest_id: str) -> list[Workspace]:
    """The quest's workspaces, the main one first."""
    return [Workspace(*row) for row in tx.execute(_OF_QUEST, {"id": quest_id})]


def nearest(tx: Tx, host: str, paths: Sequence[str]) -> Workspace | None:
    """Of the workspaces at any of `paths`, the one with the longest path."""
    query = _SELECT.where(workspaces.c.place.in_([_place(host, path) for path in paths]))
    found = (Workspace(*row) for row in tx.execute(query))
    return max(found, key=lambda workspace: len(workspace.path), default=None)


def rules(tx: Tx, workspace_id: int) -> dict[str, Any] | None:
    query = sa.select(workspaces.c.rules).where(workspaces.c.id == workspace_id)
    found: dict[str, Any] | None = tx.execute(query).scalar()
    return found


def update(tx: Tx, workspace_id: int, **values: Any) -> None:
    tx.execute(sa.update(workspaces).where(workspaces.c.id == workspace_id), values)


def move(tx: Tx, workspace_id: int, host: str, path: str) -> None:
    update(tx, workspace_id, **_location(host, path), fingerprint=None, device=None)


def _location(host: str, path: str) -> dict[str, Any]:
    return {"host": host, "path": path, "place": _place(host, path)}


def _place(host: str, path: str) -> bytes:
    return hashlib.sha256(os.fsencode(f"{host}\0{path}")).digest()
