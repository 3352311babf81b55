"""Keeping a conversation after its hook has answered, so that the agent does not wait for it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

from turnkeep.agents.hook_call import Call
from turnkeep.agents.transcripts import keeper
from turnkeep.context import Context
from turnkeep.model.quests import Workspace
from turnkeep.search import indexing
from turnkeep.store import turns
from turnkeep.store.stretches import Thread
from turnkeep.turns.open_turn import MAX_NAME_LENGTH
from turnkeep.turns.transcript_writer import writing


@contextmanager
def announced(ctx: Context, call: Call) -> Iterator[ExitStack]:
    """From here until the stack is closed, those who read conversations wait for this hook."""
    with ExitStack() as stack:
        if call.event.kind in ("finish", "subagent_end", "session_end"):
            stack.enter_context(keeper.announcing(ctx))
        yield stack


def name_session(ctx: Context, call: Call, quest_id: str, index: int) -> None:
    """Say which agent is at work in a turn that `run` or the library holds."""
    with ctx.db.write(synced=False) as tx:
        if not (turn := turns.get(tx, quest_id, index)).session:
            agent, session, _ = _thread(call)
            turns.update(tx, quest_id, index, agent_name=turn.agent or agent, session=session)


def keep(ctx: Context, call: Call, workspace: Workspace, held: int | None, announcement: ExitStack) -> None:
    """`held` is the turn of `run` or the library that the agent was started in, if there is one."""
    event, thread = call.event, _thread(call)
    if event.kind in ("checkpoint", "permission"):
        return
    if event.kind == "session_start":
        keeper.catch_up(ctx, workspace)
        return
    latest = next(iter(ctx.db.query(turns.of_session, workspace.quest_id, *thread[:2], 1)), None)
    if not (index := held or (latest and latest.index)):
        return
    if event.kind == "subagent_end" and not (latest and latest.outcome):
        return
    replied = index if event.kind == "finish" else None
    if replied and event.request:
        with writing(ctx, workspace, thread, {}) as writer:
            writer.add_requests(replied, datetime.now(UTC), [event.request])
            with writer.committing():
                pass
    named = None if event.subagent and event.kind != "subagent_end" else event.text("transcript_path")
    progress = keeper.keep(ctx, workspace, thread, named=named, replied=replied)
    announcement.close()
    if progress:
        grown = progress.turns
        if replied and event.outcome == "success":
            grown |= keeper.await_reply(ctx, workspace, thread, replied, progress, event.last_message)
        indexing.index_turns(ctx, workspace.quest_id, grown)


def _thread(call: Call) -> Thread:
    return Thread(call.event.agent, call.event.conversation.partition(":")[2][:MAX_NAME_LENGTH])
