"""Getting a turn's conversation ready to go on, and putting it back if the agent has deleted it."""

import os
import shlex
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from turnkeep import safe_files
from turnkeep.agents import adapters, transcripts
from turnkeep.agents.transcripts import keeper, segments
from turnkeep.context import Context
from turnkeep.errors import Refused
from turnkeep.model import Turn
from turnkeep.store import stretches
from turnkeep.store.stretches import OPENING, Stretch, Thread, TranscriptFile


class Plan(NamedTuple):
    command: str | None
    from_turn: bool
    notes: tuple[str, ...]
    # The file to write, and its stretches.
    put_back: Path | None = None
    kept: tuple[Stretch, ...] = ()


def plan(ctx: Context, quest_id: str, turn: Turn) -> Plan:
    if not (turn.agent in adapters.names() and turn.agent and turn.session):
        return _none(f"Turn {turn.index} has no conversation of an agent that turnkeep can resume.")
    if not transcripts.is_plain_name(turn.session):
        return _none(
            f"The id of turn {turn.index}'s conversation is not one that {turn.agent} makes."
        )
    thread, form = Thread(turn.agent, turn.session), adapters.get(turn.agent).transcripts
    with ctx.db.read() as tx:
        file = stretches.files(tx, quest_id, thread).get(thread)
        kept = stretches.of_thread(tx, quest_id, thread)
    command = shlex.join(word.replace("{}", turn.session) for word in form.resume_command)
    if keys := _prompts_in_agent(file or TranscriptFile(thread, None, None, False)):
        own = {each.key for each in kept if each.turn_index == turn.index} - {OPENING}
        if keys[-1] in own:
            return Plan(command, True, ())
        note = f"{turn.agent} can resume only from the end of its conversation, "
        if own.intersection(keys):
            note += f"which is past turn {turn.index}, so it will remember later prompts."
            note += f" Its {form.rewind_command} goes back." if form.rewind_command else ""
        else:
            note += f"and turn {turn.index} was not found in it."
        return Plan(command, False, (note,))
    if not (file and file.path and kept):
        return Plan(
            command, False, (f"{turn.agent}'s conversation was not found, so this may fail.",)
        )
    gone = f"{turn.agent} no longer has this conversation"
    if not form.can_put_back:
        return _none(f"{gone}, and turnkeep does not write into an agent's database.")
    return _putting_back(ctx, turn, Path(file.path), kept, command, gone)


def put_back(ctx: Context, planned: Plan) -> None:
    """Write the file, which appears whole or not at all, and never replaces another."""
    assert planned.put_back
    path = planned.put_back
    partial = path.with_name(f".turnkeep-{os.urandom(6).hex()}.tmp")
    try:
        safe_files.make_folder(path.parent)
        with safe_files.create(partial) as stream:
            for lines in ctx.objects.open_many(
                [each.digest for each in planned.kept if each.digest]
            ):
                stream.writelines(lines)
        os.link(partial, path)
    except OSError as error:
        raise Refused(f"The conversation can't be put back at {path}: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def _putting_back(
    ctx: Context, turn: Turn, path: Path, kept: list[Stretch], command: str, gone: str
) -> Plan:
    assert turn.agent
    store = adapters.get(turn.agent).transcripts.store()
    if path.suffix != ".jsonl" or not Path(os.path.realpath(path)).is_relative_to(
        os.path.realpath(store)
    ):
        return _none(f"{gone}, and {path} is not a file to write in its store, {store}.")
    if os.path.lexists(path):
        return _none(f"{gone}, and {path} is in the way.")
    ordered = _in_order(kept)
    own = [n for n, each in enumerate(ordered) if each.turn_index == turn.index]
    wanted = ordered[: own[-1] + 1] if own else []
    if not (wanted and all(each.digest for each in wanted)):
        return _none(f"{gone}, and the ledger does not hold all of it up to turn {turn.index}.")
    how = (
        "with secrets masked and hidden files withheld"
        if ctx.settings.redact
        else "with hidden files withheld"
    )
    note = f"{gone}, so turnkeep's copy takes its place, up to turn {turn.index} and {how}."
    return Plan(command, True, (note,), path, tuple(wanted))


def _in_order(kept: list[Stretch]) -> list[Stretch]:
    """Sort stretches as their file had them. An import may have added the earliest ones last."""
    began = {each.key: each.at.timestamp() for each in reversed(kept) if each.at}
    return sorted(kept, key=lambda each: (each.key != OPENING, began.get(each.key, 0), each.number))


def _prompts_in_agent(file: TranscriptFile) -> list[str]:
    """Return the key of each segment that the agent itself still has."""
    form = adapters.get(file.thread.agent).transcripts
    with suppress(OSError):
        if path := keeper.locate(file):
            with closing(form.open(path, file.thread.session)) as source:
                return [each.key for each in segments.read(form, source, file.thread, 0, None, {})]
    return []


def _none(note: str) -> Plan:
    return Plan(None, False, (note,))
