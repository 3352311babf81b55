"""Remembering for which agents `hooks install --user` was run, so that their loss is noticed.

Each is an empty file in the ledger's home, since it is a fact about this machine.
"""

from datetime import UTC, datetime
from pathlib import Path

from turnkeep import safe_files


def remember(home: Path, agent: str) -> None:
    marker = _marker(home, agent)
    for folder in (home, marker.parent):
        safe_files.make_folder(folder)
    safe_files.ensure_file(marker)


def forget(home: Path, agent: str) -> None:
    if installed_at(home, agent):
        _marker(home, agent).unlink()


def installed_at(home: Path, agent: str) -> datetime | None:
    try:
        return datetime.fromtimestamp(_marker(home, agent).stat().st_mtime, UTC)
    except OSError:
        return None


def _marker(home: Path, agent: str) -> Path:
    return home / "user-hooks" / agent
