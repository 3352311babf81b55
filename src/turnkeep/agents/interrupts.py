"""Asking a turn to stop. It goes through the database, so it works from any process or server."""

from contextlib import suppress

from turnkeep.context import Context
from turnkeep.errors import Refused, TurnkeepError
from turnkeep.store import turns
from turnkeep.turns.open_turn import OpenTurn


def ask(ctx: Context, quest_id: str, index: int) -> None:
    """Harmless if the turn has ended."""
    with ctx.db.write() as tx:
        if not (turns.get(tx, quest_id, index).outcome or turns.interrupt(tx, quest_id, index)):
            raise Refused(f"turnkeep did not start the agent of turn {index}, so it can't stop it.")


def heed(turn: OpenTurn) -> None:
    """For a runner that is going to call `is_asked`."""
    with suppress(TurnkeepError), turn.slot.fenced() as tx:
        turns.heed_interrupts(tx, turn.quest_id, turn.index)


def is_asked(turn: OpenTurn) -> bool:
    with suppress(TurnkeepError), turn.slot.ctx.db.read() as tx:
        return turns.is_interrupted(tx, turn.quest_id, turn.index)
    return False
