"""Taking things out of the ledger for good: a path's content, or a whole quest."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import ExitStack, suppress

from turnkeep import names
from turnkeep.context import Context
from turnkeep.errors import CaptureFailed, InvalidInput, NotFound
from turnkeep.history import retention, uses
from turnkeep.journal import summary, summary_file
from turnkeep.model import Affected
from turnkeep.store import garbage, holdings, locations, quests, workspaces
from turnkeep.store.schema import CURRENT
from turnkeep.store.workspaces import Workspace
from turnkeep.turns import healing
from turnkeep.turns.slot import Slot

log = logging.getLogger("turnkeep")

_EMPTY = hashlib.sha256().digest()


def forget(
    ctx: Context, workspace: Workspace, path: str, confirm: Callable[[list[Affected]], bool]
) -> list[Affected]:
    """Purge every content that `path` has had, wherever in the ledger it is, and hide the path."""
    if not path:
        raise InvalidInput("That is all of the outputs. `turnkeep remove` removes a whole quest.")
    with Slot.acquire(ctx, workspace.id) as slot:
        with slot.fenced() as tx:
            slot.set_capturing(tx, False)
        with ctx.db.read() as tx:
            own = [each.id for each in workspaces.of_quest(tx, workspace.quest_id)]
            if not (digests := holdings.digests_at(tx, own, path)):
                raise NotFound(f"The ledger has never held a file at {names.display(path)}.")
            digests.discard(_EMPTY)  # It tells nothing, and every empty file has it.
            found = holdings.uses(tx, digests)
            affected = uses.describe(tx, found)
        if not confirm(affected):
            return affected
        with slot.fenced() as tx:
            garbage.lock(tx)
            holdings.forget(tx, digests)
            garbage.remove(tx, digests)
            # A copy that is still on disk under another name would be captured again.
            copies = {(use.workspace_id, use.path) for use in found if use.until == CURRENT}
            for workspace_id, hide in sorted({(each, path) for each in own} | copies):
                workspaces.hide(tx, workspace_id, hide)
        with suppress(CaptureFailed):  # It shows in `status`, and the next capture does the same.
            healing.catch_up(slot, timed=False)
        retention.recount(ctx, workspace.quest_id)
        summary.refresh(ctx, workspace.quest_id, "a path was forgotten")
    retention.collect(ctx)
    _warn_of_remains(ctx)
    return affected


def remove_quest(ctx: Context, quest_id: str) -> None:
    """Remove a quest with its history. Of its files, only the generated summary goes."""
    with ctx.db.read() as tx:
        quest, every = quests.get(tx, quest_id), workspaces.of_quest(tx, quest_id)
    with ExitStack() as slots:
        for each in every:
            slots.enter_context(Slot.acquire(ctx, each.id))
        with summary.locked(ctx, quest_id):
            with ctx.db.write() as tx:
                quests.remove(tx, quest_id)
            if root := summary.local_root(ctx, quest):
                for name in summary_file.generated_names(root):
                    with suppress(OSError):
                        summary_file.retire(root / name, "")
    retention.collect(ctx)
    _warn_of_remains(ctx)


def _warn_of_remains(ctx: Context) -> None:
    with ctx.db.read() as tx:
        if locations.wasteful_packs(tx):
            log.warning(
                "Some packs still hold removed content, as they are damaged or in use. "
                "Run `turnkeep verify`, and then `turnkeep gc`."
            )
