"""opencode. It has no hooks, so the plugin in opencode.js calls `turnkeep hook` instead."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep.agents.adapters import BEDROCK, COMMON_EVENTS, VERTEX, Adapter, EventKind, HookEvent

if TYPE_CHECKING:
    from turnkeep.agents.settings_editor import SettingsEditor

_OWN_EVENTS: dict[str, EventKind] = {
    "Interrupt": "finish",
    "StopFailure": "finish",
    "SubagentStop": "subagent_end",
}
_WRITING_TOOLS = {"edit": "filePath", "multiedit": "filePath", "write": "filePath"}


class Opencode(Adapter):
    events = COMMON_EVENTS | _OWN_EVENTS
    urgent_events = ("Interrupt", "SessionEnd")
    next_step = "Restart opencode, which loads the plugin without asking."
    acp_command = ("opencode", "acp")

    def variables(self) -> tuple[str, ...]:
        providers = ("ANTHROPIC_*", "GEMINI_*", "GOOGLE_*", "OPENAI_*", "AZURE_OPENAI_*")
        return ("OPENCODE_*", *providers, *BEDROCK, *VERTEX)

    def edit_settings(self, editor: "SettingsEditor") -> None:
        template = Path(__file__).with_suffix(".js").read_text("utf-8")
        plugin = template.replace("__COMMAND__", json.dumps(editor.hook_command))
        editor.set_plugin(".opencode/plugins/turnkeep.js", plugin)
        entry = None
        if server := editor.server:
            entry = {"type": "local", "command": [server["command"], *server["args"]]}
            entry |= {"environment": server["env"]} if "env" in server else {}
        editor.set_json_server("opencode.json", "mcp", entry, comments=True)

    def interpret(self, event: HookEvent) -> HookEvent:
        event = event.with_written(_WRITING_TOOLS).with_background()
        if event.name == "StopFailure":
            return event.failed("error", "error_details")
        return event._replace(outcome="interrupted") if event.name == "Interrupt" else event


ADAPTER = Opencode()
