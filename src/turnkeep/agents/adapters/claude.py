"""Claude Code."""

import os
from typing import TYPE_CHECKING

from turnkeep.agents.adapters import BEDROCK, COMMON_EVENTS, VERTEX, Adapter, EventKind, HookEvent

if TYPE_CHECKING:
    from turnkeep.agents.settings_editor import SettingsEditor

_AWS_SWITCHES = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_ANTHROPIC_AWS")
_OWN_EVENTS: dict[str, EventKind] = {
    "PostToolUseFailure": "checkpoint",
    "StopFailure": "finish",
    "SubagentStop": "subagent_end",
}
_WRITING_TOOLS = {
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "NotebookEdit": "notebook_path",
    "Write": "file_path",
}


class ClaudeCode(Adapter):
    events = COMMON_EVENTS | _OWN_EVENTS
    next_step = "Start Claude Code in {folder}. If it asks, trust the folder and the MCP server."
    acp_command = ("claude-agent-acp",)

    def variables(self) -> tuple[str, ...]:
        switches = {os.environ.get(name, "").lower() for name in _AWS_SWITCHES}
        aws = ("AWS_*",) if switches & {"1", "true", "yes", "on"} else BEDROCK
        return ("CLAUDE_*", "ANTHROPIC_*", *aws, *VERTEX)

    def edit_settings(self, editor: "SettingsEditor") -> None:
        editor.set_hooks(".claude/settings.json")
        editor.set_json_server(".mcp.json", "mcpServers", editor.server)

    def interpret(self, event: HookEvent) -> HookEvent:
        event = event._replace(
            # Cursor runs Claude Code's hooks too, and it sends `conversation_id`.
            session_id=event.session_id or event.payload.get("conversation_id"),
            turn_id=event.turn_id or event.text("prompt_id"),
            project_folder=os.environ.get("CLAUDE_PROJECT_DIR"),
        ).with_background()
        if event.name == "PostToolUse":
            return event.with_written(_WRITING_TOOLS)
        return event.failed("error", "error_details") if event.name == "StopFailure" else event


ADAPTER = ClaudeCode()
