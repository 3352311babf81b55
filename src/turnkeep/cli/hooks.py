"""The commands `hooks install`, `hooks remove` and `hook`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from turnkeep.cli import options, output
from turnkeep.cli.options import QuestName, WorkspaceName, Yes
from turnkeep.errors import CaptureFailed, InvalidInput, SlotBusy, TurnkeepError
from turnkeep.model import names, units
from turnkeep.service import files, hook_setup, quests, status, turns
from turnkeep.service.caller import Caller
from turnkeep.service.hook_setup import Installed, Level
from turnkeep.service.process_setup import extras

T = TypeVar("T")

app = typer.Typer()
hooks = typer.Typer(help="Plug turnkeep into the agent that you use.", no_args_is_help=True)
app.add_typer(hooks, name="hooks")

_ONE_OF = f"One of {', '.join(hook_setup.AGENTS)}."
Agent = Annotated[str, typer.Argument(help=_ONE_OF, show_default=False)]
AnyAgent = Annotated[
    str | None, typer.Argument(help=f"{_ONE_OF} By default, each one found.", show_default=False)
]
ForUser = Annotated[bool, typer.Option("--user", help="For me, in every git repository.")]
Shared = Annotated[bool, typer.Option("--shared", help="In the files that the team commits.")]


@hooks.command()
def install(
    agent: AnyAgent = None,
    user: ForUser = False,
    shared: Shared = False,
    yes: Yes = False,
    quest: QuestName = None,
    workspace: WorkspaceName = None,
) -> None:
    """Make each prompt a turn, and give each conversation the summary.

    By default this is for you in this project: it adds the MCP server, and git sees no change.
    """
    level = _level(agent, user, shared, quest or workspace)
    agents = [agent] if agent else hook_setup.present_agents()
    if level == "user":
        done = _install_for_user(agents, yes)
    else:
        with options.open_quest(quest, workspace, create=True) as caller:
            done = _install_in_project(caller, agents, shared)
    if "TURNKEEP_DATABASE_URL" in os.environ:
        output.warn("The agent may lack your variables; use turnkeep.toml.")
    for each in done:
        output.line(f"Next: {each.next_step}")
    output.line("`turnkeep status` shows when a hook last fired, and `turnkeep doctor` why not.")
    if len(done) < len(agents):
        raise typer.Exit(1)


@hooks.command()
def remove(
    agent: AnyAgent = None,
    user: ForUser = False,
    shared: Shared = False,
    quest: QuestName = None,
    workspace: WorkspaceName = None,
) -> None:
    """Take turnkeep's entries out of agents' settings. Quests and their history stay."""
    level = _level(agent, user, shared, quest or workspace)
    agents = [agent] if agent else hook_setup.AGENTS
    folder = Path.cwd() if level == "user" else _unregister(agents, level, quest, workspace)
    done = _for_each(agents, lambda name: hook_setup.remove(folder, name, level))
    if changed := [str(file) for files, _ in done for file in files]:
        output.line(f"Took turnkeep out of {names.some(changed, len(changed))}.")
    else:
        output.line(f"There were no hooks for {agent or 'any agent'} to remove.")
    output.lines(note for _, notes in done for note in notes)
    if len(done) < len(agents):
        raise typer.Exit(1)


@app.command()
def hook(agent: Agent) -> None:
    """Receive a hook's payload on standard input. Agents call this, and it always exits with 0."""
    from turnkeep.cli import hook_entry

    hook_entry.main([agent])


def _level(agent: str | None, user: bool, shared: bool, place: str | None) -> Level:
    """Check the arguments that `install` and `remove` have in common."""
    if agent is not None:
        hook_setup.check(agent)
    if user and (shared or place):
        raise InvalidInput(
            "--user is for every project, so it can't go with --shared, --quest or --workspace."
        )
    return "user" if user else "shared" if shared else "personal"


def _for_each(agents: list[str], step: Callable[[str], T]) -> list[T]:
    """Return the results of the steps that succeed. Of several agents, one's failure stops none."""
    done = []
    for agent in agents:
        try:
            done.append(step(agent))
        except (TurnkeepError, OSError) as error:
            if len(agents) == 1:
                raise
            output.note(f"turnkeep: {error}")
    return done


def _install_for_user(agents: list[str], yes: bool) -> list[Installed]:
    ledger, is_remote = hook_setup.describe_ledger()
    output.line(
        f"These hooks record the prompts and files of every git repository that you use "
        f"{names.some(agents, len(agents))} in, into the ledger at {ledger}."
    )
    if is_remote:
        options.agreed("That ledger is remote, so others may be able to read it. Go on?", yes)

    def install_one(agent: str) -> Installed:
        installed = hook_setup.install_for_user(agent)
        _say_installed(agent, installed, list(map(str, installed.changed)), "")
        return installed

    done = _for_each(agents, install_one)
    output.line("To leave a folder out, run `turnkeep disable` in it.")
    return done


def _install_in_project(caller: Caller, agents: list[str], shared: bool) -> list[Installed]:
    folder = quests.workspace(caller).path

    def install_one(agent: str) -> Installed:
        installed = hook_setup.install(caller, agent, shared=shared)
        changed = [os.path.relpath(file, folder) for file in installed.changed if file.exists()]
        _say_installed(
            agent, installed, changed, f", for the quest {caller.quest_name} in {folder}"
        )
        return installed

    done = _for_each(agents, install_one)
    try:
        turns.sync(caller, wait=0)
        _say_what_is_kept(caller)
    except (CaptureFailed, SlotBusy) as error:
        output.warn(f"The first capture is left for later. {error}")
    if not (shared or extras.has("mcp")):
        output.line(f"No MCP server was registered. {extras.missing('mcp', 'It')}")
    return done


def _unregister(agents: list[str], level: Level, quest: str | None, workspace: str | None) -> Path:
    """Return the project's folder."""
    try:
        with options.open_quest(quest, workspace) as caller:
            return hook_setup.unregister(caller, agents, level)
    except TurnkeepError:  # The quest may have been removed first, or the ledger be broken.
        if quest or workspace:
            raise
        return Path.cwd()


def _say_installed(agent: str, installed: Installed, changed: list[str], purpose: str) -> None:
    done = f"are installed in {names.some(changed)}" if changed else "were installed already"
    output.lines([f"The hooks for {agent} {done}{purpose}.", *installed.notes])


def _say_what_is_kept(caller: Caller) -> None:
    kept = files.artifacts_by_name(caller)
    hidden = [each.path for each in files.ignored(caller) if each.reason != files.GENERATED]
    size = units.size(sum(each.size_bytes for each in kept))
    some = f" ({names.some([each.path for each in kept], 5)})" if kept else ""
    output.line(f"Kept: {units.count(len(kept), 'artifact')}, {size}{some}.")
    if unstored := [each.path for each in kept if not each.stored]:
        output.line(f"Listed, but not stored in full: {names.some(unstored, 5)}.")
    if (last := status.status(caller).last_turn) and last.gaps:
        output.line(f"Could not be read: {names.some([gap.path for gap in last.gaps], 5)}.")
    output.line(
        f"Not kept: {names.some(hidden, 8) or 'dot-names, dependencies and keys'}. "
        "`turnkeep ls --ignored` says why, and .turnkeepignore changes it."
    )
