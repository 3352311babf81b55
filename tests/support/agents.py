"""Agents for the tests: a scripted one, and real ones that can reach only a scripted model."""

import json
import os
import shutil
import sys
from pathlib import Path

from tests.support.programs import missing

HERE = Path(__file__).parent
SCRIPTED = HERE / "acp_agent.py"
INSTALLED = HERE.parents[1] / ".tools/agents/node_modules"
MODEL = "http://127.0.0.1:8099"


def define(home, name, protocol, *command, env=(), auth=None):
    home.mkdir(exist_ok=True)
    with (home / "turnkeep.toml").open("a") as settings:
        settings.write(
            f'[agents.{name}]\nprotocol = "{protocol}"\n'
            f"command = {json.dumps(list(map(str, command)))}\nenv = {json.dumps(list(env))}\n"
        )
        settings.write(f'auth = "{auth}"\n' if auth else "")


def scripted_command(home):
    return (sys.executable, "-I", "-S", SCRIPTED, home.with_name("conversations"))


def define_scripted(home):
    scripted = scripted_command(home)
    define(home, "scripted", "acp", *scripted, env=["PASSED_*"])
    define(home, "forgetful", "acp", *scripted, "forgetful")
    define(home, "stubborn", "acp", *scripted, "stubborn")
    define(home, "shell", "command", "sh")
    define(home, "broken", "acp", "sh", "-c", "echo x > out.md; echo No such option >&2; exit 2")
    define(home, "absent", "acp", "no-such-agent")


class RealAgent:
    """`command` starts it with an empty environment, a home of its own and no network."""

    def __init__(self, name, folder, workspace, shell_command):
        self._folder = folder
        self.home = home = folder / "home"
        program = INSTALLED / _PROGRAMS[name]
        if not (program.exists() and shutil.which("node")) or os.geteuid():
            missing("Real agents need Linux, root, Node 20, and what .ci/install installs.")
        for each in (home, folder / "tmp"):
            each.mkdir(parents=True)
        (folder / "command").write_text(shell_command)
        path = f"{Path(shutil.which('node')).parent}:/usr/sbin:/usr/bin:/sbin:/bin"
        variables = {"HOME": home, "TMPDIR": folder / "tmp", "PATH": path, "LANG": "C.UTF-8"}
        variables |= _SET_UP[name](home, workspace)
        self.command = [
            *("unshare", "--net", "env", "-i", *(f"{k}={v}" for k, v in variables.items())),
            *(sys.executable, "-I", str(HERE / "scripted_model.py"), str(folder), str(program)),
        ]

    def tokens(self, *, asides=False):
        """The fresh, cached and output tokens of the agent's main loop, or of all its requests."""
        rows = map(json.loads, (self._folder / "tokens").read_text().splitlines())
        return tuple(map(sum, zip(*(row[:3] for row in rows if asides or row[3]), strict=True)))

    def requests(self):
        """Those of the agent's main loop, as text."""
        lines = (self._folder / "requests").read_text().splitlines()
        return [line for line in lines if json.loads(line).get("tools")]


def _write(file, text):
    file.parent.mkdir(parents=True)
    file.write_text(text)


def _claude(home, workspace):
    _write(home / ".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash"]}}))
    return {
        "ANTHROPIC_BASE_URL": MODEL,
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_MODEL": "claude-sonnet-4-5",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": 1,
    }


def _codex(home, workspace):
    off = "plugins remote_plugin apps api_key_model_discovery model_catalog_lookup"
    off += " daemon_auto_start daemon_updates in_app_updates unbounded_connection_retries"
    settings = [
        *('model = "mock"', 'model_provider = "mock"', "check_for_update_on_startup = false"),
        *('web_search = "disabled"', 'approval_policy = "never"'),
        'sandbox_mode = "workspace-write"',
        *("analytics.enabled = false", "feedback.enabled = false"),
        *(f'otel.{kind}exporter = "none"' for kind in ("", "metrics_", "trace_")),
        *(f"features.{feature} = false" for feature in off.split()),
        f'projects."{workspace}".trust_level = "trusted"',
        *("[model_providers.mock]", 'name = "mock"', f'base_url = "{MODEL}/v1"'),
        *('env_key = "MOCK_KEY"', 'wire_api = "responses"'),
        *("request_max_retries = 0", "stream_max_retries = 0"),
    ]
    _write(home / ".codex/config.toml", "\n".join(settings))
    return {"MOCK_KEY": "dummy"}


def _codex_acp(home, workspace):
    """Signed out, with a key in its environment."""
    _codex(home, workspace)
    file = home / ".codex/config.toml"
    file.write_text(file.read_text().replace('env_key = "MOCK_KEY"', "requires_openai_auth = true"))
    return {"OPENAI_API_KEY": "dummy", "CODEX_PATH": INSTALLED / _PROGRAMS["codex"]}


def _copilot(home, workspace):
    _write(home / ".copilot/config.json", json.dumps({"trustedFolders": [str(workspace)]}))
    model = {"COPILOT_PROVIDER_BASE_URL": f"{MODEL}/v1", "COPILOT_MODEL": "mock"}
    return model | {"COPILOT_OFFLINE": "true"}


def _gemini(home, workspace):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-flash"},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "tools": {"useRipgrep": False},
    }
    _write(home / ".gemini/settings.json", json.dumps(settings))
    return {
        "GEMINI_API_KEY": "dummy",
        "GOOGLE_GEMINI_BASE_URL": MODEL,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }


def _opencode(home, workspace):
    options = {"baseURL": f"{MODEL}/v1", "apiKey": "dummy"}
    mock = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
    settings = {"autoupdate": False, "share": "disabled", "snapshot": False}
    settings |= {"enabled_providers": ["mock"], "model": "mock/m", "small_model": "mock/m"}
    settings |= {"permission": {"bash": "allow"}, "provider": {"mock": mock}}
    _write(home / ".config/opencode/opencode.json", json.dumps(settings))
    off = "AUTOUPDATE MODELS_FETCH DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS"
    return {f"OPENCODE_DISABLE_{each}": 1 for each in off.split()} | {"npm_config_offline": "true"}


_PROGRAMS = {
    "claude": "@anthropic-ai/claude-code-linux-x64/claude",
    "codex": ".bin/codex",
    "codex-acp": ".bin/codex-acp",
    "copilot": "@github/copilot-linux-x64/copilot",
    "gemini": ".bin/gemini",
    "opencode": "opencode-linux-x64/bin/opencode",
}
_SET_UP = {
    "claude": _claude,
    "codex": _codex,
    "codex-acp": _codex_acp,
    "copilot": _copilot,
    "gemini": _gemini,
    "opencode": _opencode,
}
