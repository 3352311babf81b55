import os
import shutil
import subprocess

import pytest

from tests.support.files import ODD_NAMES, changes, turn_writing, write
from tests.support.programs import git, missing
from tests.support.repositories import authors, clone, commit
from turnkeep import Ledger


@pytest.fixture
def upstream(repo, root, tmp_path):
    """A clone that the repository pulls from."""
    other = clone(root, tmp_path / "upstream")
    git(root, "remote", "add", "origin", other)
    return other


def pull(folder, *options):
    git(folder, "pull", *options, "origin", "main")


def conflicting(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    assert subprocess.run(
        ["git", *identity, *arguments], cwd=folder, capture_output=True
    ).returncode


@pytest.mark.parametrize("packed", [False, True])
def test_a_pull_is_git_s_and_the_edit_beside_it_is_the_turn_s(repo, root, upstream, packed):
    start = git(root, "rev-parse", "HEAD")
    (upstream / "a.txt").unlink()
    (upstream / "link").symlink_to("src")
    new = {f"odd/{name}": ascii(name) for name in ODD_NAMES}
    end = commit(upstream, {"src/b.txt": "theirs", **new})
    with repo.turn() as turn:
        pull(root)
        write(root, {"mine.txt": "x"})
        if packed:
            git(root, "gc", "--quiet")

    theirs = dict.fromkeys(["a.txt", "link", "src/b.txt", *new], "git")
    assert authors(turn) == theirs | {"mine.txt": "turn"}
    facts = {"branch": "main", "start_commit": start, "end_commit": end, "commits": []}
    assert repo.get_turn(2).to_json()["git"] == facts


def test_a_turn_s_commits_are_its_own_work_and_are_shown(repo, root, turnkeep):
    with repo.turn() as turn:
        git(root, "switch", "-c", "feature")
        commit(root, {"a.txt": "first"})
        git(root, "commit", "--amend", "-m", "Reworded")
        (root / "src/b.txt").unlink()
        commit(root, {"c.txt": "second"})
    made = git(root, "rev-list", "--reverse", "main..").split()

    assert authors(turn) == dict.fromkeys(["a.txt", "c.txt", "src/b.txt"], "turn")
    assert repo.get_turn(2).git.commits == tuple(made)
    assert "feature, 2 commits" in turnkeep.text("log")
    assert " ".join(each[:12] for each in made) in turnkeep.text("show", "2")
    summary = (root / "SUMMARY.md").read_text()
    assert "Branch: feature\n" in summary
    assert "; on feature, 2 commits. Files: `a.txt`, `c.txt`, `src/b.txt`" in summary


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_file_that_the_turn_committed_stays_its_own_through_a_merge(repo, root, upstream, how):
    lines = [f"{number}\n" for number in range(20)]
    commit(upstream, {"shared.txt": "".join(lines), "earlier.txt": "".join(lines)})
    pull(root)
    commit(root, {"earlier.txt": "".join(["mine\n", *lines])})
    theirs = "".join([*lines, "theirs\n"])
    commit(upstream, {"shared.txt": theirs, "earlier.txt": theirs, "a.txt": "theirs"})
    with repo.turn() as turn:
        commit(root, {"shared.txt": "".join(["mine\n", *lines])})
        pull(root, how)

    assert authors(turn) == {"a.txt": "git", "earlier.txt": "git", "shared.txt": "turn"}


@pytest.mark.parametrize("command", ["merge", "rebase"])
def test_an_unfinished_merge_or_rebase_and_its_resolution(repo, root, command):
    git(root, "switch", "-c", "other")
    commit(root, {"a.txt": "other", "src/b.txt": "other"})
    git(root, "switch", "main")
    commit(root, {"a.txt": "main"})
    with repo.turn() as stuck:
        conflicting(root, command, "other")
    with repo.turn() as resolved:
        write(root, {"a.txt": "both"})
        git(root, "add", "a.txt")
        git(root, "-c", "core.editor=true", command, "--continue")

    assert authors(stuck) == {"a.txt": "turn", "src/b.txt": "git"}
    assert authors(resolved) == {"a.txt": "turn"}
    branches = [repo.get_turn(each.index).git.branch for each in (stuck, resolved)]
    assert branches == ["main" if command == "merge" else None, "main"]


def test_a_stash_and_its_pop_are_git_s_unless_the_turn_stashed_its_own_edits(repo, root):
    write(root, {"a.txt": "unsaved", "new.txt": "untracked"})
    for command in ("stash --include-untracked", "stash pop"):
        with repo.turn() as turn:
            git(root, *command.split())
        assert authors(turn) == {"a.txt": "git", "new.txt": "git"}
    with repo.turn() as turn:
        write(root, {"src/b.txt": "mine"})
        git(root, "stash")
        git(root, "stash", "pop")
    assert authors(turn) == {"src/b.txt": "turn"}


def test_edits_that_only_resemble_a_checkout_are_the_turn_s(repo, root):
    with repo.turn() as turn:
        write(root, {"a.txt": "a\r\n"})
        (root / "src/b.txt").chmod(0o600)
        git(root, "add", "--all")
    assert authors(turn) == {"a.txt": "turn", "src/b.txt": "turn"}
    assert authors(turn_writing(repo, {"a.txt": "a\n"})) == {"a.txt": "turn"}


def test_a_detached_head_and_a_switch_between_turns(repo, root):
    first = git(root, "rev-parse", "HEAD")
    commit(root, {"a.txt": "second"})
    assert authors(repo.sync()) == {"a.txt": "turn"}
    git(root, "switch", "--detach", first)
    turn = repo.sync()

    assert (authors(turn), turn.git.branch, turn.git.end_commit) == ({"a.txt": "git"}, None, first)
    assert "Branch:" not in (root / "SUMMARY.md").read_text()


@pytest.mark.parametrize("reflog", ["true", "false"])
def test_a_repository_that_is_made_and_first_committed_to_in_turns(embedded, root, reflog):
    assert embedded.get_turn(turn_writing(embedded, {"a.txt": "x"}).index).git is None
    with embedded.turn():
        git(root, "init")
        git(root, "config", "core.logAllRefUpdates", reflog)
    with embedded.turn() as turn:
        made = commit(root, {"b.txt": "y"})

    unborn, first = (embedded.get_turn(index).git for index in (2, 3))
    assert (unborn.branch, unborn.end_commit, first.start_commit) == ("main", None, None)
    assert (authors(turn), first.commits) == ({"b.txt": "turn"}, (made,))


@pytest.mark.parametrize(
    ("options", "setup"),
    [
        (["--depth=1"], []),
        (["--config=core.autocrlf=true"], []),
        (["--filter=blob:none"], ["sparse-checkout", "set", "--sparse-index", "src"]),
    ],
    ids=["shallow", "autocrlf", "sparse"],
)
def test_a_pull_in_other_kinds_of_checkout(repo, root, tmp_path, options, setup):
    git(root, "config", "uploadpack.allowFilter", "true")
    commit(root, {"far/c.txt": "c\n", ".env.example": "A=\n"})
    folder = clone(root, tmp_path / "other", *options)
    git(folder, *setup or ["status"])
    commit(root, {"src/b.txt": "one\ntwo\n"})
    with Ledger() as ledger:
        quest = ledger.quest(folder)
        with quest.turn() as turn:
            pull(folder)
            write(folder, {".env.example": "B=\n"})

        assert (authors(turn), turn.warnings) == ({"src/b.txt": "git", ".env.example": "turn"}, ())


def test_files_in_lfs(repo, root):
    shutil.which("git-lfs") or missing("Install git-lfs.")
    git(root, "lfs", "install", "--local")
    git(root, "lfs", "track", "*.bin")
    first = commit(root, {"model.bin": os.urandom(5000)})
    commit(root, {"model.bin": os.urandom(5000)})
    with repo.turn() as turn:
        git(root, "switch", "--detach", first)

    assert git(root, "show", "HEAD:model.bin").startswith("version ")
    assert authors(turn) == {"model.bin": "git"}


def test_a_submodule_s_update_is_git_s_and_it_has_its_own_ignore_files(repo, root, tmp_path):
    library = tmp_path / "library"
    git(tmp_path, "init", library)
    first = commit(library, {"lib.py": "one", ".gitignore": "*.o"})
    commit(library, {"lib.py": "two"})
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor")
    commit(root)
    git(root / "vendor", "switch", "--detach", first)
    with repo.turn() as turn:
        git(root, "submodule", "update")
        write(root, {"vendor/x.o": "x", "vendor/x.log": "y"})

    assert authors(turn) == {
        "vendor/lib.py": "git",
        "vendor/x.o": "ignored",
        "vendor/x.log": "turn",
    }


@pytest.mark.parametrize(
    "damaged", ["HEAD", "refs/heads/main", "config", "objects/*/*", "index", "logs/HEAD", "gone"]
)
def test_a_corrupt_repository_costs_only_the_git_facts(repo, root, damaged):
    turn_writing(repo, {".github/ci.yml": "one"})
    with repo.turn() as turn:
        commit(root, {"a.txt": "edited", ".github/ci.yml": "two"})
        write(root, {"dist/x": "x"})
        for file in (root / ".git").glob(damaged):
            file.chmod(0o644)
            file.write_bytes(b"\xff\0 garbage")
        if damaged == "gone":
            (root / ".git/HEAD").unlink()

    assert authors(turn) == {"a.txt": "turn", ".github/ci.yml": "turn", "dist/x": "ignored"}
    warned = ["repository can't be read" in each for each in turn.warnings]
    assert warned == ([] if damaged in ("index", "logs/HEAD") else [True])


def test_no_command_that_the_repository_names_is_run(repo, root, upstream, tmp_path):
    ran, script = tmp_path / "ran", tmp_path / "script"
    script.write_text(f"#!/bin/sh\ntouch {ran}\n")
    script.chmod(0o755)
    commit(upstream, {"a.txt": "theirs", ".gitattributes": "* filter=f diff=f merge=f\n"})
    with repo.turn() as turn:
        pull(root)
        git(root, "worktree", "add", "side")
        write(root, {"side/a.txt": "edited", ".env.example": "x"})
        for key in (
            *("core.fsmonitor", "core.pager", "core.sshCommand", "diff.f.textconv"),
            *("filter.f.clean", "filter.f.smudge", "filter.f.process", "merge.f.driver"),
        ):
            git(root, "config", key, script)
        shutil.copy(script, root / ".git/hooks/post-index-change")
    repo.diff()
    repo.undo()

    assert changes(turn)["a.txt"] == "modified"
    assert not ran.exists()
    subprocess.run(["git", "status"], cwd=root, capture_output=True)
    assert ran.exists()


def test_the_library_is_not_loaded_while_git_has_done_nothing(repo, root, monkeypatch):
    turn_writing(repo, {"dist/x": "x", ".env.example": "x"})
    monkeypatch.setattr("turnkeep.workspaces.git_objects.opened", None)

    turn = turn_writing(repo, {"dist/y": "y", "a.txt": "new"})
    assert authors(turn) == {"a.txt": "turn", "dist/y": "ignored"}


@pytest.mark.parametrize("is_committed", [False, True])
def test_edits_that_a_pull_carried_over_are_git_s_and_undo_leaves_them(
    repo, root, upstream, is_committed
):
    text = "".join(f"{number}\n" for number in range(20))
    commit(upstream, {"a.txt": text})
    pull(root)
    commit(upstream, {"a.txt": f"theirs\n{text}"})
    (commit if is_committed else write)(root, {"a.txt": f"{text}mine\n"})
    with repo.turn() as turn:
        pull(root, "--rebase", "--autostash")

    assert authors(turn) == {"a.txt": "git"}
    assert repo.undo().changes == ()
    repo.undo(turn.index, paths=["a.txt"])
    assert (root / "a.txt").read_text() == f"{text}mine\n"


@pytest.mark.parametrize("source", ["origin", "a path"])
def test_a_commit_that_is_made_elsewhere_during_the_turn_and_fetched_is_git_s(
    repo, root, upstream, source
):
    with repo.turn() as turn:
        commit(upstream, {"a.txt": "theirs"})
        git(root, "fetch", source if source == "origin" else upstream, "main")
        git(root, "merge", "FETCH_HEAD")

    assert (authors(turn), repo.get_turn(2).git.commits) == ({"a.txt": "git"}, ())


def test_a_tool_s_edit_back_to_the_committed_text_is_the_turn_s(repo, root, hook):
    write(root, {"a.txt": "edited\n"})
    hook("UserPromptSubmit", prompt="Take that out")
    write(root, {"a.txt": "a\n"})
    git(root, "add", "--all")
    hook("PostToolUse", tool_name="Edit", tool_input={"file_path": "a.txt"})
    hook("Stop")

    assert authors(repo.turns()[0]) == {"a.txt": "turn"}


def test_lines_that_the_turn_reorders_after_a_pull_are_its_own_edit(repo, root, upstream):
    commit(upstream, {"a.txt": "one\ntwo\n"})
    with repo.turn() as turn:
        pull(root)
        write(root, {"a.txt": "two\none\n"})

    assert authors(turn) == {"a.txt": "turn"}
