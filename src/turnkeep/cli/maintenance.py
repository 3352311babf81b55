"""`gc`, `forget`, `remove`, `verify` and `backup`."""

import sys
from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

import typer

from turnkeep.cli import options, output
from turnkeep.cli.options import Json, QuestName, WorkspaceName, Yes
from turnkeep.errors import InvalidInput
from turnkeep.model import Affected, names, units
from turnkeep.service import history, ledgers, quests, status
from turnkeep.service.caller import Caller

app = typer.Typer()


@app.command()
def gc(
    keep_turns: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Keep the content of the last N turns.")
    ] = None,
    keep_for: Annotated[
        str | None, typer.Option(metavar="DURATION", help="Keep that of turns this recent.")
    ] = None,
    max_size: Annotated[
        str | None, typer.Option(metavar="SIZE", help="Thin the oldest until the quest fits.")
    ] = None,
    paths: Annotated[
        list[str] | None, typer.Option("--path", metavar="P", help="Thin only this; repeatable.")
    ] = None,
    quest: QuestName = None,
    workspace: WorkspaceName = None,
    json: Json = False,
) -> None:
    """Give disk space back. With no option, no turn loses anything."""
    size = None if max_size is None else units.parse_size(max_size)
    seconds = options.seconds(keep_for)
    if (keep_turns, seconds, size, quest) == (None, None, None, None) and not paths:
        with options.open_ledger() as caller:
            result = ledgers.gc(caller)
    else:
        with options.open_quest(quest, workspace) as caller:
            result = history.thin(caller, keep_turns, seconds, size, paths or ())
            if size is not None and (held := status.status(caller).stored_bytes) > size:
                output.warn(f"what must be kept still takes {units.size(held)}")
    thinned = f"Thinned {_turns(result.thinned_turns)}. " if result.thinned_turns else ""
    freed, left = units.size(result.freed_bytes), units.size(result.objects_bytes)
    output.result(result, f"{thinned}Freed {freed}; the ledger's objects take {left}.", json=json)


@app.command()
def forget(
    path: Annotated[
        str | None, typer.Argument(help="A file or folder.", show_default=False)
    ] = None,
    text: Annotated[
        bool,
        typer.Option(
            "--text", help="Purge a secret from all text. It is read from standard input."
        ),
    ] = False,
    lift: Annotated[
        bool, typer.Option("--lift", help="Let a forgotten path be captured again.")
    ] = False,
    yes: Yes = False,
    quest: QuestName = None,
    workspace: WorkspaceName = None,
    json: Json = False,
) -> None:
    """Purge a path's content from all history, under any name, and hide the path from now on."""
    if text == (path is not None) or (text and lift):
        raise InvalidInput("Name a path, or give --text and the secret on standard input.")
    if path is None:
        _forget_text(yes, json)
        return
    with options.open_quest(quest, workspace) as caller:
        _forget_path(caller, path, lift, yes, json)


def _forget_text(yes: bool, json: bool) -> None:
    import getpass

    is_typed = bool(sys.stdin and sys.stdin.isatty())
    given = b"" if is_typed or not sys.stdin else sys.stdin.buffer.read(units.MIB)
    secret = (
        getpass.getpass("The text to forget: ")
        if is_typed
        else given.decode("utf-8-sig", "replace")
    )
    options.agreed("Mask it in all the text of every quest, for good?", yes)
    with options.open_ledger() as caller:
        purged = history.forget_text(caller, secret)
    for each in purged.files:
        output.warn(f"a stored file has it, which `turnkeep forget PATH` purges: {_line(each)}")
    places = (
        f"{units.count(purged.rows, 'row')} and {units.count(purged.transcripts, 'transcript')}"
    )
    output.result(purged, f"Masked it in {places}. The agents' own files still have it.", json=json)


def _forget_path(caller: Caller, path: str, lift: bool, yes: bool, json: bool) -> None:
    def confirm(affected: list[Affected]) -> bool:
        for each in affected:
            output.note(_line(each))
        return options.agreed("Purge this content, and never store it again?", yes)

    if lift:
        history.lift_forget(caller, path)
        output.note("turnkeep: the next capture will include it")
        return
    affected = history.forget(caller, path, confirm)
    said = f"Purged the content of {units.count(len(affected), 'path')}. No file on disk changed."
    output.result(affected, said, json=json)


@app.command()
def remove(
    name: Annotated[str, typer.Argument(help="The quest.", show_default=False)], yes: Yes = False
) -> None:
    """Remove a quest and all its history from the ledger. Its files stay."""
    with options.open_quest(name, None) as caller:
        turns = units.count(status.status(caller).turn_count, "turn")
        options.agreed(f"Remove the quest {name} and its {turns} for good?", yes)
        quests.remove(caller)
    output.line(f"Removed the quest {name}.")


@app.command()
def verify(
    objects_lost: Annotated[
        bool, typer.Option("--objects-lost", help="The object store is gone: start a new one.")
    ] = False,
    quest: Annotated[str | None, typer.Option("--quest", hidden=True)] = None,
    workspace: Annotated[str | None, typer.Option("--workspace", hidden=True)] = None,
    json: Json = False,
) -> None:
    """Check the whole ledger, and store again what a workspace still has. Exits 1 on damage."""
    with options.open_ledger() as caller:
        result = ledgers.verify(caller, objects_lost=objects_lost)
    if json:
        output.as_json(result)
    else:
        output.lines((f"damaged: {_line(each)}", "red") for each in result.damaged)
        output.lines((f"stored again: {_line(each)}", "yellow") for each in result.repaired)
        output.lines((problem, "red") for problem in result.problems)
        verdict = ": all sound." if result.sound else "."
        output.line(f"Checked {units.count(result.object_count, 'object')}{verdict}")
    raise typer.Exit(0 if result.sound else 1)


@app.command()
def backup(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A new folder, or an older backup.")],
    json: Json = False,
) -> None:
    """Copy the whole ledger to a folder, while work goes on. Repeated, it copies only new packs."""
    with options.open_ledger() as caller:
        result = ledgers.backup(caller, folder)
    packs = f"{units.count(result.copied_packs, 'new pack')} ({units.size(result.copied_bytes)})"
    database = f"the database ({units.size(result.database_bytes)})"
    said = f"Backed up the ledger to {result.path}: copied {database} and {packs}."
    output.result(result, said, json=json)


def _line(each: Affected) -> str:
    held = [_turns(each.turns)] * bool(each.turns) + list(each.records)
    where = each.quest if each.workspace == "main" else f"{each.quest}, {each.workspace}"
    return f"{names.display(each.path)} ({where}): {', '.join(held) or 'within a turn'}"


def _turns(indexes: Sequence[int]) -> str:
    runs = (
        [index for _, index in run]
        for _, run in groupby(enumerate(indexes), key=lambda pair: pair[1] - pair[0])
    )
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"turn{'s' * (len(indexes) > 1)} {spans}"
