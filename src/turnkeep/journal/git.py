"""The user's own `git`, run so that neither the environment nor the repository can steer it."""

import os
import subprocess
from pathlib import Path

from turnkeep.errors import TurnkeepError

# An agent can write `.git/config`, and nothing in a workspace may make turnkeep run a command.
_INERT = ("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null")
_KEPT_VARIABLES = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL", "GIT_EXEC_PATH")
_TIMEOUT_SECONDS = 300


class GitFailed(TurnkeepError):
    """A git command failed, or there is no git."""


def run(folder: Path, *arguments: str) -> str:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)
    }
    try:
        result = subprocess.run(
            ["git", *_INERT, "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise GitFailed(f"Can't run git: {error}") from None
    if result.returncode:
        lines = os.fsdecode(result.stderr).strip().splitlines() or [f"exit {result.returncode}"]
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        raise GitFailed(f"git {arguments[0]} failed: {cause.removeprefix('fatal: ')}")
    return os.fsdecode(result.stdout).removesuffix("\n")
