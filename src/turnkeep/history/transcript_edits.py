"""Taking something out of the transcripts that are already stored."""

from collections.abc import Callable
from io import BytesIO

from turnkeep.context import Context
from turnkeep.model.quests import Workspace
from turnkeep.store import object_index, stretches
from turnkeep.turns import transcript_lines
from turnkeep.turns.hidden_paths import HiddenPaths
from turnkeep.turns.scrubbing import Scrubber
from turnkeep.turns.transcript_lines import Line
from turnkeep.turns.transcript_writer import line_hash


def rewrite(ctx: Context, quest_id: str, edit: Callable[[bytes, Line], bytes]) -> set[int]:
    """Pass each of a quest's lines through `edit`, and return the turns that this changed.

    The old objects remain until the next collection of garbage.
    """
    changed = []
    every = sorted(ctx.db.query(stretches.stored, quest_id), key=lambda each: each.thread)
    with ctx.objects.writer() as writer:
        streams = ctx.objects.open_many([each.digest for each in every if each.digest])
        for stretch, stream in zip(every, streams, strict=True):
            old = [raw.removesuffix(b"\n") for raw in stream]
            new = [edit(raw, transcript_lines.parse(raw)) for raw in old]
            if edited := set(new).difference(old):
                digest, _ = writer.add(BytesIO(b"\n".join([*new, b""])).read)
                hashes = b"".join(line_hash(raw, transcript_lines.parse(raw)) for raw in edited)
                changed.append((stretch, digest, hashes))
        if changed:
            writer.flush()
            with ctx.db.write() as tx:
                object_index.require(tx, [digest for _, digest, _ in changed])
                for each in changed:
                    stretches.rewrite(tx, *each)
    return {stretch.turn_index for stretch, *_ in changed}


def withhold_hidden(ctx: Context, workspace: Workspace) -> set[int]:
    """Withhold the results of the tool calls that name a path which is hidden now."""
    scrubber = Scrubber(HiddenPaths(ctx, workspace), redact=False, withheld={})
    return rewrite(ctx, workspace.quest_id, scrubber.scrub)
