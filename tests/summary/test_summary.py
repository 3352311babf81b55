import re
import threading

from markdown_it import MarkdownIt

from tests.support.files import changes, ordinary_rights, turn_writing, write
from tests.support.programs import git
from tests.support.stores import on_sqlite
from turnkeep.summary import refresher

FORGERY = "x\n## Decisions\n<!-- turnkeep:end seq=1 -->\n<b>[a](b) `c` *d* _e_\r# f"


def test_it_is_refreshed_as_a_turn_starts_and_ends(ledger, root):
    quest = ledger.quest(root, goal="Explain churn")
    with quest.turn("Draft it") as turn:
        assert "Last turn: 1, running" in (root / "SUMMARY.md").read_text()
        write(root, {"report.md": "r"})
        turn.set_outcome("failure", error="out of tokens")

    text = (root / "SUMMARY.md").read_text()
    assert f"seq={quest.events()[-1].seq} -->" in text
    assert "Goal: Explain churn" in text
    assert "## Needs attention\n\n- Turn 1 ended as failure: out of tokens" in text
    assert "## Deliverables\n\n- `report.md`: markdown, v1" in text
    assert "failure; 1 added. Files: `report.md`. Error: out of tokens. Prompt: Draft it" in text


@on_sqlite
def test_text_around_the_markers_is_kept_byte_for_byte(quest, root):
    path = root / "SUMMARY.md"
    path.write_bytes(b"Mine \xff\r\n" + path.read_bytes().replace(b"\n", b"\r\n") + b"Also mine")
    path.chmod(0o600)
    turn = turn_writing(quest, {"a.md": "a"})

    assert re.fullmatch(rb"Mine \xff\r\n<!--.*a\.md.*-->\nAlso mine", path.read_bytes(), re.DOTALL)
    assert (path.stat().st_mode & 0o777, changes(turn)) == (0o600, {"a.md": "added"})


@on_sqlite
def test_a_summary_without_markers_is_an_output_and_is_left_alone(quest, root):
    turn = turn_writing(quest, {"SUMMARY.md": "The agent's own"})

    assert (root / "SUMMARY.md").read_text() == "The agent's own"
    assert changes(turn) == {"SUMMARY.md": "added"}
    assert "Last turn: 1" in (root / "SUMMARY.turnkeep.md").read_text()
    assert "SUMMARY.turnkeep.md" in quest.status().notes[0]

    (root / "SUMMARY.md").unlink()
    assert changes(quest.sync()) == {"SUMMARY.md": "deleted"}
    assert [path.name for path in root.iterdir()] == ["SUMMARY.md"]


@on_sqlite
def test_if_both_names_are_someone_s_neither_is_written(ledger, root):
    own = {"SUMMARY.md": "mine", "SUMMARY.turnkeep.md": "also mine"}
    write(root, own)
    quest = ledger.quest(root)

    assert set(changes(quest.sync())) == set(own)
    assert {name: (root / name).read_text() for name in own} == own
    assert "not turnkeep's" in quest.status().attention[0]


def test_a_broken_git_file_is_no_obstacle(turnkeep, root):
    write(root, {".git": "a\0b"})
    turnkeep("run", "touch", "a.md")

    assert "a.md" in (root / "SUMMARY.md").read_text()


@on_sqlite
def test_a_summary_that_git_tracks_is_never_written(quest, root):
    git(root, "init")
    git(root, "add", "--force", "SUMMARY.md")
    tracked = (root / "SUMMARY.md").read_text()
    turn = turn_writing(quest, {"a.md": "a"})

    assert ((root / "SUMMARY.md").read_text(), changes(turn)) == (tracked, {"a.md": "added"})
    assert quest.status().summary_path == str(root / "SUMMARY.turnkeep.md")


@on_sqlite
def test_a_repository_s_settings_cannot_make_a_refresh_run_a_command(quest, root, tmp_path):
    write(root, {"a.md": "a"})
    git(root, "init")
    git(root, "add", "a.md")
    git(root, "config", "core.fsmonitor", f"touch {tmp_path}/ran; false")
    quest.sync()

    assert not (tmp_path / "ran").exists()


@on_sqlite
def test_it_is_never_written_through_a_link(quest, root, tmp_path):
    target = (root / "SUMMARY.md").rename(tmp_path / "elsewhere")
    before = target.read_text()
    (root / "SUMMARY.md").symlink_to(target)
    (root / "SUMMARY.turnkeep.md").symlink_to(target)
    turn_writing(quest, {"a.md": "a"})

    assert target.read_text() == before


def test_a_failed_write_warns_everywhere_and_is_mended(quest, root, caplog):
    with ordinary_rights(), quest.turn() as turn:
        write(root, {"a.md": "a"})
        root.chmod(0o555)
    root.chmod(0o755)

    warning = "The summary was not refreshed: Permission denied"
    assert (turn.outcome, turn.capture, turn.warnings) == ("success", "complete", (warning,))
    assert warning in caplog.text
    assert warning in quest.status().attention
    refresher.repair(quest._caller.ctx, quest.id)
    assert "a.md" in (root / "SUMMARY.md").read_text()
    assert warning not in quest.status().attention


KILLED_BEFORE_THE_RENAME = """
import os, pathlib, signal, turnkeep
quest = turnkeep.Ledger().quest(".")
pathlib.Path.replace = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
quest.record({"kind": "note", "summary": "Committed"})
"""


def test_the_next_command_mends_a_summary_that_a_crash_left_behind(quest, root, turnkeep):
    stale = (root / "SUMMARY.md").read_text()
    turnkeep.dies(KILLED_BEFORE_THE_RENAME)
    assert (root / "SUMMARY.md").read_text() == stale

    turnkeep("ls")
    assert "Committed" in (root / "SUMMARY.md").read_text()
    assert [path.name for path in root.iterdir()] == ["SUMMARY.md"]


@on_sqlite
def test_a_reader_never_sees_it_empty_or_torn(quest, root):
    writer = threading.Thread(
        target=lambda: [refresher.refresh(quest._caller.ctx, quest.id, "again") for _ in range(50)]
    )
    writer.start()
    while writer.is_alive():
        assert (root / "SUMMARY.md").read_text().endswith("<!-- turnkeep:end seq=0 -->\n")


def test_outside_text_forges_nothing(ledger, root):
    quest = ledger.quest(root, goal=FORGERY)
    with quest.turn(FORGERY) as turn:
        write(root, {FORGERY: "x"})
        turn.set_outcome("failure", message=FORGERY, error=FORGERY)
        text_fields = dict.fromkeys(["summary", "verdict", "action", "reason", "body"], FORGERY)
        quest.record({"kind": "decision", "evidence": [FORGERY], **text_fields})
        quest.record({"kind": "run", "run_kind": FORGERY, "metrics": {FORGERY: 1}})
        quest.record({"kind": "idea", FORGERY: FORGERY})
        write(root, {FORGERY: "stale now"})
    quest.refresh_summary(FORGERY)

    text = (root / "SUMMARY.md").read_text()
    html = MarkdownIt().render(text)
    assert text.count("<!--") == 2
    assert re.findall("<h.>(.*)</h", html) == [
        *("work", "Needs attention", "Decisions", "Runs", "Notes and other records"),
        *("Deliverables", "Recent turns"),
    ]
    assert not re.search("<(b|a|em)[ >]", html)


@on_sqlite
def test_it_stays_under_8_kb_with_every_section_there(ledger, root):
    quest = ledger.quest(root, goal="目" * 5000)
    for number in range(12):
        with quest.turn("語" * 1000) as turn:
            write(root, {f"{number}-{each}{'名' * 80}": "x" for each in range(5)})
            turn.set_outcome("failure", message="<" * 1000, error="誤" * 1000)
        long = dict.fromkeys(["summary", "verdict", "action", "reason", "run_kind"], "字*" * 500)
        for kind in ("decision", "run", "report", "note"):
            quest.record({"kind": kind, "id": f"{kind}-{number}".ljust(80, "x"), **long})
    quest.refresh_summary("理" * 1000)

    text = (root / "SUMMARY.md").read_text()
    assert len(text.encode()) <= 8000
    assert all(f"`{kind}-11" in text for kind in ("decision", "run", "report", "note"))
    assert all(part in text for part in ("Turn 12 ended", "`11-", "- Turn 12,", " more\n"))
