"""Codex."""

import os
from typing import TYPE_CHECKING

from turnkeep.agents.adapters import BEDROCK, COMMON_EVENTS, Adapter, HookEvent

if TYPE_CHECKING:
    from turnkeep.agents.settings_editor import SettingsEditor


class Codex(Adapter):
    events = COMMON_EVENTS | {"Interrupt": "finish"}
    # Codex kills these hooks after 3 seconds, and warns if they ask for longer.
    urgent_events = ("Interrupt", "SessionEnd")
    next_step = (
        "Start Codex in {folder}, trust the project, and approve the hooks under /hooks. "
        "Until then, Codex skips them silently."
    )
    acp_command = ("codex-acp",)
    acp_auth = "api-key"

    def variables(self) -> tuple[str, ...]:
        on_aws = os.environ.get("MODEL_PROVIDER", "").startswith("amazon-bedrock")
        # Codex can keep its sign-in in the desktop's keyring, which it reaches over D-Bus.
        own = ("CODEX_*", "DEFAULT_AUTH_REQUEST", "MODEL_PROVIDER", "DBUS_SESSION_BUS_ADDRESS")
        return (*own, "OPENAI_*", "AZURE_OPENAI_*", *(("AWS_*",) if on_aws else BEDROCK))

    def edit_settings(self, editor: "SettingsEditor") -> None:
        editor.set_hooks(".codex/hooks.json")
        editor.set_toml_server(".codex/config.toml", "mcp_servers", editor.server)

    def interpret(self, event: HookEvent) -> HookEvent:
        if event.name == "Interrupt":
            return event._replace(outcome="interrupted")
        return event.with_written({})  # Its only tool that names files is `apply_patch`.


ADAPTER = Codex()
