"""Checking that a folder belongs to a quest, and that its captures succeed."""

import os
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path

from turnkeep.agents import hook_scope
from turnkeep.agents.adapters import Level
from turnkeep.context import Context
from turnkeep.model import units
from turnkeep.model.checkup import Finding
from turnkeep.model.headlines import capture_trouble
from turnkeep.model.quests import QuestRow, Workspace
from turnkeep.store import turns
from turnkeep.turns import disabled
from turnkeep.workspaces import git_facts


def missing(quest: QuestRow, workspace: Workspace) -> Finding:
    text = f"The folder {workspace.path} of the quest {quest.name} is missing."
    name = shlex.quote(quest.name)
    fix = f"If it moved, run `turnkeep repoint` there. If not, `turnkeep remove {name}` forgets it."
    return Finding("folder_missing", text, fix)


def opted_out(home: Path, folder: Path) -> Iterator[Finding]:
    if place := disabled.covering(home, folder):
        text = f"Hooks record nothing in {folder}, because `turnkeep disable` was run in {place}."
        yield Finding("folder_disabled", text, f"Run `turnkeep enable` in {folder}.")


def without_hooks(folder: Path) -> Finding:
    text = f"No agent has hooks for {folder}, so prompts there are not recorded as turns."
    return Finding("no_hooks", text, "Run `turnkeep hooks install`.", "note")


def without_quest(folder: Path, levels: Collection[Level]) -> Iterator[Finding]:
    """Explain what the hooks of these levels do in a folder that no quest holds."""
    checkout, fix = git_facts.checkout_of(folder), "Run `turnkeep init` in the project's folder."
    makes_quest = checkout and checkout.top not in (Path("/"), Path.home().resolve())
    if "user" in levels and makes_quest:
        return
    if {"personal", "shared"} & {*levels}:
        yield Finding("no_quest", f"{folder} has hooks, but no quest for them to record in.", fix)
    elif levels:
        text = f"{folder} is in no quest, and user-level hooks make one only in a git repository."
        yield Finding("no_quest", text, fix, "note")


def unmarked(folder: Path, levels: Collection[Level]) -> Iterator[Finding]:
    if {*levels} == {"user"} and not hook_scope.may_have_a_quest(folder):
        text = f"User-level hooks pass over {folder}, since it has neither git nor a summary."
        yield Finding("no_summary", text, "Run `turnkeep summary --refresh`.")


def captures(ctx: Context, quest: QuestRow, workspace: Workspace) -> Iterator[Finding]:
    again = "Remove the cause, and run `turnkeep sync`."
    if workspace.capture_error:
        text = f"The last capture of {workspace.outputs_path} failed. {workspace.capture_error}"
        yield Finding("capture_failed", text, again)
    elif latest := ctx.db.query(turns.latest, workspace.id):
        for text in capture_trouble(latest):
            if latest.capture == "failed":
                yield Finding("capture_failed", text, again)
            else:
                yield Finding("capture_gaps", text, again, "note")
    if quest.stored_bytes >= (limit := ctx.settings.max_quest_bytes):
        text = (
            f"The quest {quest.name} holds over {units.size(limit)} (max_quest_bytes), so its "
            "large files are listed and no longer stored."
        )
        yield Finding("quest_full", text, "Raise that setting, or run `turnkeep forget`.")
    has_rules = os.path.exists(os.path.join(workspace.outputs_path, ".turnkeepignore"))
    if has_rules and workspace.last_capture and not workspace.artifact_count:
        text = f"Nothing in {workspace.outputs_path} is kept, and .turnkeepignore may be why."
        yield Finding("nothing_kept", text, "Run `turnkeep ls --ignored`.", "note")
