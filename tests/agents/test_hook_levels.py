"""Hooks for me in this project, for the team, and for me in every project."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support.command import TURNKEEP
from tests.support.files import tree_of, write
from tests.support.programs import git
from turnkeep.agents import adapters, installed_hooks
from turnkeep.agents.hook_command import HookCommand

AGENTS = adapters.names()


@pytest.fixture
def repository(root, migrated):
    git(root, "init")
    commit(root, {"README.md": "x"})
    return root


@pytest.fixture
def every_agent():
    for agent in AGENTS:
        adapters.get(agent).user_folder().mkdir(parents=True)


def commit(root, files):
    write(root, files)
    git(root, "add", "--all")
    git(root, "commit", "--message", "Work")


def status(root):
    return git(root, "status", "--porcelain", "--untracked-files=all")


def as_released(agent, events=("UserPromptSubmit", "Stop")):
    handler = {"type": "command", "command": f"{TURNKEEP} hook {agent} || true", "timeout": 30}
    return json.dumps({"model": "m", "hooks": {each: [{"hooks": [handler]}] for each in events}})


def test_by_default_each_agent_found_is_hooked_and_git_sees_nothing(
    repository, every_agent, turnkeep
):
    exclude = repository / ".git/info/exclude"
    turnkeep("init")
    before = exclude.read_text(), tree_of(repository).keys()

    turnkeep("hooks", "install")
    assert [each["agent"] for each in turnkeep.json("status")["hooks"]] == AGENTS
    assert (repository / ".claude/settings.local.json").exists()
    assert status(repository) == ""

    turnkeep("hooks", "remove")
    assert (exclude.read_text(), tree_of(repository).keys()) == before


def test_with_no_agent_found_install_asks_for_a_name(migrated, turnkeep, root):
    assert "Name one of" in turnkeep("hooks", "install", code=1, env={"PATH": str(root)}).stderr
    assert "--user" in turnkeep("hooks", "install", "--user", "--shared", code=2).stderr
    assert turnkeep.json("quests") == []


def test_a_tracked_file_is_left_alone_and_the_other_ways_are_offered(
    repository, every_agent, turnkeep
):
    tracked = (".claude/settings.json", ".mcp.json", ".gemini/settings.json", ".codex/hooks.json")
    commit(repository, dict.fromkeys(tracked, "{}"))
    git(repository, "sparse-checkout", "set", ".claude", ".gemini")

    result = turnkeep("hooks", "install", code=1)
    for agent in ("codex", "gemini"):
        assert f"install {agent} --user" in result.stderr
        assert f"install {agent} --shared" in result.stderr
    assert b"No MCP server was registered" in result.stdout
    hooked = [each["agent"] for each in turnkeep.json("status")["hooks"]]
    assert (hooked, status(repository)) == (["claude", "copilot", "cursor", "opencode"], "")


def test_shared_entries_replace_mine_name_nothing_here_and_outlast_a_default_install(
    repository, every_agent, turnkeep, tmp_path
):
    turnkeep("hooks", "install")
    turnkeep("hooks", "install", "--shared")
    shared = {installed_hooks.project_file(agent, "shared", repository) for agent in AGENTS}
    assert {repository / line[3:] for line in status(repository).splitlines()} == shared
    for file in shared:
        text = file.read_text()
        assert "--shared" in text
        assert not any(each in text for each in (TURNKEEP, str(tmp_path), "--home", "--quest"))

    commit(repository, {})
    turnkeep("hooks", "install")
    assert "remove codex --shared" in turnkeep.text("hooks", "remove")
    assert status(repository) == ""
    turnkeep("hooks", "remove", "--shared")
    assert not any(map(Path.exists, shared))


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
def test_a_shared_hook_does_nothing_for_a_teammate_without_turnkeep(shell):
    line = HookCommand.shared("claude").shell
    with subprocess.Popen(
        [shell, "-c", line],
        env={"PATH": "/usr/bin:/bin"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as hook:
        hook.stdin.write(b" " * 2**20)  # This fails unless the hook reads it.
        assert (hook.communicate()[0], hook.returncode) == (b"", 0)


def test_entries_of_the_released_version_are_moved_updated_and_removed(repository, turnkeep):
    claude, codex = repository / ".claude/settings.json", repository / ".codex/hooks.json"
    released = {".claude/settings.json": as_released("claude")}
    commit(repository, released | {".codex/hooks.json": as_released("codex")})

    assert "have moved" in turnkeep.text("hooks", "install", "claude")
    assert json.loads(claude.read_text()) == {"model": "m"}
    assert "install codex --shared" in turnkeep.text("hooks", "install", "codex")
    assert codex.read_text().count("hook codex") == len(adapters.get("codex").events)

    write(repository, released)
    turnkeep("hooks", "remove")
    assert [json.loads(each.read_text()) for each in (claude, codex)] == [{"model": "m"}] * 2


def test_in_a_monorepo_and_its_worktrees_git_sees_nothing(repository, turnkeep, tmp_path):
    commit(repository, {"apps/w[e]b/index.js": "x"})
    git(repository, "worktree", "add", tmp_path / "other")
    here, there = repository / "apps/w[e]b", tmp_path / "other/apps/w[e]b"
    for folder, agent in ((here, "copilot"), (here, "claude"), (there, "claude")):
        turnkeep("hooks", "install", agent, cwd=folder)
    assert (repository / ".github/hooks/turnkeep.local.json").exists()

    turnkeep("hooks", "remove", "claude", cwd=there)
    assert (status(repository), status(tmp_path / "other")) == ("", "")


def test_user_hooks_go_where_each_agent_looks_and_make_no_quest(turnkeep, root, home, tmp_path):
    variables = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME")
    moved = {name: str(tmp_path / name) for name in (*variables, "XDG_CONFIG_HOME")}
    files = {
        "claude": tmp_path / "CLAUDE_CONFIG_DIR/settings.json",
        "codex": tmp_path / "CODEX_HOME/hooks.json",
        "copilot": tmp_path / "COPILOT_HOME/hooks/turnkeep.json",
        "cursor": Path.home() / ".cursor/hooks.json",
        "gemini": tmp_path / "GEMINI_CLI_HOME/.gemini/settings.json",
        "opencode": tmp_path / "XDG_CONFIG_HOME/opencode/plugins/turnkeep.js",
    }
    for file in files.values():
        file.parent.mkdir(parents=True)

    assert f"ledger at {home}." in turnkeep.text("hooks", "install", "--user", env=moved)
    for agent, file in files.items():
        words = [TURNKEEP, "hook", agent, "--home", str(home), "--user"]
        assert installed_hooks.command_in(file, agent).words == words
    assert (os.listdir(root), (home / "ledger.db").exists()) == ([], False)

    turnkeep("hooks", "remove", "--user", env=moved)
    assert not any(map(Path.exists, files.values()))


@pytest.mark.parametrize(
    "setting",
    [
        'database_url = "postgresql://me:hunter2@/team?host=/no/server"',
        'database_url = "postgresql:///team?host=/no/server&password=a@hunter2"',
        'objects_url = "s3://team"',
    ],
)
def test_user_hooks_for_a_remote_ledger_need_consent(turnkeep, home, setting):
    write(home, {"turnkeep.toml": setting})
    said = turnkeep("hooks", "install", "claude", "--user", code=1)
    assert ("--yes" in said.stderr, os.listdir(Path.home())) == (True, [])
    assert b"which is kept on" in said.stdout
    assert b"hunter2" not in said.stdout

    turnkeep("hooks", "install", "claude", "--user", "--yes")
    assert installed_hooks.level_in(Path.home() / ".claude/settings.json", "claude") == "user"


def test_a_file_with_the_user_s_own_settings_is_not_hidden_from_git(repository, turnkeep):
    write(repository, {".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'})

    assert ".mcp.json has other settings too" in turnkeep.text("hooks", "install", "claude")
    assert status(repository) == "?? .mcp.json"


def test_removing_the_shared_hooks_does_not_forget_my_own(repository, turnkeep):
    for arguments in ("install --shared", "install", "remove --shared"):
        turnkeep("hooks", *arguments.split(), "claude")
    git(repository, "clean", "-fdx")

    assert "The hooks for claude are gone" in turnkeep.text("status")
