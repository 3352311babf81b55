"""Undo, restore and diff in a repository: ignored output, git's changes, branches and worktrees."""

import shutil
import subprocess

import pytest

from tests.support.files import changes, turn_writing, write
from tests.support.programs import git
from tests.support.repositories import clone, commit
from turnkeep import InvalidInput, NotFound, Refused
from turnkeep.model.plans import BROUGHT_BY_GIT
from turnkeep.turns import claims


def left(result):
    return {each.path for each in result.left}


def plan_only(plan):
    return False


def test_ignored_output_that_changed_later_stays_and_is_folded(repo, root, turnkeep):
    built = [f"dist/{number}.js" for number in range(5)]
    turn_writing(repo, {"a.txt": "2\n", "dist/once": "2"} | dict.fromkeys(built, "2"))
    turn_writing(repo, {"src/b.txt": "3\n"} | dict.fromkeys(built, "3"))

    assert turnkeep.text("undo", 2, "--dry-run").splitlines() == [
        "~ a.txt",
        "… 1 file that git ignores: dist/ (1 deleted)",
        "= dist/0.js, dist/1.js, dist/2.js and 2 more stay: ignored by git, and changed later",
    ]
    assert len(turnkeep.text("diff", 2, "--stat").splitlines()) == 3
    assert [each["git_ignored"] for each in turnkeep.json("diff", 2)] == [False] + [True] * 6
    assert len(repo.undo(2, force=True, confirm=plan_only).changes) == 7
    with pytest.raises(Refused, match=r"Later turns changed dist/0\.js"):
        repo.undo(2, paths=["dist/0.js"])

    result = repo.undo(2)
    assert (left(result), repo.get_turn(2).undone_by) == (set(built), result.turn_index)
    assert [(root / path).read_text() for path in ("a.txt", "dist/0.js")] == ["a\n", "3"]


def test_a_pull_stays_while_the_turn_s_own_edits_and_stashed_work_go_back(repo, root, tmp_path):
    upstream = clone(root, tmp_path / "upstream")
    shutil.rmtree(upstream / "src")
    commit(upstream, {"a.txt": "theirs\n", "new/c.txt": "theirs\n"})
    write(root, {"a.txt": "uncommitted\n"})
    with repo.turn():
        git(root, "stash")
        git(root, "pull", "--ff-only", upstream, "main")
        write(root, {"own.txt": "own"})

    restoring = repo.restore(2, confirm=plan_only)
    result = repo.undo()
    assert not any(each.by_git for each in (*restoring.changes, *result.changes))
    assert changes(result) == {"a.txt": "modified", "own.txt": "deleted"}
    assert left(result) == {"new/c.txt", "src/b.txt"}
    assert {each.reason for each in result.left} == {BROUGHT_BY_GIT}
    assert (git(root, "status", "--short"), (root / "src").exists()) == ("M a.txt", False)
    assert (root / "a.txt").read_text() == "uncommitted\n"


def test_what_a_reset_and_a_clean_destroyed_comes_back(repo, root):
    (root / "src/b.txt").unlink()
    commit(root, {"a.txt": "dropped\n", "dropped.txt": "x"})
    write(root, {"notes/untracked.txt": "x"})
    with repo.turn():
        git(root, "reset", "--hard", "HEAD~")
        git(root, "clean", "-fd")

    assert changes(repo.undo()) == {
        "a.txt": "modified",
        "dropped.txt": "added",
        "notes/untracked.txt": "added",
        "src/b.txt": "deleted",
    }


def test_uncommitted_work_comes_back_where_git_put_a_file_in_place_of_its_folder(repo, root):
    git(root, "switch", "-c", "ahead")
    shutil.rmtree(root / "src")
    commit(root, {"src": "a file now"})
    git(root, "switch", "main")
    write(root, {"src/b.txt": "uncommitted"})
    with repo.turn():
        git(root, "reset", "--hard", "ahead")

    repo.undo()
    assert (root / "src/b.txt").read_text() == "uncommitted"


def test_undoing_a_switch_suggests_switching_back(repo, root):
    git(root, "branch", "other")
    commit(root, {"a.txt": "only on main\n"})
    with repo.turn():
        git(root, "switch", "other")

    plan = repo.undo(confirm=plan_only)
    assert changes(plan) == {"a.txt": "modified"}
    assert "`git switch main`" in plan.warnings[0]


def test_on_another_branch_undo_needs_force_and_restore_warns(repo, root):
    turn_writing(repo, {"a.txt": "2\n"})
    git(root, "switch", "-c", "other")
    both = "Turn 2 ended on the branch main, and the workspace is now on the branch other."

    assert repo.restore(2, confirm=plan_only).warnings[0].startswith(both)
    with pytest.raises(Refused, match=both):
        repo.undo()
    write(root, {"a.txt": "3\n"})
    with pytest.raises(Refused, match=f"{both} Later turns changed a.txt too"):
        repo.undo()
    repo.undo(force=True)
    assert (root / "a.txt").read_text() == "a\n"


def test_a_detached_head_is_one_more_branch(repo, root):
    turn_writing(repo, {"c.txt": "2\n"})
    commit(root)
    git(root, "-c", "sequence.editor=echo break >>", "rebase", "--interactive", "HEAD~")
    with pytest.raises(Refused, match=r"detached HEAD at \w{7}, in the middle of a rebase"):
        repo.undo(2)

    turn = turn_writing(repo, {"a.txt": "3\n"})
    commit(root)
    assert changes(repo.undo(confirm=plan_only)) == {"a.txt": "modified"}
    git(root, "rebase", "--continue")
    with pytest.raises(Refused, match=r"ended on a detached HEAD at .* now on the branch main"):
        repo.undo(turn.index)


def test_no_branch_is_checked_where_either_side_is_unknown(embedded, root):
    turn_writing(embedded, {"a.txt": "1"})
    git(root, "init")
    turn_writing(embedded, {"b.txt": "1"})
    assert changes(embedded.undo(1)) == {"a.txt": "deleted"}
    write(root, {".git/HEAD": "damaged"})
    assert changes(embedded.undo(2)) == {"b.txt": "deleted"}


def test_a_path_that_a_tool_call_named_is_undone_despite_an_overlap(repo, root, hook, home):
    hook("UserPromptSubmit", prompt="One")
    hook("UserPromptSubmit", "two", prompt="Two")
    write(root, {"made/named.txt": "x", "unnamed.txt": "x"})
    claims.add(home, "claude:one", [str(root / "made/named.txt")])
    hook("Stop")
    hook("Stop", "two")

    for paths in ([], ["unnamed.txt"], ["made", "unnamed.txt"]):
        with pytest.raises(Refused, match="uncertain: it overlapped turn 3"):
            repo.undo(2, paths=paths)
    assert changes(repo.undo(2, paths=["made"])) == {"made/named.txt": "deleted"}


def test_a_turn_that_changed_only_a_worktree_is_undone_there(repo, root, turnkeep):
    side = root / ".claude/worktrees/fix"
    with repo.turn():
        git(root, "worktree", "add", side)
        write(side, {"a.txt": "fixed\n", "new.txt": "new\n"})

    patch = turnkeep("diff").stdout
    assert patch.startswith(b"diff --git a/.claude/worktrees/fix/a.txt ")
    git(root, "apply", "-R", "--check", input=patch)
    git(side, "apply", "-R", "--check", input=turnkeep("diff", cwd=side).stdout)
    assert turnkeep.json("undo", "--dry-run", cwd=side)["title"] == "Undo turn 2"
    with pytest.raises(InvalidInput, match="Add --workspace fix"):
        repo.in_workspace("main").undo(2)

    assert "`turnkeep undo 3 --workspace fix`" in turnkeep("undo", "--yes").stderr
    assert (git(side, "status", "--short"), repo.get_turn(2).undone_by) == ("", 3)
    git(root, "worktree", "remove", side)
    with pytest.raises(Refused, match="changed only fix, whose folder is gone"):
        repo.undo(2)
    assert [each.workspace for each in repo.diff(2)] == ["fix", "fix"]


def test_a_turn_that_changed_two_workspaces_is_undone_in_each(repo, root, turnkeep):
    side = root.with_name("side")
    with repo.turn():
        git(root, "worktree", "add", side)
        write(side, {"a.txt": "there\n"})
        write(root, {"src/b.txt": "here\n"})

    shown = [(each.workspace, each.path) for each in repo.diff()]
    assert shown == [(None, "src/b.txt"), ("side", "a.txt")]
    assert [each.path for each in repo.in_workspace("main").diff(2)] == ["src/b.txt"]
    patch = turnkeep("diff").stdout
    refusal = subprocess.run(["git", "apply", "-R"], cwd=root, input=patch, capture_output=True)
    assert b"../side/a.txt" in refusal.stderr
    with pytest.raises(NotFound, match="--workspace side"):
        repo.undo(paths=["a.txt"])

    assert "`turnkeep undo 2 --workspace side`" in repo.undo().warnings[0]
    assert repo.get_turn(2).undone_by is None
    there = repo.in_workspace("side").undo()
    assert (there.warnings, repo.get_turn(2).undone_by) == ((), there.turn_index)
    assert git(root, "status", "--short") == git(side, "status", "--short") == ""
    repo.undo(3)
    assert repo.get_turn(2).undone_by is None


def test_an_open_turn_s_work_in_a_worktree_is_captured_before_it_is_undone(repo, root, hook):
    hook("UserPromptSubmit", prompt="Go")
    git(root, "worktree", "add", "side")
    write(root, {"side/a.txt": "bad\n"})

    assert repo.undo().workspace == "side"
    assert (root / "side/a.txt").read_text() == "a\n"


def test_undo_does_not_empty_a_submodule_that_the_turn_checked_out(repo, root, tmp_path):
    git(tmp_path, "init", library := tmp_path / "library")
    commit(library, {"lib.py": "x"})
    submodule = ("-c", "protocol.file.allow=always", "submodule")
    git(root, *submodule, "add", library, "vendor")
    commit(root)
    git(root, "submodule", "deinit", "--all")
    with repo.turn():
        git(root, *submodule, "update", "--init")

    assert (left(repo.undo()), git(root, "status", "--short")) == ({"vendor/lib.py"}, "")


def test_ignored_output_is_no_conflict_in_turns_that_have_no_marks(embedded, root):
    for text in "12":
        turn_writing(embedded, {f"{text}.txt": text, "dist/a": text})
    git(root, "init")
    write(root, {".gitignore": "dist/\n"})

    assert changes(embedded.undo(1)) == {"1.txt": "deleted"}
