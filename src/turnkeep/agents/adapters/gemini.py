"""Gemini CLI."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep.agents import adapters, transcripts
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Obstacle
from turnkeep.agents.transcripts import Conversation, Start, State, TranscriptFormat
from turnkeep.turns.transcript_lines import (
    Line,
    Message,
    Request,
    encode,
    field,
    parse,
    tables,
    text_of,
    tokens,
)

if TYPE_CHECKING:
    from turnkeep.agents.hook_command import HookCommand
    from turnkeep.agents.installed_hooks import InstalledHooks
    from turnkeep.agents.settings_editor import SettingsEditor
    from turnkeep.agents.transcripts.sources import Source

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


class GeminiTranscripts(TranscriptFormat):
    """A message is written again whenever it changes, and its last copy counts."""

    resume_command = ("gemini", "--resume", "{}")
    rewind_command = "/rewind"

    def store(self) -> Path:
        return ADAPTER.user_folder() / "tmp"

    def open(self, path: Path, id: str) -> "Source":
        from turnkeep.agents.transcripts import sources

        if not (path.suffix == ".json" and path.parent.name == "chats"):
            return sources.FileSource(self.store(), path)
        with sources.open_own_file(
            self.store(), path
        ) as stream:  # Older versions wrote one document.
            whole = parse(stream.read())
        head = {key: value for key, value in whole.items() if key != "messages"}
        lines = [encode(each) for each in (head, *tables(whole, "messages")) if each]
        return sources.ListSource(lambda start: lines[start:])

    def find(self, session: str) -> Path | None:
        named = transcripts.files(self.store(), f"*/chats/session-*-{session[:8]}.json*")
        return next((path for path in list(named)[::-1] if self._session(path) == session), None)

    def conversations(self, folders: Sequence[str]) -> Iterator[Conversation]:
        from hashlib import sha256

        # Older versions named a project's folder by a hash of its path.
        projects = {sha256(os.fsencode(each)).hexdigest(): each for each in folders}
        with suppress(OSError):
            listed = parse((ADAPTER.user_folder() / "projects.json").read_bytes())
            projects |= {
                str(name): at for at, name in (field(dict, listed, "projects") or {}).items()
            }
        for path in transcripts.files(self.store(), "*/chats/session-*.json*"):
            folder = projects.get(path.parent.parent.name)
            if folder and folder.startswith(tuple(folders)) and (session := self._session(path)):
                yield Conversation(session, path, folder)

    def subagents(self, path: Path, session: str, since: float) -> Iterator[tuple[str, Path]]:
        if transcripts.is_plain_name(session):
            found = transcripts.files(path.parent / session, "*.jsonl", since)
            yield from ((file.stem, file) for file in found)

    def start(self, line: Line, state: State) -> Start | None:
        is_prompt = line.get("type") == "user" and any(each.text for each in self.messages(line))
        return Start(field(str, line, "id")) if is_prompt else None

    def messages(self, line: Line) -> Iterator[Message]:
        kind, id = line.get("type"), field(str, line, "id")
        parts = [part for part in tables(line, "content") if not part.get("thought")]
        text = text_of(parts or field(str, line, "content"))
        if kind == "gemini":
            yield Message("assistant", text, id=id)
        elif (
            kind == "user"
            and "<session_context>" not in text
            and not any("functionResponse" in part for part in parts)
        ):
            yield Message("user", re.sub(_HOOK_CONTEXT, "", text), id=id)
        for holder in (line, line.get("$patch"), *tables(line, "$patch", "updates")):
            for call in tables(holder, "toolCalls"):
                answers = (
                    field(dict, each, "functionResponse", "response")
                    for each in tables(call, "result")
                )
                result = text_of(
                    [each.get("output") or each.get("error") for each in answers if each]
                )
                name, id = field(str, call, "name"), field(str, call, "id")
                yield Message(
                    "tool", result or text_of(call.get("result")), name, call.get("args"), id
                )

    def requests(self, lines: Iterable[Line], state: State) -> Iterator[Request]:
        for line in lines:
            state["model"] = field(str, line, "model") or state.get("model")
            if counts := field(dict, line, "tokens"):
                cached = tokens(counts, "cached")
                fresh = max(tokens(counts, "input") - cached, 0) + tokens(counts, "tool")
                output = tokens(counts, "output") + tokens(counts, "thoughts")
                yield Request(str(line.get("id")), state["model"], fresh, cached, 0, output)

    def _session(self, path: Path) -> str | None:
        return field(str, next(self.first_lines(path), {}), "sessionId")


class GeminiCli(Adapter):
    transcripts = GeminiTranscripts()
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
