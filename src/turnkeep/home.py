"""Finding the ledger's home. Every hook does this first, so it imports next to nothing."""

import os
import sys

TYPE_CHECKING = False  # Importing `typing` takes as long as starting Python.
if TYPE_CHECKING:
    from pathlib import Path


def locate(given: str | os.PathLike[str] | None = None) -> str:
    chosen = given or os.environ.get("TURNKEEP_HOME")
    return os.path.realpath(os.path.expanduser(chosen) if chosen else _usual())


def find(given: str | os.PathLike[str] | None = None) -> "Path":
    from pathlib import Path

    return Path(locate(given))


def default() -> "Path":
    return find(_usual())


def _usual() -> str:
    """Answer as platformdirs does, but import it only in the unusual cases."""
    in_home = {"linux": "~/.local/share", "darwin": "~/Library/Application Support"}
    chosen = os.environ.get("XDG_DATA_HOME")
    if chosen is None and sys.platform in in_home and os.path.isabs(os.environ.get("HOME", "")):
        return os.path.expanduser(f"{in_home[sys.platform]}/turnkeep")
    if chosen and sys.platform == "linux" and os.path.isabs(chosen) and chosen == chosen.strip():
        return os.path.join(chosen, "turnkeep")
    import platformdirs

    return platformdirs.user_data_dir("turnkeep")
