import json

from tests.support.files import write


def test_flags_make_a_record(turnkeep, root):
    write(root, {"data/a.csv": "1"})
    turnkeep("init")
    sets = ["run_kind=1", "seed=3", "version=1.10", "grid=[1, 2]", "note=a=b"]
    flags = [part for each in sets for part in ("--set", each)]
    flags += ["--summary", "AUC up", "--metric", "auc=0.91", "--evidence", "a.csv"]
    record_id = turnkeep.text("record", "run", *flags, cwd=root / "data").strip()

    (record,) = turnkeep.json("records", "--kind", "run", "--search", "auc", "--limit", 5)
    assert record.items() >= {"id": record_id, "metrics": {"auc": 0.91}, "run_kind": "1"}.items()
    assert record.items() >= {"seed": 3, "version": "1.10", "grid": [1, 2], "note": "a=b"}.items()
    assert record["evidence"][0].items() >= {"path": "data/a.csv", "stale": False}.items()

    turnkeep("run", "sh", "-c", "echo 2 > data/a.csv")
    assert "stale" in turnkeep.text("records")
    assert turnkeep.text("cat", "data/a.csv", "--record", record_id) == "1"


def test_a_record_is_read_from_a_file_or_standard_input(turnkeep, root):
    text = json.dumps({"kind": "note", "title": "Café"}, ensure_ascii=False, indent=2)
    write(root, {"record.json": text.replace("\n", "\r\n").encode("utf-8-sig")})
    turnkeep("init")

    assert turnkeep.json("record", "--file", "record.json")["summary"] == "Café"
    assert turnkeep.json("record", "--file", "-", input=text.encode())["summary"] == "Café"
    assert "line 1" in turnkeep("record", "--file", "-", input=b"{oops", code=2).stderr


def test_faults_are_named_together(turnkeep):
    turnkeep("init")
    error = turnkeep("record", "decision", "--metric", "auc=0,9", code=2).stderr

    assert all(field in error for field in ("verdict", "action", "reason", "metrics.auc"))
    assert "KEY=VALUE" in turnkeep("record", "note", "--set", "title", code=2).stderr


def test_summary_prints_it_and_refreshes_only_when_asked(turnkeep, root):
    turnkeep("init", "--goal", "Explain churn")
    record_id = turnkeep.text("record", "idea").strip()

    assert f"auto after idea {record_id}" in turnkeep.text("summary")
    active_at = turnkeep.json("status")["active_at"]
    assert turnkeep.text("summary", "--refresh") in (root / "SUMMARY.md").read_text()
    assert turnkeep.json("status")["active_at"] == active_at
    assert [each.get("report_type") for each in turnkeep.json("records")] == [
        *("summary_refresh", None)
    ]
