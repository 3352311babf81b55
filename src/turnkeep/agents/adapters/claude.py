"""Claude Code."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep import invocation
from turnkeep.agents import adapters
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Obstacle, Table

if TYPE_CHECKING:
    from turnkeep.agents.installed_hooks import InstalledHooks

_AWS_SWITCHES = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_ANTHROPIC_AWS")
_OWN_EVENTS: dict[str, EventKind] = {
    "PostToolUseFailure": "checkpoint",
    "StopFailure": "finish",
    "SubagentStop": "subagent_end",
}
# A setting in an earlier file overrides that in a later one.
_SETTINGS: Mapping[Level, str] = {
    "personal": ".claude/settings.local.json",
    "shared": ".claude/settings.json",
    "user": "settings.json",
}
_WRITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")


class ClaudeCode(Adapter):
    events = adapters.COMMON_EVENTS | _OWN_EVENTS
    shows_messages = True
    programs = ("claude",)
    hooks_files = _SETTINGS
    server_file = ".mcp.json"
    next_step = "Start Claude Code in {folder}. If it asks, trust the folder and the MCP server."
    next_step_for_user = "Restart Claude Code."
    acp_command = ("claude-agent-acp",)

    def variables(self) -> tuple[str, ...]:
        switches = {os.environ.get(name, "").lower() for name in _AWS_SWITCHES}
        aws = ("AWS_*",) if switches & {"1", "true", "yes", "on"} else adapters.BEDROCK
        return ("CLAUDE_*", "ANTHROPIC_*", *aws, *adapters.VERTEX)

    def user_folder(self) -> Path:
        return adapters.folder_from("CLAUDE_CONFIG_DIR", ".claude")

    def obstacles(self, hooks: "InstalledHooks") -> Iterator[Obstacle]:
        files = hooks.settings_files(_SETTINGS["personal"], _SETTINGS["shared"], "settings.json")
        yield from hooks.disabled_by(files, "disableAllHooks", True)

    def other_sender(self, payload: Table) -> str | None:
        if "cursor_version" in payload or "conversation_id" in payload:
            return "cursor"
        return "copilot" if "timestamp" in payload and "prompt_id" not in payload else None

    def interpret(self, event: HookEvent) -> HookEvent:
        event = event._replace(
            turn_id=event.turn_id or event.text("prompt_id"),
            project_folder=invocation.variables().get("CLAUDE_PROJECT_DIR"),
        ).with_background()
        if event.name == "PostToolUse":
            return event.with_written(_WRITING_TOOLS, "file_path", "notebook_path")
        return event.failed("error", "error_details") if event.name == "StopFailure" else event


ADAPTER = ClaudeCode()
