"""GitHub Copilot CLI. It runs a project's hooks for Claude Code as well as its own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep import invocation
from turnkeep.agents import adapters, transcripts
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Obstacle, Table
from turnkeep.agents.transcripts import Conversation, Start, State, TranscriptFormat
from turnkeep.turns.transcript_lines import (
    Line,
    Message,
    Request,
    field,
    text_of,
    tokens,
)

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
_COUNTS = ("inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens")


class CopilotTranscripts(TranscriptFormat):
    """A subagent's events are in its parent's file."""

    resume_command = ("copilot", "--resume={}")
    rewind_command = "/rewind"

    def store(self) -> Path:
        return ADAPTER.user_folder() / "session-state"

    def find(self, session: str) -> Path | None:
        return next(transcripts.files(self.store(), f"{session}/events.jsonl"), None)

    def conversations(self, folders: Sequence[str]) -> Iterator[Conversation]:
        for path in transcripts.files(self.store(), "*/events.jsonl"):
            head = next(self.first_lines(path), {})
            yield Conversation(path.parent.name, path, field(str, head, "data", "context", "cwd"))

    def start(self, line: Line, state: State) -> Start | None:
        is_prompt = line.get("type") == "user.message" and not line.get("agentId")
        return Start(field(str, line, "id")) if is_prompt else None

    def messages(self, line: Line) -> Iterator[Message]:
        data, subagent = field(dict, line, "data") or {}, field(str, line, "agentId")
        call = field(str, data, "toolCallId")
        match line.get("type"):
            case "user.message":
                yield Message("user", text_of(data.get("content")), subagent=subagent)
            case "assistant.message":
                yield Message("assistant", text_of(data.get("content")), subagent=subagent)
            case "tool.execution_start":
                name = field(str, data, "toolName")
                yield Message("tool", "", name, data.get("arguments"), call, subagent)
            case "tool.execution_complete":
                result = field(str, data, "result", "content") or field(
                    str, data, "error", "message"
                )
                yield Message("tool", result or "", id=call, subagent=subagent)

    def requests(self, lines: Iterable[Line], state: State) -> Iterable[Request]:
        """Older versions write only the output tokens of a request."""
        recorded, outputs = [], []
        for line in lines:
            key, data = str(line.get("id")), line.get("data")
            if line.get("type") == "session.usage_record" and (usage := field(dict, data, "usage")):
                counts = (tokens(usage, name) for name in _COUNTS)
                request = Request(key, field(str, usage, "model"), *counts)
                recorded.append(request.without_cached_input())
            elif line.get("type") == "assistant.message" and (
                count := tokens(data, "outputTokens")
            ):
                outputs.append(Request(key, field(str, data, "model"), output_tokens=count))
        state["has_records"] = bool(recorded or state.get("has_records"))
        return recorded if state["has_records"] else outputs


class CopilotCli(Adapter):
    transcripts = CopilotTranscripts()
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
