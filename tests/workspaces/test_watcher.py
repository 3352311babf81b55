"""A watched capture looks at less, and finds what a full walk does."""

import errno
import os
import shutil
import sys
from pathlib import Path
from unittest import mock

import pytest

from tests.conftest import copy_ledger
from tests.support.files import changes, turn_writing, unreadable, write
from turnkeep import Ledger
from turnkeep.capture.visibility import Visibility
from turnkeep.workspaces import helper_process, mounts, walker, watcher

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has inotify.")

TREE = {"a/b/c/f": "1", "a/b/g": "2", "d/e/h": "3", "quiet/i": "4"}
EVERY_FOLDER = {"", "a", "a/b", "a/b/c", "d", "d/e", "quiet"}


@pytest.fixture
def watched(root, home, migrated_file, settled):
    """Opens a watched quest that has captured TREE, in a ledger with any settings."""
    copy_ledger(migrated_file, home)
    write(root, TREE)
    ledgers = []

    def open_(**settings):
        ledgers.append(Ledger(**settings))
        quest = ledgers[-1].quest(root, watch=True)
        quest.sync()
        return quest

    yield open_
    for ledger in ledgers:
        ledger.close()


@pytest.fixture
def listed(monkeypatch, in_process):
    """Gives the folders that were listed since it was last called."""
    paths, folder = [], walker._Walk.folder

    def noting(self, fd, path, *rest, **named):
        paths.append(path)
        return folder(self, fd, path, *rest, **named)

    def since():
        found, paths[:] = set(paths), []
        return found

    monkeypatch.setattr(walker._Walk, "folder", noting)
    return since


def inotify_instances():
    fds = Path("/proc/self/fd")
    return sum("inotify" in os.path.realpath(fds / name) for name in os.listdir(fds))


def test_only_changed_folders_and_those_above_them_are_listed(watched, listed):
    quest = watched()
    listed()

    assert changes(turn_writing(quest, {"a/b/g": "new"})) == {"a/b/g": "modified"}
    assert listed() == {"", "a", "a/b"}
    turn_writing(quest, {})
    assert listed() == {""}


def test_only_the_files_that_events_name_are_looked_at(watched, root, monkeypatch):
    write(root, {"a/b/other": "5"})
    quest, looked, stat_all = watched(), [], walker._stat_all
    monkeypatch.setattr(
        walker,
        "_stat_all",
        lambda fd, names, gaps: looked.extend(names) or stat_all(fd, names, gaps),
    )
    write(root, {"a/b/draft": "new"})
    (root / "a/b/draft").replace(root / "a/b/g")

    assert changes(quest.reconcile()) == {"a/b/g": "modified"}
    assert looked == ["a", "b", "g"]
    assert quest.read("a/b/other") == b"5"
    assert quest.sync() is None


@pytest.mark.parametrize(
    "steps",
    [
        ["mv a/b d/b", "echo x > d/b/c/f", "mv d/b ../out", "echo y > ../out/c/f; mv ../out a/b"],
        ["mv a t; mv d a; mv t d", "echo x > d/b/c/f; echo x > a/e/h"],
        ["rm -r a/b; mkdir -p a/b/c/new", "echo x > a/b/c/new/f", "rm -r a/b; ln -s .. a/b"],
        ["touch a/b/pyvenv.cfg", "echo x > a/b/c/f", "rm a/b/pyvenv.cfg", "echo y > a/b/c/f"],
        ["echo b > .turnkeepignore", "mkdir a/b/n", ": > .turnkeepignore", "echo x > a/b/n/f"],
        ["ln a/b/g d/e/twin", "echo x >> d/e/twin", "cp -al a copy; echo x >> copy/b/c/f"],
        ["mv ../work ../old; cp -r ../old ../work; rm ../work/d/e/h", "echo x > a/b/c/f"],
        ["chmod +x a/b/c/f", "truncate -s 0 d/e/h"],
        ["ln a/b/g a/b/twin; echo x >> a/b/twin; rm a/b/twin"],
        ["echo x > a/b/n", "mv a/b/n d/n", "mv a/b/g a/b/n; mkdir a/b/g", "mv a/b/n ../n"],
    ],
    ids=[
        "moved",
        "swapped",
        "remade",
        "marker",
        "rules",
        "hard links",
        "root",
        "in place",
        "link since removed",
        "files moved",
    ],
)
def test_the_watch_finds_all_that_a_full_walk_does(watched, root, steps, tmp_path):
    quest = watched()
    with Ledger() as other:
        for step in steps:
            assert os.system(f"cd {root} && {step}") == 0
            assert quest.reconcile().capture == "complete"
            copy = shutil.copytree(
                root,
                tmp_path / f"copy-{len(other.quests())}",
                symlinks=True,
                ignore=shutil.ignore_patterns("SUMMARY.md"),
            )
            unwatched = other.quest(copy)
            unwatched.sync()
            assert {each.path: each.content_hash for each in quest.artifacts()} == {
                each.path: each.content_hash for each in unwatched.artifacts()
            }, step


def test_a_gap_is_looked_at_in_every_capture_until_it_closes(watched, root):
    quest = watched()
    with unreadable(root / "a/b"):
        for _ in range(2):
            assert [gap.path for gap in quest.reconcile().gaps] == ["a/b"]
    write(root, {"a/b/c/f": "new"})

    assert changes(quest.reconcile()) == {"a/b/c/f": "modified"}


def test_the_files_of_a_folder_that_cannot_be_entered_are_gaps(watched, root):
    quest = watched()
    with unreadable(root / "a/b/g"):  # For its loss of root's powers.
        (root / "d/e").chmod(0o444)
        turn = quest.reconcile()
        (root / "d/e").chmod(0o755)

    assert "d/e/h" in [gap.path for gap in turn.gaps]


def test_what_healing_leaves_out_is_still_found(watched, root):
    quest = watched()
    with unreadable(root / "a/b"):
        quest.reconcile()
    write(root, {"d/e/h": "new", "d/made/f": "new"})

    turn = turn_writing(quest, {})

    assert changes(quest.get_turn(turn.index - 1)) == {"d/e/h": "modified", "d/made/f": "added"}


def test_changes_outlast_a_capture_that_fails(watched, root):
    quest = watched()
    write(root, {"d/e/h": "new"})
    with mock.patch("turnkeep.store.artifacts.save", side_effect=OSError):
        assert quest.reconcile().capture == "failed"

    assert changes(quest.reconcile()) == {"d/e/h": "modified"}


def test_unlisted_folders_count_towards_max_entries(watched):
    quest = watched(max_entries=11)

    assert turn_writing(quest, {"one": ""}).capture == "complete"
    assert "max_entries" in turn_writing(quest, {"two": ""}).snapshot().capture_error


@pytest.mark.parametrize("occasion", ["sync", "restore", "another process", "time"])
def test_a_full_walk_finds_what_inotify_cannot(watched, root, tmp_path, occasion):
    os.link(root / "d/e/h", tmp_path / "outside")
    quest = watched(full_walk_seconds=1e-6 if occasion == "time" else 300)
    if occasion == "another process":
        with Ledger() as other:
            assert other.quest(root).sync() is None
    write(tmp_path, {"outside": "new"})

    if occasion == "sync":
        quest.sync()
    elif occasion == "restore":
        quest.restore(1, confirm=lambda plan: False)
    else:
        quest.reconcile()

    assert quest.read("d/e/h") == b"new"


def test_an_overflow_leads_to_a_full_walk(watched, root):
    quest = watched()
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    for _ in range(room // 2 + 1):  # Two files, since a repeated event takes no room.
        os.utime(root / "a/b/g")
        os.utime(root / "a/b/c/f")
    write(root, {"d/e/h": "new"})

    assert changes(quest.reconcile()) == {"d/e/h": "modified"}


def test_at_the_watch_limit_the_watches_are_given_back(watched, root, listed, caplog):
    before, quest = inotify_instances(), watched()
    full = OSError(errno.ENOSPC, "No space left on device")
    with mock.patch("inotify_simple.INotify.add_watch", side_effect=[1, full]):
        write(root, {"new/f": "1"})
        assert changes(quest.reconcile()) == {"new/f": "added"}
    listed()

    assert changes(turn_writing(quest, {"new/f": "2"})) == {"new/f": "modified"}
    assert listed() == EVERY_FOLDER | {"new"}
    assert inotify_instances() == before
    assert "fs.inotify" in caplog.text


@pytest.mark.parametrize("mount", ["network", "under the root"])
def test_other_mounts_are_walked_fully(watched, root, listed, monkeypatch, tmp_path, mount):
    quest, table = watched(), mounts.TABLE.read_bytes()
    if mount == "network":
        table = table.replace(b" - ", b" - nfs4 ")
    else:
        table += b"999 1 0:99 / %b rw - tmpfs tmpfs rw\n" % bytes(root / "d/e")
    write(tmp_path, {"mountinfo": table})
    monkeypatch.setattr(mounts, "TABLE", tmp_path / "mountinfo")
    listed()

    quest.reconcile()
    assert listed() == EVERY_FOLDER


def test_a_fork_leaves_its_parents_events_alone(watched, root):
    quest = watched()
    write(root, {"d/e/h": "new"})
    with mock.patch("os.getpid", return_value=0), mock.patch("inotify_simple.INotify.read") as read:
        assert changes(quest.reconcile()) == {"d/e/h": "modified"}
        helper_process.end_idle()  # Nothing else would end the helper of the pretended child.

    read.assert_not_called()


@pytest.mark.parametrize("room", [0, 2])
def test_a_ledger_watches_at_most_max_watched_until_it_closes(tmp_path, home, migrated_file, room):
    copy_ledger(migrated_file, home)
    before = inotify_instances()
    with Ledger(max_watched=room) as ledger:
        for name in "abc":
            ledger.quest(tmp_path / name, watch=True).sync()
        assert inotify_instances() == before + room

    assert inotify_instances() == before


@pytest.fixture
def after_the_drain(monkeypatch):
    """Has an action run once, when the next capture has drained its watch and not yet walked."""
    actions, rules = [], Visibility.read_rules

    def first_acting(*arguments):
        while actions:
            actions.pop()()
        return rules(*arguments)

    monkeypatch.setattr(Visibility, "read_rules", first_acting)
    return actions.append


def test_a_rename_after_the_drain_is_not_taken_for_a_deletion(watched, root, after_the_drain):
    with watched().turn() as turn:
        write(root, {"a/new": "5"})
        after_the_drain(lambda: (root / "a/b").rename(root / "a/moved"))
    assert changes(turn) == {"a/new": "added", "a/moved/c/f": "renamed", "a/moved/g": "renamed"}


def test_a_file_cited_after_the_drain_is_not_stale(watched, root, after_the_drain):
    def write_and_cite():
        write(root, {"quiet/i": "newer"})
        quest.record({"kind": "milestone", "summary": "Done", "evidence": ["quiet/i"]})

    with (quest := watched()).turn():
        after_the_drain(write_and_cite)
    assert [each.stale for each in quest.records()[0].evidence] == [False]


def test_a_hard_link_written_before_its_folder_is_watched_is_caught_up(watched, root, monkeypatch):
    write(root, {"one/f": "old", "two/other": ""})
    os.link(root / "one/f", root / "two/f")
    watched()
    entered, entering = [], watcher.Watch.entering

    def writing_in_the_second(self, path, fd):
        if path in ("one", "two"):
            entered.append(path)
            if len(entered) == 2:
                (root / path / "f").write_text("new")
        entering(self, path, fd)

    monkeypatch.setattr(watcher.Watch, "entering", writing_in_the_second)
    quest = watched()
    quest.reconcile()
    assert quest.read("one/f") == quest.read("two/f") == b"new"
