"""Running one capture while holding the slot, and recording why if it fails."""

import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from turnkeep.capture import marks, scan, visibility
from turnkeep.capture.marks import Author
from turnkeep.capture.publish import Attribution, publish
from turnkeep.capture.scan import Scope
from turnkeep.context import Context
from turnkeep.errors import CaptureFailed, ObjectsCollected, SlotLost, TurnkeepError, describe
from turnkeep.feed import payloads
from turnkeep.model.quests import Workspace
from turnkeep.store import entries, events, quests, redaction, turns, unit_of_work, workspaces
from turnkeep.store.database import Tx
from turnkeep.turns import overlap
from turnkeep.turns.slot import Slot
from turnkeep.workspaces.git_facts import Position

log = logging.getLogger("turnkeep")

ATTEMPTS = 3


def capture(
    slot: Slot,
    attribution: Attribution,
    *,
    only: Collection[str] | None = None,
    recheck: Callable[[], Collection[str]] | None = None,
    rehash: bool = False,
    timed: bool = True,
    since_creation: bool = False,
) -> int | None:
    """Scan the workspace and publish the changes. Return the turn that got them, if any did.

    Whatever goes wrong, short of losing the slot, is recorded and then raised as CaptureFailed.
    """
    try:
        scope = replace(scan.scope_of(slot.ctx, slot.workspace), only=only, rehash=rehash)
        scope = replace(scope, recheck=recheck, timed=timed, since_creation=since_creation)
        return _attempt(slot, attribution, scope)
    except SlotLost:
        raise
    except Exception as error:
        log.debug("The capture failed.", exc_info=True)
        slot.ctx.meters.capture_failed()
        with suppress(TurnkeepError):  # With no database, recovery finds the turn pending.
            _record_failure(slot, attribution, describe(error))
        raise CaptureFailed(describe(error)) from error


def _attempt(
    slot: Slot,
    attribution: Attribution,
    scope: Scope,
    attempts: int = ATTEMPTS,
    *,
    others_served: bool = False,
) -> int | None:
    ctx = slot.ctx
    with slot.fenced() as tx:
        workspace = workspaces.get(tx, slot.workspace.id)
        # Read this before the watcher's events, or evidence could be judged by an older view.
        quest = quests.get(tx, workspace.quest_id)
        entries.discard_staged(tx, workspace.id, workspace.last_capture)
        known = visibility.read_known(ctx, tx, workspace)
        author, named_by_others = _authors(ctx, tx, workspace, attribution)
    if named_by_others and scope.only is None and workspace.fingerprint and not others_served:
        for other, paths in named_by_others.items():
            theirs = Attribution(other, "during", is_elsewhere=attribution.is_elsewhere)
            _attempt(slot, theirs, replace(scope, only=paths), others_served=True)
        return _attempt(slot, attribution, scope, others_served=True)
    with ctx.objects.writer() as writer:
        try:
            with ctx.watches.drained(workspace, slot.token) as watch:
                watched = replace(scope, watch=watch)
                findings = scan.scan(ctx, quest, workspace, watched, known, writer)
                findings = marks.mark(ctx, workspace, findings, known, author)
                is_early = findings.is_baseline and attribution.turn
                given = replace(attribution, moment="during") if is_early else attribution
                index = publish(ctx, workspace, findings, given, slot.fenced)
                if watch and findings.is_baseline:
                    watch.distrust()
                elif watch:
                    watch.committed((gap.path for gap in findings.gaps), whole=findings.whole)
        except ObjectsCollected:
            if attempts == 1:
                raise
            # Retry while this writer's lease still protects what it wrote.
            return _attempt(slot, attribution, scope, attempts - 1, others_served=True)
    if findings.is_baseline:  # What was changed since goes to the same turn.
        if index and not attribution.turn:
            attribution = Attribution(index, "healing")
        return _attempt(slot, attribution, scope) or index
    if index:
        for warning in findings.warnings:
            log.warning("%s", warning)
    return index


def _authors(
    ctx: Context, tx: Tx, workspace: Workspace, attribution: Attribution
) -> tuple[Author, dict[int, set[str]]]:
    """Describe the turn that gets the changes, and return the paths that other turns named."""
    if not (index := attribution.turn):
        return Author(), {}
    origin = turns.origin(tx, workspace.quest_id, index)
    is_away = attribution.is_elsewhere
    home_id = turns.workspace_id(tx, workspace.quest_id, index) if is_away else workspace.id
    pending = turns.pending(tx, home_id)
    named = overlap.named_paths(ctx.settings.home, workspace, pending)
    start = Position(*origin.start) if origin.start and not is_away else None
    author = Author(origin.kind, start, named.pop(index, ()))
    return author, {other: paths for other, paths in named.items() if paths}


def _record_failure(slot: Slot, attribution: Attribution, reason: str) -> None:
    workspace = slot.workspace
    with slot.fenced() as tx:
        workspaces.update(tx, workspace.id, capture_error=redaction.text(tx, reason))
        unit_of_work.mark_changed(tx, workspace.quest_id, "a capture failed", attribution.turn)
        if attribution.turn and attribution.moment != "during":
            # Retry ever more rarely, since the sandbox of an old chat may be gone for good.
            ended_at = turns.get(tx, workspace.quest_id, attribution.turn).ended_at
            age = (datetime.now(UTC) - ended_at).total_seconds() if ended_at else 0
            workspaces.set_due(tx, workspace.id, max(age / 4, slot.ctx.settings.sweep_seconds))
        if attribution.turn and attribution.moment == "during":
            warning = f"A capture during the turn failed. {reason}"
            turns.warn(tx, workspace.quest_id, attribution.turn, [warning])
        elif attribution.turn and attribution.moment == "end":
            quest_id = workspace.quest_id
            turns.update(tx, quest_id, attribution.turn, capture="failed", capture_error=reason)
            ended = payloads.turn_captured(
                "turn_ended", turns.get(tx, quest_id, attribution.turn), 0
            )
            events.append(tx, quest_id, [ended])
