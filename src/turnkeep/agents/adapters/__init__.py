"""What turnkeep needs to know about an agent. Each module here is one agent's adapter.

Every hook call imports this module and one adapter, so they must stay quick to import.
"""

import json
import os
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

from turnkeep import invocation

if TYPE_CHECKING:
    from turnkeep.agents.hook_command import HookCommand
    from turnkeep.agents.installed_hooks import InstalledHooks
    from turnkeep.agents.settings_editor import SettingsEditor
    from turnkeep.agents.transcripts import TranscriptFormat
    from turnkeep.turns.transcript_lines import Request

Table = dict[str, Any]
# Whom hooks are installed for: me in one project, the project's team, or me in every project.
Level = Literal["personal", "shared", "user"]
EventKind = Literal[
    "session_start", "begin", "checkpoint", "permission", "finish", "subagent_end", "session_end"
]

# The hook events that several agents have in common.
COMMON_EVENTS: dict[str, EventKind] = {
    "SessionStart": "session_start",
    "SessionEnd": "session_end",
    "UserPromptSubmit": "begin",
    "PostToolUse": "checkpoint",
    "PermissionRequest": "permission",
    "Stop": "finish",
}
# The lines that name a file in the patches of OpenAI's `apply_patch` tool, which other agents copy.
_PATCH_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
# The variables that these model providers need. AWS keys are left out on purpose: they open more
# than a model, perhaps the ledger's bucket too.
BEDROCK = (
    *("AWS_BEARER_TOKEN_BEDROCK", "AWS_REGION", "AWS_DEFAULT_REGION"),
    *("AWS_PROFILE", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"),
)
VERTEX = (
    *("GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_*", "GCLOUD_PROJECT", "GCP_PROJECT"),
    *("CLOUDSDK_CONFIG", "CLOUD_ML_REGION", "VERTEX_*"),
)


class HookEvent(NamedTuple):
    """One call of a hook, in terms that are the same for every agent."""

    agent: str
    name: str
    kind: EventKind
    payload: Table
    session_id: object
    turn_id: str | None
    prompt: str | None
    last_message: str | None
    tool_name: str | None
    tool_input: object
    outcome: str = "success"
    error: str | None = None
    # Where to look for the quest if the agent's working folder is in none.
    project_folder: str | None = None
    # The files that a tool call wrote or deleted, absolute or relative to the agent's folder.
    written: tuple[str, ...] = ()
    # The id of the subagent that the event comes from.
    subagent: str | None = None
    # At a turn's or a subagent's end: the ids of the subagents that are still at work.
    background: tuple[str, ...] = ()
    # At a turn's end: its tokens, if the agent reports them here and not in its transcript.
    request: "Request | None" = None

    @property
    def conversation(self) -> str:
        return f"{self.agent}:{self.session_id}"[:150]

    @property
    def ref(self) -> str | None:
        return self.turn_id and f"{self.agent}:{self.turn_id}"[:200]

    def text(self, key: str) -> str | None:
        return _text(self.payload, key)

    def with_written(self, tools: Collection[str], *path_keys: str) -> "HookEvent":
        """Add the files that a finished call of one of these tools wrote.

        The tool's input names a file under one of `path_keys`, or else it holds a patch.
        """
        if self.kind != "checkpoint" or self.tool_name not in tools:
            return self
        fields = self.tool_input if isinstance(self.tool_input, dict) else {"": self.tool_input}
        if named := [path for key in path_keys if (path := _text(fields, key))]:
            return self._replace(written=(named[0],))
        patch = "\n".join(value for value in fields.values() if isinstance(value, str))
        return self._replace(written=_patched_files(patch))

    def with_background(self) -> "HookEvent":
        """Add the subagents in Claude Code's `background_tasks`. A shell or monitor is not one."""
        tasks = self.payload.get("background_tasks")
        ids = (
            _text(task, "id")
            for task in (tasks if isinstance(tasks, list) else ())
            if isinstance(task, dict) and task.get("type") in ("subagent", "workflow")
        )
        # A subagent that is ending may still be listed.
        return self._replace(background=tuple(id for id in ids if id and id != self.subagent))

    def failed(self, *cause_keys: str) -> "HookEvent":
        """Return this event as a failure whose error is in these fields of the payload."""
        error = ": ".join(filter(None, map(self.text, cause_keys)))
        return self._replace(outcome="failure", error=error or None)


class Obstacle(NamedTuple):
    """A reason why an agent does not run the hooks that are in its settings."""

    kind: Literal["hooks_disabled", "hooks_untrusted"]
    text: str
    fix: str


class Adapter(Protocol):
    """An adapter module defines `ADAPTER`, and the module's name is the agent's name."""

    # The hook events to subscribe to, and what each means for the turn.
    events: Mapping[str, EventKind]
    # The events whose hooks the agent waits for only briefly.
    urgent_events: tuple[str, ...] = ("SessionEnd",)
    # Whether it shows the user the `systemMessage` of a hook's answer.
    shows_messages: bool = False
    # Whether it may report a conversation's start and its tool calls, but not its prompt.
    may_omit_prompt: bool = False
    # The names that the agent may have on the PATH.
    programs: tuple[str, ...]
    # Where its hooks are: in a project's folder, or for the level "user" in `user_folder`.
    hooks_files: Mapping[Level, str]
    # Where its MCP servers are in a project's folder.
    server_file: str
    # What the agent adds to a project by itself once it finds turnkeep's files there.
    generated_files: tuple[str, ...] = ()
    # Whether it looks for settings at the top of the repository, wherever it is started.
    reads_repository_top: bool = False
    # Whether its JSON settings may have comments.
    allows_comments: bool = False
    # What the user must do in the agent after `hooks install`. It may contain `{folder}`.
    next_step: str
    # The same for `hooks install --user`.
    next_step_for_user: str
    acp_command: tuple[str, ...]
    # The ACP sign-in method to use if the agent asks for one.
    acp_auth: str | None = None
    transcripts: "TranscriptFormat"

    def variables(self) -> tuple[str, ...]:
        """Return patterns for the environment variables that the agent gets over ACP."""

    def user_folder(self) -> Path:
        """Return the folder of the user's own settings."""

    def edit_hooks(
        self, editor: "SettingsEditor", file: Path, command: "HookCommand | None"
    ) -> None:
        """Make the hooks in this file call `command`. With None, remove them."""
        editor.set_grouped_hooks(file, command)

    def edit_server(self, editor: "SettingsEditor", file: Path, server: Table | None) -> None:
        """Register the MCP server's `command`, `args` and perhaps `env`. With None, remove it."""
        editor.set_json_server(file, "mcpServers", server)

    def obstacles(self, hooks: "InstalledHooks") -> Iterable[Obstacle]:
        """Find what in the agent's own settings keeps it from running these hooks."""
        return ()

    def other_sender(self, payload: Table) -> str | None:
        """Name the agent that sent this payload, if another agent has run this one's hooks."""
        return None

    def normalize(self, payload: Table) -> Table:
        """Give a payload the common fields, such as `session_id` and `cwd`, if it lacks them."""
        return payload

    def interpret(self, event: HookEvent) -> HookEvent | None:
        """Correct an event that was read from the common fields, or return None to ignore it."""

    def context_answer(self, event: HookEvent, context: str) -> Table:
        """Return the hook's answer that adds this text to the agent's context."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}


def folder_from(variable: str, usual: str) -> Path:
    """Return the folder that an environment variable names, or else one in the user's home."""
    named = Path(invocation.variables().get(variable) or Path.home() / usual)
    return Path(invocation.folder(), named.expanduser()).absolute()


def names() -> list[str]:
    # pkgutil would do this too, but it is slow to import.
    files = os.listdir(__path__[0])
    return sorted(file[:-3] for file in files if file.endswith(".py") and file[0].isalpha())


@cache
def get(name: str) -> Adapter:
    if name not in names():
        raise ValueError(f"there is no agent {name!r}; there are {', '.join(names())}")
    adapter: Adapter = import_module(f"{__name__}.{name}").ADAPTER
    return adapter


def is_present(name: str) -> bool:
    """Return whether the user seems to have the agent."""
    import shutil

    adapter = get(name)
    return adapter.user_folder().is_dir() or any(map(shutil.which, adapter.programs))


def read_event(agent: str, data: bytes) -> HookEvent | None:
    """Parse a hook's payload. Return None if it doesn't matter; raise ValueError if it is bad.

    The event is that of the agent which sent the payload, whichever agent's hook delivered it.
    """
    adapter = get(agent)
    try:
        payload = json.loads(data)
    except RecursionError:  # A deeply nested tool input or result must not cost the turn.
        from turnkeep.model import json_depth

        payload = json.loads(json_depth.pruned(data.decode()))
    if not isinstance(payload, dict):
        raise ValueError("it is not a JSON object")
    if sender := adapter.other_sender(payload):
        agent, adapter = sender, get(sender)
    payload = adapter.normalize(payload)
    if not isinstance(name := payload.get("hook_event_name"), str):
        raise ValueError("it has no hook_event_name")
    if name not in adapter.events:
        return None
    common = HookEvent(
        agent,
        name,
        adapter.events[name],
        payload,
        session_id=payload.get("session_id"),
        turn_id=_text(payload, "turn_id"),
        prompt=_text(payload, "prompt"),
        last_message=_text(payload, "last_assistant_message"),
        tool_name=_text(payload, "tool_name"),
        tool_input=payload.get("tool_input"),
        subagent=_text(payload, "agent_id"),
    )
    if common.subagent and common.kind in ("session_start", "begin", "finish", "session_end"):
        return None  # A subagent has its parent's session id, but must not begin or end its turn.
    if (event := adapter.interpret(common)) and not event.session_id:
        raise ValueError("it has no session_id")
    return event


def _patched_files(patch: str) -> tuple[str, ...]:
    headers = (line for line in patch.split("\n") if line.startswith(_PATCH_HEADERS))
    return tuple(dict.fromkeys(line.partition(": ")[2].strip() for line in headers))


def _text(payload: Table, key: str) -> str | None:
    value = payload.get(key)
    return value if value and isinstance(value, str) else None
