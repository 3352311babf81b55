"""opencode. It has no hooks, so the plugin in opencode.js calls `turnkeep hook` instead."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from turnkeep import invocation
from turnkeep.agents import adapters
from turnkeep.agents.adapters import Adapter, EventKind, HookEvent, Level, Table
from turnkeep.agents.transcripts import Conversation, Start, State, TranscriptFormat
from turnkeep.turns.transcript_lines import (
    Line,
    Message,
    Request,
    encode,
    field,
    moment,
    parse,
    tables,
    text_of,
    tokens,
)

if TYPE_CHECKING:
    import sqlite3
    from datetime import datetime

    from turnkeep.agents.hook_command import HookCommand
    from turnkeep.agents.settings_editor import SettingsEditor
    from turnkeep.agents.transcripts.sources import Source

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
_SESSIONS = "SELECT id, directory FROM session WHERE parent_id IS NULL"
_DESCENDANTS = """
    WITH RECURSIVE family (id, updated) AS (
        SELECT id, time_updated FROM session WHERE parent_id = ?
        UNION SELECT session.id, time_updated FROM session JOIN family ON parent_id = family.id)
    SELECT id FROM family WHERE updated >= ?"""
_MESSAGES = """
    SELECT id, CAST(data AS BLOB) FROM message WHERE session_id = ?
    ORDER BY time_created, id LIMIT -1 OFFSET ?"""
_PARTS = "SELECT id, CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"


class OpencodeTranscripts(TranscriptFormat):
    """A line is a message with its parts, as `opencode export` gives it.

    They come from its database, of which only these three tables are read: it also has credentials.
    """

    resume_command = ("opencode", "--session", "{}")
    rewind_command = "/undo"
    can_put_back = False

    def store(self) -> Path:
        return adapters.folder_from("XDG_DATA_HOME", ".local/share") / "opencode"

    def open(self, path: Path, id: str) -> "Source":
        from turnkeep.agents.transcripts.sources import ListSource

        database = self._connect()
        return ListSource(partial(_lines, database, id), database.close)

    def find(self, session: str) -> Path | None:
        return self._file() if os.path.lexists(self._file()) else None

    def conversations(self, folders: Sequence[str]) -> Iterator[Conversation]:
        if self.find(""):
            with closing(self._connect()) as database:
                for id, folder in _rows(database, _SESSIONS):
                    yield Conversation(id, self._file(), folder)

    def subagents(self, path: Path, session: str, since: float) -> list[tuple[str, Path]]:
        with closing(self._connect()) as database:
            return [(id, path) for (id,) in _rows(database, _DESCENDANTS, session, since * 1000)]

    def time(self, line: Line) -> "datetime | None":
        return moment(field(object, line, "info", "time", "created"))

    def start(self, line: Line, state: State) -> Start | None:
        id = field(str, line, "info", "id")
        is_prompt = any(each.role == "user" for each in self.messages(line))
        return Start(id, id) if is_prompt else None

    def messages(self, line: Line) -> Iterator[Message]:
        is_users = field(str, line, "info", "role") == "user"
        for part in tables(line, "parts"):
            id, call = field(str, part, "id"), field(dict, part, "state") or {}
            if part.get("type") == "text" and not part.get("synthetic"):
                yield Message("user" if is_users else "assistant", text_of(part), id=id)
            elif part.get("type") == "tool":
                result = text_of(call.get("output") or call.get("error"))
                yield Message("tool", result, field(str, part, "tool"), call.get("input"), id)

    def requests(self, lines: Iterable[Line], state: State) -> Iterator[Request]:
        """A message's `step-finish` parts repeat its tokens."""
        for info in (line["info"] for line in lines if field(dict, line, "info", "tokens")):
            counts = info["tokens"]
            request = Request(
                *(str(info.get("id")), field(str, info, "modelID"), tokens(counts, "input")),
                *(tokens(counts, "cache", "read"), tokens(counts, "cache", "write")),
                tokens(counts, "output") + tokens(counts, "reasoning"),
            )
            if any(request[2:]):  # It has zeros until the provider says more.
                yield request

    def _file(self) -> Path:
        return self.store() / (invocation.variables().get("OPENCODE_DB") or "opencode.db")

    def _connect(self) -> "sqlite3.Connection":
        import sqlite3

        from turnkeep.agents.transcripts.sources import require_own_file

        file = require_own_file(self._file().parent, self._file())
        try:
            return sqlite3.connect(f"{file.as_uri()}?mode=ro", 5, uri=True)
        except sqlite3.Error as error:
            raise OSError(str(error)) from None


def _lines(database: "sqlite3.Connection", session: str, start: int) -> Iterator[bytes]:
    for id, data in _rows(database, _MESSAGES, session, start):
        parts = [parse(text) | {"id": own} for own, text in _rows(database, _PARTS, id)]
        yield encode({"info": parse(data) | {"id": id}, "parts": parts})


def _rows(database: "sqlite3.Connection", sql: str, *parameters: object) -> Iterator[Any]:
    import sqlite3

    try:
        yield from database.execute(sql, parameters)
    except sqlite3.Error as error:
        raise OSError(str(error)) from None


class Opencode(Adapter):
    transcripts = OpencodeTranscripts()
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
