"""Makes the sample ledger of the current format: `python -m tests.formats.make_sample`.

Run it once for each new format. The samples of older formats stay as they are.
"""

import os
import shutil
import socket
import sqlite3
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from tests.support.files import turn_writing, write
from turnkeep import Ledger
from turnkeep.agents.scheduling import timetable
from turnkeep.store import migrate, quests, workspaces

ROOT = "/quests/sample"
NAMES = ["報告書 📈.md", 'it\'s "quoted"\n.txt', "-rf", os.fsdecode(b"latin-\xe9.txt")]
# Stored in chunks, and still small.
LARGE = b"".join(b"line %d of a long log\n" % number * 1000 for number in range(70))


def fill(ledger, root):
    quest = ledger.quest(root, name="sample", goal="Outlast every upgrade")
    turn_writing(quest, {"report.md": "thinned"}, prompt="Sketch")
    with quest.turn("Draft", ref="job-1", metadata={"model": "scripted"}) as turn:
        write(root, {"report.md": "draft", "run.sh": "true", "data/long.log": LARGE, ".env": "x"})
        write(root, {f"odd/{name}": ascii(name) for name in NAMES})
        (root / "run.sh").chmod(0o755)
        (root / "latest").symlink_to("report.md")
        (root / "empty").mkdir()
        turn.output("Drafting… done")
        run = {"kind": "run", "id": "run-1", "run_kind": "main", "summary": "A first fit"}
        quest.record(run | {"metrics": {"auc": 0.75}, "evidence": ["report.md"]})
        turn.set_outcome("success", message="Drafted")
    write(root, {"notes.txt": "by hand"})
    with suppress(KeyError), quest.turn("Revise"):
        write(root, {"report.md": "final", "data/long.log": LARGE + b"more\n"})
        (root / "run.sh").rename(root / "go.sh")
        (root / "notes.txt").unlink()
        raise KeyError("lost")
    quest.restore(3, ["notes.txt"])
    turn_writing(quest, {"secret.txt": "forgotten", "huge.bin": bytes(3_000_000)}, prompt="Slip")
    quest.forget("secret.txt")

    quest.record({"kind": "note", "id": "note-1", "summary": "It overfits"})
    decision = {"kind": "decision", "id": "go-1", "verdict": "go", "action": "ship"}
    quest.record(decision | {"reason": "It holds", "supersedes": "note-1", "evidence": ["go.sh"]})
    plan = timetable.Plan("nightly", "0 3 * * *", "Europe/Paris", command=["make", "report"])
    timetable.add(ledger._ctx, quest.id, plan)
    ledger.create_token("viewer", scope="read", quest="sample")
    quest.gc(keep_turns=5)

    with ledger._ctx.db.write() as tx:
        quests.update(tx, quest.id, root=ROOT)
        workspaces.move(tx, quest._workspace_id, workspaces.Site.local("", Path(ROOT)))
        workspaces.update(tx, quest._workspace_id, device=None)


def main():
    sample = Path(__file__).with_name(migrate.REVISIONS[-1])
    sample.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        home, root = Path(scratch, "home"), Path(scratch, "work")
        root.mkdir()
        with Ledger(home, max_file_bytes=2_000_000, min_free_bytes=0) as ledger:
            fill(ledger, root)
        with closing(sqlite3.connect(home / "ledger.db")) as file:
            # Small pages, since each table and index takes one.
            file.executescript(
                "PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM;"
                "PRAGMA journal_mode = WAL"
            )
        shutil.copy(home / "ledger.db", sample)
        shutil.copytree(home / "objects", sample / "objects")
    for private in (scratch, socket.gethostname()):
        assert private.encode() not in (sample / "ledger.db").read_bytes(), private


if __name__ == "__main__":
    main()
