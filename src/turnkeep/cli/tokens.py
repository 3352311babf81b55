"""`token create`, `token list` and `token revoke`."""

from typing import Annotated

import typer

from turnkeep.cli import options, output
from turnkeep.cli.options import Json
from turnkeep.ledger import Ledger

app = typer.Typer(help="Make, list and revoke tokens for the server.", no_args_is_help=True)

TokenName = Annotated[str, typer.Argument(help="Who or what it is for.", show_default=False)]


@app.command()
def create(
    name: TokenName,
    scope: Annotated[str, typer.Option(metavar="read|write", help="What it may do.")] = "write",
    quest: Annotated[str | None, typer.Option(metavar="NAME", help="For this quest only.")] = None,
    expires: Annotated[str | None, typer.Option(metavar="DURATION", help="Its lifetime.")] = None,
) -> None:
    """Print a new token. It can't be shown again."""
    with Ledger() as ledger:
        print(ledger.create_token(name, scope=scope, quest=quest, seconds=options.seconds(expires)))


@app.command("list")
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


@app.command()
def revoke(name: TokenName) -> None:
    """End a token, its streams, and the read tokens that it minted."""
    with Ledger() as ledger:
        ledger.revoke_token(name)
    output.line(f"Revoked the token {name}.")
