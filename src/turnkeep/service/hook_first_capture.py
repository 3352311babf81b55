"""A workspace's first capture, when it falls to a hook. The agent does not wait for a large one."""

import logging
import os
from contextlib import ExitStack, suppress

from turnkeep import invocation
from turnkeep.agents.hook_call import Call
from turnkeep.context import Context
from turnkeep.errors import CaptureFailed
from turnkeep.model.quests import Workspace
from turnkeep.model.units import MIB
from turnkeep.service import hook_replies
from turnkeep.store import workspaces
from turnkeep.turns import lifecycle
from turnkeep.turns.slot import Slot

log = logging.getLogger("turnkeep")

# A capture of either takes a second or two.
_LARGE_ENTRIES, _LARGE_BYTES = 5000, 200 * MIB
_USUALLY_HIDDEN = ("node_modules", "__pycache__", "venv")


def take(ctx: Context, call: Call, workspace: Workspace) -> bool:
    """Capture a workspace that has never been captured, and return whether this call did so.

    It has no time limit for copying, or the first turn would get the rest of the files as its own.
    """
    if workspace.last_capture or workspace.sandbox:
        return False
    with ExitStack() as stack:
        if _is_large(workspace.outputs_path):
            invocation.require_own_process()  # It goes on after the answer, and takes much memory.
            stack.enter_context(call.queue.slow_work())
            hook_replies.send(ctx, call, workspace.quest_id)
        elif call.event.kind == "session_start":
            return False
        slot = stack.enter_context(Slot.acquire_if_free(ctx, workspace.id))
        # Another conversation's hook may have made the capture while this one waited for the slot.
        if not slot.is_ours or ctx.db.query(workspaces.get, workspace.id).last_capture:
            return False
        try:
            lifecycle.recover(slot, timed=False)
        except CaptureFailed as error:
            log.warning("The first capture failed. %s", error)
            return False
    return True


def _is_large(outputs: str) -> bool:
    """Guess from a walk that reads no ignore file, and stops as soon as it has seen enough."""
    entries = size = 0
    folders = [outputs]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as listing:
            for entry in listing:
                if not entry.is_dir(follow_symlinks=False):
                    size += entry.stat(follow_symlinks=False).st_size
                elif not (entry.name.startswith(".") or entry.name in _USUALLY_HIDDEN):
                    folders.append(entry.path)
                if (entries := entries + 1) > _LARGE_ENTRIES or size > _LARGE_BYTES:
                    return True
    return False
