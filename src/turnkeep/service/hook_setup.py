"""Installing turnkeep's hooks in agents' settings, and removing them."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from turnkeep import extras, home, settings
from turnkeep.agents import adapters, user_installs
from turnkeep.agents.adapters import Level as Level
from turnkeep.agents.hook_command import HookCommand
from turnkeep.agents.installed_hooks import level_in, project_file
from turnkeep.errors import InvalidInput, NotFound
from turnkeep.quests import creation
from turnkeep.service.caller import Caller, requires
from turnkeep.store import agent_state

AGENTS = adapters.names()


class Installed(NamedTuple):
    changed: list[Path]
    notes: list[str]
    # What the user must still do in the agent.
    next_step: str


def check(agent: str) -> None:
    if agent not in AGENTS:
        raise InvalidInput(f"There are no hooks for {agent!r}, only for {', '.join(AGENTS)}.")


def present_agents() -> list[str]:
    """Return the agents that are on the PATH or have a folder of settings."""
    if found := list(filter(adapters.is_present, AGENTS)):
        return found
    raise NotFound(f"No agent was found on this machine. Name one of {', '.join(AGENTS)}.")


def describe_ledger() -> tuple[str, bool]:
    """Say where hooks would record, and whether that is off this machine. This opens nothing."""
    loaded = settings.load(None, {})
    return loaded.location, loaded.is_remote


@requires("write")
def install(caller: Caller, agent: str, *, shared: bool = False) -> Installed:
    """Install hooks in the caller's workspace, for this user alone or for the team."""
    from turnkeep.agents import hook_installer

    workspace = caller.workspace()
    if workspace.sandbox:
        raise InvalidInput(
            "Hooks are for an agent on this machine, and this quest's outputs are in a sandbox. "
            "Use `turnkeep run` or `turnkeep chat`."
        )
    folder = Path(workspace.path)
    creation.vouch_for(caller.ctx, caller.quest_id)
    if shared:
        edits = hook_installer.install_shared(folder, agent)
    else:
        command = _command(agent, "personal", caller.settings.home)
        server = _server(command, caller.quest_name) if extras.has("mcp") else None
        edits = hook_installer.install_personal(folder, command, server)
    with caller.ctx.db.write() as tx:
        agent_state.stamp_hooks(tx, workspace.id, agent, "installed_at")
    return Installed(*edits, adapters.get(agent).next_step.format(folder=folder))


def install_for_user(agent: str) -> Installed:
    """Install hooks in the user's own settings. They make quests when they need them."""
    from turnkeep.agents import hook_installer

    edits = hook_installer.install_for_user(_command(agent, "user", home.find()))
    user_installs.remember(home.find(), agent)
    return Installed(*edits, adapters.get(agent).next_step_for_user)


@requires("write")
def unregister(caller: Caller, agents: list[str], level: Level) -> Path:
    """Forget the agents that will have no hooks here, and return the folder to call `remove` on."""
    folder = Path(caller.workspace().path)
    other: Level = "personal" if level == "shared" else "shared"
    for agent in agents:
        with suppress(InvalidInput):  # `remove` reports a broken file.
            if level_in(project_file(agent, other, folder), agent) != other:
                with caller.ctx.db.write() as tx:
                    agent_state.remove_hooks(tx, caller.workspace_id, agent)
    return folder


def remove(folder: Path, agent: str, level: Level) -> tuple[list[Path], list[str]]:
    """Delete turnkeep's entries, and return the changed files and notes. This needs no ledger."""
    from turnkeep.agents import hook_installer

    edits = hook_installer.remove(folder, agent, level)
    if level == "user":
        user_installs.forget(home.find(), agent)
    return edits


def _command(agent: str, level: Level, ledger_home: Path) -> HookCommand:
    script = Path(sys.executable).with_name("turnkeep")
    program = (str(script),) if script.exists() else (sys.executable, "-P", "-m", "turnkeep")
    own_home = None if ledger_home == home.default() else str(ledger_home)
    return HookCommand(program, agent, level, own_home)


def _server(command: HookCommand, quest: str) -> dict[str, Any]:
    program, *arguments = command.program
    server = {"command": program, "args": [*arguments, "mcp", f"--quest={quest}"]}
    return server | ({"env": {"TURNKEEP_HOME": command.home}} if command.home else {})
