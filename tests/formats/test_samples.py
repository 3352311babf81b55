"""Ledgers that earlier versions wrote. If one of these fails, migrate; never remake the sample."""

import shutil
from pathlib import Path

import pytest

from tests.formats.make_sample import LARGE, NAMES, ROOT
from tests.support.files import FOLDER, changes, tree_of, turn_writing, versions
from turnkeep import ContentUnavailable, Ledger
from turnkeep.agents.scheduling import timetable
from turnkeep.store import migrate

SAMPLES = sorted(path.parent for path in Path(__file__).parent.glob("*/ledger.db"))
DRAFT = {
    **dict.fromkeys(["data", "empty", "odd"], FOLDER),
    **{f"odd/{name}": ("file", ascii(name).encode()) for name in NAMES},
    "data/long.log": ("file", LARGE),
    "latest": ("link", b"report.md"),
    "report.md": ("file", b"draft"),
    "run.sh": ("script", b"true"),
}


@pytest.fixture(params=SAMPLES, ids=lambda sample: sample.name)
def ledger(request, home):
    shutil.copytree(request.param, home)
    with Ledger() as ledger:
        yield ledger


@pytest.fixture
def quest(ledger):
    return ledger.quest(name="sample")


def test_the_current_format_has_a_sample():
    assert SAMPLES[-1].name == migrate.REVISIONS[-1], "run python -m tests.formats.make_sample"


def test_its_turns_and_files_read_as_they_were_written(ledger, quest, tmp_path):
    assert ledger.verify().sound
    assert [(each.goal, each.root) for each in ledger.quests()] == [("Outlast every upgrade", ROOT)]
    turns = quest.turns()[::-1]
    assert [(t.kind, t.outcome, t.capture, t.prompt) for t in turns] == [
        ("agent", "success", "complete", "Sketch"),
        ("agent", "success", "complete", "Draft"),
        ("external", "success", "complete", None),
        ("agent", "exception", "complete", "Revise"),
        ("restore", "success", "complete", "Restore notes.txt to turn 3"),
        ("agent", "success", "complete", "Slip"),
        ("external", "success", "complete", None),
    ]
    draft, revision = turns[1], turns[3]
    assert (draft.ref, draft.message, draft.metadata) == ("job-1", "Drafted", {"model": "scripted"})
    assert revision.error == "KeyError: 'lost'"
    assert changes(revision) == {
        "data/long.log": "modified",
        "go.sh": "renamed",
        "notes.txt": "deleted",
        "report.md": "modified",
    }
    assert versions(quest) == {"data": 2, "report.md": 3} | dict.fromkeys(
        ["empty", "go.sh", "huge.bin", "latest", "notes.txt", "odd"], 1
    )

    assert quest.export(tmp_path / "draft", turn=2) == []
    assert tree_of(tmp_path / "draft") == DRAFT
    assert (quest.read("data/long.log"), quest.read("notes.txt")) == (LARGE + b"more\n", b"by hand")
    gone = [("report.md", 1, "thinned"), ("secret.txt", 6, "forg"), ("huge.bin", 6, "stored")]
    for path, turn, why in gone:
        with pytest.raises(ContentUnavailable, match=why):
            quest.read(path, turn=turn)


def test_its_records_feed_schedule_and_token_read_as_they_were_written(ledger, quest):
    decision, note, run = quest.records()
    assert (run.id, run.turn_index, run.metrics, run.stale) == ("run-1", 2, {"auc": 0.75}, True)
    assert (note.summary, note.superseded_by) == ("It overfits", "go-1")
    assert (decision.fields["action"], decision.stale) == ("ship", False)
    assert quest.open_evidence("run-1", "report.md").read() == b"draft"
    assert quest.records(search="overfit") == [note]
    assert "It holds" in quest.summary()

    events = quest.events()
    assert [event.seq for event in events] == list(range(1, 35))
    said = [(e.data["turn_index"], e.data["text"]) for e in events if e.type == "agent_output"]
    assert said == [(2, "Drafting… done")]
    assert [
        (each.name, each.cron, each.timezone, each.command)
        for each in timetable.listed(ledger._ctx, quest.id)
    ] == [("nightly", "0 3 * * *", "Europe/Paris", ("make", "report"))]
    assert [(t.name, t.scope, t.quest) for t in ledger.tokens()] == [("viewer", "read", "sample")]


def test_work_goes_on_in_it(ledger, quest, root):
    quest.export(root / "moved", turn=5)
    quest = ledger.repoint(root / "moved", name="sample")
    turn = turn_writing(quest, {"report.md": "again", "secret.txt": "forgotten"})
    assert (changes(turn), versions(quest)["report.md"]) == ({"report.md": "modified"}, 4)

    quest.restore(2)
    assert tree_of(root / "moved") == DRAFT | {"secret.txt": ("file", b"forgotten")}
    quest.gc(keep_turns=1)
    assert ledger.verify().sound
