"""What turnkeep needs to know about an agent. Each module here is one agent's adapter.

Every hook call imports this module and one adapter, so they must stay quick to import.
"""

import json
import os
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    from turnkeep.agents.settings_editor import SettingsEditor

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
    payload: dict[str, Any]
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

    @property
    def conversation(self) -> str:
        return f"{self.agent}:{self.session_id}"[:150]

    @property
    def ref(self) -> str | None:
        return self.turn_id and f"{self.agent}:{self.turn_id}"[:200]

    def text(self, key: str) -> str | None:
        return _text(self.payload, key)

    def with_written(self, path_keys: Mapping[str, str]) -> "HookEvent":
        """Add the files that a finished tool call wrote.

        `path_keys` has each tool that writes one file, with the key of its input that names it.
        """
        if self.kind != "checkpoint":
            return self
        fields = self.tool_input if isinstance(self.tool_input, dict) else {"": self.tool_input}
        texts = {key: value for key, value in fields.items() if value and isinstance(value, str)}
        if (key := path_keys.get(self.tool_name or "")) in texts:
            return self._replace(written=(texts[key],))
        if self.tool_name == "apply_patch":
            return self._replace(written=_patched_files("\n".join(texts.values())))
        return self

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


class Adapter(Protocol):
    """An adapter module defines `ADAPTER`, and the module's name is the agent's name."""

    # The hook events to subscribe to, and what each means for the turn.
    events: Mapping[str, EventKind]
    # The events whose hooks the agent waits for only briefly.
    urgent_events: tuple[str, ...] = ("SessionEnd",)
    # What the user must do in the agent after `hooks install`. It may contain `{folder}`.
    next_step: str
    acp_command: tuple[str, ...]
    # The ACP sign-in method to use if the agent asks for one.
    acp_auth: str | None = None

    def variables(self) -> tuple[str, ...]:
        """Return patterns for the environment variables that the agent gets over ACP."""

    def edit_settings(self, editor: "SettingsEditor") -> None:
        """Say where turnkeep's entries belong. The same calls install and remove them."""

    def interpret(self, event: HookEvent) -> HookEvent | None:
        """Correct an event that was read from the common fields, or return None to ignore it."""


def names() -> list[str]:
    # pkgutil would do this too, but it is slow to import.
    files = os.listdir(__path__[0])
    return sorted(file[:-3] for file in files if file.endswith(".py") and file[0].isalpha())


def get(name: str) -> Adapter:
    if name not in names():
        raise ValueError(f"there is no agent {name!r}; there are {', '.join(names())}")
    adapter: Adapter = import_module(f"{__name__}.{name}").ADAPTER
    return adapter


def read_event(agent: str, data: bytes) -> HookEvent | None:
    """Parse a hook's payload. Return None if it doesn't matter; raise ValueError if it is bad."""
    adapter = get(agent)
    try:
        payload = json.loads(data)
    except RecursionError:  # A deeply nested tool input or result must not cost the turn.
        from turnkeep.model import json_depth

        payload = json.loads(json_depth.pruned(data.decode()))
    if not (isinstance(payload, dict) and isinstance(name := payload.get("hook_event_name"), str)):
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
    if (event := adapter.interpret(common)) and not event.session_id:
        raise ValueError("it has no session_id")
    return event


def _patched_files(patch: str) -> tuple[str, ...]:
    headers = (line for line in patch.split("\n") if line.startswith(_PATCH_HEADERS))
    return tuple(dict.fromkeys(line.partition(": ")[2].strip() for line in headers))


def _text(payload: dict[str, Any], key: str) -> str | None:
    value = payload.get(key)
    return value if value and isinstance(value, str) else None
