"""The command `doctor`."""

from pathlib import Path

import typer

from turnkeep.cli import output
from turnkeep.cli.options import Json, QuestName, WorkspaceName
from turnkeep.model import names, units
from turnkeep.model.checkup import Checkup, Finding, QuestSize
from turnkeep.service.doctor import check_from

app = typer.Typer()


@app.command()
def doctor(quest: QuestName = None, workspace: WorkspaceName = None, json: Json = False) -> None:
    """Find out why turns are not recorded, and show the disk in use. Exits 1 on a problem."""
    checkup = check_from(Path(), quest, workspace)
    (output.as_json if json else _show)(checkup)
    raise typer.Exit(1 if checkup.problems else 0)


def _show(checkup: Checkup) -> None:
    sizes = {"used": checkup.ledger_bytes, "free": checkup.free_bytes}
    disk = [f"{units.size(size)} {label}" for label, size in sizes.items() if size is not None]
    hooks = [f"{each.agent}, {each.level}: {names.display(each.path)}" for each in checkup.hooks]
    output.fields(
        [("ledger", checkup.ledger), ("disk", ", ".join(disk)), *(("hooks", at) for at in hooks)]
    )
    if checkup.quests:
        output.line("")
        output.table(["QUEST", ">STORED", "FOLDER"], map(_row, checkup.quests), empty="")
    for finding in (*checkup.notes, *checkup.problems):
        output.lines(["", _headline(finding), f"  Fix: {finding.fix}"])
    count = len(checkup.problems)
    output.lines(["", f"Found {units.count(count, 'problem') if count else 'no problems'}."])


def _row(quest: QuestSize) -> output.Row:
    return [quest.name, units.size(quest.stored_bytes), names.display(quest.root or "")]


def _headline(finding: Finding) -> output.Cell:
    where = f" in {finding.quest}" if finding.quest else ""
    style = "red" if finding.severity == "problem" else "yellow"
    return f"{finding.severity.capitalize()}{where}: {finding.text}", style
