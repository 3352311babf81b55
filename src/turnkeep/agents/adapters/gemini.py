"""Gemini CLI."""

import re
from typing import TYPE_CHECKING

from turnkeep.agents.adapters import VERTEX, Adapter, EventKind, HookEvent

if TYPE_CHECKING:
    from turnkeep.agents.settings_editor import SettingsEditor

_EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "SessionEnd": "session_end",
    "BeforeAgent": "begin",
    "AfterTool": "checkpoint",
    "Notification": "permission",
    "AfterAgent": "finish",
}
_WRITING_TOOLS = {"replace": "file_path", "write_file": "file_path"}
# Gemini CLI puts the context that hooks gave it in front of the prompt.
_HOOK_CONTEXT = r"(?s)\A(?:\s*<hook_context>.*?</hook_context>)+\s*"


class GeminiCli(Adapter):
    events = _EVENTS
    next_step = "Start Gemini CLI in {folder} and trust the folder. It warns once of the new hooks."
    # There is no `acp_auth`: Gemini CLI deletes its saved sign-in if told to use another method.
    acp_command = ("gemini", "--acp")

    def variables(self) -> tuple[str, ...]:
        return ("GEMINI_*", "GOOGLE_*", *VERTEX)

    def edit_settings(self, editor: "SettingsEditor") -> None:
        editor.set_hooks(".gemini/settings.json", comments=True, timeout_units_per_second=1000)
        editor.set_json_server(".gemini/settings.json", "mcpServers", editor.server, comments=True)

    def interpret(self, event: HookEvent) -> HookEvent | None:
        if event.kind == "begin":
            # There is no turn id, so the time of the prompt identifies the turn.
            at, prompt = event.text("timestamp"), re.sub(_HOOK_CONTEXT, "", event.prompt or "")
            return event._replace(turn_id=at and f"{event.session_id}:{at}", prompt=prompt)
        if event.kind == "permission":
            is_request = event.text("notification_type") == "ToolPermission"
            return event._replace(tool_input=event.payload.get("details")) if is_request else None
        if event.kind == "checkpoint":
            response = event.payload.get("tool_response")
            has_failed = isinstance(response, dict) and response.get("error")
            return event if has_failed else event.with_written(_WRITING_TOOLS)
        if (message := event.text("prompt_response")) == "[no response text]":
            return event._replace(outcome="no_response")
        return event._replace(last_message=message)


ADAPTER = GeminiCli()
