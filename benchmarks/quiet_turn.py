"""How much a turn that changes nothing adds to the ledger, with 2,000 gaps and hidden paths."""

import subprocess

from benchmarks import trees
from benchmarks.measuring import Figure
from turnkeep import Ledger

PATHS = 2000
TURNS = 50


def run(scratch):
    root, home = scratch / "work", scratch / "ledger"
    subprocess.run(["git", "init", "--quiet", root], check=True)
    (root / ".gitignore").write_text(".local-*\n")
    for number in range(PATHS):
        (root / "data" / f"too-deep-{number:04}").mkdir(parents=True)
    for number in range(PATHS // 2):
        (root / f".local-{number:04}").touch()
        (root / f"venv-{number:04}").mkdir()
        (root / f"venv-{number:04}" / "pyvenv.cfg").touch()
    trees.settle()

    def size_after(turns):
        """The ledger is closed first, which moves its journal into the database."""
        with Ledger(home, max_depth=1) as ledger:
            quest = ledger.quest(root)
            quest.sync()
            for _ in range(turns):
                with quest.turn("Look around") as turn:
                    pass
                assert (turn.changes, turn.snapshot().gap_count) == ([], PATHS)
            assert len(quest.ignored()) >= PATHS
        return sum(path.stat().st_size for path in home.rglob("*") if path.is_file())

    before = size_after(2)
    growth = (size_after(TURNS) - before) / TURNS / 1000
    yield Figure("a quiet turn with 2,000 gaps, growth", growth, "KB", at_most=4)
