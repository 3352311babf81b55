"""Finding the files that differ from the ledger, without the slot and without storing anything."""

from turnkeep.capture import comparison, manifest, scan, visibility
from turnkeep.capture.visibility import Visibility
from turnkeep.context import Context
from turnkeep.model import tree
from turnkeep.model.quests import Workspace
from turnkeep.store import entries


def suspects(ctx: Context, workspace: Workspace) -> dict[str, float]:
    """Map the stored files whose stat data differs, or was too recent to trust, to their ctimes.

    Only a write to an existing file can escape the watcher. Another capture may run meanwhile, so
    the result is no more than a hint of where to look.
    """
    with ctx.db.read() as tx:
        known = visibility.read_known(ctx, tx, workspace)
        signatures = entries.load_signatures(tx, workspace.id)
    scope, visible = scan.scope_of(ctx, workspace), Visibility(ctx, workspace, known)
    with scope.files.walking() as walk:
        visible.read_rules(walk, scope.generated)
        seen = visible.see(
            lambda request: manifest.parse(walk.walk(request._replace(signatures=signatures)))
        )
    stored = ctx.db.query(entries.children, workspace.id, seen.listings)
    return {
        path: now.changed_at
        for path, now in comparison.files_to_read(stored, seen)
        if tree.name(path) in stored.get(tree.parent(path), ())
    }


def unchanged_since(ctx: Context, workspace: Workspace, paths: list[str], at: float) -> list[str]:
    """Return those of the files that are still there, and have not changed since a Unix time."""
    route = {*paths, *(folder for path in paths for folder in tree.ancestors(path))}
    seen = scan.look_at(ctx, workspace, scan.scope_of(ctx, workspace), route).narrowed_to(paths)
    return [path for path, now in comparison.files_to_read({}, seen) if now.changed_at <= at]
