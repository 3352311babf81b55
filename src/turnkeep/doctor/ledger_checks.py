"""Checking that the ledger can be written, has room, and is set up as hooks will find it."""

import math
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from turnkeep import settings
from turnkeep.context import Context
from turnkeep.errors import InvalidInput, describe
from turnkeep.model import units
from turnkeep.model.checkup import DaemonStatus, Finding

# Without one of these, a hook would use another ledger, or not find this host's quests in it.
_LOCATING_SETTINGS = ("database_url", "objects_url", "host_name")


def unopened(error: Exception) -> Finding:
    text = f"The ledger can't be opened, so nothing is recorded. {describe(error)}"
    if isinstance(error, InvalidInput):
        return Finding("bad_settings", text, "Correct that setting.")
    return Finding("ledger_unavailable", text, "Remove that cause, or restore a backup.")


def free_bytes(ctx: Context) -> int | None:
    """Return the room on the fullest of the ledger's disks, or None if servers hold all of it."""
    in_database = shutil.disk_usage(ctx.db.file.parent).free if ctx.db.file else math.inf
    least = min(in_database, ctx.objects.packs.free_bytes())
    return None if least == math.inf else int(least)


def storage(ctx: Context, free: int | None) -> Iterator[Finding]:
    home, floor = ctx.settings.home, ctx.settings.min_free_bytes
    if ctx.db.read_only or (home.exists() and not os.access(home, os.W_OK)):
        text = f"The ledger at {home} is read-only, so nothing is recorded."
        yield Finding("ledger_read_only", text, "Make that folder and its files writable.")
    if free is not None and free <= floor:
        text = (
            f"The ledger's disk has {units.size(free)} free, and files are stored only while it "
            f"has over {units.size(floor)} (min_free_bytes)."
        )
        fix = "Free some space, or run `turnkeep forget` in a large quest and then `turnkeep gc`."
        yield Finding("low_disk", text, fix)


def resident_process(now: DaemonStatus, failure: str | None) -> Iterator[Finding]:
    if now.running and not now.responding:
        text = f"The resident process ({now.pid}) does not answer, so hooks are slow."
        yield Finding("daemon_stuck", text, "Run `turnkeep daemon stop`.")
    elif failure and not now.running:
        text = f"The resident process can't run, so hooks are slower. {failure}"
        yield Finding("daemon_failed", text, "Remove that cause, or set daemon = false.", "note")


def environment(home: Path) -> Iterator[Finding]:
    """Find the settings that hooks lack if their agent was started without this environment."""
    for key in settings.only_in_environment(home):
        variable = settings.PREFIX + key.upper()
        text = f"{variable} is set only in the environment, which hooks may not be given."
        fix = f"Set {key} in {home / settings.FILE_NAME}."
        yield Finding("environment", text, fix, "problem" if key in _LOCATING_SETTINGS else "note")
