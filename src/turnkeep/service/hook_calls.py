"""Receiving one call of an agent's hook. This is quick to import, and opens no ledger.

The calling process only reads the payload, notes the files that a tool named, and waits. A detached
fork does the work, in `hook_turns.py`, so that it may take longer than the agent waits, or fail.
"""

import gc
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, NoReturn

from turnkeep import home
from turnkeep.agents import adapters, hook_call, hook_scope, hook_state
from turnkeep.agents.adapters import HookEvent, Level
from turnkeep.agents.conversation_notes import ConversationNotes
from turnkeep.agents.hook_call import Call, Reply
from turnkeep.agents.hook_state import HookQueue
from turnkeep.turns import claims

# How long the agent is kept waiting at most.
MAX_SECONDS, _URGENT_SECONDS = 10, 2


class Entry(NamedTuple):
    """An entry in an agent's settings, as its arguments describe it."""

    agent: str
    level: Level
    home: str | None


def receive(
    entry: Entry, read: Callable[[], bytes], set_limit: Callable[[int], object]
) -> dict[str, object]:
    """Return the answer for the agent. `set_limit` is told how many seconds it may take."""
    folder = home.find(entry.home)
    try:
        event = adapters.read_event(entry.agent, read())
        return _answer(entry, event, folder, set_limit) if event else {}
    except (ValueError, RecursionError) as error:
        _log_error(folder, entry.agent, os.getcwd(), f"The payload can't be used: {error}.")
    except OSError as error:
        _log_error(folder, entry.agent, os.getcwd(), f"{error}.")
    return {}


def _answer(
    entry: Entry, event: HookEvent, ledger_home: Path, set_limit: Callable[[int], object]
) -> dict[str, object]:
    notes = ConversationNotes(ledger_home, event.conversation)
    if not (folders := _folders_to_record(entry.level, event, ledger_home, notes)):
        return {}
    if event.kind in ("checkpoint", "subagent_end", "finish"):
        key = notes.subagents().get(event.subagent) if event.subagent else None
        claims.add(ledger_home, key or event.conversation, hook_scope.named_paths(event))
    queue = HookQueue(ledger_home, event.conversation)
    if event.kind == "checkpoint" and not queue.is_due():
        return {}
    from turnkeep import processes

    adapter = adapters.get(event.agent)
    is_urgent = event.kind in ("checkpoint", "permission") or event.name in adapter.urgent_events
    seconds = _URGENT_SECONDS if is_urgent else MAX_SECONDS
    os.closerange(3, 256)  # An agent may wait for any pipe that it gave us to be closed.
    reading, writing = os.pipe()
    reply, ancestors = Reply(writing, seconds), processes.ancestors()
    set_limit(seconds)
    queue.join()
    divider = claims.add_divider(ledger_home, event.conversation)
    if not os.fork():
        os.close(reading)
        parts = folders, queue, notes, ancestors, divider, reply
        _work(Call(event, entry.level, ledger_home, *parts), f"{entry.agent} {entry.level}")
    os.close(writing)
    context, notice = hook_call.read_reply(reading)
    answer = adapter.context_answer(event, context) if context else {}
    return answer | ({"systemMessage": notice} if notice else {})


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


def _work(call: Call, entry: str) -> NoReturn:
    event, called_at = call.event, time.time()
    try:
        os.setsid()
        for stream in range(3):
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        call.queue.wait(on_slow_work=call.reply.send)
        if not call.notes.is_duplicate(event, entry, called_at) and _record(call):
            call.notes.note_handled(event, entry, called_at)
    except Exception as error:
        from turnkeep.errors import describe

        _log_error(call.home, event.agent, str(call.folders[0]), describe(error))
    finally:
        os._exit(0)


def _record(call: Call) -> bool:
    from turnkeep.workspaces import helper_process

    helper_process.start_early()
    from turnkeep.service import hook_turns

    gc.freeze()  # The command turned collection off for its imports.
    gc.set_threshold(50_000)
    gc.enable()
    return hook_turns.handle(call)


def _log_error(folder: Path, agent: str, cwd: str, message: str) -> None:
    try:
        hook_state.write_log(folder, agent, os.path.realpath(cwd), "error", message)
    except OSError:
        print(f"turnkeep: {message}", file=sys.stderr, flush=True)
