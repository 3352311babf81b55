"""Running the user's `git` so that neither the environment nor the repository can control it."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from turnkeep.errors import TurnkeepError

# An agent can write `.git/config`, and nothing in a workspace may make turnkeep run a command.
_INERT = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "commit.gpgSign": "false",
    "submodule.recurse": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
}
_KEPT_VARIABLES = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_GLOBAL", "GIT_EXEC_PATH")
_TIMEOUT_SECONDS = 300


class GitFailed(TurnkeepError):
    """A git command failed."""


class GitMissing(TurnkeepError):
    """There is no git to run."""


def tracks(file: Path) -> bool:
    folder = next(each for each in file.parents if each.is_dir())  # A checkout may be sparse.
    return bool(_run(folder, "ls-files", "--", str(file.relative_to(folder))))


def current_branch(folder: Path) -> str | None:
    return _ask(folder, "symbolic-ref", "--short", "HEAD")


def is_branch_name(folder: Path, name: str) -> bool:
    if name.startswith("-") or name in ("HEAD", "@") or "\0" in name:
        return False
    return _ask(folder, "check-ref-format", f"refs/heads/{name}") is not None


def resolve(folder: Path, revision: str) -> str | None:
    """Return the commit that `revision` names, or None if it names none."""
    return _ask(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")


def add_worktree(folder: Path, top: Path, branch: str, start: str | None) -> None:
    """Check out `branch` at `top`. If `start` is given, create the branch at that commit."""
    what = ["-b", branch, str(top), start] if start else [str(top), branch]
    _ask(folder, "worktree", "remove", str(top))  # git remembers a deleted worktree.
    _run(folder, "worktree", "add", "--no-checkout", *what)
    try:
        # This is a separate step, since the new worktree may have settings that the old one lacks.
        _run(top, "reset", "--hard", "--quiet", settings=_without_local_filters(top))
    except GitFailed:
        _ask(folder, "worktree", "remove", "--force", str(top))
        raise


def repair_worktrees(folder: Path, worktrees: list[Path]) -> None:
    with suppress(GitMissing):
        _ask(folder, "worktree", "repair", *map(str, worktrees))


def commit_only(folder: Path, name: str, message: str) -> str:
    """Commit one file and return the commit's id. Anything else that is staged stays staged."""
    settings = _without_local_filters(folder)
    if _ask(folder, "var", "GIT_COMMITTER_IDENT") is None:
        settings |= {"user.name": "turnkeep", "user.email": "turnkeep@localhost"}
    _run(folder, "add", "--force", "--", name, settings=settings)
    commit = ("commit", "--quiet", "--allow-empty", "--message", message, "--only", "--", name)
    _run(folder, *commit, settings=settings)
    return _run(folder, "rev-parse", "HEAD")


def _without_local_filters(folder: Path) -> dict[str, str]:
    """Return settings that disable the repository's filters, but not the user's, such as LFS."""
    listing = _ask(
        folder, "config", "-z", "--show-scope", "--name-only", "--get-regexp", r"^filter\."
    )
    parts = (listing or "").split("\0")
    return {
        name: "false" if name.endswith(".required") else ""
        for scope, name in zip(parts[::2], parts[1::2], strict=False)
        if scope in ("local", "worktree")
    }


def _ask(folder: Path, *arguments: str) -> str | None:
    try:
        return _run(folder, *arguments)
    except GitFailed:
        return None


def _run(folder: Path, *arguments: str, settings: Mapping[str, str] | None = None) -> str:
    try:
        result = subprocess.run(
            ["git", "-C", folder, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_environment({**_INERT, **(settings or {})}),
            timeout=_TIMEOUT_SECONDS,
        )
    except OSError as error:
        raise GitMissing(f"Can't run git ({error.strerror}). Install it.") from None
    except (subprocess.TimeoutExpired, ValueError) as error:
        raise GitFailed(f"git {arguments[0]} failed: {error}") from None
    if result.returncode:
        lines = os.fsdecode(result.stderr).strip().splitlines() or [f"exit {result.returncode}"]
        cause = next((line for line in lines if line.startswith("fatal: ")), lines[-1])
        raise GitFailed(f"git {arguments[0]} failed: {cause.removeprefix('fatal: ')}")
    return os.fsdecode(result.stdout).removesuffix("\n")


def _environment(settings: Mapping[str, str]) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(_KEPT_VARIABLES)
    }
    for number, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    # With no protocol allowed, a partial clone can't fetch, and so can't start a transport.
    return environment | {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_ALLOW_PROTOCOL": "none"}
