"""Random file operations and turns, against a plain dictionary."""

import itertools
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from unittest import mock

import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.support.files import FOLDER, tree_of
from turnkeep import NotFound
from turnkeep.capture import publish, scan, visibility
from turnkeep.store import events, quests

NAMES = st.sampled_from(["a", "b", "é\n", ".hidden"])
PATHS = st.lists(NAMES, min_size=1, max_size=3).map("/".join)
NODES = st.sampled_from(
    [("file", b""), ("file", b"1"), ("file", b"2"), ("script", b"1"), ("link", b"1"), FOLDER]
)


def under(tree, top):
    return {path: node for path, node in tree.items() if f"{path}/".startswith(f"{top}/")}


def visible(tree):
    return {path: node for path, node in tree.items() if ".hidden" not in path}


def leaves(tree):
    return {path: node for path, node in tree.items() if node != FOLDER}


class Machine(RuleBasedStateMachine):
    def __init__(self, quest):
        super().__init__()
        self.quest, self.root = quest, quest.outputs
        self.disk = {}
        self.history = [{}]  # The visible tree as of each turn.
        self.artifacts = {}  # Name: version, turn, last content, deleted.
        self.turn = None

    @rule(path=PATHS, node=NODES)
    def put(self, path, node):
        self.clear_way(path)
        kind, content = self.disk[path] = node
        if kind == "folder":
            (self.root / path).mkdir()
        elif kind == "link":
            (self.root / path).symlink_to(os.fsdecode(content))
        else:
            (self.root / path).write_bytes(content)
            (self.root / path).chmod(0o755 if kind == "script" else 0o644)

    @precondition(lambda self: self.disk)
    @rule(data=st.data())
    def delete(self, data):
        self.remove(data.draw(st.sampled_from(sorted(self.disk))))

    @precondition(lambda self: self.disk)
    @rule(data=st.data(), to=PATHS)
    def move(self, data, to):
        source = data.draw(st.sampled_from(sorted(self.disk)))
        if not (under({source: 0}, to) or under({to: 0}, source)):
            self.clear_way(to)
            (self.root / source).rename(self.root / to)
            for path in under(self.disk, source):
                self.disk[to + path.removeprefix(source)] = self.disk.pop(path)

    @rule(crash=st.booleans())
    def start_or_end_turn(self, crash):
        if self.turn is None:
            self.expect_external()
            self.turn = self.quest.turn().__enter__()
            return
        if crash:  # After its rows are staged, and before they are published.
            dying = mock.patch.object(events, "append", side_effect=KeyboardInterrupt)
            with dying, suppress(KeyboardInterrupt):
                self.turn.__exit__(None, None, None)
            assert self.quest.sync() is None
        else:
            self.turn.__exit__(None, None, None)
        self.turn = None
        self.expect_turn()
        self.check()

    @precondition(lambda self: self.turn is None)
    @rule(how=st.sampled_from(["sync", "rehash", "reconcile"]))
    def capture(self, how):
        if how == "reconcile":
            self.quest.reconcile()
            self.expect_turn()
        else:
            self.quest.sync(rehash=how == "rehash")
            self.expect_external()
        self.check()

    @precondition(lambda self: self.turn is None and len(self.history) > 1)
    @rule(data=st.data(), then_undo=st.booleans())
    def restore(self, data, then_undo):
        index = data.draw(st.integers(1, len(self.history) - 1))
        before = self.disk
        self.expect_external()
        result = self.quest.restore(index)
        self.adopt_disk(result)
        hidden = {path: node for path, node in before.items() if ".hidden" in path}
        assert hidden.items() <= self.disk.items()
        # Hidden files keep their folders, and with them those folders' places.
        pinned = {path for path in visible(before) if under(hidden, path)}
        assert visible(self.disk) == self.history[index] | dict.fromkeys(pinned, FOLDER)
        if result.turn_index and then_undo:
            self.adopt_disk(self.quest.undo())
            assert self.disk == before
        self.check()

    @precondition(lambda self: self.turn is None and len(self.history) > 1)
    @rule(data=st.data())
    def undo(self, data):
        index = data.draw(st.integers(1, len(self.history) - 1))
        self.expect_external()
        old, new, now = map(leaves, (*self.history[index - 1 : index + 1], self.history[-1]))
        result = self.quest.undo(index, force=True)
        self.adopt_disk(result)
        touched = {path for path, _ in old.items() ^ new.items()}
        for path in touched - {each.path for each in result.left}:
            assert leaves(self.disk).get(path) == old.get(path)
        in_the_way = touched | (self.history[index - 1].keys() ^ self.history[index].keys())
        for path, node in now.items():
            if not any(under({path: 0}, each) or under({each: 0}, path) for each in in_the_way):
                assert self.disk[path] == node

    @precondition(lambda self: self.turn is None)
    @rule()
    def collect(self):
        self.quest.gc()

    def adopt_disk(self, result):
        self.disk = tree_of(self.root)
        if result.turn_index:
            self.expect_turn()

    def teardown(self):
        if self.turn:
            self.start_or_end_turn(crash=False)
        for index, tree in enumerate(self.history[1:], start=1):
            for path in {path for each in self.history for path in leaves(each)} - tree.keys():
                with pytest.raises(NotFound):
                    self.quest.read(path, turn=index)
            for path, (_, content) in leaves(tree).items():
                assert self.quest.read(path, turn=index) == content

    def clear_way(self, path):
        for folder in itertools.accumulate(path.split("/")[:-1], "{}/{}".format):
            if self.disk.get(folder) != FOLDER:
                self.put(folder, FOLDER)
        self.remove(path)

    def remove(self, path):
        if path in self.disk:
            (shutil.rmtree if self.disk[path] == FOLDER else os.unlink)(self.root / path)
            for each in under(self.disk, path):
                del self.disk[each]

    def expect_external(self):
        if visible(self.disk) != self.history[-1]:
            self.expect_turn()

    def expect_turn(self):
        tree, index = visible(self.disk), len(self.history)
        self.history.append(tree)
        for name in {path for path in tree if "/" not in path} | self.artifacts.keys():
            version, _, last, deleted = self.artifacts.get(name, (0, 0, None, True))
            content = under(tree, name)
            if content and content[name][0] == "script":  # An artifact's own mode is not content.
                content[name] = ("file", content[name][1])
            if content and (deleted or content != last):
                self.artifacts[name] = (version + (content != last), index, content, False)
            elif not content and not deleted:
                self.artifacts[name] = (version, index, last, True)

    def check(self):
        assert len(self.quest.turns()) == len(self.history) - 1
        assert {
            row.path: (row.version, row.turn_index, row.deleted)
            for row in self.quest.artifacts(deleted=True)
        } == {name: (v, turn, deleted) for name, (v, turn, _, deleted) in self.artifacts.items()}
        assert self.quest.status().artifact_count == len(self.quest.artifacts())
        for turn in self.quest.turns(limit=2):
            before, after = map(leaves, self.history[turn.index - 1 : turn.index + 1])
            touched = {path for c in turn.changes for path in (c.path, c.old_path) if path}
            assert touched == {path for path, _ in before.items() ^ after.items()}


class WatchedMachine(Machine):
    def check(self):
        """A full walk, which leaves the watch as it is, would change no row."""
        super().check()
        ctx, workspace = self.quest._caller.ctx, self.quest._caller.workspace()
        with ctx.objects.writer() as writer:
            with ctx.db.read() as tx:
                row = quests.get(tx, workspace.quest_id)
                known = visibility.read_known(ctx, tx, workspace)
            scope = replace(scan.scope_of(ctx, workspace), rehash=True)
            full = scan.scan(ctx, row, workspace, scope, known, writer)
        assert not full.delta.transitions


@pytest.mark.parametrize(
    ("database", "stat_data", "watch"),
    [
        ("sqlite", "trusted", True),
        ("sqlite", "fresh", True),
        ("sqlite", "fresh", False),
        ("postgresql", "trusted", False),
    ],
    indirect=["database"],
)
def test_the_ledger_agrees_with_a_dictionary(
    ledger, tmp_path, monkeypatch, request, stat_data, watch
):
    if stat_data == "trusted":
        request.getfixturevalue("settled")
    monkeypatch.setattr(publish, "ROWS_PER_TRANSACTION", 3)
    folders = (tmp_path / f"quest-{number}" for number in itertools.count())

    @seed(request.node.callspec.id)  # So that each variant tries other steps.
    def machine():
        return (WatchedMachine if watch else Machine)(ledger.quest(next(folders), watch=watch))

    run_state_machine_as_test(machine, settings=settings(max_examples=4, stateful_step_count=40))
    assert ledger.verify().sound
