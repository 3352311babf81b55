"""`demo`: a small quest, built through real turns and then read back with the real commands."""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from turnkeep.cli import output
from turnkeep.errors import InvalidInput, TurnkeepError

app = typer.Typer()

_TABLE = "printf 'plan,customers,left\\nbasic,1200,132\\npro,400,12\\n' > churn.csv"
_DRAFT = "printf '# Q3 churn\\n\\nBasic lost 11%% of its customers, and Pro 3%%.\\n' > report.md"
_CRASH = "mkdir charts; echo '<svg/>' > charts/churn.svg; echo '# Half-written' > report.md; exit 3"
_HANG = "echo 'Ask billing about refunds.' > notes.md; sleep 60"

# What to say, the command, and the exit code that it must give.
_STEPS: list[tuple[str, list[str], int]] = [
    ("A quest is a folder with a goal.", ["init", "--goal", "Explain Q3 churn"], 0),
    (
        "Any command can be a turn. Small scripts stand in for an agent here.",
        ["run", "--prompt", "Draft the report", "--", "sh", "-c", f"{_TABLE}; {_DRAFT}"],
        0,
    ),
    (
        "Agents and people file records, which can cite files as evidence.",
        shlex.split(
            "record run --summary 'First count' --set run_kind=main --metric churn=0.09 "
            "--evidence report.md"
        ),
        0,
    ),
    (
        "This turn overwrites the report and fails. What it wrote is kept all the same.",
        ["run", "--prompt", "Add a chart", "--", "sh", "-c", _CRASH],
        3,
    ),
    (
        "This one hangs, and is stopped at its deadline.",
        ["run", "--prompt", "Check the refunds", "--deadline", "1s", "--", "sh", "-c", _HANG],
        124,
    ),
    ("Each turn owns what it wrote.", ["log"], 0),
    ("Each output has a version.", ["ls"], 0),
    ("The report from before the failure is still there.", ["cat", "report.md", "--turn", "1"], 0),
    ("See what the failed turn did to it.", ["diff", "2", "--path", "report.md"], 0),
    ("Take that turn back, and keep the one after it.", ["undo", "2", "--yes"], 0),
]


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new folder; else a temporary one.")
    ] = None,
) -> None:
    """Build a small example quest, and show what turnkeep kept."""
    root = folder or Path(tempfile.mkdtemp(prefix="turnkeep-")) / "churn-demo"
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise InvalidInput(f"{root} is not an empty folder. Name a new one for the demo.")
    root.mkdir(parents=True, exist_ok=True)
    for remark, arguments, expected in _STEPS:
        shown = shlex.join(arguments[: arguments.index("--")] if "--" in arguments else arguments)
        _announce(remark, f"turnkeep {shown}" + " -- …" * ("--" in arguments))
        code = subprocess.run([sys.executable, "-m", "turnkeep", *arguments], cwd=root).returncode
        if code != expected:
            raise TurnkeepError(f"The demo stopped: `turnkeep {shown}` exited with {code}.")
    _announce("And the summary is current, though no agent touched it.", "cat SUMMARY.md")
    print((root / "SUMMARY.md").read_text())
    output.line(f"Look around: cd {shlex.quote(str(root))} && turnkeep status")


def _announce(remark: str, command: str) -> None:
    output.lines(["", (f"# {remark}", "dim"), (f"$ {command}", "bold")])
    sys.stdout.flush()
