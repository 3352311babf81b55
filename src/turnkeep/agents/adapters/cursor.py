"""Cursor, both the editor and its command line. It runs Claude Code's hooks as well as its own."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep import invocation
from turnkeep.agents import transcripts
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Table
from turnkeep.agents.transcripts import Conversation, Start, State, TranscriptFormat
from turnkeep.turns.transcript_lines import (
    Line,
    Message,
    Request,
    field,
    tables,
    text_of,
    tokens,
)

if TYPE_CHECKING:
    from turnkeep.agents.hook_command import HookCommand
    from turnkeep.agents.settings_editor import SettingsEditor

# Add only documented events: one name that Cursor doesn't know makes it skip the whole file.
_EVENTS: dict[str, EventKind] = {
    "sessionStart": "session_start",
    "sessionEnd": "session_end",
    "beforeSubmitPrompt": "begin",
    "afterFileEdit": "checkpoint",
    "postToolUse": "checkpoint",
    "postToolUseFailure": "checkpoint",
    "subagentStop": "subagent_end",
    "stop": "finish",
}
_FROM_CLAUDE_CODE = {name[0].upper() + name[1:]: name for name in _EVENTS} | {
    "UserPromptSubmit": "beforeSubmitPrompt"
}
_HOOKS_FILES: Mapping[Level, str] = {
    "personal": ".cursor/hooks.json",
    "shared": ".cursor/hooks.json",
    "user": "hooks.json",
}
_OUTCOMES = {"completed": "success", "aborted": "interrupted", "error": "failure"}
_WRITING_TOOLS = ("Delete", "Edit", "EditNotebook", "StrReplace", "Write")


class CursorTranscripts(TranscriptFormat):
    """Its lines have no results of tools, no ids, no times and no tokens."""

    resume_command = ("cursor-agent", "--resume", "{}")
    # It resumes from a database, of which these files are only an export.
    can_put_back = False

    def store(self) -> Path:
        return ADAPTER.user_folder() / "projects"

    def find(self, session: str) -> Path | None:
        return next(
            transcripts.files(self.store(), f"*/agent-transcripts/**/{session}.jsonl"), None
        )

    def conversations(self, folders: Sequence[str]) -> Iterator[Conversation]:
        for folder in folders:
            project = (
                self.store() / transcripts.slug(folder).removeprefix("-") / "agent-transcripts"
            )
            for pattern in ("*.jsonl", "*/*.jsonl"):
                yield from (
                    Conversation(p.stem, p, folder) for p in transcripts.files(project, pattern)
                )

    def subagents(self, path: Path, session: str, since: float) -> Iterator[tuple[str, Path]]:
        return (
            (file.stem, file) for file in transcripts.files(path.parent, "subagents/*.jsonl", since)
        )

    def start(self, line: Line, state: State) -> Start | None:
        if line.get("role") != "user":
            return None
        state["prompts"] = state.get("prompts", 0) + 1
        return Start(f"{state['session']} {state['prompts']}")

    def messages(self, line: Line) -> Iterator[Message]:
        if line.get("role") in ("user", "assistant"):
            text = text_of(field(object, line, "message", "content"))
            query = text.partition("<user_query>")[2].rpartition("</user_query>")[0]
            yield Message(line["role"], query.strip() if line["role"] == "user" and query else text)
        for block in tables(line, "message", "content"):
            if block.get("type") == "tool_use":
                yield Message("tool", "", field(str, block, "name"), block.get("input"))


class Cursor(Adapter):
    transcripts = CursorTranscripts()
    events = _EVENTS
    urgent_events = ("sessionEnd",)
    may_omit_prompt = True  # `cursor-agent -p` reports neither the prompt nor the reply.
    programs = ("cursor", "cursor-agent")
    hooks_files = _HOOKS_FILES
    server_file = ".cursor/mcp.json"
    next_step = "Open {folder} in Cursor, and trust the workspace."
    next_step_for_user = "Restart Cursor."
    acp_command = ("cursor-agent", "acp")
    acp_auth = "cursor_login"

    def variables(self) -> tuple[str, ...]:
        return ("CURSOR_*",)

    def user_folder(self) -> Path:
        return Path.home() / ".cursor"

    def edit_hooks(
        self, editor: "SettingsEditor", file: Path, command: "HookCommand | None"
    ) -> None:
        editor.set_flat_hooks(file, command, lambda line, wait: {"command": line, "timeout": wait})

    def normalize(self, payload: Table) -> Table:
        name = payload.get("hook_event_name")
        return payload | {
            "hook_event_name": _FROM_CLAUDE_CODE.get(str(name), name),
            "session_id": payload.get("conversation_id") or payload.get("session_id"),
            "turn_id": payload.get("generation_id"),
            "agent_id": payload.get("subagent_id"),
            # Only some events have a `cwd`, and user-level hooks are run in Cursor's own folder.
            "cwd": _project_root(payload) or payload.get("cwd"),
        }

    def interpret(self, event: HookEvent) -> HookEvent:
        if event.name == "afterFileEdit" and (path := event.text("file_path")):
            return event._replace(written=(path,))
        if event.name == "postToolUse":
            return event.with_written(_WRITING_TOOLS, "file_path", "path", "target_notebook")
        if event.name == "stop":
            outcome = _OUTCOMES.get(event.text("status") or "", "success")
            return event._replace(outcome=outcome, request=_request(event))
        if event.name == "sessionEnd" and (ending := _OUTCOMES.get(event.text("reason") or "")):
            return event._replace(kind="finish", outcome=ending, turn_id=None)
        return event

    def context_answer(self, event: HookEvent, context: str) -> Table:
        return {"additional_context": context}


def _request(stop: HookEvent) -> Request | None:
    key, model = (
        f"{stop.session_id} {stop.turn_id} {stop.payload.get('loop_count')}",
        stop.text("model"),
    )
    if field(int, stop.payload, "input_tokens") is None:
        return Request(key, model) if model else None
    counts = (
        tokens(stop.payload, f"{name}_tokens")
        for name in ("input", "cache_read", "cache_write", "output")
    )
    return Request(key, model, *counts).without_cached_input()


def _project_root(payload: Table) -> str | None:
    """Return the root that Cursor calls the project, or else the first one in its window."""
    listed = payload.get("workspace_roots")
    roots = [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
    project = invocation.variables().get("CURSOR_PROJECT_DIR")
    return project if project in roots else next(iter(roots), None)


ADAPTER = Cursor()
