"""Reading only part of a folder's current entries. Hold the slot, with no rows staged."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import chain
from os import fsencode

from turnkeep.model.folder_lines import FolderLines
from turnkeep.model.tree import Entry
from turnkeep.store import entries
from turnkeep.store.database import Tx, batches, fetch
from turnkeep.store.schema import path_key

_CURRENT = f"workspace_id = ? AND {entries.IS_CURRENT}"


def named(
    tx: Tx, workspace_id: int, names: Mapping[str, Collection[str]]
) -> dict[str, dict[str, Entry]]:
    """Return the entries that have these `names`, by folder and name."""
    found: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    keys = [(path_key(folder), fsencode(name)) for folder, each in names.items() for name in each]
    for batch in batches(keys):
        # A CROSS JOIN makes SQLite look up each key, where an IN might scan the workspace.
        sql = (
            f"SELECT {', '.join(Entry._fields)} "
            f"FROM (VALUES {','.join(['(?,?)'] * len(batch))}) AS wanted CROSS JOIN entries "
            f"WHERE {_CURRENT} AND folder = column1 AND name = column2"
        )
        for entry in map(entries.from_row, fetch(tx, sql, [*chain(*batch), workspace_id])):
            folder, _, name = entry.path.rpartition("/")
            found[folder][name] = entry
    return dict(found)


def lines(tx: Tx, workspace_id: int, folder: str) -> FolderLines:
    """Return the lines of a folder's digest."""
    sql = f"SELECT name, kind, executable, digest FROM entries WHERE {_CURRENT} AND folder = ?"
    return FolderLines.of_rows(fetch(tx, sql, [workspace_id, path_key(folder)]))
