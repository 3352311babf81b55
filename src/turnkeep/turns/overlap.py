"""Turns that are open in one workspace at once: which of its changes belong to which."""

from collections import Counter
from pathlib import Path

from turnkeep.model.quests import Workspace
from turnkeep.store.turns import Pending
from turnkeep.turns import claims


def named_paths(home: Path, workspace: Workspace, pending: list[Pending]) -> dict[int, set[str]]:
    """Map turns to the paths in the outputs that their tool calls named, and no other turn's."""
    prefix = workspace.outputs_path.rstrip("/") + "/"
    # A conversation's claims are those of its latest turn.
    latest = {each.conversation: each.number for each in pending if each.conversation}
    named = {
        index: {
            path.removeprefix(prefix)
            for path in claims.read(home, conversation)
            if path.startswith(prefix) and not path.endswith("/")
        }
        for conversation, index in latest.items()
    }
    counts = Counter(path for paths in named.values() for path in paths)
    return {index: {path for path in paths if counts[path] == 1} for index, paths in named.items()}
