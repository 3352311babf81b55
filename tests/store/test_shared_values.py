"""Gaps and hidden paths are stored once, however many turns have them."""

import json

import pytest
import sqlalchemy as sa

from tests.support.files import turn_writing, write
from tests.support.programs import git
from turnkeep import LedgerUnavailable
from turnkeep.store import events

COUNT = 60
GAPS = [f"deep/unseen-{number:02}" for number in range(COUNT)]
HIDDEN = [f".ignored-by-git-{number:02}" for number in range(COUNT)]


@pytest.fixture
def ledger(open_ledger):
    return open_ledger(max_depth=1)


@pytest.fixture
def quest(ledger, root):
    git(root, "init")
    write(root, dict.fromkeys([*(f"{gap}/file" for gap in GAPS), *HIDDEN], "x"))
    write(root, {".gitignore": ".ignored-*\n"})
    quest = ledger.quest(root)
    quest.sync()
    return quest


def run(ledger, sql):
    with ledger._caller.ctx.db.write() as tx:
        result = tx.exec_driver_sql(sql)
        return result.all() if result.returns_rows else None


def test_a_turn_writes_no_list_again_and_still_reports_its_gaps(ledger, quest):
    written = []

    @sa.event.listens_for(ledger._caller.ctx.db._engine, "before_cursor_execute")
    def note(connection, cursor, sql, parameters, *_):
        if sql.startswith(("INSERT", "UPDATE")):
            written.append(repr(parameters))

    turn = turn_writing(quest, {"report.md": "new"})

    assert any("report.md" in each for each in written)
    assert [each for each in written if GAPS[0] in each or HIDDEN[0] in each] == []
    assert [gap.path for gap in turn.gaps] == GAPS
    assert quest.events()[-1].data == {**quest.get_turn(turn.index).to_json(), "omitted": 0}


def test_each_turn_keeps_the_gaps_and_hidden_paths_that_it_had(ledger, quest, root, tmp_path):
    turn_writing(quest, {"deep/more/file": "x", ".gitignore": "", ".turnkeepignore": "!.ign*\n"})
    quest.gc(keep_turns=5)

    assert [len(turn.gaps) for turn in quest.turns()] == [COUNT + 1, COUNT]
    assert [len(e.data["gaps"]) for e in quest.events() if e.type == "turn_ended"] == [60, 61]
    assert [gap.path for gap in quest.export(tmp_path / "first", turn=1)] == GAPS
    left = {gap.path: gap.reason for gap in quest.restore(1, confirm=lambda plan: False).left}
    assert left[HIDDEN[0]] == "hidden at that turn"
    assert ledger.verify().sound


def test_a_page_of_events_counts_their_gaps_towards_its_size(ledger, quest):
    for _ in range(3):
        turn_writing(quest, {})
    every = quest.events()
    room = sum(len(json.dumps(event.data, separators=(",", ":"))) for event in every[:-2])

    assert ledger._caller.ctx.db.query(events.page, quest.id, 0, room + 200) == every[:-2]


def test_a_record_may_have_a_field_named_gaps(embedded):
    embedded.record({"kind": "note", "summary": "Coverage", "gaps": "none so far"})

    assert embedded.events()[-1].data["gaps"] == "none so far"


def test_rows_from_before_format_0008_hold_their_own_gaps(ledger, quest, tmp_path):
    for table in ("turns", "captures"):
        run(ledger, f"""UPDATE {table} SET gaps = '[["old","unreadable"]]'""")

    assert [gap.path for gap in quest.get_turn(1).gaps] == ["old"]
    assert [gap.path for gap in quest.export(tmp_path / "copy")] == ["old"]


def test_removing_a_quest_removes_its_lists_and_no_others(ledger, quest, tmp_path):
    other = ledger.quest(tmp_path / "other")
    turn_writing(other, {f"{gap}/file": "x" for gap in GAPS})
    ledger.remove(quest.name)

    assert run(ledger, "SELECT DISTINCT quest_id FROM shared_values") == [(other.id,)]
    assert run(ledger, "SELECT count(*) FROM last_walks") == [(1,)]
    assert [gap.path for gap in other.get_turn(1).gaps] == GAPS


def test_verify_finds_a_list_that_is_changed_or_missing(ledger, quest):
    run(ledger, "UPDATE shared_values SET text = '[]' WHERE substr(text, 1, 1) = '['")
    assert "1 of the stored lists" in ledger.verify().problems[0]

    run(ledger, "DELETE FROM shared_values")
    assert "2 of the stored lists" in ledger.verify().problems[0]
    with pytest.raises(LedgerUnavailable, match="turnkeep verify"):
        quest.get_turn(1)
