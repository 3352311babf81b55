"""Codex."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from turnkeep.agents import adapters, transcripts
from turnkeep.agents.adapters import Adapter, HookEvent, Level, Obstacle, Table
from turnkeep.agents.transcripts import Conversation, Start, State, TranscriptFormat
from turnkeep.turns.transcript_lines import (
    Line,
    Message,
    Request,
    decoded,
    field,
    text_of,
    tokens,
)

if TYPE_CHECKING:
    from turnkeep.agents.installed_hooks import InstalledHooks
    from turnkeep.agents.settings_editor import SettingsEditor
    from turnkeep.agents.transcripts.sources import Source

_HOOKS_FILES: Mapping[Level, str] = {
    "personal": ".codex/hooks.json",
    "shared": ".codex/hooks.json",
    "user": "hooks.json",
}
_ROLES: Mapping[str, Literal["user", "assistant"]] = {
    "UserMessage": "user",
    "user_message": "user",
    "AgentMessage": "assistant",
    "agent_message": "assistant",
}
_COUNTS = ("input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens")


class CodexTranscripts(TranscriptFormat):
    resume_command = ("codex", "resume", "{}")

    def store(self) -> Path:
        return ADAPTER.user_folder() / "sessions"

    def open(self, path: Path, id: str) -> "Source":
        from turnkeep.agents.transcripts.sources import FileSource

        return FileSource(self._archive() if path.parent == self._archive() else self.store(), path)

    def find(self, session: str) -> Path | None:
        return max(self._files(f"rollout-*-{session}*.jsonl*"), key=lambda p: p.name, default=None)

    def conversations(self, folders: Sequence[str]) -> Iterator[Conversation]:
        for path in self._files("rollout-*.jsonl*"):
            head = self._head(path)
            if (session := field(str, head, "id")) and not _parent(head):
                yield Conversation(session, path, field(str, head, "cwd"))

    def subagents(self, path: Path, session: str, since: float) -> Iterator[tuple[str, Path]]:
        family = {session}
        # A name starts with the time, so a subagent comes after the one that started it.
        for file in sorted(self._files("rollout-*.jsonl*", since), key=lambda each: each.name):
            head = self._head(file) if file != path and file.name[:27] >= path.name[:27] else {}
            is_ours = _parent(head) in family or (
                _parent(head) and head.get("session_id") == session
            )
            if is_ours and (id := field(str, head, "id")):
                family.add(id)
                yield id, file

    def start(self, line: Line, state: State) -> Start | None:
        kind, turn = field(str, line, "payload", "type"), field(str, line, "payload", "turn_id")
        if kind == "task_started":
            state["has_tasks"] = True
            return Start(turn, turn)
        return Start(None) if kind == "user_message" and not state.get("has_tasks") else None

    def messages(self, line: Line) -> Iterator[Message]:
        payload = field(dict, line, "payload") or {}
        item = field(dict, payload, "item") or payload
        kind, call = field(str, item, "type") or "", field(str, item, "call_id")
        if line.get("type") == "event_msg" and kind in _ROLES:
            yield Message(_ROLES[kind], text_of(item.get("message") or item.get("content")))
        elif line.get("type") == "response_item" and kind.endswith("_output"):
            yield Message("tool", text_of(item.get("output")), id=call)
        elif line.get("type") == "response_item" and kind.endswith("_call"):
            given = decoded(item.get("arguments") or item.get("input") or item.get("action"))
            yield Message("tool", "", field(str, item, "name") or kind, given, call)

    def requests(self, lines: Iterable[Line], state: State) -> Iterable[Request]:
        """Older versions have only a running total, which repeats and leaves out compaction."""
        recorded, grown = [], []
        for line in lines:
            payload = field(dict, line, "payload") or {}
            if line.get("type") == "turn_context":
                state["model"] = field(str, payload, "model")
            model = field(str, payload, "model") or state.get("model")
            if line.get("type") == "token_usage_record":
                counts = [tokens(payload, "usage", name) for name in _COUNTS]
                recorded.append(Request(str(payload.get("response_id") or line), model, *counts))
            elif total := field(dict, payload, "info", "total_token_usage"):
                now, before = [tokens(total, name) for name in _COUNTS], state.get("total", [0] * 4)
                growth = [new - old for new, old in zip(now, before, strict=True)]
                if any(growth):  # A total that has fallen was started anew.
                    key = f"{state['session']} {now}"
                    grown.append(Request(key, model, *(now if min(growth) < 0 else growth)))
                state["total"] = now
        state["has_records"] = bool(recorded or state.get("has_records"))
        return [
            each.without_cached_input() for each in (recorded if state["has_records"] else grown)
        ]

    def _archive(self) -> Path:
        return ADAPTER.user_folder() / "archived_sessions"

    def _files(self, name: str, since: float = 0) -> Iterator[Path]:
        yield from transcripts.files(self.store(), f"*/*/*/{name}", since)
        yield from transcripts.files(self._archive(), name, since)

    def _head(self, path: Path) -> Line:
        return field(dict, next(self.first_lines(path), {}), "payload") or {}


def _parent(head: Line) -> str | None:
    spawned = field(str, head, "source", "subagent", "thread_spawn", "parent_thread_id")
    return field(str, head, "parent_thread_id") or spawned


class Codex(Adapter):
    transcripts = CodexTranscripts()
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
