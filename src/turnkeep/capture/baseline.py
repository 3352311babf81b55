"""Loading as little of the previous capture as a manifest must be compared with."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from turnkeep.capture.manifest import Manifest
from turnkeep.model import tree
from turnkeep.model.folder_lines import FolderLines
from turnkeep.model.tree import Entry
from turnkeep.store import entries, folder_children
from turnkeep.store.database import Tx

# A top-level folder that holds this is a web app.
PACKAGE_FILE = "package.json"


@dataclass(frozen=True)
class Baseline:
    # The previous entries, by folder and name, of all that may have changed or was deleted.
    children: dict[str, dict[str, Entry]] = field(default_factory=dict)
    # For each subfolder of which `children` has only a part, these stand for the whole.
    lines: dict[str, FolderLines] = field(default_factory=dict)


def load(
    tx: Tx, workspace_id: int, seen: Manifest, remembered: Mapping[str, FolderLines]
) -> Baseline:
    """`remembered` lines save a query, but only if they hash to the folder's stored digest."""
    parts = _parts(seen)
    children = folder_children.named(tx, workspace_id, parts)
    folders = [*(seen.dirty - parts.keys()), *_gone_folders(seen, children)]
    while folders:
        children |= (level := entries.children(tx, workspace_id, folders))
        folders = _gone_folders(seen, level)

    def lines(folder: str) -> FolderLines:
        stored = children.get(tree.parent(folder), {}).get(tree.name(folder))
        if (known := remembered.get(folder)) and stored and known.digest == stored.digest:
            return known
        return folder_children.lines(tx, workspace_id, folder)

    return Baseline(children, {folder: lines(folder) for folder in parts if folder})


def _parts(seen: Manifest) -> dict[str, set[str]]:
    """Return the names to load in each folder that may have changed, but has no whole listing."""
    parts: dict[str, set[str]] = {}
    for folder in seen.dirty:
        if not (listing := seen.listings.get(folder)):
            parts[folder] = set()
        elif listing.only is not None:
            parts[folder] = set(listing.only)
    for folder in seen.dirty - {""}:
        if (parent := tree.parent(folder)) in parts:
            parts[parent].add(tree.name(folder))
        if folder in parts and not parent:
            parts[folder].add(PACKAGE_FILE)
    return parts


def _gone_folders(seen: Manifest, loaded: Mapping[str, Mapping[str, Entry]]) -> list[str]:
    return [
        entry.path
        for folder, children in loaded.items()
        for name in _gone(seen, folder, children)
        if (entry := children[name]).kind == "folder" and entry.path not in seen.gaps
    ]


def _gone(seen: Manifest, folder: str, children: Mapping[str, Entry]) -> Collection[str]:
    """Return the names that are no longer folders, if they ever were."""
    if folder not in seen.dirty:
        return children.keys()
    if not (listing := seen.listings.get(folder)):
        return ()
    others = {name for name, now in listing.children.items() if now.kind != "folder"}
    return (others & children.keys()) | listing.missing(children.keys())
