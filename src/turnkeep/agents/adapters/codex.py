"""Codex."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep.agents import adapters
from turnkeep.agents.adapters import Adapter, HookEvent, Level, Obstacle, Table

if TYPE_CHECKING:
    from turnkeep.agents.installed_hooks import InstalledHooks
    from turnkeep.agents.settings_editor import SettingsEditor

_HOOKS_FILES: Mapping[Level, str] = {
    "personal": ".codex/hooks.json",
    "shared": ".codex/hooks.json",
    "user": "hooks.json",
}


class Codex(Adapter):
    events = adapters.COMMON_EVENTS | {"Interrupt": "finish"}
    # Codex kills these hooks after 3 seconds, and warns if they ask for longer.
    urgent_events = ("Interrupt", "SessionEnd")
    shows_messages = True
    programs = ("codex",)
    hooks_files = _HOOKS_FILES
    server_file = ".codex/config.toml"
    next_step = (
        "Start Codex in {folder}, trust the project, and approve the hooks under /hooks. "
        "Until then, Codex skips them silently."
    )
    next_step_for_user = (
        "Start Codex and approve the hooks under /hooks. Until then, Codex skips them silently."
    )
    acp_command = ("codex-acp",)
    acp_auth = "api-key"

    def variables(self) -> tuple[str, ...]:
        on_aws = os.environ.get("MODEL_PROVIDER", "").startswith("amazon-bedrock")
        # Codex can keep its sign-in in the desktop's keyring, which it reaches over D-Bus.
        own = ("CODEX_*", "DEFAULT_AUTH_REQUEST", "MODEL_PROVIDER", "DBUS_SESSION_BUS_ADDRESS")
        return (*own, "OPENAI_*", "AZURE_OPENAI_*", *(("AWS_*",) if on_aws else adapters.BEDROCK))

    def user_folder(self) -> Path:
        return adapters.folder_from("CODEX_HOME", ".codex")

    def edit_server(self, editor: "SettingsEditor", file: Path, server: Table | None) -> None:
        editor.set_toml_server(file, "mcp_servers", server)

    def obstacles(self, hooks: "InstalledHooks") -> Iterator[Obstacle]:
        files = hooks.settings_files(self.server_file, "config.toml")
        yield from hooks.disabled_by(files, "features.hooks", False)
        config = files[-1]
        levels = [
            hooks.setting(config, "projects", str(folder), "trust_level")
            for folder in hooks.project_folders
        ]
        if levels and next(filter(None, levels), None) != "trusted":
            text = f"Codex does not trust {hooks.project_folders[0]}, so it skips the hooks there."
            yield Obstacle("hooks_untrusted", text, "Start Codex there, and trust the project.")
        if waiting := [event for event in self.events if not _is_approved(hooks, config, event)]:
            which = "hooks" if len(waiting) == len(self.events) else f"{', '.join(waiting)} hooks"
            text = f"Codex skips turnkeep's {which} in {hooks.file} until you approve them."
            yield Obstacle("hooks_untrusted", text, "Approve and enable them in Codex, in /hooks.")

    def interpret(self, event: HookEvent) -> HookEvent:
        if event.name == "Interrupt":
            return event._replace(outcome="interrupted")
        return event.with_written(("apply_patch",))


def _is_approved(hooks: "InstalledHooks", config: Path, event: str) -> bool:
    """Codex remembers an approval under the hook's file, event and position."""
    if not (position := hooks.position(event)):
        return True
    label = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
    state = hooks.setting(config, "hooks", "state", f"{hooks.file}:{label}:{position}")
    return isinstance(state, dict) and "trusted_hash" in state and state.get("enabled") is not False


ADAPTER = Codex()
