"""Keeping a turn open after its reply, until the subagents that it started have ended too.

Such a turn gets a key of its own in place of its conversation's, so that the conversation's next
turn can be open beside it, with separate claims.
"""

from turnkeep.agents.hook_call import Call
from turnkeep.context import Context
from turnkeep.store import turns, unit_of_work
from turnkeep.store.turns import Pending
from turnkeep.turns import claims, recovery
from turnkeep.turns.open_turn import Ending


def waiting_turns(ctx: Context, call: Call) -> list[Pending]:
    """Return the conversation's turns that wait for subagents, oldest first."""
    keys = dict.fromkeys(call.notes.subagents().values())
    found = (ctx.db.query(turns.open_in, key) for key in keys)
    return sorted(filter(None, found), key=lambda turn: turn.number)


def owner(call: Call, waiting: list[Pending]) -> Pending | None:
    """Return the waiting turn that started the subagent that the event comes from."""
    key = call.notes.subagents().get(call.event.subagent or "")
    return next((turn for turn in waiting if turn.conversation == key), None)


def started(call: Call) -> list[str]:
    """Return the subagents at work that no turn is waiting for yet."""
    known = call.notes.subagents()
    return [each for each in call.event.background if each not in known]


def keep_open(ctx: Context, call: Call, turn: Pending, ending: Ending) -> Pending:
    """Store the reply of a turn that is to wait, for whoever ends it later."""
    key = f"{call.event.conversation}#{turn.quest_id}:{turn.number}"
    call.notes.set_subagents(call.notes.subagents() | dict.fromkeys(started(call), key))
    kept = turn._replace(conversation=key)
    hand_over_claims(call, kept)
    with ctx.db.write() as tx:
        row = turns.get(tx, turn.quest_id, turn.number)
        metadata = {**row.metadata, recovery.REPLY_OUTCOME: ending.outcome}
        reply = {"message": ending.message or row.message, "error": ending.error}
        turns.update(tx, turn.quest_id, turn.number, conversation=key, metadata=metadata, **reply)
        unit_of_work.mark_changed(tx, turn.quest_id, f"turn {turn.number} waits for subagents")
    return kept


def hand_over_claims(call: Call, turn: Pending) -> None:
    """Give a waiting turn what the conversation has claimed up to this call."""
    named = claims.take_before(call.home, call.event.conversation, call.divider)
    claims.add(call.home, turn.conversation or "", named)


def without_subagents(call: Call, waiting: list[Pending]) -> list[Pending]:
    """Forget the subagents that the event shows to have ended. Return the turns left with none."""
    event, known = call.event, call.notes.subagents()
    if event.kind == "session_end":
        running = set()
    elif event.kind == "finish" or event.background:
        running = set(event.background)
    else:
        running = known.keys() - {event.subagent}
    left = {each: key for each, key in known.items() if each in running}
    call.notes.set_subagents(left)
    return [turn for turn in waiting if turn.conversation not in left.values()]


def was_woken(call: Call) -> bool:
    """Return whether the agent used tools with no prompt, as it may on a subagent's result."""
    since = call.notes.subagents_set_at()
    return since is not None and call.queue.last_stray_work() > since
