import shutil

import pytest

from tests.support.files import changes, turn_writing, write
from tests.support.programs import git
from tests.support.repositories import commit
from turnkeep import Ledger


def places(turn):
    return {(each.workspace, each.path): each.change for each in turn.changes}


@pytest.mark.parametrize("place", [".claude/worktrees/fix", "trees/fix", "../fix"])
def test_a_worktree_made_in_mid_turn_is_that_turn_s_work_with_only_its_real_edits(
    repo, root, turnkeep, place
):
    commit(root, {"same.txt": "s\n", "gone/c.txt": "c\n"})
    write(root, {".turnkeepignore": "private\n"})
    side = (root / place).resolve()
    with repo.turn() as turn:
        git(root, "worktree", "add", side)
        made = commit(side, {"a.txt": "committed\n"})
        shutil.rmtree(side / "gone")
        write(side, {"new/d.txt": "d", "private": "x"})
        write(root, {"src/b.txt": "here"})

    assert places(turn) == {
        (None, "src/b.txt"): "modified",
        ("fix", "a.txt"): "modified",
        ("fix", "gone/c.txt"): "deleted",
        ("fix", "new/d.txt"): "added",
    }
    last = repo.turns()[0]
    assert (last.index, last.uncertain, last.warnings) == (turn.index, None, ())
    assert (last.change_counts, last.git.commits) == (
        {"added": 1, "modified": 2, "deleted": 1},
        (made,),
    )
    assert "~ a.txt (in fix)" in turnkeep.text("show", turn.index)
    assert turnkeep.text("cat", "same.txt", cwd=side) == "s\n"
    turnkeep("verify")


def test_later_turns_follow_the_worktree_and_a_person_s_edits_there_are_not_theirs(repo, root):
    side = root.with_name("side")
    with repo.turn():
        git(root, "worktree", "add", side)
    write(side, {"mine.txt": "x"})
    with repo.turn() as turn:
        write(side, {"a.txt": "later"})

    assert places(turn) == {("side", "a.txt"): "modified"}
    assert changes(repo.get_turn(3)) == {"mine.txt": "added"}


def test_a_worktree_that_the_turn_had_nothing_to_do_with_is_left_alone(repo, root):
    git(root, "worktree", "add", "side")
    with repo.turn() as turn:
        write(root, {"side/a.txt": "someone else's"})

    assert (turn.changes, len(repo.branches())) == ([], 1)


def test_a_worktree_s_first_capture_shows_what_differs_from_its_commit(repo, root):
    commit(root, {"far/c.txt": "c\n", "src/same.txt": "s\n"})
    git(root, "config", "core.autocrlf", "true")
    side = root.with_name("side")
    git(root, "worktree", "add", side)
    git(side, "sparse-checkout", "set", "src")
    write(side, {"src/b.txt": "b\r\nmore\r\n"})
    with Ledger() as ledger:
        quest = ledger.quest(side)
        found = quest.sync()
        (diff,) = quest.diff(found.index)

        assert (changes(found), diff.patch()[1:3]) == ({"src/b.txt": "modified"}, (1, 0))
        assert changes(turn_writing(quest, {"src/same.txt": "new"})) == {"src/same.txt": "modified"}
