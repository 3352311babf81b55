"""Dividing a transcript's new lines at each prompt, without holding them in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import sha256
from itertools import takewhile

from turnkeep.agents.transcripts import Start, State, TranscriptFormat
from turnkeep.agents.transcripts.sources import Source
from turnkeep.store.stretches import OPENING, Thread
from turnkeep.turns import transcript_lines
from turnkeep.turns.open_turn import MAX_TEXT_LENGTH
from turnkeep.turns.transcript_lines import Line, Request


@dataclass
class Segment:
    """The lines from one prompt to the next. A read may begin in the middle of them."""

    key: str
    start: int
    end: int
    # The format's state before the segment's first line.
    state: State
    is_continued: bool = False
    turn_id: str | None = None
    prompt: str | None = None
    reply: str | None = None
    # The times of its first line and its last.
    at: datetime | None = None
    last_at: datetime | None = None
    requests: list[Request] = field(default_factory=list)

    def lines(self, source: Source) -> Iterator[bytes]:
        return (
            raw for _, raw in takewhile(lambda line: line[0] <= self.end, source.lines(self.start))
        )


def read(
    form: TranscriptFormat,
    source: Source,
    thread: Thread,
    start: int,
    key: str | None,
    state: State,
) -> list[Segment]:
    """Read from `start`, where the segment `key` was left off. This brings `state` up to date."""
    state["session"] = thread.subagent or thread.session
    segments = [Segment(key or OPENING, start, start, dict(state), is_continued=bool(key))]
    lines = ((end, raw, transcript_lines.parse(raw)) for end, raw in source.lines(start))
    ahead: list[tuple[int, Line]] = []

    def until_next_start(segment: Segment) -> Iterator[Line]:
        if ahead:
            yield _note(form, segment, *ahead.pop())
        for end, raw, line in lines:
            before = dict(state)
            if found := form.start(line, state):
                own = _key(form, thread, found, line, raw)
                if own != segment.key:  # Some agents write a prompt's line again when it changes.
                    segments.append(Segment(own, segment.end, end, before, turn_id=found.turn_id))
                    ahead.append((end, line))
                    return
            yield _note(form, segment, end, line)

    for segment in segments:  # Reading one adds the next.
        own_lines = until_next_start(segment)
        segment.requests = list(form.requests(own_lines, state))
        for _ in own_lines:
            pass
    return [segment for segment in segments if segment.end > segment.start]


def _note(form: TranscriptFormat, segment: Segment, end: int, line: Line) -> Line:
    segment.end = end
    if at := form.time(line):
        segment.at, segment.last_at = segment.at or at, max(at, segment.last_at or at)
    for message in form.messages(line):
        if message.role == "user" and not (segment.prompt or message.subagent):
            segment.prompt = message.text[: 2 * MAX_TEXT_LENGTH]
        elif message.role == "assistant" and not message.subagent:
            segment.reply = message.text[: 2 * MAX_TEXT_LENGTH]
    return line


def _key(form: TranscriptFormat, thread: Thread, start: Start, line: Line, raw: bytes) -> str:
    said = [message.text for message in form.messages(line)]
    identity = (start.id, said) if start.id else (thread.session, raw)
    return sha256(ascii((thread.agent, identity)).encode()).hexdigest()[:32]
