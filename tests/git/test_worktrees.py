import shutil

import pytest

from tests.support.files import changes, turn_writing, write
from tests.support.programs import git
from tests.support.repositories import authors, commit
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


@pytest.mark.parametrize("removed", [False, True])
def test_a_commit_that_is_merged_from_the_turn_s_worktree_is_its_own(repo, root, removed):
    side = root.with_name("side")
    with repo.turn() as turn:
        git(root, "worktree", "add", side)
        made = commit(side, {"a.txt": "new\n"})
        git(root, "merge", "side")
        if removed:
            git(root, "worktree", "remove", side)
            git(root, "branch", "--delete", "side")

    assert (authors(turn), repo.get_turn(2).git.commits) == ({"a.txt": "turn"}, (made,))
    repo.undo()
    assert (root / "a.txt").read_text() == "a\n"


def test_a_worktree_that_is_added_again_at_the_same_path_starts_afresh(repo, root):
    side = root.with_name("side")
    with repo.turn():
        git(root, "worktree", "add", side)
        write(side, {"src/b.txt": "discarded", "new.txt": "discarded"})
    git(root, "worktree", "remove", "--force", side)
    with repo.turn() as turn:
        git(root, "worktree", "add", "-b", "again", side)
        write(side, {"a.txt": "edited"})

    assert places(turn) == {("side", "a.txt"): "modified"}


def test_the_main_workspace_s_uncommitted_rules_apply_in_a_worktree(repo, root):
    commit(root, {".turnkeepignore": "old\n"})
    write(root, {".turnkeepignore": "old\nprivate\n"})
    with repo.turn() as turn:
        git(root, "worktree", "add", "../side")
        write(root.with_name("side"), {"private": "x", "old": "x", "c.txt": "x"})

    assert places(turn) == {("side", "c.txt"): "added"}


def test_a_disabled_worktree_is_no_part_of_a_turn(repo, root, turnkeep):
    with repo.turn() as turn:
        git(root, "worktree", "add", side := root.with_name("side"))
        turnkeep("disable", side)
        write(side, {"diary.txt": "x"})

    assert turn.changes == []


def test_two_agents_work_in_a_worktree_goes_to_whoever_named_it(repo, root, hook):
    def tool_writes(session, file):
        write(file.parent, {file.name: "x"})
        hook("PostToolUse", session, tool_name="Write", tool_input={"file_path": str(file)})

    for session in ("one", "two", "idle"):
        hook("UserPromptSubmit", session, prompt=session)
    git(root, "worktree", "add", side := root.with_name("side"))
    for session, name in ("two", "first"), ("two", "second"), ("one", "third"), ("two", "fourth"):
        tool_writes(session, side / name)
    for session in ("idle", "one", "two"):
        hook("Stop", session)

    found = {turn.prompt: sorted(changes(turn)) for turn in repo.turns()[:3]}
    assert found == {"idle": [], "one": ["third"], "two": ["first", "fourth", "second"]}


def test_an_open_turn_keeps_its_work_in_a_worktree_when_another_turn_begins(repo, root, hook):
    hook("UserPromptSubmit", prompt="One")
    git(root, "worktree", "add", side := root.with_name("side"))
    hook("PostToolUse", cwd=str(side))
    write(side, {"a.txt": "edited"})
    hook("UserPromptSubmit", "two", prompt="Two")

    assert [places(turn) for turn in repo.turns()[:2]] == [{}, {("side", "a.txt"): "modified"}]
