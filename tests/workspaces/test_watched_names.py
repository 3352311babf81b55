"""A watched capture looks only at the changed names, and still agrees with a full walk."""

import os
import random
import shutil
import sys
from contextlib import suppress
from dataclasses import replace

import pytest

from tests.support.files import artifact, changes, turn_writing, write
from tests.support.programs import git
from turnkeep import Ledger
from turnkeep.capture import scan, visibility
from turnkeep.model import folder_lines
from turnkeep.store import entries, folder_children, quests
from turnkeep.workspaces import name_set, walker

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has inotify.")

FOLDERS = ["", "a", "a/b", "c"]
NAMES = [
    *("a", "b", "c", "f", "F", "f\1", "f.txt", "é", "e\u0301", os.fsdecode(b"\xff"), "g\n"),
    *("package.json", "pyvenv.cfg", "x.key", "x.pem", ".dot", "db", "db-wal", "db-wal-shm"),
]
CONTENTS = [b"", b"1", b"22", b"PK\3\4"]
MANY = {f"{folder}{number}": str(number) for folder in ("", "a/") for number in range(12)}


@pytest.fixture
def watched(root, migrated, settled):
    write(root, MANY)
    with Ledger() as ledger:
        quest = ledger.quest(root, watch=True)
        quest.sync()
        yield quest


def watch_of(quest):
    return quest._caller.ctx.watches._idle[quest._caller.workspace_id]


def signatures(quest):
    return quest._caller.ctx.db.query(entries.load_signatures, quest._caller.workspace_id)


def assert_agrees_with_a_full_walk(quest):
    ctx, workspace = quest._caller.ctx, quest._caller.workspace()
    with ctx.db.read() as tx:
        row = quests.get(tx, workspace.quest_id)
        known = visibility.read_known(ctx, tx, workspace)
        rows = list(entries.tree_at(tx, workspace.id, workspace.last_capture))
    with ctx.objects.writer() as writer:
        scope = replace(scan.scope_of(ctx, workspace), rehash=True)
        full = scan.scan(ctx, row, workspace, scope, known, writer)
    assert (full.delta.transitions, full.delta.restamped) == ([], [])
    assert {each.path: (each.size_bytes, each.type) for each in quest.artifacts()} == {
        name: (entry.size, type_) for name, (entry, type_) in full.delta.top.items()
    }
    # A tool's folder is counted before it is found to be one.
    hidden = full.hidden.to_json()["folders"]
    tools = [path for path in hidden if (quest.outputs / path).is_dir()]
    assert watch_of(quest)._folders[""].entries == len(rows) + len(tools)


def change_something(root, rng):
    path, other = (root / rng.choice(FOLDERS) / rng.choice(NAMES) for _ in range(2))

    def write_through_a_passing_link():
        os.link(path, twin := path.with_name("twin"), follow_symlinks=False)
        try:
            twin.write_bytes(rng.randbytes(3))
        finally:
            twin.unlink()

    steps = [
        *[lambda: path.write_bytes(rng.choice(CONTENTS))] * 5,
        *[path.unlink, lambda: path.replace(other)] * 2,
        lambda: path.parent.mkdir(parents=True),
        lambda: shutil.rmtree(path),
        lambda: path.symlink_to("/nowhere/at/all"),
        lambda: path.chmod(rng.choice([0o700, 0o755])),
        write_through_a_passing_link,
    ]
    with suppress(OSError):
        rng.choice(steps)()


@pytest.mark.parametrize("seed", range(2))
def test_random_changes_give_the_rows_of_a_full_walk(watched, root, monkeypatch, seed):
    monkeypatch.setattr(folder_lines, "_LINES_PER_BLOCK", 3)
    monkeypatch.setattr(name_set, "_NAMES_PER_BUCKET", 1)
    rng = random.Random(seed)
    for _ in range(25):
        for _ in range(rng.randrange(25)):
            change_something(root, rng)
        if rng.random() < 0.2:
            watch_of(watched).folder_lines.clear()
        assert watched.reconcile().capture == "complete"
        assert_agrees_with_a_full_walk(watched)


def test_edits_additions_and_deletions_list_no_folder_and_load_none(watched, root, monkeypatch):
    listings, listdir = [], os.listdir
    monkeypatch.setattr(os, "listdir", lambda at: listings.append(at) or listdir(at))
    monkeypatch.delattr(entries, "children")
    monkeypatch.delattr(folder_children, "lines")
    with watched.turn() as turn:
        write(root, {"1": "x", "a/1": "y", "new": "z", "a/new": "w"})
        (root / "2").unlink()
        (root / "a/2").unlink()

    assert turn.snapshot().change_counts == {"added": 2, "modified": 2, "deleted": 2}
    assert not [each for each in listings if isinstance(each, int)]


def test_lines_from_before_another_process_captured_are_not_used(watched, root):
    write(root, {"a/1": "theirs"})
    with Ledger() as other:
        other.quest(root).sync()
    watched.sync()
    turn_writing(watched, {"a/2": "ours"})

    assert_agrees_with_a_full_walk(watched)


def test_a_change_beside_a_package_file_keeps_a_web_app(watched):
    turn_writing(watched, {"a/package.json": "{}"})
    turn_writing(watched, {"a/1": "new"})

    assert artifact(watched, "a").type == "web_app"


def test_a_name_in_another_case_is_not_taken_for_a_new_file(watched, root):
    turn_writing(watched, {"a/Résumé": "old"})
    watch = watch_of(watched)
    write(root, {"a/Résumé": "new"})
    # A file system that ignores case reports the name as the writer spelled it.
    events = watch._inotify.read(timeout=0)
    watch._read_ahead += [each._replace(name=each.name.upper()) for each in events]

    assert changes(watched.reconcile()) == {"a/Résumé": "modified"}


def test_a_journal_is_judged_again_when_its_database_changes(watched, root):
    write(root, {"a/db": "text", "a/db-shm": "x"})
    watched.reconcile()
    write(root, {"a/db": walker.SQLITE_MAGIC})
    watched.reconcile()
    assert_agrees_with_a_full_walk(watched)
    write(root, {"a/db": "text"})

    assert changes(watched.reconcile()) == {"a/db": "modified", "a/db-shm": "added"}


@pytest.mark.parametrize("change", ["mkdir new", "chmod 700 a", "ln -s a new", "rm -r a"])
def test_a_folder_loses_its_signature_with_any_change_among_its_children(watched, root, change):
    assert os.system(f"cd {root} && {change}") == 0
    watched.reconcile()

    assert "" not in signatures(watched)


def test_a_suspected_folder_gets_its_signature_back_and_those_above_keep_theirs(watched):
    turn_writing(watched, {"a/1": "new"})
    assert signatures(watched).keys() == {""}

    watch_of(watched).suspect("a")
    watched.reconcile()
    assert signatures(watched).keys() == {"", "a"}


def test_a_gitignore_that_no_event_named_still_hides(root, migrated):
    git(root, "init")
    write(root, {"a/.gitignore": "*.log\n", "a/old": "1"})
    with Ledger(gitignore="hide") as ledger:
        quest = ledger.quest(root, watch=True)
        quest.sync()
        turn = turn_writing(quest, {"a/new.log": "2", "a/new": "3"})

        assert changes(turn) == {"a/new": "added"}
