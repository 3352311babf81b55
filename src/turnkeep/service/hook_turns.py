"""Recording turns from an agent's hook events. Every event can safely come twice."""

import hashlib
import os
from contextlib import ExitStack, suppress
from dataclasses import replace
from datetime import UTC, datetime

from turnkeep import invocation
from turnkeep.agents import TURN_VARIABLE, adapters, turn_mark
from turnkeep.agents.hook_call import Call
from turnkeep.context import Context
from turnkeep.errors import NotFound
from turnkeep.model import Outcome
from turnkeep.model.quests import Workspace
from turnkeep.processes import Process
from turnkeep.service import (
    hook_first_capture,
    hook_quests,
    hook_replies,
    hook_requests,
    hook_subagents,
    hook_transcripts,
    moves,
)
from turnkeep.service.caller import Caller
from turnkeep.service.turns import reconcile
from turnkeep.store import agent_state, redaction, slots, turns, workspaces
from turnkeep.store.turns import Pending
from turnkeep.summary import refresher
from turnkeep.turns import claims, lifecycle, recovery
from turnkeep.turns.open_turn import Ending, OpenTurn, TurnRequest
from turnkeep.turns.slot import Slot, best_effort

_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish"}
_WRAPPERS = {"timeout", "uv", "uvx"}


def handle(ctx: Context, call: Call, later: ExitStack) -> Workspace | None:
    """Record the event and answer the hook. Return None if there is no quest to record it in.

    Close `later` after leaving the conversation's queue. It has the work that no hook waits for.
    """
    event, held = call.event, None
    if event.kind != "session_start":
        needs_next_event = event.kind in ("permission", "finish")
        call.queue.set_due(0 if needs_next_event else ctx.settings.capture_interval_seconds)
    turn = ctx.db.query(turns.open_in, event.conversation) or _ended_by(ctx, call)
    waiting = hook_subagents.waiting_turns(ctx, call)
    if not (workspace := _workspace(ctx, call, turn or next(reversed(waiting), None))):
        return None
    with ctx.db.write(synced=False) as tx:
        agent_state.stamp_hooks(tx, workspace.id, event.agent, "fired_at")
    if waiting and not turn:
        hook_subagents.hand_over_claims(call, waiting[-1])

    if event.kind == "session_start":
        _on_session_start(ctx, workspace, call)
    elif not (turn or waiting) and (held := _enclosing_turn(ctx, workspace, call)):
        hook_requests.follow(ctx, held, call)
    elif event.kind == "begin":
        workspace = _on_prompt(ctx, workspace, turn, call)
    elif event.kind == "finish":
        _on_stop(ctx, workspace, turn, waiting, call)
    elif event.kind == "session_end":
        _on_session_end(ctx, turn, waiting, call)
    elif call.notes.awaits_prompt():
        _on_work_without_prompt(ctx, workspace, call)
    else:
        _on_work(ctx, turn, waiting, call)
    if call.delivery.first_tried_at:  # That try may have ended between a commit and the refresh.
        refresher.repair(ctx, workspace.quest_id)
    hook_transcripts.keep_later(ctx, call, workspace, held and held.number, later)
    hook_replies.send(ctx, call, workspace.quest_id)
    return workspace


def _ended_by(ctx: Context, call: Call) -> Pending | None:
    """Return the turn that an earlier try at this call ended, and may not have captured."""
    tried_at, event = call.delivery.first_tried_at, call.event
    if not (tried_at and event.kind in ("finish", "session_end")):
        return None
    return ctx.db.query(
        turns.ended_since, event.conversation, datetime.fromtimestamp(tried_at, UTC)
    )


def _workspace(ctx: Context, call: Call, turn: Pending | None) -> Workspace | None:
    """An open turn keeps its workspace, though the agent may have changed its folder since."""
    if not turn:
        return hook_quests.find(ctx, call)
    if not os.path.isdir(ctx.db.query(workspaces.get, turn.workspace_id).path):
        moves.follow(ctx, call.folders[0])
    return ctx.db.query(workspaces.get, turn.workspace_id)


def _on_session_start(ctx: Context, workspace: Workspace, call: Call) -> None:
    call.queue.delete_old_files()
    is_captured = hook_first_capture.take(ctx, call, workspace)
    if adapters.get(call.event.agent).may_omit_prompt:
        call.notes.set_awaits_prompt(True)
        call.queue.set_due(0)
        # This may be the last chance to keep a person's edits out of the agent's turn.
        with Slot.acquire_if_free(ctx, workspace.id) as slot, best_effort("The capture failed."):
            if slot.is_ours and not is_captured:
                lifecycle.recover(slot)


def _request(call: Call, prompt: str, ref: str | None) -> TurnRequest:
    event = call.event
    metadata = {"agent": event.agent, "conversation": event.conversation.partition(":")[2]}
    return TurnRequest(
        *("agent", prompt, ref, metadata),
        holder="nobody",
        conversation=event.conversation,
        agent=_agent(call),
    )


def _on_prompt(ctx: Context, workspace: Workspace, turn: Pending | None, call: Call) -> Workspace:
    """Begin a turn, and return the workspace that it is in."""
    event = call.event
    request = _request(call, event.prompt or "", event.ref)
    call.notes.set_awaits_prompt(False)
    if lifecycle.find_repeated(ctx, workspace, event.ref) or (
        turn and _is_repeated_prompt(ctx, turn, request)
    ):
        return workspace
    if turn:
        _finish(ctx, turn, recovery.UNREPORTED, recovery.CAPTURED_LATE)
    if turn or call.notes.subagents():
        with suppress(NotFound):
            workspace = hook_quests.find(ctx, call) or workspace
    claims.take_before(call.home, event.conversation, call.divider)
    call.notes.set_subagents(call.notes.subagents())  # Earlier tool calls are not a waking.
    is_captured = hook_first_capture.take(ctx, call, workspace)
    # An agent that did not wait for the first capture is at work, so what is new since is its own.
    start_capture = not (is_captured or (call.reply.is_sent and _has_baseline(ctx, workspace)))
    request = replace(request, start_capture=start_capture, agent_starts_at=call.reply.deadline)
    with Slot.acquire_if_free(ctx, workspace.id) as slot:
        lifecycle.begin(slot, request)
    return workspace


def _has_baseline(ctx: Context, workspace: Workspace) -> bool:
    return bool(ctx.db.query(workspaces.get, workspace.id).last_capture)


def _is_repeated_prompt(ctx: Context, turn: Pending, turn_request: TurnRequest) -> bool:
    """Without a turn id, a repeated prompt is the same turn, unless that turn changed files."""
    if turn_request.ref or turn_request.agent != turn.agent:
        return False
    _checkpoint(ctx, turn)
    with ctx.db.read() as tx:
        now = turns.get(tx, turn.quest_id, turn.number)
        prompt = turn_request.prompt and redaction.text(tx, turn_request.prompt)
    return now.prompt == prompt and not now.change_counts


def _on_stop(
    ctx: Context, workspace: Workspace, turn: Pending | None, waiting: list[Pending], call: Call
) -> None:
    event = call.event
    ending = Ending(Outcome(event.outcome), event.last_message, event.error)
    named = lifecycle.find_repeated(ctx, workspace, event.ref)
    if turn and named and named.index != turn.number:
        return
    if not (turn or waiting):
        _on_stop_without_prompt(ctx, workspace, ending, call)
    elif turn and not hook_subagents.started(call):
        _finish(ctx, turn, ending)
        if waiting:  # Or they would be handed over to a waiting turn.
            claims.take_before(call.home, event.conversation, call.divider)
    else:
        kept = hook_subagents.keep_open(ctx, call, turn or waiting[-1], ending)
        hook_requests.follow(ctx, kept, call)
        _checkpoint(ctx, kept)
    _finish_waiting(ctx, waiting, call)


def _on_stop_without_prompt(ctx: Context, workspace: Workspace, ending: Ending, call: Call) -> None:
    """Record the work that someone else's hook, or a subagent's result, sent the agent back to."""
    event = call.event
    if event.payload.get("stop_hook_active") is not True and not hook_subagents.was_woken(call):
        return
    work = (event.ref, event.conversation, event.last_message, call.queue.last_stray_work())
    ref = f"{event.agent}:{hashlib.sha256(ascii(work).encode()).hexdigest()[:32]}"
    request = _request(call, "(continued)", ref)
    if not hook_subagents.started(call):
        finished = TurnRequest("agent", request.prompt, ref, request.metadata)
        reconcile(Caller(ctx).at(workspace), finished, ending)
    elif turn := _begin_late(ctx, workspace, request):
        _checkpoint(ctx, hook_subagents.keep_open(ctx, call, turn, ending))


def _on_work_without_prompt(ctx: Context, workspace: Workspace, call: Call) -> None:
    call.notes.set_awaits_prompt(False)
    if turn := _begin_late(ctx, workspace, _request(call, "(prompt not reported)", None)):
        _checkpoint(ctx, turn)


def _begin_late(ctx: Context, workspace: Workspace, request: TurnRequest) -> Pending | None:
    """Begin a turn whose agent is at work already, so that all that is new is its own."""
    with Slot.acquire_if_free(ctx, workspace.id) as slot:
        lifecycle.begin(slot, replace(request, start_capture=False))
    return ctx.db.query(turns.open_in, request.conversation or "")


def _on_session_end(ctx: Context, turn: Pending | None, waiting: list[Pending], call: Call) -> None:
    if turn:
        _finish(ctx, turn, recovery.UNREPORTED, recovery.CAPTURED_LATE)
    _finish_waiting(ctx, waiting, call)


def _on_work(ctx: Context, turn: Pending | None, waiting: list[Pending], call: Call) -> None:
    """Handle a tool call, a request for permission, or a subagent's end."""
    kind = call.event.kind
    if working := hook_subagents.owner(call, waiting) or turn or next(reversed(waiting), None):
        hook_requests.follow(ctx, working, call)
        if kind == "checkpoint":
            _checkpoint(ctx, working)
    elif kind == "checkpoint":
        call.queue.note_stray_work()
    if kind == "subagent_end":
        _finish_waiting(ctx, waiting, call)
        if not turn:
            call.queue.set_due(0)  # Its result may wake the agent, and no prompt will say so.


def _finish_waiting(ctx: Context, waiting: list[Pending], call: Call) -> None:
    """End, as their replies did, the turns whose last subagent has ended."""
    for turn in hook_subagents.without_subagents(call, waiting):
        _finish(ctx, turn, ctx.db.query(recovery.ending_so_far, turn))
        claims.clear(call.home, turn.conversation or "")


def _finish(ctx: Context, turn: Pending, ending: Ending, uncertain: str | None = None) -> None:
    with Slot.acquire_if_free(ctx, turn.workspace_id) as slot:
        lifecycle.finish(OpenTurn(slot, turn.number, ending, uncertain))


def _checkpoint(ctx: Context, turn: Pending) -> None:
    with Slot.acquire_if_free(ctx, turn.workspace_id) as slot:
        lifecycle.checkpoint(slot, turn.number)


def _enclosing_turn(ctx: Context, workspace: Workspace, call: Call) -> Pending | None:
    """Return the held turn that this agent was started in, if there is one."""
    with ctx.db.read() as tx:
        held = [each for each in turns.pending(tx, workspace.id) if not each.conversation]
        if not (held and (slot := slots.get(tx, workspace.id)).is_held()):
            return None
    mark = turn_mark(workspace.quest_id, held[-1].number)
    marked = mark in invocation.variables().get(TURN_VARIABLE, "").split()
    return held[-1] if marked or any(each == slot.holder for each, _ in call.ancestors) else None


def _agent(call: Call) -> Process | None:
    """Return the nearest ancestor that is not just a shell or wrapper around this hook."""
    for process, argv in call.ancestors:
        program = os.path.basename(argv[0]) if argv else ""
        scripted = program in _SHELLS and any(not word.startswith("-") for word in argv[1:])
        if not (scripted or program in _WRAPPERS):
            return process
    return None
