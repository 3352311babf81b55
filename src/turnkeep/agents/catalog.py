"""The agents that can be named, and what each is given to work with."""

import os
import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase

from turnkeep import extras
from turnkeep.agents.launching import BASICS
from turnkeep.context import Context
from turnkeep.errors import InvalidInput
from turnkeep.settings import Agent, Settings
from turnkeep.store import quests
from turnkeep.store.workspaces import Workspace

_USUAL = ("XDG_*", "*_PROXY", "*_proxy", "SSL_CERT_*", "NODE_EXTRA_CA_CERTS")
_ANTHROPIC, _GOOGLE, _OPENAI = ("ANTHROPIC_*",), ("GEMINI_*", "GOOGLE_*"), ("OPENAI_*",)
_WELL_KNOWN = (
    Agent("claude", "acp", ("claude-agent-acp",), ("CLAUDE_*", *_ANTHROPIC, *_USUAL)),
    Agent("codex", "acp", ("codex-acp",), ("CODEX_*", *_OPENAI, *_USUAL)),
    Agent("gemini", "acp", ("gemini", "--acp"), (*_GOOGLE, *_USUAL)),
    Agent(
        "opencode",
        "acp",
        ("opencode", "acp"),
        ("OPENCODE_*", *_ANTHROPIC, *_GOOGLE, *_OPENAI, *_USUAL),
    ),
)


def known(settings: Settings) -> dict[str, Agent]:
    return {agent.name: agent for agent in (*_WELL_KNOWN, *settings.agents)}


def named(settings: Settings, name: str) -> Agent:
    if not (agent := known(settings).get(name)):
        raise InvalidInput(
            f"There is no agent {name!r}; there are {', '.join(sorted(known(settings)))}. "
            "Add yours to turnkeep.toml, as [agents.NAME]."
        )
    if agent.protocol == "acp":
        extras.require("agents", "An ACP agent")
    return agent


def variables(ctx: Context, workspace: Workspace, agent: Agent) -> dict[str, str]:
    home = {} if workspace.sandbox else {"TURNKEEP_HOME": str(ctx.settings.home)}
    return _matching((*BASICS, *agent.env)) | home


def mcp_server(ctx: Context, workspace: Workspace) -> tuple[list[str], dict[str, str]] | None:
    """The command and variables that start our MCP server, where an agent could run it."""
    if workspace.sandbox or not extras.has("mcp"):
        return None
    with ctx.db.read() as tx:
        quest = quests.get(tx, workspace.quest_id).name
    # -P, so that no file in the workspace can stand in for a module.
    command = [sys.executable, "-P", "-m", "turnkeep", "mcp"]
    needed = ["TURNKEEP_*"]
    needed += ["PG*"] * (not ctx.db.file) + ["AWS_*"] * ctx.settings.objects_url.startswith("s3:")
    return (
        [*command, f"--quest={quest}", f"--workspace={workspace.name}"],
        _matching(needed) | {"TURNKEEP_HOME": str(ctx.settings.home)},
    )


def _matching(patterns: Iterable[str]) -> dict[str, str]:
    return {
        name: value
        for pattern in patterns
        for name, value in os.environ.items()
        if fnmatchcase(name, pattern)
    }
