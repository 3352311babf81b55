"""The commands `daemon status` and `daemon stop`."""

from typing import Annotated

import typer

from turnkeep.cli import output
from turnkeep.cli.options import Json
from turnkeep.model.checkup import DaemonStatus
from turnkeep.service import daemon_control

app = typer.Typer()
daemon_app = typer.Typer(
    help="The resident process, which makes hooks quick.", no_args_is_help=True
)
app.add_typer(daemon_app, name="daemon")

# One process serves all of a ledger's quests, so these are accepted and change nothing.
AnyQuest = Annotated[str | None, typer.Option("--quest", hidden=True)]
AnyWorkspace = Annotated[str | None, typer.Option("--workspace", hidden=True)]


@daemon_app.command()
def status(json: Json = False, quest: AnyQuest = None, workspace: AnyWorkspace = None) -> None:
    """Say whether it is running."""
    now = daemon_control.status_in()
    output.result(now, _describe(now), json=json)


@daemon_app.command()
def stop(json: Json = False, quest: AnyQuest = None, workspace: AnyWorkspace = None) -> None:
    """Stop it. Nothing is lost, and the next hook starts it again."""
    now = daemon_control.stop_in()
    output.result(now, _describe(now), json=json)
    raise typer.Exit(1 if now.running else 0)


def _describe(now: DaemonStatus) -> str:
    if not now.running:
        return "The resident process is not running."
    which = f"as process {now.pid}" if now.pid else "outside this container"
    trouble = "" if now.responding else ", but does not answer. `turnkeep daemon stop` ends it"
    return f"The resident process is running {which}{trouble}."
