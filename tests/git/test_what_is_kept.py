import os
import random
import shutil
from pathlib import Path

import pytest

from tests.support.files import changes, turn_writing, write
from tests.support.programs import git
from tests.support.repositories import authors, commit
from turnkeep import Ledger
from turnkeep.capture import ignore_rules
from turnkeep.store import quests
from turnkeep.workspaces.git_ignores import GitIgnores

KEPT = [
    *(".github/workflows/ci.yml", ".editorconfig", "src/.eslintrc.json", ".vscode/settings.json"),
    *(".claude/commands/ship.md", ".cursor/rules/style.mdc", ".coveragerc", "src/.gitkeep"),
]
HIDDEN = [
    *(".env", ".env.local", "src/.ENV.production", ".envrc", ".env.example", ".npmrc", ".netrc"),
    *(".git-credentials", ".pypirc", ".ssh/config", ".aws/config", ".kube/config", ".mcp.json"),
    *(".docker/config.json", ".claude/settings.local.json", ".claude/todos/1.json", ".DS_Store"),
    *(".codex/auth.json", ".aider.chat.history.md", ".mypy_cache/x", ".github/key.pem"),
    *(".github/copilot/settings.local.json", "dist/.manifest", ".vscode/debug.log"),
    *(".api_key", ".password", ".auth.json", ".production.env.local", ".Renviron", ".gitcookies"),
    *(".oci/config", ".vscode/mcp.json"),
]


def test_dot_names_are_kept_except_secrets_private_state_caches_and_what_git_ignores(repo):
    turn = turn_writing(repo, dict.fromkeys(KEPT + HIDDEN, "x"))

    assert changes(turn) == dict.fromkeys(KEPT, "added")
    assert (turn.warnings, turn.uncertain) == ((), None)
    assert ".codex" not in [each.path for each in repo.artifacts()]


def test_a_broken_workflow_and_gitignore_can_be_undone(repo, root):
    turn_writing(repo, {".github/workflows/ci.yml": "good"})
    turn_writing(repo, {".github/workflows/ci.yml": "bad", ".gitignore": ""})
    repo.undo()

    assert (root / ".github/workflows/ci.yml").read_text() == "good"
    assert (root / ".gitignore").read_text() == "dist/\n*.log\n"


def test_deleting_the_last_shared_file_of_an_agent_s_folder_is_a_deletion(repo, root):
    turn_writing(repo, {".claude/commands/ship.md": "x", ".claude/settings.local.json": "{}"})
    with repo.turn() as turn:
        shutil.rmtree(root / ".claude/commands")

    assert (changes(turn), turn.warnings) == ({".claude/commands/ship.md": "deleted"}, ())


@pytest.mark.parametrize("index", ["--index-version=2", "--index-version=4", "--split-index"])
def test_what_git_tracks_is_kept_and_not_ignored_but_a_secret_never_is(repo, root, index):
    tracked = [".env.example", ".idea/shared.xml", ".mcp.json", "dist/vendor.js"]
    files = [*tracked, ".env", ".idea/mine.xml", "dist/app.js"]
    write(root, dict.fromkeys(files, "x") | {".gitignore": "dist/\n.idea/\n.env*\n"})
    git(root, "add", "--force", ".env", *tracked)
    git(root, "commit", "--all", "-m", "Track them")
    git(root, "update-index", *index.split("="))

    turn = turn_writing(repo, dict.fromkeys(files, "y"))
    assert authors(turn) == dict.fromkeys(tracked, "turn") | {"dist/app.js": "ignored"}


def test_ignored_output_is_kept_and_folded_to_one_line(repo, root, turnkeep):
    built = {f"dist/{number}.js": str(number) for number in range(30)}
    turn = turn_writing(repo, {"a.txt": "new", "src/run.log": "x", **built})

    assert authors(turn) == dict.fromkeys([*built, "src/run.log"], "ignored") | {"a.txt": "turn"}
    assert repo.read("dist/7.js") == b"7"
    assert "~1 (31 git-ignored)" in turnkeep.text("log")
    assert turnkeep.text("show", "2").endswith(
        "  ~ a.txt\n  … 31 files that git ignores: dist/, src/\n"
    )
    assert "1 modified, 31 git-ignored. Files: `a.txt`\n" in (root / "SUMMARY.md").read_text()
    with repo.turn() as cleaning:
        shutil.rmtree(root / "dist")
    assert authors(cleaning) == dict.fromkeys(built, "ignored")


@pytest.mark.parametrize("watch", [False, True])
def test_hide_drops_what_git_ignores_and_follows_each_ignore_file(repo, root, settled, watch):
    with Ledger(gitignore="hide") as ledger:
        quest = ledger.quest(root, watch=watch)
        files = ["dist/x.js", "run.log", "src/deep/c.tmp", "src/deep/d.bak", "src/deep/e.txt"]
        assert list(changes(turn_writing(quest, dict.fromkeys(files, "x")))) == files[2:]
        turn_writing(quest, {})

        write(root, {"src/.gitignore": "*.tmp\r\n"})
        assert list(changes(turn_writing(quest, dict.fromkeys(files, "yy")))) == files[3:]
        with (root / ".git/info/exclude").open("a") as exclude:
            exclude.write("*.bak\n")
        assert list(changes(turn_writing(quest, dict.fromkeys(files, "zzz")))) == files[4:]
        write(root, {".turnkeepignore": "!dist/"})
        assert list(changes(turn_writing(quest, dict.fromkeys(files, "")))) == files[::4]


def test_the_user_s_own_ignore_file_counts(repo, tmp_path, monkeypatch):
    write(tmp_path, {"mine": "*.orig\n", "config": f"[core]\nexcludesFile = {tmp_path}/mine\n"})
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))

    assert authors(turn_writing(repo, {"a.orig": "x"})) == {"a.orig": "ignored"}


def test_a_quest_in_a_subfolder_obeys_the_files_above_it_unless_it_is_ignored_whole(repo, root):
    with Ledger() as ledger:
        files = {"x.log": "x", ".babelrc": "x"}
        inside, ignored = (turn_writing(ledger.quest(root / at), files) for at in ("src", "dist"))

        assert authors(inside) == {"x.log": "ignored", ".babelrc": "turn"}
        assert authors(ignored) == {"x.log": "turn"}


def test_nothing_in_a_folder_that_nobody_vouched_for_can_unhide_a_file(repo):
    with repo._caller.ctx.db.write() as tx:
        quests.update(tx, repo.id, automatic=True)
    rules = "*.md\n!keep.md\n!.env\n!*.key\n!*.pem\n!dist/\n"
    files = [".env", "a.key", "a.pem", "dist/x", "other.md", "keep.md"]

    turn = turn_writing(repo, {".turnkeepignore": rules, **dict.fromkeys(files, "x")})
    assert list(changes(turn)) == [".turnkeepignore", "keep.md"]


@pytest.mark.parametrize("command", ["stash --include-untracked", "clean -fdx --exclude=private"])
def test_hiding_rules_outlive_their_file_until_an_empty_one_lifts_them(repo, root, command):
    turn_writing(repo, {".turnkeepignore": "private\n"})
    with repo.turn() as turn:
        git(root, *command.split())
        write(root, {"private": "secret"})

    assert changes(turn) == {".turnkeepignore": "deleted"}
    assert "its last rules still apply" in " ".join(repo.status().attention)
    assert changes(turn_writing(repo, {"private": "still secret"})) == {}
    write(root, {".turnkeepignore": ""})
    assert "private" in changes(repo.sync())


def test_dot_names_that_an_earlier_version_hid_are_not_credited_to_an_agent(
    embedded, root, monkeypatch
):
    git(root, "init")
    commit(root, {".github/ci.yml": "x", ".gitignore": "x", "a.txt": "x"})
    with monkeypatch.context() as earlier:
        released = ignore_rules._defaults(False)
        earlier.setattr(ignore_rules, "_defaults", lambda in_repository: released)
        embedded.sync()
    write(root, {"a.txt": "edited"})
    turn = embedded.reconcile()

    assert (changes(turn), turn.uncertain) == ({"a.txt": "modified"}, None)
    embedded.undo()
    embedded.restore(1)
    assert git(root, "status", "--short") == ""
    assert embedded.read(".github/ci.yml") == b"x"


def test_the_same_paths_are_ignored_as_by_git(root):
    rng = random.Random(1)
    parts = ["a", "b", "ab", ".c", "d.o", "E"]
    pieces = [*parts, "*", "?", "**", "*.o", "[a-b]", "a*", "e"]

    def pattern():
        path = "/".join(rng.choices(pieces, k=rng.choice([1, 1, 2, 3])))
        return rng.choice(["", "", "!", "/"]) + path + rng.choice(["", "", "/", " ", "\r"])

    git(root, "init")
    folders = ["", "a/", "a/b/", "a/b/ab/", ".c/", ".c/a/"]
    paths = [at + name for at in folders for name in parts]
    write(root, {path: "" for path in paths if path + "/" not in folders})
    for round_ in range(40):
        ignore_case = round_ % 4 == 0
        for file in (".git/info/exclude", ".gitignore", "a/.gitignore", ".c/a/.gitignore"):
            write(root, {file: "\n".join(pattern() for _ in range(3))})
        verdicts = git(
            *(root, "-c", f"core.ignorecase={ignore_case}", "check-ignore", "-nvz", "--stdin"),
            input="\0".join(paths).encode(),
        ).split("\0")
        expected = {
            p for by, p in zip(verdicts[2::4], verdicts[3::4], strict=True) if by[:1] not in "!"
        }

        excludes = ["", (root / ".git/info/exclude").read_bytes().decode()]
        ignores = GitIgnores(str(root), excludes, ignore_case, lambda at: Path(at).read_bytes())
        found = {
            at + name
            for at in folders
            for name in ignores.among(at, parts, lambda n, at=at: os.path.isdir(root / at / n))
        }
        assert found == expected


@pytest.mark.parametrize("watch", [False, True])
def test_what_git_once_ignored_stays_hidden_until_git_tracks_it(repo, root, watch):
    with Ledger(gitignore="hide") as ledger:
        quest = ledger.quest(root, watch=watch)
        turn_writing(quest, {".gitignore": ".mine\nsrc/db.yml\n", ".mine": "x", "src/db.yml": "x"})
        with quest.turn() as turn:
            git(root, "stash")

        assert list(changes(turn)) == [".gitignore"]
        assert turn.warnings[0].endswith("until git tracks them: .mine, src/db.yml.")
        later = turn_writing(quest, {".mine": "y", "src/db.yml": "y"})
        assert (later.changes, later.warnings) == ([], ())
        git(root, "add", ".mine")
        assert list(changes(quest.sync())) == [".mine"]
    assert list(changes(repo.sync())) == ["src/db.yml"]


@pytest.mark.parametrize("command", ["stash", "reset --hard", "restore .turnkeepignore"])
def test_rules_that_git_takes_out_of_a_tracked_file_hold_until_it_is_edited(repo, root, command):
    commit(root, {".turnkeepignore": "old\n"})
    turn_writing(repo, {".turnkeepignore": "old\nprivate\n", "private": "x"})
    with repo.turn() as turn:
        git(root, *command.split())

    assert (list(changes(turn)), len(turn.warnings)) == ([".turnkeepignore"], 1)
    assert changes(turn_writing(repo, {"private": "y"})) == {}
    write(root, {".turnkeepignore": "old\n\n"})
    assert "private" in changes(repo.sync())


def test_a_rule_whose_removal_is_committed_is_lifted(repo, root):
    commit(root, {".turnkeepignore": "old\nprivate\n", "private": "x"})
    repo.sync()
    commit(root, {".turnkeepignore": "old\n"})

    assert "private" in changes(repo.sync())


def test_the_first_shared_file_in_an_agent_s_folder_is_the_turn_s_work(repo, root):
    turn_writing(repo, {".claude/settings.local.json": "{}"})
    turn = turn_writing(repo, {".claude/commands/ship.md": "x"})

    assert (changes(turn), turn.warnings) == ({".claude/commands/ship.md": "added"}, ())
    repo.undo()
    assert os.listdir(root / ".claude") == ["settings.local.json"]
