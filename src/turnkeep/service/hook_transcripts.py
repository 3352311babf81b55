"""Keeping a conversation after its hook has answered, so that the agent does not wait for it."""

from contextlib import ExitStack

from turnkeep.agents.hook_call import Call
from turnkeep.context import Context
from turnkeep.model.quests import Workspace
from turnkeep.service import hook_calls, hook_log
from turnkeep.store import turns
from turnkeep.store.stretches import Thread
from turnkeep.turns import pending_transcripts


def keep_later(
    ctx: Context, call: Call, workspace: Workspace, held: int | None, later: ExitStack
) -> None:
    """Call this before the hook answers. The work is done when `later` is closed.

    `held` is the turn of `run` or the library that the agent was started in, if there is one.
    """
    if call.event.kind in ("checkpoint", "permission"):
        return
    later.enter_context(pending_transcripts.announcing(ctx))

    @later.callback
    def keep() -> None:
        with hook_calls.logging_errors(call), hook_log.about(call.event):
            _keep(ctx, call, workspace, held)


def _keep(ctx: Context, call: Call, workspace: Workspace, held: int | None) -> None:
    from turnkeep.agents.transcripts import keeper
    from turnkeep.search import indexing

    event = call.event
    thread = Thread(event.agent, event.conversation.partition(":")[2])
    if event.kind == "session_start":
        keeper.catch_up(ctx, workspace)
        return
    if held:
        keeper.name_session(ctx, workspace.quest_id, held, thread)
    latest = ctx.db.query(turns.of_session, workspace.quest_id, thread.agent, thread.session, 1)
    if not (held or latest) or (
        event.kind == "subagent_end" and not (latest and latest[0].outcome)
    ):
        return
    replied = (held or latest[0].index) if event.kind == "finish" else None
    if replied and event.request:
        keeper.count(ctx, workspace, thread, replied, event.request)
    progress = keeper.keep(
        ctx, workspace, thread, named=event.text("transcript_path"), replied=replied
    )
    if progress:
        if replied and event.outcome == "success":
            keeper.await_reply(ctx, workspace, thread, replied, progress, event.last_message)
        indexing.index_turns(ctx, workspace.quest_id, progress.turns)
