"""Where a quest stands, read in a fixed number of indexed queries for each workspace."""

from dataclasses import dataclass

from turnkeep.model import Artifact, Turn
from turnkeep.processes import Process
from turnkeep.store import artifacts, quests, slots, turns, workspaces
from turnkeep.store.database import Tx
from turnkeep.store.quests import QuestRow
from turnkeep.store.workspaces import Workspace

RECENT_TURNS = 8
DELIVERABLES = 15


@dataclass(frozen=True)
class WorkspaceState:
    workspace: Workspace
    held: bool
    # Newest first.
    turns: list[Turn]
    artifacts: list[Artifact]
    # The agent of a turn whose holder is gone, if it still runs.
    stray_agent: Process | None

    @property
    def running(self) -> bool:
        return self.held and bool(self.turns) and self.turns[0].capture == "pending"


@dataclass(frozen=True)
class QuestState:
    quest: QuestRow
    workspaces: list[WorkspaceState]


def read(tx: Tx, quest_id: str) -> QuestState:
    quest = quests.get(tx, quest_id)
    return QuestState(quest, [_read(tx, each) for each in workspaces.of_quest(tx, quest_id)])


def _read(tx: Tx, workspace: Workspace) -> WorkspaceState:
    recent = turns.of_workspace(tx, workspace.id, RECENT_TURNS)
    held = slots.get(tx, workspace.id).is_held()
    orphans = (
        turns.agent(tx, workspace.quest_id, turn.index)
        for turn in recent
        if turn.outcome == "abandoned" or (turn.outcome is None and not held)
    )
    stray = next((agent for agent in orphans if agent and agent.is_running()), None)
    newest = artifacts.newest(tx, workspace, DELIVERABLES)
    return WorkspaceState(workspace, held, recent, newest, stray)
