"""Stopping and starting the recording that hooks do in a folder."""

from pathlib import Path

from turnkeep import home
from turnkeep.errors import InvalidInput
from turnkeep.model import Outcome, Recording
from turnkeep.quests.locations import Folder, absolute
from turnkeep.service.caller import Caller, requires
from turnkeep.store import turns, workspaces
from turnkeep.turns import disabled, lifecycle, recovery
from turnkeep.turns.open_turn import Ending, OpenTurn
from turnkeep.turns.slot import Slot

_CUT_SHORT = Ending(Outcome.INTERRUPTED, error="Recording was disabled before the turn ended.")


def choose(folder: Folder, *, enabled: bool, ledger_home: Path | None = None) -> Recording:
    """Only note the choice. This needs no ledger, so it works while that is broken."""
    if not (path := absolute(folder)).is_dir():
        raise InvalidInput(f"{path} is not a folder.")
    disabled.set_disabled(ledger_home or home.find(), path, not enabled)
    return Recording(str(path), enabled)


def have_hooks_fired() -> bool:
    return (home.find() / "hooks").is_dir()


@requires("write", all_quests=True)
def in_folder(caller: Caller, folder: Folder, *, enabled: bool) -> Recording:
    chosen = choose(folder, enabled=enabled, ledger_home=caller.settings.home)
    end_disabled_turns(caller)
    return chosen


@requires("write", all_quests=True)
def in_workspace(caller: Caller, *, enabled: bool) -> Recording:
    workspace = caller.require_reach(caller.workspace())
    if workspace.host != caller.ctx.host:
        raise InvalidInput(
            f"Hooks can't record this workspace from here: it is on {workspace.host}."
        )
    return in_folder(caller, workspace.path, enabled=enabled)


@requires("write", all_quests=True)
def end_disabled_turns(caller: Caller) -> None:
    """End the hooks' open turns in disabled folders, since no hook will report their ends."""
    ctx = caller.ctx
    with ctx.db.read() as tx:
        busy = [workspaces.get(tx, each) for each in workspaces.unsettled(tx)]
    for workspace in busy:
        if workspace.host == ctx.host and disabled.covering(
            ctx.settings.home, Path(workspace.path)
        ):
            for turn in ctx.db.query(turns.pending, workspace.id):
                if turn.is_unheld_and_live():
                    ending = ctx.db.query(recovery.ending_so_far, turn, _CUT_SHORT)
                    with Slot.acquire_if_free(ctx, workspace.id) as slot:
                        lifecycle.finish(OpenTurn(slot, turn.number, ending))
