"""Filing a record: validating it, storing its evidence and writing its rows. It needs no slot."""

import math
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from turnkeep.capture import scan
from turnkeep.capture.ingest import Ingest
from turnkeep.capture.manifest import Manifest, Seen
from turnkeep.context import Context
from turnkeep.errors import InvalidInput, InvalidRecord, ObjectsCollected
from turnkeep.feed import payloads
from turnkeep.masking import mask
from turnkeep.model import Evidence, Gap, Record, headlines, names, tree
from turnkeep.model.quests import MAIN, Workspace
from turnkeep.model.tree import Entry
from turnkeep.store import events, evidence, object_index, quests, records, redaction, turns
from turnkeep.store.database import Tx
from turnkeep.store.object_writer import ObjectWriter
from turnkeep.summary import refresher
from turnkeep.turns import recovery
from turnkeep.workspaces import git_facts

if TYPE_CHECKING:
    from turnkeep.records.validation import Draft


def file(ctx: Context, workspace: Workspace, given: Mapping[str, Any], caller: int) -> Record:
    """File a record in `workspace`, for someone at work in the workspace with the id `caller`."""
    draft = _validate(ctx, workspace, given)
    if ctx.settings.redact and headlines.is_refresh_report(given):  # turnkeep writes these itself.
        masked = {key: mask(text) for key, text in draft.fields.items() if isinstance(text, str)}
        draft = replace(draft, fields=draft.fields | masked)
    if draft.id:  # Check before reading the evidence, which may have been deleted since.
        earlier = ctx.db.query(_retried, workspace.quest_id, draft)
        if earlier:
            refresher.repair(ctx, workspace.quest_id)  # The first try may have died before this.
            return earlier
    with ctx.objects.writer() as first, ctx.objects.writer() as second:
        try:
            return _file(ctx, workspace, draft, caller, first)
        except ObjectsCollected:
            return _file(ctx, workspace, draft, caller, second)


def _validate(ctx: Context, workspace: Workspace, given: Mapping[str, Any]) -> "Draft":
    from turnkeep.records import validation

    if not isinstance(given, Mapping):
        raise InvalidRecord({"the record": f"must be an object, not {type(given).__name__}"})
    try:
        draft = validation.validate(given)
    except InvalidRecord as invalid:
        try:
            _find_evidence(
                ctx, workspace, _evidence_paths(workspace, validation.cited_paths(given))
            )
        except InvalidRecord as more:
            raise InvalidRecord(invalid.problems | more.problems) from None
        raise
    return replace(draft, evidence=_evidence_paths(workspace, draft.evidence))


def _file(
    ctx: Context, workspace: Workspace, draft: "Draft", caller: int, writer: ObjectWriter
) -> Record:
    found = _find_evidence(ctx, workspace, draft.evidence)
    branch = git_facts.branch_of(ctx.host, workspace)
    files = _store_evidence(ctx, workspace, found, writer)
    with ctx.db.write() as tx:
        object_index.require(tx, [file.digest for file in files])
        turn = _running_turn(tx, workspace.id) or (
            _running_turn(tx, caller) if caller != workspace.id else None
        )
        stored = writer.bytes_written
        quests.advance(tx, workspace.quest_id, "stored_bytes", stored, is_activity=False)
        # The quest's row is now locked, so no one else can take an id.
        if earlier := _retried(tx, workspace.quest_id, draft):
            return earlier
        filed = Record(
            id=draft.id or _new_id(tx, workspace.quest_id, draft.kind),
            kind=draft.kind,
            summary=draft.summary,
            turn_index=turn,
            branch=branch,
            workspace=workspace.name,
            created_at=datetime.now(UTC),
            evidence=tuple(Evidence(file.path, file.digest.hex(), False) for file in files),
            superseded_by=None,
            fields=draft.fields,
        )
        _insert(tx, workspace, filed, draft.fingerprint(), files)
    return filed


def _insert(
    tx: Tx, workspace: Workspace, new: Record, fingerprint: bytes, files: list[Entry]
) -> None:
    quest_id = workspace.quest_id
    if old_id := new.fields.get("supersedes"):
        if not (old := records.identity(tx, quest_id, old_id)):
            raise InvalidRecord({"supersedes": f"names {old_id}, which is no record of this quest"})
        records.supersede(tx, old.number, new.id)
    number = records.add(
        tx,
        quest_id,
        headlines.section(new.kind, new.fields),
        _texts([new.id, new.summary, new.fields, list(new.metrics), [f.path for f in files]]),
        id=new.id,
        kind=new.kind,
        workspace_id=workspace.id,
        turn_index=new.turn_index,
        branch=new.branch,
        created_at=new.created_at,
        fingerprint=fingerprint,
        headline=headlines.headline(new.kind, new.summary, new.fields, partial(redaction.text, tx)),
        content={"summary": new.summary, "fields": new.fields},
    )
    seq = events.append(tx, quest_id, [payloads.record(new)])
    evidence.add(tx, workspace, number, seq, files)


def _retried(tx: Tx, quest_id: str, draft: "Draft") -> Record | None:
    earlier = records.identity(tx, quest_id, draft.id) if draft.id else None
    if earlier and earlier.fingerprint != draft.fingerprint():
        advice = "use a new id, and name this one in `supersedes`"
        raise InvalidRecord({"id": f"{draft.id} is taken by a record with other content; {advice}"})
    return records.get(tx, earlier.number) if earlier else None


def _new_id(tx: Tx, quest_id: str, kind: str) -> str:
    while records.identity(tx, quest_id, record_id := f"{kind}-{secrets.token_hex(4)}"):
        pass
    return record_id


def _running_turn(tx: Tx, workspace_id: int) -> int | None:
    running, _ = recovery.running_and_orphaned(tx, workspace_id)
    unended = (each.number for each in turns.pending(tx, workspace_id) if not each.outcome)
    return max(set(running).intersection(unended), default=None)


def _texts(values: list[Any]) -> Iterator[str]:
    """Yield every value in nested data as text, for the search index."""
    while values:
        match values.pop():
            case str(text):
                yield text
            case Mapping() as mapping:
                values.extend(mapping.values())
            case list(items):
                values.extend(items)
            case int() | float() as number:
                yield str(number)


def _evidence_paths(workspace: Workspace, paths: Sequence[str]) -> list[str]:
    """Make `paths` relative to the outputs. One outside them is left for `find` to refuse."""
    return list(dict.fromkeys(_relative(workspace, path) or path for path in paths))


def _find_evidence(ctx: Context, workspace: Workspace, paths: Sequence[str]) -> dict[str, Seen]:
    """Look at `paths` as a capture would. Raise InvalidRecord for any that is not a kept file."""
    if not paths:
        return {}
    within = [path for path in paths if _relative(workspace, path)]
    route = {each for path in within for each in (path, *tree.ancestors(path))}
    seen = scan.look_at(ctx, workspace, scan.scope_of(ctx, workspace), route) if within else None
    where = "the outputs" if workspace.name == MAIN else f"the outputs of {workspace.name}"
    files, problems = {}, {}
    for path in paths:
        found = (
            _cited_file(seen, path, where)
            if seen and path in within
            else f"is not a file in {where}"
        )
        if isinstance(found, Seen):
            files[path] = found
        else:
            problems[_label(path)] = found
    if problems:
        raise InvalidRecord(problems)
    return files


def _store_evidence(
    ctx: Context, workspace: Workspace, files: dict[str, Seen], writer: ObjectWriter
) -> list[Entry]:
    """Store the files' present content, without adding versions to the file history."""
    if not files:
        return []
    with ctx.db.read() as tx:
        quest_bytes = quests.get(tx, workspace.quest_id).stored_bytes
        ingest = Ingest(ctx, tx, writer, quest_bytes=quest_bytes, seconds=math.inf)
    ingest.copy(scan.scope_of(ctx, workspace).files, files, {})
    stored, problems = [], {}
    for path in files:
        copy = ingest.copies[path]
        if isinstance(copy, Entry) and copy.content == "stored":
            stored.append(copy)
        else:
            why = copy.reason if isinstance(copy, Gap) else ingest.unstored.get(path, "it vanished")
            problems[_label(path)] = f"can't be stored ({why})"
    if problems:
        raise InvalidRecord(problems)
    writer.flush()
    return stored


def _cited_file(seen: Manifest, path: str, where: str) -> Seen | str:
    for at in (path, *tree.ancestors(path)):
        if at in seen.hidden:
            return f"is hidden ({seen.hidden[at]})"
        if at in seen.gaps:
            return f"can't be read ({seen.gaps[at]})"
        listing = seen.listings.get(tree.parent(at))
        if listing and (found := listing.children.get(tree.name(at))):
            if found.kind == "link":
                return "is a link or is under one, and links are not followed"
            if at == path:
                return found if found.kind == "file" else "is a folder; cite files in it"
    return f"does not exist in {where}"


def _relative(workspace: Workspace, path: str) -> str | None:
    try:
        return tree.relative(path, workspace.outputs_path)
    except InvalidInput:
        return None


def _label(path: str) -> str:
    return f"evidence {names.display(path)}"
