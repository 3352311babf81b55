"""opencode. It has no hooks, so the plugin in opencode.js calls `turnkeep hook` instead."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep.agents import adapters
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Table

if TYPE_CHECKING:
    from turnkeep.agents.hook_command import HookCommand
    from turnkeep.agents.settings_editor import SettingsEditor

_OWN_EVENTS: dict[str, EventKind] = {
    "Interrupt": "finish",
    "StopFailure": "finish",
    "SubagentStop": "subagent_end",
}
_PLUGINS: Mapping[Level, str] = {
    "personal": ".opencode/plugins/turnkeep.js",
    "shared": ".opencode/plugins/turnkeep.js",
    "user": "plugins/turnkeep.js",
}
# opencode adds this to every settings file that it reads.
_SCHEMA = {"$schema": "https://opencode.ai/config.json"}
_WRITING_TOOLS = ("apply_patch", "edit", "multiedit", "write")


class Opencode(Adapter):
    events = adapters.COMMON_EVENTS | _OWN_EVENTS
    urgent_events = ("Interrupt", "SessionEnd")
    programs = ("opencode",)
    hooks_files = _PLUGINS
    server_file = "opencode.json"
    generated_files = (".opencode/.gitignore", ".opencode/package-lock.json")
    allows_comments = True
    next_step = next_step_for_user = "Restart opencode, which loads the plugin without asking."
    acp_command = ("opencode", "acp")

    def variables(self) -> tuple[str, ...]:
        providers = ("ANTHROPIC_*", "GEMINI_*", "GOOGLE_*", "OPENAI_*", "AZURE_OPENAI_*")
        return ("OPENCODE_*", *providers, *adapters.BEDROCK, *adapters.VERTEX)

    def user_folder(self) -> Path:
        return adapters.folder_from("XDG_CONFIG_HOME", ".config") / "opencode"

    def edit_hooks(
        self, editor: "SettingsEditor", file: Path, command: "HookCommand | None"
    ) -> None:
        template = Path(__file__).with_suffix(".js").read_text("utf-8")
        source = template.replace("__COMMAND__", json.dumps(command.words)) if command else None
        editor.set_plugin(file, source)

    def edit_server(self, editor: "SettingsEditor", file: Path, server: Table | None) -> None:
        entry = None
        if server:
            entry = {"type": "local", "command": [server["command"], *server["args"]]}
            entry |= {"environment": server["env"]} if "env" in server else {}
        editor.set_json_server(file, "mcp", entry, boilerplate=_SCHEMA)

    def interpret(self, event: HookEvent) -> HookEvent:
        event = event.with_written(_WRITING_TOOLS, "filePath").with_background()
        if event.name == "StopFailure":
            return event.failed("error", "error_details")
        return event._replace(outcome="interrupted") if event.name == "Interrupt" else event


ADAPTER = Opencode()
