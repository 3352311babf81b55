"""Reading what is new in one transcript file, and storing it for the turns that it belongs to."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from turnkeep.agents import adapters
from turnkeep.agents.transcripts import ownership, segments
from turnkeep.agents.transcripts.segments import Segment
from turnkeep.agents.transcripts.sources import Source
from turnkeep.context import Context
from turnkeep.masking import mask
from turnkeep.model import Turn
from turnkeep.model.quests import Workspace
from turnkeep.store import stretches, turns
from turnkeep.store.stretches import OPENING, Stretch, Thread, TranscriptFile
from turnkeep.turns.open_turn import Ending, TurnRequest
from turnkeep.turns.transcript_writer import TranscriptWriter, writing


class Occasion(NamedTuple):
    """Why a conversation is being read."""

    workspace: Workspace
    # Its recent turns, newest first, and the one whose agent has just replied.
    turns: Sequence[Turn]
    replied: int | None = None
    # Whether to read it from its start, and to make turns of all that has none.
    is_import: bool = False


class Progress(NamedTuple):
    # The turns that were given lines, and those among them that were made for that.
    turns: set[int]
    imported: list[int]
    # The agent's last message in the new lines.
    reply: str | None = None


def read_new(ctx: Context, occasion: Occasion, file: TranscriptFile, path: Path) -> Progress:
    """Raises OSError if the file can't be read."""
    thread, form = file.thread, adapters.get(file.thread.agent).transcripts
    with closing(form.open(path, thread.subagent or thread.session)) as source:
        mark = file.bookmark or {}
        if occasion.is_import or source.check(mark.get("position", 0)) != mark.get("check"):
            mark = {}
        state = dict(mark.get("state", {}))
        found = segments.read(form, source, thread, mark.get("position", 0), mark.get("key"), state)
        is_due = not thread.subagent and any(not turn.outcome for turn in occasion.turns)
        if not found and (file.path, file.due) == (str(path), is_due):
            return Progress(set(), [])
        known = _known(ctx, occasion.workspace.quest_id, thread, found)
        owners = _owners(ctx, occasion, thread, found, known, mark.get("turn"))
        imported = _import(ctx, occasion, thread, found, owners, known, path)
        with writing(ctx, occasion.workspace, thread, mark.get("withheld", {})) as writer:
            _write(ctx, writer, occasion, source, thread, found, owners, known)
            if found:
                mark = _bookmark(thread, found[-1], owners[-1], state)
                mark |= {
                    "check": source.check(mark["position"]),
                    "withheld": writer.scrubber.withheld,
                }
            with writer.committing() as tx:
                saved = TranscriptFile(thread, str(path), mark or None, is_due)
                stretches.save_file(tx, occasion.workspace.quest_id, saved)
    reply = next((each.reply for each in reversed(found) if each.reply), None)
    return Progress(writer.turns, imported, reply)


def _known(ctx: Context, quest_id: str, thread: Thread, found: list[Segment]) -> list[Stretch]:
    keys = [each.key for each in found if not (each.key == OPENING or each.is_continued)]
    return ctx.db.query(stretches.with_keys, quest_id, keys)


def _owners(
    ctx: Context,
    occasion: Occasion,
    thread: Thread,
    found: list[Segment],
    known: list[Stretch],
    continued: int | None,
) -> list[int | None]:
    quest_id = occasion.workspace.quest_id
    own = {each.key: each.turn_index for each in known if each.thread == thread}
    foreign = {each.key for each in known} - own.keys()
    if found and found[0].is_continued:
        own |= {found[0].key: continued} if continued else {}
        foreign |= set() if continued else {found[0].key}
    if thread.subagent:
        return [
            own.get(each.key)
            or (None if each.key in foreign else _parent_turn(ctx, occasion, thread, each))
            for each in found
        ]
    recorded = [turn for turn in occasion.turns if turn.kind != "imported"]
    indexes = [turn.index for turn in recorded]
    lacking = {*indexes} - ctx.db.query(stretches.turns_with_prompt, quest_id, thread, indexes)
    replied = {turn.index for turn in recorded if turn.outcome or turn.index == occasion.replied}
    return ownership.assign(found, ownership.Recorded(recorded, lacking, replied, own, foreign))


def _parent_turn(ctx: Context, occasion: Occasion, thread: Thread, segment: Segment) -> int | None:
    """A subagent works for the prompt that its parent had last been given when it began."""
    if not segment.at:
        return occasion.turns[0].index if occasion.turns else None
    quest_id, parent = occasion.workspace.quest_id, thread._replace(subagent="")
    with ctx.db.read() as tx:
        index = stretches.turn_at(tx, quest_id, parent, segment.at)
        ended_at = turns.get(tx, quest_id, index).ended_at if index else None
    return None if ended_at and segment.at > ended_at else index


def _import(
    ctx: Context,
    occasion: Occasion,
    thread: Thread,
    found: list[Segment],
    owners: list[int | None],
    known: list[Stretch],
    path: Path,
) -> list[int]:
    """Make a turn for each segment that has none, and set its owner. Return the new turns."""
    if not occasion.is_import or thread.subagent:
        return []
    kept, made = {each.key for each in known}, []
    # The last prompt may be that of a turn which is open, and which will keep it.
    candidates = found[:-1] if any(turn.capture == "pending" for turn in occasion.turns) else found
    fallback = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    with ctx.db.write() as tx:
        for number, each in enumerate(candidates):
            is_request = each.prompt and each.key != OPENING and not each.prompt.startswith("/")
            is_work = each.reply or each.requests or is_request
            if owners[number] or each.key in kept or not is_work:
                continue
            ref = f"{thread.agent}:import:{each.key if each.key != OPENING else thread.session}"
            if not (earlier := turns.with_ref(tx, occasion.workspace, ref[:200])):
                prompt, reply = (
                    text and mask(text) if ctx.settings.redact else text
                    for text in (each.prompt, each.reply)
                )
                request = TurnRequest(
                    "imported",
                    prompt,
                    ref[:200],
                    {"agent": thread.agent, "conversation": thread.session},
                )
                times = {"started_at": each.at or fallback, "ended_at": each.last_at or fallback}
                columns = {**request.columns(), **times, "message": Ending(message=reply).message}
                made.append(turns.add(tx, occasion.workspace, **columns, capture="none"))
            owners[number] = earlier.index if earlier else made[-1]
    for number in range(1, len(candidates)):  # A segment that is not work goes with the one before.
        if not (owners[number] or found[number].key in kept):
            owners[number] = owners[number - 1]
    if found and found[0].key == OPENING and not owners[0]:
        owners[0] = next(filter(None, owners), None)
    return made


def _write(
    ctx: Context,
    writer: TranscriptWriter,
    occasion: Occasion,
    source: Source,
    thread: Thread,
    found: list[Segment],
    owners: list[int | None],
    known: list[Stretch],
) -> None:
    by_key: dict[str, list[Stretch]] = {}
    for stretch in known:
        by_key.setdefault(stretch.key, []).extend([stretch] * (stretch.thread == thread))
    for segment, owner in zip(found, owners, strict=True):
        if not owner:
            continue
        lines, requests = segment.lines(source), segment.requests
        hashes: Counter[bytes] = stretches.line_hashes(by_key.get(segment.key, ()))
        if segment.key == OPENING and not segment.is_continued:
            # After a compaction, a file may open with lines from anywhere in the conversation.
            hashes = stretches.line_hashes(
                ctx.db.query(stretches.of_thread, occasion.workspace.quest_id, thread)
            )
            if owners[1:] and not owners[1]:  # It is history too. `resume` needs only the header.
                lines, requests = islice(lines, 1), []
        begins_at = None if segment.is_continued or segment.key == OPENING else segment.at
        writer.add_lines(owner, segment.key, begins_at, lines, hashes)
        writer.add_requests(owner, segment.at or datetime.now(UTC), requests)


def _bookmark(
    thread: Thread, last: Segment, owner: int | None, state: dict[str, Any]
) -> dict[str, Any]:
    """A last prompt that has no turn is read again, since its turn may be about to begin."""
    if owner or last.is_continued or thread.subagent:
        return {"position": last.end, "key": last.key, "turn": owner, "state": state}
    return {"position": last.start, "key": None, "turn": None, "state": last.state}
