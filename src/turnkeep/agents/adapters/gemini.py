"""Gemini CLI."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep.agents import adapters
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Obstacle

if TYPE_CHECKING:
    from turnkeep.agents.hook_command import HookCommand
    from turnkeep.agents.installed_hooks import InstalledHooks
    from turnkeep.agents.settings_editor import SettingsEditor

_EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "SessionEnd": "session_end",
    "BeforeAgent": "begin",
    "AfterTool": "checkpoint",
    "Notification": "permission",
    "AfterAgent": "finish",
}
_SETTINGS = ".gemini/settings.json"
_HOOKS_FILES: Mapping[Level, str] = {
    "personal": _SETTINGS,
    "shared": _SETTINGS,
    "user": "settings.json",
}
# Gemini CLI puts the context that hooks gave it in front of the prompt.
_HOOK_CONTEXT = r"(?s)\A(?:\s*<hook_context>.*?</hook_context>)+\s*"


class GeminiCli(Adapter):
    events = _EVENTS
    shows_messages = True
    programs = ("gemini",)
    hooks_files = _HOOKS_FILES
    server_file = _SETTINGS
    allows_comments = True
    next_step = "Start Gemini CLI in {folder} and trust the folder. It warns once of the new hooks."
    next_step_for_user = "Restart Gemini CLI. It runs hooks only in the folders that you trust."
    # There is no `acp_auth`: Gemini CLI deletes its saved sign-in if told to use another method.
    acp_command = ("gemini", "--acp")

    def variables(self) -> tuple[str, ...]:
        return ("GEMINI_*", "GOOGLE_*", *adapters.VERTEX)

    def user_folder(self) -> Path:
        return adapters.folder_from("GEMINI_CLI_HOME", "") / ".gemini"

    def edit_hooks(
        self, editor: "SettingsEditor", file: Path, command: "HookCommand | None"
    ) -> None:
        editor.set_grouped_hooks(file, command, timeout_units_per_second=1000)

    def obstacles(self, hooks: "InstalledHooks") -> Iterator[Obstacle]:
        files = hooks.settings_files(_SETTINGS, "settings.json")
        yield from hooks.disabled_by(files, "hooksConfig.enabled", False)
        for file in files:
            disabled = hooks.setting(file, "hooksConfig", "disabled")
            if isinstance(disabled, list) and hooks.command.shell in disabled:
                text = f"turnkeep's hooks are listed under hooksConfig.disabled in {file}."
                yield Obstacle("hooks_disabled", text, "Take them off that list.")
        # The rule for the nearest folder decides. With no rule, Gemini CLI asks.
        trust = self.user_folder() / "trustedFolders.json"
        folders = (hooks.folder, *hooks.folder.parents) if hooks.folder else ()
        rules = (hooks.setting(trust, str(folder)) for folder in folders)
        if next(filter(None, rules), None) == "DO_NOT_TRUST":
            text = f"Gemini CLI does not trust {hooks.folder}, so it runs no hooks there."
            yield Obstacle("hooks_untrusted", text, "Trust it in Gemini CLI, with /permissions.")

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
            if isinstance(response, dict) and response.get("error"):
                return event
            return event.with_written(("replace", "write_file"), "file_path")
        if (message := event.text("prompt_response")) == "[no response text]":
            return event._replace(outcome="no_response")
        return event._replace(last_message=message)


ADAPTER = GeminiCli()
