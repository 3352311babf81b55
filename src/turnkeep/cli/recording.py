"""The commands `disable` and `enable`."""

from typing import Annotated

import typer

from turnkeep.cli import options, output
from turnkeep.cli.options import Json, QuestName, WorkspaceName
from turnkeep.errors import TurnkeepError
from turnkeep.model import Recording, names
from turnkeep.service import recording

app = typer.Typer()

Folder = Annotated[str, typer.Argument(metavar="[DIR]", help="It need not have a quest.")]


@app.command()
def disable(
    folder: Folder = ".",
    quest: QuestName = None,
    workspace: WorkspaceName = None,
    json: Json = False,
) -> None:
    """Stop hooks from recording in a folder, below it and in its worktrees. History stays."""
    chosen = _choose(folder, quest, workspace, enabled=False)
    said = f"Hooks record nothing in {names.display(chosen.folder)}, until `turnkeep enable`."
    output.result(chosen, said, json=json)


@app.command()
def enable(
    folder: Folder = ".",
    quest: QuestName = None,
    workspace: WorkspaceName = None,
    json: Json = False,
) -> None:
    """Let hooks record again in a folder and below it, even inside a disabled one."""
    chosen = _choose(folder, quest, workspace, enabled=True)
    output.result(chosen, f"Hooks may record in {names.display(chosen.folder)}.", json=json)


def _choose(folder: str, quest: str | None, workspace: str | None, *, enabled: bool) -> Recording:
    if quest or workspace:
        with options.open_quest(quest, workspace) as caller:
            return recording.in_workspace(caller, enabled=enabled)
    chosen = recording.choose(folder, enabled=enabled)
    if not enabled and recording.have_hooks_fired():
        try:
            with options.open_ledger() as caller:
                recording.end_disabled_turns(caller)
        except TurnkeepError as error:
            output.warn(f"A turn that is open there could not be ended. {error}")
    return chosen
