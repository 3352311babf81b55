"""What an agent says while it works, on its way into the feed: coalesced, and bounded."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from turnkeep import names, units
from turnkeep.context import Context
from turnkeep.errors import LedgerUnavailable, TurnkeepError
from turnkeep.feed import drafts
from turnkeep.store import events, turns
from turnkeep.store.database import Tx
from turnkeep.turns.slot import Slot

COALESCE_SECONDS = 0.1
EVENT_LENGTH = 8192
# What an event costs besides its text, so that a stream of tiny ones is bounded too.
_OVERHEAD = 200


class Piece(NamedTuple):
    # "text", "tool_call", or "cut" for the last that a turn keeps.
    kind: str
    text: str


class Output:
    def __init__(self, slot: Slot, index: int) -> None:
        self._slot = slot
        self._index = index
        self._waiting: list[Piece] = []
        self._taken = 0
        self._timer: threading.Timer | None = None
        self._closed = False
        self._adding, self._writing = threading.Lock(), threading.Lock()

    def add(self, kind: str, text: str) -> None:
        """Never waits for the database."""
        with self._adding:
            if self._closed or not text or self._taken > self._slot.ctx.settings.max_output_bytes:
                return
            self._taken += len(text)
            if kind == "text" and self._waiting and self._waiting[-1].kind == kind:
                text = self._waiting.pop().text + text
            self._waiting.append(Piece(kind, text))
            if not self._timer:
                self._timer = threading.Timer(COALESCE_SECONDS, self._flush_quietly)
                self._timer.daemon = True
                self._timer.start()

    def flush(self) -> None:
        with self._writing:
            with self._adding:
                pieces, self._waiting, self._timer = self._waiting, [], None
            if pieces:
                ctx, quest_id = self._slot.ctx, self._slot.workspace.quest_id
                try:
                    with self._slot.fenced() as tx:
                        append(ctx, tx, quest_id, self._index, pieces)
                except LedgerUnavailable:  # They go with the next pieces, or at the turn's end.
                    with self._adding:
                        self._waiting[:0] = pieces
                    raise
                ctx.announcer.announce(quest_id)

    def close(self) -> None:
        self._closed = True
        self.flush()

    def _flush_quietly(self) -> None:
        with suppress(TurnkeepError):  # The turn's end reports a ledger or slot that is gone.
            self.flush()


def append(ctx: Context, tx: Tx, quest_id: str, index: int, pieces: Sequence[Piece]) -> None:
    """Under the turn's slot."""
    limit, used = ctx.settings.max_output_bytes, turns.output_bytes(tx, quest_id, index)
    parts = (
        Piece(kind, names.storable(text[start : start + EVENT_LENGTH]))
        for kind, text in pieces
        for start in range(0, len(text), EVENT_LENGTH)
    )
    news = []
    while used <= limit and (part := next(parts, None)):
        if (used := used + len(part.text.encode()) + _OVERHEAD) > limit:
            part = Piece("cut", f"The output is cut at {units.size(limit)} (max_output_bytes).")
        news.append(drafts.agent_output(index, *part))
    if news:
        turns.update(tx, quest_id, index, output_bytes=used)
        events.append(tx, quest_id, news, output_of=index)
