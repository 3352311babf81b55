"""Each way in which recording silently stops is found, and its fix works."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.command import TURNKEEP
from tests.support.files import turn_writing, write
from tests.support.programs import git
from turnkeep import Ledger
from turnkeep.agents import adapters, hook_state
from turnkeep.service import hook_setup
from turnkeep.turns import disabled

CLAUDE = ".claude/settings.local.json"


@pytest.fixture
def install(embedded):
    return lambda agent, **options: hook_setup.install(embedded._caller, agent, **options)


def problems(subject):
    return [each.kind for each in subject.doctor().problems]


def notes(subject):
    """The variables that all tests set are left out."""
    own = ("TURNKEEP_MIN_FREE_BYTES", "TURNKEEP_DAEMON")
    return [each.kind for each in subject.doctor().notes if not each.text.startswith(own)]


def replace_in(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_working_hooks_have_no_problem_and_each_quest_has_its_size(
    embedded, install, turnkeep, hook, root, tmp_path
):
    assert notes(embedded) == ["no_hooks"]
    install("claude")
    assert notes(embedded) == ["never_fired"]
    hook("SessionStart")
    assert (problems(embedded), notes(embedded)) == ([], [])

    with Ledger() as ledger:
        turn_writing(ledger.quest(tmp_path / "large"), {"a.md": "x"})
    checkup = turnkeep.json("doctor")
    sizes = [(each["name"], each["stored_bytes"] > 0) for each in checkup["quests"]]
    assert sizes == [("large", True), ("work", False)]
    assert checkup["hooks"] == [
        {"agent": "claude", "level": "personal", "path": str(root / CLAUDE)}
    ]
    assert turnkeep.text("doctor").endswith("Found no problems.\n")


def test_hooks_outlast_a_stash_and_their_loss_to_git_clean_is_reported(
    embedded, install, turnkeep, root
):
    git(root, "init")
    git(root, "commit", "--allow-empty", "--message", "Begin")
    install("claude")
    git(root, "stash", "--include-untracked")
    assert problems(embedded) == []

    git(root, "clean", "-fdx")
    for said in (turnkeep.text("doctor", code=1), *embedded.status().attention):
        assert "hooks for claude are gone" in said
        assert "`turnkeep hooks install claude`" in said
    assert len(embedded.status().attention) == 1
    hook_setup.install_for_user("claude")
    assert (problems(embedded), embedded.status().attention) == ([], ())

    shutil.rmtree(Path.home() / ".claude")
    assert "install claude --user" in embedded.doctor().problems[0].fix


@pytest.mark.parametrize(
    ("agent", "name", "old", "new", "kind"),
    [
        ("claude", CLAUDE, TURNKEEP, "/gone/turnkeep", "program_gone"),
        ("claude", CLAUDE, "/ledger", "/another", "other_ledger"),
        ("claude", CLAUDE, '"SubagentStop"', '"Other"', "hooks_outdated"),
        ("claude", ".mcp.json", "--quest=work", "--quest=original", "other_quest"),
        ("cursor", ".cursor/hooks.json", TURNKEEP, "/gone/turnkeep", "program_gone"),
        ("opencode", ".opencode/plugins/turnkeep.js", "/ledger", "/another", "other_ledger"),
        ("opencode", ".opencode/plugins/turnkeep.js", "tool_input: args", "", "hooks_outdated"),
    ],
)
def test_installing_again_repairs_entries_that_are_wrong(
    embedded, install, root, agent, name, old, new, kind
):
    install(agent)
    replace_in(root / name, old, new)
    (problem,) = embedded.doctor().problems
    assert (problem.kind, problem.agent, problem.quest) == (kind, agent, "work")
    assert f"`turnkeep hooks install {agent}`" in problem.fix
    assert bool(embedded.status().attention) == (kind == "program_gone")
    install(agent)
    assert problems(embedded) == []


def test_a_program_whose_python_is_gone_matters_unless_other_hooks_work(
    embedded, install, root, tmp_path
):
    install("claude")
    write(tmp_path, {"turnkeep": "#!/gone/python\n"})
    (tmp_path / "turnkeep").chmod(0o755)
    replace_in(root / CLAUDE, TURNKEEP, str(tmp_path / "turnkeep"))
    assert problems(embedded) == ["program_gone"]
    hook_setup.install_for_user("claude")
    assert (problems(embedded), notes(embedded)[0]) == ([], "program_gone")


def test_a_file_that_the_agent_cannot_parse_is_named(embedded, install, root):
    for agent, name in (("claude", CLAUDE), ("gemini", ".gemini/settings.json")):
        install(agent)
        (root / name).write_text("// Only Gemini CLI allows this.\n" + (root / name).read_text())
    (problem,) = embedded.doctor().problems
    assert (problem.kind, CLAUDE in problem.text) == ("settings_broken", True)


@pytest.mark.parametrize(
    ("agent", "name", "text", "kind"),
    [
        ("claude", "settings.json", '{"disableAllHooks": true}', "hooks_disabled"),
        ("codex", "config.toml", "features.hooks = false", "hooks_disabled"),
        ("copilot", "settings.json", '{"disableAllHooks": true}', "hooks_disabled"),
        ("gemini", "settings.json", '{"hooksConfig": {"enabled": false}}', "hooks_disabled"),
        ("gemini", "trustedFolders.json", '{"/": "DO_NOT_TRUST"}', "hooks_untrusted"),
        ("copilot", "config.json", '// Managed\n{"trustedFolders": ["/x"]}', "hooks_untrusted"),
    ],
)
def test_an_agent_s_own_settings_can_turn_hooks_off(embedded, install, agent, name, text, kind):
    install(agent)
    write(adapters.get(agent).user_folder(), {name: text})
    assert problems(embedded)[0] == kind


def test_a_project_s_setting_overrides_the_user_s(embedded, install, root):
    write(Path.home(), {".claude/settings.json": '{"disableAllHooks": true}'})
    write(root, {CLAUDE: '{"disableAllHooks": false}'})
    install("claude")
    assert problems(embedded) == []


def test_codex_must_trust_the_project_and_each_hook(embedded, install, root):
    install("codex")
    assert problems(embedded) == ["hooks_untrusted"] * 2

    events = "session_start session_end user_prompt_submit post_tool_use permission_request stop"
    state = f'hooks.state."{root}/.codex/hooks.json'
    lines = [f'{state}:{each}:0:0".trusted_hash = "sha256:0"' for each in events.split()]
    lines.append(f'projects."{root}".trust_level = "trusted"')
    write(Path.home(), {".codex/config.toml": "\n".join(lines)})
    (problem,) = embedded.doctor().problems
    assert "turnkeep's Interrupt hooks" in problem.text


def test_shared_hooks_are_checked_only_for_agents_that_i_use(embedded, install, monkeypatch, root):
    monkeypatch.setenv("PATH", str(root))
    install("cursor", shared=True)
    assert problems(embedded) == ["program_gone"]
    hook_setup.unregister(embedded._caller, ["cursor"], "shared")
    assert problems(embedded) == []


def test_hooks_that_stay_silent_for_a_day_or_fail_are_a_problem(
    embedded, install, hook, home, root
):
    install("claude")
    with closing(sqlite3.connect(home / "ledger.db")) as database, database:
        database.execute("UPDATE hooks SET installed_at = (SELECT 1)")
    assert problems(embedded) == ["never_fired"]

    hook("SessionStart")
    hook_state.write_log(home, "claude", str(root), "error", "It broke.")
    assert problems(embedded) == ["hook_failed"]
    hook("SessionStart", "two")
    assert (problems(embedded), notes(embedded)) == ([], ["hook_failed"])


def test_a_disabled_or_missing_folder_is_a_problem_only_when_asked_about(embedded, home, root):
    with Ledger() as ledger:
        disabled.set_disabled(home, root.parent, True)
        assert problems(embedded) == notes(ledger) == ["folder_disabled"]
        shutil.rmtree(root)
        assert problems(embedded) == notes(ledger) == ["folder_missing"]
        assert problems(ledger) == []


def test_a_full_disk_a_full_quest_and_a_failed_capture_are_found(embedded, turnkeep, root):
    turn_writing(embedded, {"a.md": "x"})
    with Ledger(min_free_bytes=2**49, max_quest_bytes=1) as ledger:
        assert problems(ledger) == ["low_disk", "quest_full"]

    write(root, {".turnkeepignore": b"\xff\xfe\x00"})
    turnkeep("sync", code=1)
    assert problems(embedded) == ["capture_failed"]


def test_a_database_that_only_the_environment_names_is_a_problem(install, home, monkeypatch):
    install("claude")
    monkeypatch.setenv("TURNKEEP_DATABASE_URL", "sqlite:///ledger.db")
    with Ledger() as ledger:
        assert problems(ledger) == ["environment"]
        write(home, {"turnkeep.toml": 'database_url = "sqlite:///ledger.db"'})
        assert problems(ledger) == []


def test_it_works_outside_any_quest_and_without_a_ledger(embedded, install, turnkeep, home):
    def found():
        checkup = turnkeep.json("doctor", code=1)
        assert [each["agent"] for each in checkup["hooks"]] == ["claude"]
        return [each["kind"] for each in checkup["problems"]]

    install("claude")
    assert turnkeep.json("doctor", cwd=Path.home())["quests"][0]["name"] == "work"
    assert "no quest named" in turnkeep("doctor", "--quest", "nope", code=1).stderr
    with Ledger() as ledger:
        ledger.remove("work")
    assert found() == ["no_quest"]
    write(home, {"turnkeep.toml": "max_runs = 0"})
    assert found() == ["bad_settings"]
    write(home, {"turnkeep.toml": "database_url = 'sqlite:///turnkeep.toml'"})
    assert found() == ["ledger_unavailable"]


def test_user_hooks_need_a_summary_to_find_a_quest_outside_git(embedded, turnkeep, root):
    turnkeep("hooks", "install", "claude", "--user")
    (root / "SUMMARY.md").unlink()
    assert problems(embedded) == ["no_summary"]

    turnkeep("summary", "--refresh")
    assert problems(embedded) == []
