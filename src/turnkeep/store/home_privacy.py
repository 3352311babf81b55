"""Making private the ledger's files that an earlier version, or a copy, left open to others."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from turnkeep.settings import Settings
from turnkeep.store import database_file, migrate
from turnkeep.store.packs import objects_folder

_LOGS = ("hooks.log", "hooks.log.1")
# These are the home's folders, each with a pattern for the names that turnkeep puts in it.
_FOLDERS = {
    "locks": r"schema|database|backup|[0-9a-f]{16}(\..+)?",
    "hooks": r"[0-9a-f]{16}\..+|\d+\.new",
    "notes": r"[0-9a-f]{16}\..+",
    "databases": r"[0-9a-f]{8}-[0-9a-f]{16}",
    migrate.COPIES_FOLDER: r"[0-9a-f]{16}-.+",
}


def tighten(settings: Settings, database: Path | None, ledger_id: str) -> None:
    """Make the ledger's files private, if an earlier version or a copy left them open to others.

    The home itself and any unknown file keep their modes, since the folder may have other uses.
    Modes are changed by path, because opening the database would drop this process's locks on it.
    """
    home, packs = settings.home, objects_folder(settings) / ledger_id
    in_home = packs.parent == home / "objects"
    # turnkeep never makes these group-writable, so that mode means the home is shared on purpose.
    for_a_team = _mode(database or home / "objects" / ledger_id) & 0o022 == 0o020
    excess = 0o007 if for_a_team else 0o077
    files = [home / name for name in _LOGS]
    if database:
        for each in (database.with_suffix(".queue.db"), database):
            files += database_file.with_side_files(each)
    # A pack folder is created private, so one that is not may be in use by other users.
    packs_are_ours = not _mode(packs) & 0o077 or (database and in_home and not for_a_team)
    signs = (packs, database or home / "locks")
    if packs_are_ours and any(_mode(each) & excess for each in signs):
        _tighten_folder(packs, r".+\.pack", excess)
        if in_home and not any(_mode(each) & excess for each in packs.parent.glob("*")):
            _tighten_folder(packs.parent, r"[0-9a-f]{16}", excess)
    for name, pattern in _FOLDERS.items():
        if _mode(home / name) & excess:
            _tighten_folder(home / name, pattern, excess)
    for file in files:
        _take_away(file, excess)


def _tighten_folder(folder: Path, pattern: str, excess: int) -> None:
    with suppress(OSError):
        names = os.listdir(folder)
        ours = [name for name in names if re.fullmatch(pattern, name)]
        for name in ours:
            _take_away(folder / name, excess)
        if len(ours) == len(names):
            _take_away(folder, excess)


def _take_away(path: Path, excess: int) -> None:
    if (mode := _mode(path)) & excess:
        with suppress(OSError):  # Another user owns it, or the file system has no modes.
            path.chmod(mode & ~excess)


def _mode(path: Path) -> int:
    """Return the permission bits, or 0 for a missing path or a link, whose target is not ours."""
    try:
        mode = path.lstat().st_mode
    except OSError:
        return 0
    return 0 if stat.S_ISLNK(mode) else stat.S_IMODE(mode)
