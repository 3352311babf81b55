"""Which commits were made in a checkout between two of its positions, as its reflog tells."""

import re
from typing import NamedTuple

from turnkeep.workspaces.git_facts import Checkout, Position, read_text

_LINE = re.compile(r"(?m)^([0-9a-f]{40}) ([0-9a-f]{40}) [^\t\n]*\t?(.*)$")
_CLONE = re.compile(r"[^\t\n]* (\d+) [-+]\d{4}\tclone: ")
_NO_COMMIT = "0" * 40
# These actions move HEAD to content that exists already, or that git combines from such content.
_BY_GIT = re.compile(r"(?i)$|(?:branch|checkout|clone|initial pull|merge|pull|rebase|reset)\b")
_COMBINED = re.compile(r"[^:]* \((?:pick|reword|edit|squash|fixup)\):|.*: Merge made by ")
_RESOLVED = re.compile(r"[^:]* \(continue\):")


class Commits(NamedTuple):
    # All that were made, oldest first.
    made: list[str]
    # Those that hold someone's edits, unlike the commits that a merge or a rebase makes by itself.
    authored: list[str]


def between(checkout: Checkout, start: Position, end: Position) -> Commits | None:
    """Return None if the reflog is turned off, or has been rewritten since `start`."""
    if (start.commit, start.reflog_size) == (end.commit, end.reflog_size):
        return Commits([], [])
    size = max(end.reflog_size - start.reflog_size, 0)
    moves = _LINE.findall(read_text(checkout.reflog, start.reflog_size, size))
    if not moves or moves[0][0] not in (start.commit, _NO_COMMIT):
        return None
    commits = Commits([], [])
    for old, new, action in moves:
        if action.startswith("commit (amend)") and old in commits.made:
            commits.made.remove(old)
        is_authored = _RESOLVED.match(action) or not _BY_GIT.match(action)
        if new not in (old, _NO_COMMIT) and (is_authored or _COMBINED.match(action)):
            commits.made.append(new)
            commits.authored.extend([new] if is_authored else [])
    return commits


def cloned_at(checkout: Checkout) -> int | None:
    """Return when the repository was cloned, in seconds since 1970, or None if it was not."""
    cloned = _CLONE.match(read_text(checkout.reflog, 0, 4096))
    return int(cloned[1]) if cloned else None


def at_creation(checkout: Checkout, now: Position) -> Position:
    """Return where a worktree stood when it was added."""
    if first := _LINE.match(read_text(checkout.reflog, 0, 4096)):
        return now._replace(commit=first[2], reflog_size=len(first[0].encode(errors="replace")) + 1)
    return now
