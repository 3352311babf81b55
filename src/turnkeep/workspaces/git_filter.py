"""What a walk hides in a git repository besides what its rules hide, unless git tracks it."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

from turnkeep.workspaces import walker
from turnkeep.workspaces.git_ignores import GitIgnores

IGNORED = "git ignores it"
ONCE_IGNORED = "git ignored it before, and does not track it"
PRIVATE = "it may be private, and git does not track it"
UNUSED = "it holds only an agent's own state"
REASONS = (IGNORED, ONCE_IGNORED, PRIVATE, UNUSED)

_AGENT_FOLDER = (
    r"\.(?:agents|amp|claude|cline|codex|continue|copilot|crush|cursor|gemini|goose|kiro|opencode"
    r"|qwen|roo|specstory|windsurf)"
)
# People write these in an agent's folder, to share with their team. The rest is the agent's state.
_SHARED = (
    r"(?:agents?|commands?|hooks|output-styles|prompts|rules|skills?|specs|steering|workflows"
    r"|settings\.json|hooks\.json|(?:AGENTS|CLAUDE|GEMINI)\.md)"
)
# Each of these often holds a token, unless it was made to be committed.
_PERSONAL = (
    r"\.(?:env[^/]*|mcp\.json|claude\.json[^/]*|aider[^/]*|yarnrc[^/]*|config|local|bundle|m2|gem"
    r"|composer|oci|terraform\.d|rclone\.conf|msmtprc|muttrc|fetchmailrc|pg_service\.conf"
    r"|(?:vscode|github)/(?:mcp|sftp)\.json"
    r"|[^/]*(?:keys?|passw(?:or)?ds?|auth|credentials?|cookies|env|environ)(?:[._-][^/]*)?)"
)
_PRIVATE_PATH = re.compile(
    rf"(?:^|/)(?:{_PERSONAL}(?:/|$)|{_AGENT_FOLDER}/(?!{_SHARED}(?:/|$)))|/settings\.local\.json$",
    re.IGNORECASE,
)


class GitView(NamedTuple):
    """What a walk is told of the repository. It is plain data, to send to another process."""

    top: str
    # The path from the top to the outputs: "" or a path that ends in a slash.
    prefix: str
    excludes: list[str]
    ignore_case: bool
    # Whether to hide all that git ignores, and not only what is at or under a dot-name.
    hides_all: bool
    # The paths to keep all the same, mostly because git tracks them.
    kept: list[str]
    # The paths to hide though git no longer ignores them.
    once_ignored: list[str]
    # A hash of the ignore files above the outputs, so that a watcher notices their changes too.
    outer_digest: str


class GitGuide(walker.Guide):
    """The base of the guides of walks on this host, where there may be a repository."""

    def git_filter(self, view: Sequence[Any]) -> "GitFilter":
        return GitFilter(GitView(*view), self.read_ignore_file)

    def read_ignore_file(self, path: str) -> bytes:
        return walker.read_small_file(path)


def is_agent_folder(path: str) -> bool:
    return "/." in "/" + path and bool(re.fullmatch(_AGENT_FOLDER, path.rpartition("/")[2]))


def is_shared(path: str, agent_folder: str) -> bool:
    """Return whether `path` is among what a team shares in that folder of an agent's."""
    return bool(re.match(rf"{re.escape(agent_folder)}/{_SHARED}(?:/|$)", path))


class GitFilter:
    """Folders are relative to the outputs, and are given as "" or with a slash at the end."""

    def __init__(self, view: GitView, read: Callable[[str], bytes]) -> None:
        self._view = view
        self._ignores = GitIgnores(view.top, view.excludes, view.ignore_case, read)
        self._digest = sha256(ascii(view[2:]).encode()).hexdigest()
        self._once_ignored = set(view.once_ignored)
        self._kept: set[str] = set()
        for path in view.kept:
            while path and path not in self._kept:
                self._kept.add(path)
                path = path.rpartition("/")[0]

    def signature(self, folder: str, names: list[str]) -> str:
        """Hash all that `hidden` depends on. Return "" if `hidden` is as quick as that."""
        if not self._view.hides_all or "/." in "/" + folder:
            return ""
        inside = self._view.prefix + folder
        listed = "/".join(names)
        if "/." in "/" + listed:
            return ""
        patterns = self._ignores.digest(inside, names)
        return sha256(os.fsencode(self._digest + patterns + listed)).hexdigest()[:24]

    def hidden(
        self,
        folder: str,
        names: list[str],
        wanted: Collection[str],
        is_folder: Callable[[str], bool],
    ) -> dict[str, str]:
        """Return the names to hide, each with the reason. A rule has un-hidden those `wanted`."""
        inside = self._view.prefix + folder
        for name in wanted:
            self._ignores.keep_folder(f"{inside}{name}/")
        dotted = names
        if "/." not in "/" + folder:
            has_any = "/." in "/" + "/".join(names)
            dotted = [name for name in names if name[0] == "."] if has_any else []
        found = {name: reason for name in dotted if (reason := self._why_private(folder + name))}
        if suspects := names if self._view.hides_all else dotted:
            if self._once_ignored:
                found |= {n: ONCE_IGNORED for n in suspects if folder + n in self._once_ignored}
            found |= dict.fromkeys(self._ignores.among(inside, suspects, is_folder), IGNORED)
        return {
            name: reason
            for name, reason in found.items()
            if name not in wanted and folder + name not in self._kept
        }

    def _why_private(self, path: str) -> str | None:
        if not is_agent_folder(path):
            return PRIVATE if _PRIVATE_PATH.search(path) else None
        # An agent's folder that has nothing to keep would show as an empty one.
        inside = f"{self._view.prefix}{path}/"
        with suppress(OSError):
            names = os.listdir(f"{self._view.top}/{inside}")
            if not (shared := [name for name in names if re.fullmatch(_SHARED, name)]):
                return UNUSED
            if self._ignores.among(inside, shared, lambda name: "." not in name) != {*shared}:
                return None
        return PRIVATE
