"""What `turnkeep doctor` and `turnkeep daemon status` report."""

from dataclasses import dataclass
from typing import Literal

from turnkeep.model import Model


@dataclass(frozen=True)
class Finding(Model):
    """Something that keeps work from being recorded (a problem), or that may do so (a note)."""

    kind: str
    text: str
    fix: str
    severity: Literal["problem", "note"] = "problem"
    quest: str | None = None
    agent: str | None = None


@dataclass(frozen=True)
class HooksFile(Model):
    """A settings file that has turnkeep's hooks. `level` is personal, shared or user."""

    agent: str
    level: str
    path: str


@dataclass(frozen=True)
class QuestSize(Model):
    name: str
    root: str | None
    stored_bytes: int


@dataclass(frozen=True)
class Checkup(Model):
    """The state of the hooks, the ledger and its disk. A size is null if it is unknown."""

    ledger: str
    problems: tuple[Finding, ...]
    notes: tuple[Finding, ...]
    hooks: tuple[HooksFile, ...]
    # Every quest of the ledger, largest first.
    quests: tuple[QuestSize, ...]
    ledger_bytes: int | None
    free_bytes: int | None


@dataclass(frozen=True)
class DaemonStatus(Model):
    """The resident process. Its pid is null if there is none, or it is outside this container."""

    running: bool
    pid: int | None
    responding: bool
