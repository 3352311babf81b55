"""GitHub Copilot CLI. It runs a project's hooks for Claude Code as well as its own."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep import invocation
from turnkeep.agents import adapters
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Obstacle, Table

if TYPE_CHECKING:
    from turnkeep.agents.hook_command import HookCommand
    from turnkeep.agents.installed_hooks import InstalledHooks
    from turnkeep.agents.settings_editor import SettingsEditor

# Under these names, unlike its own in camel case, Copilot sends payloads that name their event.
# Its PermissionRequest is left out, since that comes even for what is allowed without asking.
_EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "SessionEnd": "session_end",
    "UserPromptSubmit": "begin",
    "PostToolUse": "checkpoint",
    "PostToolUseFailure": "checkpoint",
    "Notification": "permission",
    "SubagentStop": "subagent_end",
    "Stop": "finish",
}
_HOOKS_FILES: Mapping[Level, str] = {
    "personal": ".github/hooks/turnkeep.local.json",
    "shared": ".github/hooks/turnkeep.json",
    "user": "hooks/turnkeep.json",
}
_SETTINGS = (".github/copilot/settings.local.json", ".github/copilot/settings.json")


class CopilotCli(Adapter):
    events = _EVENTS
    programs = ("copilot",)
    hooks_files = _HOOKS_FILES
    server_file = ".github/mcp.json"
    reads_repository_top = True
    next_step = (
        "Start Copilot CLI in {folder} and trust the folder. Until then, it skips the hooks."
    )
    next_step_for_user = "Restart Copilot CLI."
    acp_command = ("copilot", "--acp")

    def variables(self) -> tuple[str, ...]:
        # GH_TOKEN and GITHUB_TOKEN are left out on purpose: they open more than a model.
        return ("COPILOT_*", "GH_HOST", "DBUS_SESSION_BUS_ADDRESS")

    def user_folder(self) -> Path:
        return adapters.folder_from("COPILOT_HOME", ".copilot")

    def edit_hooks(
        self, editor: "SettingsEditor", file: Path, command: "HookCommand | None"
    ) -> None:
        editor.set_flat_hooks(
            file, command, lambda line, wait: {"type": "command", "bash": line, "timeoutSec": wait}
        )

    def obstacles(self, hooks: "InstalledHooks") -> Iterator[Obstacle]:
        files = hooks.settings_files(*_SETTINGS, "settings.json")
        yield from hooks.disabled_by(files, "disableAllHooks", True)
        trusted = hooks.setting(self.user_folder() / "config.json", "trustedFolders")
        trusted = trusted if isinstance(trusted, list) else []
        around = [each for folder in hooks.project_folders for each in (folder, *folder.parents)]
        if around and not any(str(folder) in trusted for folder in around):
            text = f"Copilot CLI does not trust {around[0]}, so it skips the hooks there."
            yield Obstacle(
                "hooks_untrusted", text, "Start it there, and trust the folder for good."
            )

    def normalize(self, payload: Table) -> Table:
        # A subagent is a session of its own, but its work belongs to its parent's turn.
        session = payload.get("parent_agent_id") or payload.get("session_id")
        return payload | {
            "hook_event_name": payload.get("hook_event_name") or payload.get("hookName"),
            "session_id": session or payload.get("sessionId"),
        }

    def interpret(self, event: HookEvent) -> HookEvent | None:
        event = event._replace(project_folder=invocation.variables().get("COPILOT_PROJECT_DIR"))
        if event.kind == "begin":
            # There is no turn id, but every hook is given the same time for a prompt.
            at = event.text("timestamp")
            return event._replace(turn_id=at and f"{event.session_id}:{at}")
        if event.kind == "permission":
            return event if event.text("notification_type") == "permission_prompt" else None
        if event.name == "SessionEnd" and event.text("reason") == "error":
            return event._replace(kind="finish", outcome="failure")
        if event.name == "PostToolUse":
            return event.with_written(("Edit", "Write", "apply_patch"), "path")
        return event

    def context_answer(self, event: HookEvent, context: str) -> Table:
        return {"additionalContext": context}


ADAPTER = CopilotCli()
