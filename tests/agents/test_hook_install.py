import json
import tomllib

import pytest

from tests.support.files import tree_of, versions, write
from turnkeep import InvalidInput
from turnkeep.agents.settings_editor import SettingsEditor

THEIRS = {"hooks": [{"type": "command", "command": "make lint"}], "matcher": "Edit"}
HOOKS = (
    json.dumps(
        {"hooks": {"PostToolUse": [THEIRS], "Other": []}, "é": 1.5}, indent=4, ensure_ascii=False
    )
    + "\n"
)
SERVERS = json.dumps({"mcpServers": {"other": {"command": "x"}}}, indent="\t") + "\n"
COMMENTED = """\
// The team's settings.
{
    "ui": {"theme": "Dracula", "scale": 1.50}, /* Not "hooks": {} */
    "docs": "https://example.invalid/*a*/\\u00e9",

    "mcpServers": {
        // "old": {"command": "x"}
    },
    "hooks": {
        "AfterAgent": [
            {"hooks": [{"type": "command", "command": "make lint"}]} // Keep this first.
        ],
        "BeforeAgent": [ /* None yet. */ ]
    } // The last one.
}"""
EXISTING = {
    "claude": {".claude/settings.local.json": HOOKS.replace("\n", "\r\n"), ".mcp.json": SERVERS},
    "codex": {
        ".codex/hooks.json": HOOKS,
        ".codex/config.toml": '# Mine\n[mcp_servers.other]\ncommand = "x"  # Why',
    },
    "copilot": {".github/hooks/mine.json": "{}", ".github/mcp.json": SERVERS},
    "cursor": {".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "x"}]}}'},
    "gemini": {".gemini/settings.json": SERVERS},
    "opencode": {"opencode.json": '{\n  "model": "m"\n}\n', ".opencode/plugins/mine.js": "//"},
}


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and path.name != "SUMMARY.md")
    return {str(path.relative_to(root)): path.read_bytes().decode() for path in files}


@pytest.mark.parametrize("agent", EXISTING)
def test_install_merges_and_repeats_and_remove_takes_out_only_ours(turnkeep, root, agent):
    write(root, EXISTING[agent])
    turnkeep("hooks", "install", agent)
    installed = contents(root)
    assert "installed already" in turnkeep.text("hooks", "install", agent)
    assert contents(root) == installed
    assert "--quest=work" in "".join(installed.values())
    assert "trust" not in "".join(installed.values())
    assert f"{agent}, never fired" in turnkeep.text("status")

    turnkeep("hooks", "remove", agent)
    assert contents(root) == EXISTING[agent]
    assert turnkeep.json("status")["hooks"] == []


@pytest.mark.parametrize("text", [COMMENTED, COMMENTED.replace("\n", "\r\n"), "// Mine\n{}"])
@pytest.mark.parametrize(
    ("agent", "name"), [("gemini", ".gemini/settings.json"), ("opencode", "opencode.json")]
)
def test_comments_and_layout_survive_install_and_remove(
    embedded, turnkeep, root, agent, name, text
):
    write(root, {name: text})
    turnkeep("hooks", "install", agent)
    installed = contents(root)[name]
    rest = iter(installed)
    assert all(character in rest for character in text), "install may only add"
    assert "--quest=work" in installed
    assert "installed already" in turnkeep.text("hooks", "install", agent)
    turnkeep("hooks", "remove", agent)
    assert contents(root) == {name: text}


def test_a_comment_in_our_own_entry_outlasts_the_entry(embedded, turnkeep, root):
    turnkeep("hooks", "install", "gemini")
    file = root / ".gemini/settings.json"
    file.write_text(file.read_text().replace('"turnkeep": {', '"turnkeep": { // Ask Ada.'))
    turnkeep("hooks", "remove", "gemini")
    assert file.read_text() == '{\n  "mcpServers": {\n    // Ask Ada.\n  }\n}\n'


def test_install_says_what_is_kept_and_remove_leaves_no_trace(embedded, turnkeep, root):
    write(root, {"report.md": "x", "prod.env": "x"})
    before = tree_of(root)
    said = turnkeep.text("hooks", "install", "codex")
    assert "Kept: 1 artifact, 1 B (report.md).\nNot kept: .codex, prod.env." in said
    assert "approve the hooks" in said
    assert versions(embedded) == {"report.md": 1}
    assert tomllib.loads((root / ".codex/config.toml").read_text())["mcp_servers"]["turnkeep"][
        "env"
    ]
    turnkeep("hooks", "remove", "codex")
    assert tree_of(root) == before


def test_a_hook_that_is_there_is_updated_in_its_place(embedded, turnkeep, root, tmp_path):
    old = {"type": "command", "command": "'/old place/turnkeep' hook claude || true"}
    stop = [{"hooks": [old, *THEIRS["hooks"]]}, THEIRS]
    (tmp_path / "shared.json").write_text("\ufeff" + json.dumps({"hooks": {"Stop": stop}}))
    (tmp_path / "shared.json").chmod(0o600)
    (root / ".claude").mkdir()
    (root / ".claude/settings.local.json").symlink_to(tmp_path / "shared.json")
    turnkeep("hooks", "install", "claude")

    first, second = json.loads((tmp_path / "shared.json").read_text())["hooks"]["Stop"]
    assert ("old place" in str(first), first["hooks"][1:], second) == (
        False,
        THEIRS["hooks"],
        THEIRS,
    )
    assert (tmp_path / "shared.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("agent", "name", "content", "cause"),
    [
        ("claude", ".mcp.json", '{"a": 1,}', "line 1 column"),
        ("claude", ".claude/settings.local.json", '{"hooks": []}', "hooks is not an object"),
        ("claude", ".claude/settings.local.json", '{"a": 1, "a": 2}', "'a' twice"),
        ("claude", ".claude/settings.local.json", "// Mine\n{}", "comments"),
        ("gemini", ".gemini/settings.json", '/* One\ntwo */ {"a": 1 /* Open', "line 2 column"),
        ("gemini", ".gemini/settings.json", "{}".encode("utf-16"), "not UTF-8"),
        ("codex", ".codex/config.toml", "mcp_servers = {}", "written inline"),
        ("opencode", ".opencode/plugins/turnkeep.js", "// Mine", "did not write it"),
    ],
)
def test_settings_that_cannot_be_kept_whole_are_left_alone(
    embedded, turnkeep, root, agent, name, content, cause
):
    write(root, {name: content})
    before = tree_of(root)
    assert cause in turnkeep("hooks", "install", agent, code=2).stderr
    assert tree_of(root) == before


def test_what_the_user_gave_our_server_is_kept(turnkeep, root):
    write(root, {".mcp.json": json.dumps({"mcpServers": {"turnkeep": {"env": {"MINE": "1"}}}})})
    turnkeep("hooks", "install", "claude")
    server = json.loads((root / ".mcp.json").read_text())["mcpServers"]["turnkeep"]
    assert server["env"].keys() == {"MINE", "TURNKEEP_HOME"}


def test_remove_keeps_files_that_are_nearly_empty_and_needs_no_ledger(turnkeep, root, home):
    theirs = {"opencode.json": '{\n  "$schema": "x"\n}\n', ".mcp.json": '{"mcpServers":{}}'}
    write(root, theirs)
    turnkeep("hooks", "install", "opencode")
    write(home, {"turnkeep.toml": "broken ="})
    turnkeep("hooks", "remove", "opencode")
    assert "no hooks" in turnkeep.text("hooks", "remove", "claude")
    assert contents(root) == theirs


def test_reinstalling_for_codex_never_moves_a_setting_that_follows_our_part(tmp_path):
    def install(home):
        server = {"command": "turnkeep", "args": ["mcp"], "env": {"TURNKEEP_HOME": home}}
        editor = SettingsEditor(tmp_path, "codex")
        editor.set_toml_server(config, "mcp_servers", server)
        editor.save()

    config = tmp_path / ".codex/config.toml"
    install('/é "one"')
    config.write_text(config.read_text() + "startup_timeout_sec = 20\n")
    ours = tomllib.loads(config.read_text())["mcp_servers"]["turnkeep"]
    assert (ours["startup_timeout_sec"], ours["env"]) == (20, {"TURNKEEP_HOME": '/é "one"'})

    before = config.read_text()
    with pytest.raises(InvalidInput, match="other settings"):
        install("/two")
    assert config.read_text() == before
