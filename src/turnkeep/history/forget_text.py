"""Purging one secret from all the text in the ledger. Files that have it are only listed."""

from contextlib import suppress
from functools import partial

from turnkeep.context import Context
from turnkeep.errors import ContentUnavailable, InvalidInput, TurnkeepError
from turnkeep.history import reader, removal, transcript_edits
from turnkeep.masking import MASK
from turnkeep.masking.known_secret import MIN_LENGTH, KnownSecret
from turnkeep.model import Affected
from turnkeep.model.conversations import Purged
from turnkeep.store import content_references, migrate, quests, stored_text, unit_of_work
from turnkeep.store.packs import require_store
from turnkeep.turns import transcript_lines
from turnkeep.turns.transcript_lines import Line

_MAX_LENGTH = 65_536


def checked(text: str) -> KnownSecret:
    if not MIN_LENGTH <= len(text := text.strip()) <= _MAX_LENGTH or text in MASK:
        raise InvalidInput(
            f"The text to forget must have {MIN_LENGTH} to {_MAX_LENGTH:,} characters."
        )
    return KnownSecret(text)


def forget(ctx: Context, text: str) -> Purged:
    secret, rows, turns = checked(text), 0, 0
    ctx.db.require_writable()
    require_store(ctx.db, ctx.objects.packs)
    migrate.remove_copies(ctx.settings.home, ctx.id)
    for quest in ctx.db.query(quests.by_activity):
        in_transcripts = len(transcript_edits.rewrite(ctx, quest.id, partial(_masked_line, secret)))
        in_rows = stored_text.mask(ctx.db, quest.id, secret)
        if in_rows or in_transcripts:
            removal.recount(ctx, quest.id)
            with ctx.db.write() as tx:
                unit_of_work.mark_changed(tx, quest.id, "a text was forgotten")
        rows, turns = rows + in_rows, turns + in_transcripts
    removal.erase(ctx)
    if not stored_text.erase_old_pages(ctx.db):
        raise TurnkeepError(
            "The text has left the ledger, but a long read keeps it in the database's journal. "
            "Run this again."
        )
    return Purged(
        rows, turns, tuple(_files_with(ctx, text.strip().encode(errors="surrogateescape")))
    )


def _masked_line(secret: KnownSecret, raw: bytes, line: Line) -> bytes:
    with suppress(RecursionError):
        if line:
            return raw if (masked := secret.mask(line)) == line else transcript_lines.encode(masked)
    return secret.mask_bytes(raw)


def _files_with(ctx: Context, text: bytes) -> list[Affected]:
    holding = set()
    for digest in ctx.db.query(content_references.file_digests):
        with suppress(ContentUnavailable), ctx.objects.open(digest) as stream:
            if reader.count_in(stream, text):
                holding.add(digest)
    with ctx.db.read() as tx:
        return reader.describe_uses(tx, content_references.uses(tx, holding))
