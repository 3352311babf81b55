"""Receiving one call of an agent's hook. This is quick to import, and opens no ledger.

It reads the payload, notes the files that a tool named, and decides whether there is more to do.
`hook_turns.py` does the rest, in the resident process or else in a fork of the hook's own.
"""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from turnkeep import invocation
from turnkeep.agents import adapters, hook_scope, hook_state
from turnkeep.agents.adapters import HookEvent, Level
from turnkeep.agents.conversation_notes import ConversationNotes
from turnkeep.agents.hook_call import Call, Reply
from turnkeep.agents.hook_call import Delivery as Delivery
from turnkeep.agents.hook_state import HookQueue
from turnkeep.turns import claims

# How long the agent is kept waiting at most.
_MAX_SECONDS, _URGENT_SECONDS = 10, 2


class Recorder(Protocol):
    """Where a call is recorded. The methods are called in this order."""

    # The process that the agent started.
    hook_pid: int

    def set_limit(self, seconds: float) -> object:
        """Take note of how long after its start the hook must answer."""

    def join(self, queue: HookQueue) -> None:
        """Take a place in the conversation's queue."""

    def record(self, call: Call) -> None:
        """Record the call, or have it recorded."""

    def answer(self, answer: str) -> None:
        """Pass on the JSON for the agent. This may not be called, which means `{}`."""


def receive(ledger_home: Path, delivery: Delivery, recorder: Recorder) -> None:
    try:
        if event := adapters.read_event(delivery.agent, delivery.payload):
            _pass_on(ledger_home, delivery, event, recorder)
    except (ValueError, RecursionError) as error:
        message = f"The payload can't be used: {error}."
        _log_error(ledger_home, delivery.agent, invocation.folder(), message)
    except OSError as error:
        _log_error(ledger_home, delivery.agent, invocation.folder(), f"{error}.")


def record_once(call: Call, record: Callable[[Call], object]) -> None:
    """Record the call, unless it or another hook's call for the same event has been recorded."""
    delivery = call.delivery
    note = call.event, f"{delivery.agent} {delivery.level}", delivery.called_at
    if not call.notes.is_duplicate(*note) and record(call):
        call.notes.note_handled(*note)


@contextmanager
def logging_errors(call: Call) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        from turnkeep.errors import describe

        _log_error(call.home, call.event.agent, str(call.folders[0]), describe(error))


def _pass_on(ledger_home: Path, delivery: Delivery, event: HookEvent, recorder: Recorder) -> None:
    notes = ConversationNotes(ledger_home, event.conversation)
    if not (folders := _folders_to_record(delivery.level, event, ledger_home, notes)):
        return
    if event.kind in ("checkpoint", "subagent_end", "finish"):
        key = notes.subagents().get(event.subagent) if event.subagent else None
        claims.add(ledger_home, key or event.conversation, hook_scope.named_paths(event))
    queue = HookQueue(ledger_home, event.conversation)
    if event.kind == "checkpoint" and not (delivery.first_tried_at or queue.is_due()):
        return
    from turnkeep import processes

    adapter = adapters.get(event.agent)
    is_urgent = event.kind in ("checkpoint", "permission") or event.name in adapter.urgent_events
    seconds = _URGENT_SECONDS if is_urgent else _MAX_SECONDS

    def deliver(context: str, notice: str) -> None:
        answer = adapter.context_answer(event, context) if context else {}
        recorder.answer(json.dumps(answer | ({"systemMessage": notice} if notice else {})))

    reply, ancestors = (
        Reply(deliver, delivery.began + seconds),
        processes.ancestors(recorder.hook_pid),
    )
    recorder.set_limit(seconds)
    recorder.join(queue)
    divider = claims.add_divider(ledger_home, event.conversation)
    parts = folders, queue, notes, ancestors, divider, reply
    recorder.record(Call(delivery, event, ledger_home, *parts))


def _folders_to_record(
    level: Level, event: HookEvent, ledger_home: Path, notes: ConversationNotes
) -> list[Path]:
    """Return where to look for the event's quest, or nothing if the event is not to be recorded."""
    folders = hook_scope.folders_of(event)
    # A turn goes on, and ends, wherever the agent has gone since its prompt.
    if event.kind not in ("session_start", "begin") and (prompted_in := notes.prompted_in()):
        return [] if hook_scope.is_disabled(ledger_home, prompted_in) else folders
    if hook_scope.may_record(ledger_home, level, folders):
        hook_state.make_folder(ledger_home)
    else:
        folders = []
    if event.kind == "begin":
        notes.set_prompted_in(folders)
    return folders


def _log_error(folder: Path, agent: str, cwd: str, message: str) -> None:
    try:
        hook_state.write_log(folder, agent, os.path.realpath(cwd), "error", message)
    except OSError:
        invocation.require_own_process()
        print(f"turnkeep: {message}", file=sys.stderr, flush=True)
