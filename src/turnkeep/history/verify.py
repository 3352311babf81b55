"""Checking every object against its hash, and the rows against each other."""

import hashlib
import logging
import math
from collections.abc import Iterator
from contextlib import suppress

from turnkeep.capture import scan
from turnkeep.capture.comparison import folder_entry
from turnkeep.capture.ingest import Ingest
from turnkeep.capture.manifest import Seen
from turnkeep.context import Context
from turnkeep.errors import CaptureFailed, DamagedObject
from turnkeep.history import reader
from turnkeep.model import Verification, names, tree, units
from turnkeep.model.quests import Workspace
from turnkeep.model.tree import Entry
from turnkeep.model.units import MIB
from turnkeep.store import (
    artifacts,
    content_references,
    entries,
    object_index,
    quests,
    shared_values,
    stretches,
    workspaces,
)
from turnkeep.store.content_references import Use
from turnkeep.store.database import Tx, batches, file_problems
from turnkeep.store.packs import absence, are_elsewhere
from turnkeep.store.schema import CURRENT

log = logging.getLogger("turnkeep")


def verify(ctx: Context, *, objects_lost: bool) -> Verification:
    count, damaged = _rehash(ctx)
    with ctx.db.read() as tx:
        damaged |= content_references.missing(tx)
        found = content_references.uses(tx, damaged)
        problems = [*_inconsistencies(tx), *_damaged_transcripts(tx, damaged)]
    restored: set[bytes] = set()
    # If the whole store is absent, it is more likely unmounted or misconfigured than lost.
    if are_elsewhere(ctx.db, ctx.objects.packs) and not objects_lost:
        problems.append(absence(ctx.objects.packs))
    elif not ctx.db.read_only:
        with ctx.db.write() as tx:
            object_index.mark_damaged(tx, damaged)
        restored = _store_again(ctx, found)
    _warn_if_packs_are_newer(ctx)
    with ctx.db.read() as tx:
        lost = reader.describe_uses(tx, (use for use in found if use.digest not in restored))
        repaired = reader.describe_uses(tx, (use for use in found if use.digest in restored))
    return Verification(count, tuple(lost), tuple(repaired), tuple(problems))


def _warn_if_packs_are_newer(ctx: Context) -> None:
    """Warn of packs newer than the database. It is no error, as a power cut can leave them."""
    if not ctx.db.file:
        return
    leases = [name.partition("-")[0] for name in ctx.objects.packs.names()]
    last = ctx.db.query(object_index.last_lease)
    if newer := sum(lease.isdecimal() and int(lease) > last for lease in leases):
        log.warning(
            "The object store has %s newer than the database, which `gc` will delete. A power cut "
            "during a capture leaves such packs. Otherwise the database is a copy that lacks the "
            "latest turns; copy a ledger with `turnkeep backup`.",
            units.count(newer, "pack"),
        )


def _rehash(ctx: Context) -> tuple[int, set[bytes]]:
    with ctx.db.read() as tx:
        pack_ids, chunked = object_index.pack_ids(tx), object_index.chunked(tx)
    count, damaged = len(chunked), set()
    for batch in batches(pack_ids, max(len(pack_ids) // 20, 8)):
        packed = ctx.db.query(object_index.in_packs, batch)
        count += len(packed)
        for location in packed:
            try:
                ctx.objects.read(location)
            except DamagedObject:
                damaged.add(location.digest)
    for digest in chunked:
        whole = hashlib.sha256()
        with suppress(DamagedObject), ctx.objects.open(digest) as stream:
            while data := stream.read(MIB):
                whole.update(data)
        if whole.digest() != digest:
            damaged.add(digest)
    return count, damaged


def _store_again(ctx: Context, found: list[Use]) -> set[bytes]:
    """Store again the damaged files that a workspace still has. Return the repaired digests."""
    by_workspace: dict[int, dict[str, Seen]] = {}
    for use in found:
        if use.until == CURRENT or use.record:
            by_workspace.setdefault(use.workspace_id, {})[use.path] = Seen("file", 0, b"", False)
    for workspace_id, files in by_workspace.items():
        with suppress(CaptureFailed), ctx.objects.writer() as writer:
            with ctx.db.read() as tx:
                workspace = workspaces.get(tx, workspace_id)
                ingest = Ingest(ctx, tx, writer, quest_bytes=0, seconds=math.inf)
            ingest.copy(scan.scope_of(ctx, workspace).files, files, {})
            writer.flush()
    with ctx.db.read() as tx:
        return object_index.known(tx, {use.digest for use in found})


def _damaged_transcripts(tx: Tx, damaged: set[bytes]) -> Iterator[str]:
    for quest in quests.by_activity(tx) if damaged else ():
        hit = {each.turn_index for each in stretches.stored(tx, quest.id) if each.digest in damaged}
        yield from (f"In {quest.name}, the transcript of turn {n} is damaged." for n in sorted(hit))


def _inconsistencies(tx: Tx) -> Iterator[str]:
    yield from file_problems(tx)
    for quest in quests.by_activity(tx):
        found = (*quests.counter_problems(tx, quest), *shared_values.problems(tx, quest.id))
        yield from (f"In {quest.name}, {problem}." for problem in found)
        for workspace in workspaces.of_quest(tx, quest.id):
            yield from (f"In {quest.name}/{workspace.name}, {p}." for p in _index(tx, workspace))


def _index(tx: Tx, workspace: Workspace) -> Iterator[str]:
    children: dict[str, dict[str, Entry]] = {"": {}}
    folders = {}
    for entry in entries.tree_at(tx, workspace.id, workspace.last_capture):
        siblings = children.setdefault(tree.parent(entry.path), {})
        if siblings.setdefault(tree.name(entry.path), entry) is not entry:
            yield f"{names.display(entry.path)} has two current versions"
        if entry.kind == "folder":
            folders[entry.path] = entry
    for path in sorted((children.keys() | folders.keys()) - {""}):
        if not folder_entry(path, children.get(path, {})).same_as(folders.get(path)):
            yield f"the folder {names.display(path)} does not match its files"
    listed = {each.path: each for each in artifacts.by_name(tx, workspace, deleted=False)}
    for name in sorted(listed.keys() | children[""].keys()):
        artifact, top = listed.get(name), children[""].get(name)
        if not (artifact and top and artifact.content_hash in (None, top.digest.hex())):
            yield f"the artifact {names.display(name)} does not match its history"
    if len(listed) != workspace.artifact_count:
        yield "the count of artifacts is wrong"
