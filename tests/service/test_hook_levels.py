"""Hooks for every project and for a team, the quests that they make, and `disable`."""

import json
import shutil
from functools import partial

import pytest

from tests.support.files import changes, story, write
from tests.support.programs import git
from tests.support.repositories import clone, commit
from turnkeep import Ledger
from turnkeep.turns import disabled
from turnkeep.turns.slot import Slot

USER = ["--user"]


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    (tmp_path / "me").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    return tmp_path / "me"


@pytest.fixture
def repository(root):
    git(root, "init")
    commit(root, {".gitignore": "dist/\n", "src/a.py": "a"})
    return root


@pytest.fixture
def ledger(migrated):
    with Ledger() as opened:
        yield opened


@pytest.fixture
def user_hook(hook):
    return partial(hook, flags=USER)


def roots(ledger):
    return {each.root for each in ledger.quests()}


def test_a_repository_gets_a_quest_and_the_user_is_told_once(
    ledger, user_hook, repository, turnkeep, tmp_path
):
    write(repository, {".env": "KEY=1", ".turnkeepignore": "!.env\n"})
    first = user_hook("SessionStart", cwd=str(repository / "src"))
    assert "turnkeep disable" in first["systemMessage"]
    assert "# work" in first["hookSpecificOutput"]["additionalContext"]
    assert user_hook("UserPromptSubmit", prompt="Go") == {}
    write(repository, {"b.py": "b", "dist/b.js": "b", ".env": "KEY=2"})
    user_hook("Stop", cwd=str(tmp_path))

    quest = ledger.find(repository)
    assert roots(ledger) == {str(repository)}
    assert story(quest)[1:] == [("agent", "success", {"b.py": "added"})]
    assert quest.get_turn(2).uncertain is None
    assert "turnkeep disable" not in turnkeep("init").stderr
    assert changes(quest.sync()) == {".env": "added", "dist/b.js": "added"}


def test_an_agent_that_shows_no_messages_relays_the_notice_and_a_command_prints_it(
    ledger, user_hook, repository, turnkeep
):
    told = [user_hook("SessionStart", session, "opencode") for session in ("one", "two")]
    assert ["turnkeep disable" in json.dumps(each) for each in told] == [True, False]
    assert ["turnkeep disable" in turnkeep("log").stderr for _ in range(2)] == [True, False]


def test_outside_a_project_nothing_is_opened_or_written(hook, own_folder, root, home):
    git(own_folder, "init")
    write(own_folder, {"notes/a.md": "x"})
    for folder in (root, own_folder, own_folder / "notes", "/"):
        for event in ("UserPromptSubmit", "PostToolUse"):
            assert hook(event, flags=USER, cwd=str(folder)) == {}
    assert hook("SessionStart", flags=["--shared"]) == {}
    assert not home.exists()


def test_a_summary_at_home_does_not_make_a_dotfiles_repository_a_quest(
    ledger, user_hook, own_folder
):
    git(own_folder, "init")
    write(own_folder, {"SUMMARY.md": "Mine"})
    assert (user_hook("SessionStart", cwd=str(own_folder)), roots(ledger)) == ({}, set())


def test_a_quest_outside_git_is_recorded_too(embedded, user_hook):
    user_hook("UserPromptSubmit", prompt="Go")
    assert embedded.status().running


def test_a_team_s_hook_is_silent_without_a_quest_and_leaves_the_prompt_to_the_user_s(
    ledger, hook, repository, home
):
    assert hook("UserPromptSubmit", flags=["--shared"], prompt="Go") == {}
    assert (roots(ledger), (home / "hooks.log").exists()) == (set(), False)
    hook("UserPromptSubmit", flags=USER, prompt="Go")
    assert ledger.find(repository).status().running


def test_a_worktree_joins_its_repository_s_quest_and_a_nested_clone_gets_its_own(
    ledger, user_hook, repository, tmp_path
):
    git(repository, "worktree", "add", tmp_path / "idea")
    user_hook("SessionStart", cwd=str(tmp_path / "idea/src"))
    assert roots(ledger) == {str(repository)}
    assert ledger.find(tmp_path / "idea").status().workspace == "idea"

    nested = clone(repository, repository / "dist")
    user_hook("SessionStart", cwd=str(nested))
    assert roots(ledger) == {str(repository), str(nested)}


@pytest.mark.parametrize("forgery", ["direct", "commondir", "listing"])
def test_a_forged_git_file_does_not_join_another_quest(ledger, repository, tmp_path, forgery):
    victim, forged = ledger.quest(repository), tmp_path / "forged"
    git(repository, "worktree", "add", tmp_path / "idea")
    own = "fake/worktrees/own"
    write(
        forged,
        {
            ".git": f"gitdir: {repository / '.git' if forgery == 'direct' else own}",
            f"{own}/HEAD": "ref: refs/heads/main",
            f"{own}/gitdir": "../../../.git",
            f"{own}/commondir": str(repository / ".git") if forgery == "commondir" else "../..",
            "fake/worktrees/other/gitdir": str(repository / ".git"),
        },
    )
    assert ledger.quest(forged).id != victim.id
    assert ledger.find(repository).id == victim.id


def test_two_hooks_at_once_make_one_quest_one_summary_and_one_turn(
    ledger, turnkeep, repository, settle
):
    def both(event):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repository)}
        (file := repository.with_name("payload")).write_text(json.dumps(payload | {"prompt": "Go"}))
        with file.open() as one, file.open() as other:
            shared = turnkeep.start("hook", "claude", "--shared", stdin=one)
            user = turnkeep.start("hook", "claude", "--user", stdin=other)
        answers = [json.loads(each.communicate(timeout=60)[0]) for each in (shared, user)]
        settle()
        return answers

    assert sum(map(bool, both("SessionStart"))) == 1
    both("UserPromptSubmit")
    assert story(ledger.find(repository))[1:] == [("agent", None, {})]


def test_a_second_hook_is_a_duplicate_even_if_the_agent_has_begun_to_write(embedded, hook, root):
    for name in ("a.md", "b.md"):
        hook("UserPromptSubmit", prompt="Go on")
        write(root, {name: "x"})
        hook("UserPromptSubmit", flags=USER, prompt="Go on")
        hook("Stop", flags=USER)
        hook("Stop")
    assert story(embedded) == [("agent", "success", {name: "added"}) for name in ("a.md", "b.md")]


@pytest.mark.parametrize("starts_session", [False, True])
def test_a_large_first_capture_keeps_no_hook_waiting_and_loses_no_turn(
    ledger, turnkeep, repository, settle, starts_session
):
    def send(event):
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(repository)}
        data, env = json.dumps(payload).encode(), {"TURNKEEP_COPY_SECONDS": "0.000001"}
        return turnkeep.text("hook", "claude", "--user", input=data, env=env)

    with (repository / "large.log").open("wb") as sparse:
        sparse.truncate(2**28)
    write(repository, {".turnkeepignore": "*.log\n"})
    quest = ledger.quest(repository)
    with Slot.acquire(quest._caller.ctx, quest._caller.workspace_id):  # As if it took long.
        assert not starts_session or "turnkeep_summary" in send("SessionStart")
        for event in ("UserPromptSubmit", "Stop"):
            send(event)
        assert quest.turns() == []
    settle()
    first, turn = quest.turns()[::-1]
    assert (first.kind, first.capture, turn.kind) == ("external", "complete", "agent")
    assert turn.outcome == "success"
    assert "before the capture at its start had ended" in turn.uncertain


def test_a_disabled_folder_its_subfolders_and_worktrees_are_not_recorded(
    turnkeep, hook, repository, home, tmp_path
):
    git(repository, "worktree", "add", tmp_path / "idea")
    assert turnkeep.json("disable") == {"folder": str(repository), "enabled": False}
    for folder in (repository / "src", tmp_path / "idea/src"):
        for flags in (USER, []):
            assert hook("SessionStart", flags=flags, cwd=str(folder)) == {}
    assert sorted(each.name for each in home.iterdir()) == ["disabled", "disabled.lock"]
    assert git(repository, "status", "--porcelain") == ""


def test_the_nearest_choice_holds_and_a_new_one_replaces_those_below_it(ledger, root, home):
    write(root, {"a/b/x": "", "c/x": ""})
    ledger.disable(root)
    ledger.enable(root / "a")
    assert [disabled.covering(home, root / each) for each in ("a/b", "c")] == [None, root]
    ledger.disable(root / "a/b")
    assert disabled.covering(home, root / "a/b") == root / "a/b"
    ledger.enable(root)
    assert [disabled.covering(home, root / each) for each in ("a/b", "c")] == [None, None]


def test_disabling_ends_the_open_turn_and_enabling_goes_on(embedded, turnkeep, hook, root):
    hook("UserPromptSubmit", prompt="Go")
    write(root, {"a.md": "x"})
    turnkeep("disable")
    write(root, {"b.md": "x"})
    hook("Stop")
    hook("UserPromptSubmit", prompt="Unseen")
    assert story(embedded) == [("agent", "interrupted", {"a.md": "added"})]

    turnkeep("enable", "--quest", "work", cwd="/")
    hook("UserPromptSubmit", prompt="Again")
    assert story(embedded)[1:] == [("external", "success", {"b.md": "added"}), ("agent", None, {})]


def test_a_quest_that_hooks_make_leaves_out_the_quests_inside_it(ledger, user_hook, repository):
    write(repository, {"src/.turnkeepignore": "private", "src/private": "x", "src0/b.py": "x"})
    ledger.quest(repository / "src")
    user_hook("UserPromptSubmit", prompt="Go")

    assert [each.path for each in ledger.find(repository).artifacts()] == [".gitignore", "src0"]


def test_a_clone_in_the_place_of_a_quest_s_folder_unhides_nothing_until_init(
    ledger, user_hook, repository, turnkeep, tmp_path
):
    commit(repository, {".turnkeepignore": "!.env\n"})
    quest = ledger.quest(place := tmp_path / "place")
    shutil.rmtree(place)
    write(clone(repository, place), {".env": "KEY=1"})
    turnkeep("status", cwd=place)

    assert "new clone" in user_hook("UserPromptSubmit", cwd=str(place))["systemMessage"]
    assert ".env" not in [each.path for each in quest.artifacts()]
    turnkeep("init", cwd=place)
    assert user_hook("UserPromptSubmit", "two", cwd=str(place)) == {}
    assert quest.read(".env") == b"KEY=1"


def test_status_tells_of_a_quest_that_hooks_made_and_of_a_disabled_folder(
    ledger, user_hook, repository, turnkeep
):
    user_hook("SessionStart")
    quest = ledger.find(repository)
    assert "Hooks made this quest" in " ".join(quest.status().notes)

    turnkeep("hooks", "install", "claude")
    ledger.disable(repository)
    (note,) = quest.status().notes
    assert "`turnkeep disable` was run" in note
