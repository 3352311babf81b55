"""A quest's folder that is moved or copied."""

import shutil
from dataclasses import replace

import pytest

from tests.support.files import story, turn_writing, write
from tests.support.programs import git
from tests.support.repositories import clone, commit
from turnkeep import Ledger, NotFound
from turnkeep.service import quests
from turnkeep.turns import disabled


@pytest.fixture
def ledger(migrated):
    with Ledger() as opened:
        yield opened


@pytest.fixture
def quest(ledger, root):
    git(root, "init")
    commit(root, {"src/a.md": "a"})
    made = ledger.quest(root)
    made.sync()
    return made


def copy(folder, to):
    return shutil.copytree(folder, to, symlinks=True)


def test_hooks_follow_a_move_even_without_a_summary_and_say_so_once(quest, hook, root, tmp_path):
    git(root, "clean", "-fdx")
    (tmp_path / "far").mkdir()
    moved = root.rename(tmp_path / "far/moved")
    root.mkdir()  # The tests' commands start there.

    assert "moved from" in hook("UserPromptSubmit", cwd=str(moved / "src"))["systemMessage"]
    write(moved, {"b.md": "b"})
    hook("Stop", cwd=str(moved))
    assert hook("UserPromptSubmit", cwd=str(moved)) == {}
    assert story(quest)[1] == ("agent", "success", {"b.md": "added"})


def test_a_turn_ends_though_its_folder_moved_while_it_ran(quest, hook, root, tmp_path, turnkeep):
    hook("UserPromptSubmit", flags=["--user"])
    turnkeep.folder = root.rename(tmp_path / "moved")
    write(turnkeep.folder, {"b.md": "b"})
    hook("Stop", flags=["--user"], cwd=str(turnkeep.folder))
    assert story(quest)[1:] == [("agent", "success", {"b.md": "added"})]


def test_a_move_to_another_file_system_is_followed(quest, ledger, root, tmp_path):
    moved = copy(root, tmp_path / "moved")
    shutil.rmtree(root)
    assert ledger.quest(moved).id == quest.id
    assert quest.sync() is None


def test_a_quest_in_a_subfolder_moves_with_its_repository(ledger, root, tmp_path):
    git(root, "init")
    quest = ledger.quest(root / "apps/web")
    (root / "apps/web/SUMMARY.md").unlink()
    assert ledger.find(root.rename(tmp_path / "moved") / "apps/web").id == quest.id


def test_worktrees_inside_beside_and_elsewhere_keep_working(ledger, tmp_path):
    write(root := tmp_path / "code/work", {"a.md": "a"})
    git(root, "init")
    commit(root)
    quest = ledger.quest(root)
    for place in ("code/work/.claude/worktrees/inside", "code/beside", "elsewhere"):
        git(root, "worktree", "add", tmp_path / place)
        ledger.find(tmp_path / place)
    (tmp_path / "code").rename(tmp_path / "src")

    inside = ledger.find(tmp_path / "src/work/.claude/worktrees/inside")
    assert (inside.id, inside.status().workspace) == (quest.id, "inside")
    for name in ("inside", "beside", "elsewhere"):
        assert git(quest.in_workspace(name).folder, "branch", "--show-current") == name


@pytest.mark.parametrize("clone_first", [False, True])
def test_a_fresh_clone_at_the_old_path_does_not_take_the_history(
    quest, ledger, root, tmp_path, clone_first
):
    old = root.rename(tmp_path / "work.old")
    clone(old, root)
    found = {each: ledger.quest(each).id for each in ((root, old) if clone_first else (old, root))}
    assert found[old] == quest.id != found[root]


def test_a_folder_that_is_deleted_and_cloned_again_goes_on(quest, ledger, root, tmp_path, turnkeep):
    origin = clone(root, tmp_path / "origin")
    shutil.rmtree(root)
    assert ledger.find(clone(origin, root)).id == quest.id
    turnkeep("init")
    assert ledger.find(root.rename(tmp_path / "moved")).id == quest.id


def test_a_copy_becomes_a_quest_of_its_own_and_its_agent_s_records_stay_there(
    quest, ledger, hook, root, tmp_path
):
    other = copy(root, tmp_path / "other")
    agent = replace(ledger._caller, who="agent", folder=other)
    with pytest.raises(NotFound, match="is a copy"):
        quests.select(agent, "work")

    assert "is a copy" in hook("UserPromptSubmit", cwd=str(other))["systemMessage"]
    write(other, {"b.md": "b"})
    hook("Stop", cwd=str(other))
    assert story(ledger.find(other))[1:] == [("agent", "success", {"b.md": "added"})]
    assert (len(quest.turns()), quest.folder) == (1, root)
    assert quests.select(agent, "work").quest_name == "other"
    assert quests.select(replace(agent, folder=root), "other").quest_name == "other"
    assert (other / "SUMMARY.md").read_text().count(quest.id) == 0


def test_a_copy_that_is_used_before_the_moved_original_is_still_a_copy(
    quest, ledger, root, tmp_path
):
    other, moved = copy(root, tmp_path / "other"), root.rename(tmp_path / "moved")
    assert ledger.quest(other).id != quest.id == ledger.find(moved).id


def test_outside_git_the_summary_tells_a_move_from_a_copy(ledger, root, tmp_path):
    quest = ledger.quest(root)
    archived = copy(root, tmp_path / "archived")
    turn_writing(quest, {"a.md": "a"})
    assert ledger.quest(copy(root, tmp_path / "other")).id != quest.id
    moved = root.rename(tmp_path / "moved")
    with pytest.raises(NotFound, match="repoint"):
        ledger.find(archived)
    assert ledger.find(moved).id == quest.id


def test_a_clone_can_t_claim_a_quest_by_its_summary_or_an_identity_file(
    quest, ledger, hook, root, tmp_path, turnkeep
):
    git(root, "add", "--force", "SUMMARY.md")
    commit(root)
    cloned = turnkeep.folder = clone(root, tmp_path / "cloned")
    (real,) = root.glob(".git/turnkeep-*.id")
    write(cloned, {f".git/{real.name}": f"{quest.id} 0 {(cloned / '.git').stat().st_ino}"})
    shutil.rmtree(root)

    hook("SessionStart", flags=["--user"], cwd=str(cloned))
    assert ledger.find(cloned).id != quest.id
    assert quest.folder == root


def test_a_disabled_folder_stays_so_when_it_is_moved_or_copied(
    quest, ledger, hook, root, home, tmp_path, turnkeep
):
    ledger.disable(root)
    other, moved = copy(root, tmp_path / "other"), root.rename(tmp_path / "moved")
    turnkeep.folder = moved
    for folder in (other, moved):
        assert hook("UserPromptSubmit", flags=["--user"], cwd=str(folder)) == {}
        assert disabled.covering(home, folder) == folder
    assert [each.turn_count for each in ledger.quests()] == [1]


def test_an_empty_git_folder_above_is_no_repository(ledger, root, tmp_path):
    (tmp_path / ".git").mkdir()
    quest = ledger.quest(root)

    assert ledger.find(root.rename(tmp_path / "moved")).id == quest.id
    assert list((tmp_path / ".git").iterdir()) == []
