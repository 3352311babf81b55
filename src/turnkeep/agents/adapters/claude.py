"""Claude Code."""

import os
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
    tables,
    text_of,
    tokens,
)

if TYPE_CHECKING:
    from turnkeep.agents.installed_hooks import InstalledHooks

_AWS_SWITCHES = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_ANTHROPIC_AWS")
_OWN_EVENTS: dict[str, EventKind] = {
    "PostToolUseFailure": "checkpoint",
    "StopFailure": "finish",
    "SubagentStop": "subagent_end",
}
# A setting in an earlier file overrides that in a later one.
_SETTINGS: Mapping[Level, str] = {
    "personal": ".claude/settings.local.json",
    "shared": ".claude/settings.json",
    "user": "settings.json",
}
_WRITING_TOOLS = ("Edit", "MultiEdit", "NotebookEdit", "Write")
# A longer name of a project's folder is cut, and gets a hash.
_SLUG_LENGTH = 200
# These are written as the user's messages, but are no prompts.
_NOTICES = ("[Request interrupted", "<local-command-", "<bash-")


class ClaudeTranscripts(TranscriptFormat):
    resume_command = ("claude", "--resume", "{}")
    rewind_command = "/rewind"

    def store(self) -> Path:
        return ADAPTER.user_folder() / "projects"

    def find(self, session: str) -> Path | None:
        return next(transcripts.files(self.store(), f"*/{session}.jsonl"), None)

    def conversations(self, folders: Sequence[str]) -> Iterator[Conversation]:
        patterns = (f"{transcripts.slug(each)[:_SLUG_LENGTH]}*/*.jsonl" for each in folders)
        for path in {path for each in patterns for path in transcripts.files(self.store(), each)}:
            named = (field(str, line, "cwd") for line in self.first_lines(path))
            yield Conversation(path.stem, path, next(filter(None, named), None))

    def subagents(self, path: Path, session: str, since: float) -> Iterator[tuple[str, Path]]:
        for file in transcripts.files(path.with_suffix(""), "subagents/**/agent-*.jsonl", since):
            yield file.stem.removeprefix("agent-"), file

    def start(self, line: Line, state: State) -> Start | None:
        is_others = line.get("isSidechain") and line.get("agentId") != state["session"]
        if line.get("type") != "user" or is_others or line.get("isCompactSummary"):
            return None
        said = list(self.messages(line))
        if not said or any(each.role == "tool" or each.text.startswith(_NOTICES) for each in said):
            return None
        return Start(field(str, line, "uuid"), field(str, line, "promptId"))

    def messages(self, line: Line) -> Iterator[Message]:
        subagent = (field(str, line, "agentId") or "sidechain") if line.get("isSidechain") else None
        if field(str, line, "attachment", "type") == "queued_command":
            yield Message("user", text_of(line["attachment"].get("prompt")), subagent=subagent)
        if line.get("type") not in ("user", "assistant") or line.get("isMeta"):
            return
        if text := text_of(field(object, line, "message", "content")):
            yield Message(line["type"], _as_typed(text), subagent=subagent)
        for block in tables(line, "message", "content"):
            if call := field(str, block, "tool_use_id"):
                yield Message("tool", text_of(block.get("content")), id=call, subagent=subagent)
            elif "input" in block:
                name, call = field(str, block, "name"), field(str, block, "id")
                yield Message("tool", "", name, block["input"], call, subagent)

    def requests(self, lines: Iterable[Line], state: State) -> Iterator[Request]:
        """A reply takes a line for each of its blocks, and each line repeats the usage so far."""
        for line in lines:
            usage, model = (
                field(dict, line, "message", "usage"),
                field(str, line, "message", "model"),
            )
            if usage and line.get("type") == "assistant" and model != "<synthetic>":
                yield Request(
                    f"{line['message'].get('id') or line.get('uuid')} {line.get('requestId')}",
                    model,
                    tokens(usage, "input_tokens"),
                    tokens(usage, "cache_read_input_tokens"),
                    tokens(usage, "cache_creation_input_tokens"),
                    tokens(usage, "output_tokens"),
                    tokens(usage, "cache_creation", "ephemeral_1h_input_tokens"),
                )


def _as_typed(text: str) -> str:
    """A slash command is written as tags."""
    if not text.startswith(("<command-name>", "<command-message>")):
        return text
    parts = (
        text.partition(f"<command-{tag}>")[2].partition("</command-")[0] for tag in ("name", "args")
    )
    return " ".join(parts).strip() or text


class ClaudeCode(Adapter):
    transcripts = ClaudeTranscripts()
    events = adapters.COMMON_EVENTS | _OWN_EVENTS
    shows_messages = True
    programs = ("claude",)
    hooks_files = _SETTINGS
    server_file = ".mcp.json"
    next_step = "Start Claude Code in {folder}. If it asks, trust the folder and the MCP server."
    next_step_for_user = "Restart Claude Code."
    acp_command = ("claude-agent-acp",)

    def variables(self) -> tuple[str, ...]:
        switches = {os.environ.get(name, "").lower() for name in _AWS_SWITCHES}
        aws = ("AWS_*",) if switches & {"1", "true", "yes", "on"} else adapters.BEDROCK
        return ("CLAUDE_*", "ANTHROPIC_*", *aws, *adapters.VERTEX)

    def user_folder(self) -> Path:
        return adapters.folder_from("CLAUDE_CONFIG_DIR", ".claude")

    def obstacles(self, hooks: "InstalledHooks") -> Iterator[Obstacle]:
        files = hooks.settings_files(_SETTINGS["personal"], _SETTINGS["shared"], "settings.json")
        yield from hooks.disabled_by(files, "disableAllHooks", True)

    def other_sender(self, payload: Table) -> str | None:
        if "cursor_version" in payload or "conversation_id" in payload:
            return "cursor"
        return "copilot" if "timestamp" in payload and "prompt_id" not in payload else None

    def interpret(self, event: HookEvent) -> HookEvent:
        event = event._replace(
            turn_id=event.turn_id or event.text("prompt_id"),
            project_folder=invocation.variables().get("CLAUDE_PROJECT_DIR"),
        ).with_background()
        if event.name == "PostToolUse":
            return event.with_written(_WRITING_TOOLS, "file_path", "notebook_path")
        return event.failed("error", "error_details") if event.name == "StopFailure" else event


ADAPTER = ClaudeCode()
