"""What one conversation's hooks note for each other, so that they need not open the ledger."""

import json
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from turnkeep.agents import hook_state
from turnkeep.agents.adapters import HookEvent

# An agent may run its hooks for one event in turn, and waits for each for up to 10 seconds.
_SAME_EVENT_SECONDS = 30
# Handling any other event twice is harmless.
_HANDLED_ONCE = ("session_start", "begin", "finish")


class ConversationNotes:
    def __init__(self, home: Path, conversation: str) -> None:
        self._prompted_in, self._subagents, self._handled, self._unprompted = (
            hook_state.file_of(home, conversation, subject)
            for subject in ("folders", "subagents", "handled", "unprompted")
        )

    def prompted_in(self) -> list[Path]:
        """Return the agent's folders as of its last prompt, if hooks may record that one."""
        return list(map(Path, _read(self._prompted_in) or ()))

    def set_prompted_in(self, folders: list[Path]) -> None:
        if not folders:
            self._prompted_in.unlink(missing_ok=True)
        elif folders == self.prompted_in():
            self._prompted_in.touch()  # This is much quicker, and keeps the file from expiring.
        else:
            _write(self._prompted_in, list(map(str, folders)))

    def awaits_prompt(self) -> bool:
        """Return whether the conversation has started, and has had no turn since."""
        return self._unprompted.exists()

    def set_awaits_prompt(self, awaits: bool) -> None:
        if awaits:
            self._unprompted.touch()
        else:
            self._unprompted.unlink(missing_ok=True)

    def subagents(self) -> dict[str, str]:
        """Map each subagent that has outlasted its turn's reply to the key of that turn."""
        return dict(_read(self._subagents) or {})

    def set_subagents(self, subagents: dict[str, str]) -> None:
        if subagents or self._subagents.exists():
            _write(self._subagents, subagents)

    def subagents_set_at(self) -> int | None:
        """Return the time in nanoseconds, or None if no subagent has ever outlasted a reply."""
        return self._subagents.stat().st_mtime_ns if self._subagents.exists() else None

    def note_handled(self, event: HookEvent, entry: str, at: float) -> None:
        """Note that the hook named `entry`, which was called at that time, recorded the event."""
        if event.kind in _HANDLED_ONCE:
            _write(self._handled, [_digest(event), at, [entry]])

    def is_duplicate(self, event: HookEvent, entry: str, at: float) -> bool:
        """Return whether this call, or another of the agent's hooks, has recorded this very event.

        Each hook is called once for an event, so a second call of the same one is a new event.
        """
        digest, handled_at, entries = _read(self._handled) or (None, 0, [])
        if at == handled_at and entry in entries:
            return True
        if digest != _digest(event) or entry in entries or at - handled_at > _SAME_EVENT_SECONDS:
            return False
        _write(self._handled, [digest, at, [*entries, entry]])
        return True


def _digest(event: HookEvent) -> int:
    return zlib.crc32(ascii((event.kind, event.ref, event.prompt, event.text("source"))).encode())


def _read(file: Path) -> Any:
    with suppress(OSError, ValueError):  # A power cut may have emptied it.
        return json.loads(file.read_bytes())
    return None


def _write(file: Path, value: object) -> None:
    temporary = file.with_suffix(f".{os.urandom(8).hex()}.tmp")
    with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as opened:
        json.dump(value, opened)
    temporary.replace(file)
