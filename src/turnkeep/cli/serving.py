"""`serve`, `mcp` and `token`."""

from typing import Annotated

import typer

from turnkeep.cli import options, output
from turnkeep.cli.options import Json, QuestName, WorkspaceName
from turnkeep.extras import require
from turnkeep.ledger import Ledger

app = typer.Typer()
token = typer.Typer(help="Make, list and revoke tokens for the server.", no_args_is_help=True)
app.add_typer(token, name="token")

TokenName = Annotated[str, typer.Argument(help="Who or what it is for.", show_default=False)]


@app.command()
def serve(
    host: Annotated[str, typer.Option(metavar="H", help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="P", min=0, max=65535, help="0 picks one.")] = 8737,
    worker: Annotated[bool, typer.Option(help="Carry out scheduled runs too.")] = True,
) -> None:
    """Serve the panel, the HTTP API and the live feed, and heal turns whose holders died."""
    require("server", "The server")
    from turnkeep.web import serving

    with Ledger() as ledger:
        serving.serve(ledger._ctx, host, port, lambda link: print(link, flush=True), worker=worker)


@app.command()
def mcp(quest: QuestName = None, workspace: WorkspaceName = None) -> None:
    """Serve the quest to an agent, over MCP on standard input and output."""
    require("mcp", "The MCP server")
    from turnkeep.mcp.server import build

    with Ledger() as ledger:
        # Looked up at each call, so that an agent is told what is wrong and can try again.
        build(ledger, lambda: options.choose_quest(ledger, quest, workspace)).run()


@token.command()
def create(
    name: TokenName,
    scope: Annotated[str, typer.Option(metavar="read|write", help="What it may do.")] = "write",
    quest: Annotated[str | None, typer.Option(metavar="NAME", help="For this quest only.")] = None,
    expires: Annotated[str | None, typer.Option(metavar="DURATION", help="Its lifetime.")] = None,
) -> None:
    """Print a new token. It can't be shown again."""
    with Ledger() as ledger:
        print(ledger.create_token(name, scope=scope, quest=quest, seconds=options.seconds(expires)))


@token.command("list")
def list_(json: Json = False) -> None:
    """List tokens, without their secrets."""
    with Ledger() as ledger:
        found = ledger.tokens()
    if json:
        output.as_json(found)
        return
    rows = (
        [
            each.name,
            each.scope,
            output.when(each.created_at),
            output.when(each.expires_at) if each.expires_at else "never",
            each.quest or "(all)",
        ]
        for each in found
    )
    output.table(["NAME", "SCOPE", "MADE", "EXPIRES", "QUEST"], rows, empty="No tokens yet.")


@token.command()
def revoke(name: TokenName) -> None:
    """End a token, its streams, and the read tokens that it minted."""
    with Ledger() as ledger:
        ledger.revoke_token(name)
    output.line(f"Revoked the token {name}.")
