"""`mcp`."""

from importlib.util import find_spec

import typer

from turnkeep.cli import options
from turnkeep.cli.options import QuestName, WorkspaceName
from turnkeep.errors import TurnkeepError
from turnkeep.ledger import Ledger

app = typer.Typer()


@app.command()
def mcp(quest: QuestName = None, workspace: WorkspaceName = None) -> None:
    """Serve the quest to an agent, over MCP on standard input and output."""
    if not find_spec("mcp"):
        raise TurnkeepError("The MCP server needs an extra: pip install 'turnkeep[mcp]'")
    from turnkeep.mcp.server import build

    with Ledger() as ledger:
        # Looked up at each call, so that an agent is told what is wrong and can try again.
        build(ledger, lambda: options.choose_quest(ledger, quest, workspace)).run()
