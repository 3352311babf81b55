"""What a capture says about the files that records cite."""

from turnkeep import tree
from turnkeep.capture.survey import Findings
from turnkeep.store import entries, evidence
from turnkeep.store.database import Tx
from turnkeep.store.workspaces import Workspace
from turnkeep.tree import Entry


def to_check(tx: Tx, workspace: Workspace, findings: Findings) -> dict[str, bytes | None]:
    """The cited paths that changed or were never checked, and each one's digest if a file."""
    changed = {each.path: each for each in findings.delta.transitions}
    now: dict[str, Entry | None] = {
        path: changed[path].after for path in evidence.cited_among(tx, workspace.id, changed)
    }
    if findings.whole:
        for path in evidence.unchecked(tx, workspace.id, findings.began_at_seq) - now.keys():
            now[path] = entries.at(tx, workspace.id, path, workspace.last_capture)
    gaps = {gap.path for gap in findings.gaps}
    return {
        path: entry.digest if entry and entry.kind == "file" else None
        for path, entry in now.items()
        if not tree.within(path, gaps) and not findings.hidden.covers(path, is_folder=False)
    }
