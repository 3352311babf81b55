"""Marking whose change each of a capture's changes is, and noting where the turn stands in git."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from turnkeep.capture import git_marks
from turnkeep.capture.ignore_rules import Hidden
from turnkeep.capture.repository import Repository
from turnkeep.capture.scan import Findings
from turnkeep.capture.visibility import Known
from turnkeep.context import Context
from turnkeep.model import TurnKind, names, tree
from turnkeep.model.quests import Workspace
from turnkeep.model.tree import Mark
from turnkeep.store.turns import git_values
from turnkeep.workspaces import git_filter
from turnkeep.workspaces.git_facts import UNBORN, Position


@dataclass(frozen=True)
class Author:
    """What is known of the turn that a capture's changes will go to."""

    kind: TurnKind = "external"
    # Where git stood in this workspace when it began, if that is known.
    start: Position | None = None
    # The paths that its tool calls named, and no other turn's did.
    named: Collection[str] = ()


def mark(
    ctx: Context, workspace: Workspace, findings: Findings, known: Known, author: Author
) -> Findings:
    """Return the findings with marks on their transitions, and with the turn's git facts."""
    transitions, repository = findings.delta.transitions, findings.repository
    revealed, older = _revealed(workspace, findings, known, author)
    paths: dict[Mark, Collection[str]] = {Mark.NAMED: author.named, Mark.BASELINE: older}
    if findings.is_baseline:
        paths[Mark.BASELINE] = {each.path for each in transitions}
    warnings, facts = list(findings.warnings), None
    holding = {tree.parent(path) for path in older}
    shown = (path for path in older if path in holding or not git_filter.is_agent_folder(path))
    if outermost := sorted(path for path in shown if tree.parent(path) not in older):
        warnings.append(f"Kept from now on, but not counted as changes: {names.some(outermost)}.")
    if repository:
        if repository.holds_outputs:
            paths[Mark.GIT_IGNORED] = git_marks.git_ignored(repository, transitions)
        if not findings.is_baseline:
            paths[Mark.BY_GIT], facts = _by_git(ctx, repository, findings, known, author)
        warnings += repository.warnings

    marks: dict[str, Mark] = {}
    for kind, marked in paths.items():
        for path in marked:
            marks[path] = marks[path] | kind if path in marks else kind
    for number, each in enumerate(transitions if marks else ()):  # In place, to save memory.
        if each.path in marks:
            transitions[number] = each._replace(marks=marks[each.path])
    return replace(findings, warnings=warnings, revealed=revealed, turn_git=facts)


def _by_git(
    ctx: Context, repository: Repository, findings: Findings, known: Known, author: Author
) -> tuple[set[str], dict[str, Any] | None]:
    """Return the paths that git changed, and the turn's git facts."""
    if not (now := repository.position):
        return set(), None
    # If the last walk found no repository, then this one was made or cloned since.
    start = author.start or repository.previous or (UNBORN if known.git == {} else None)
    if not start:
        return set(), git_values(None, now, ())
    commits = git_marks.commits_made(repository, start)
    transitions = [] if author.kind == "restore" else findings.delta.transitions
    found = git_marks.by_git(ctx, repository, start, commits, transitions)
    if (now.commit, now.reflog_size) == (start.commit, start.reflog_size):
        found.difference_update(author.named)  # An edit may well take a file back to HEAD's text.
    return found, git_values(start, now, commits.made)


def _revealed(
    workspace: Workspace, findings: Findings, known: Known, author: Author
) -> tuple[list[str], set[str]]:
    """Find the added paths that the last walk hid, which may be older than this turn.

    Return those that a user's rule revealed, and those that git or an upgrade revealed. An agent
    has no part in the second kind, so they are not its changes.
    """
    added = [each.after for each in findings.delta.transitions if each.after and not each.before]
    if not added or workspace.fingerprint is None:
        return [], set()
    before = Hidden.from_json(known.hidden)
    if before.to_json() == findings.hidden.to_json():
        return [], set()
    unseen = () if before.saw_summary_text else findings.annotated
    revealed = [e for e in added if e.path in unseen or before.hides(e.path, e.kind == "folder")]
    by_git = {
        each.path
        for each in revealed
        if author.kind != "external" and findings.hidden.shows_because_of_git(each, before)
    }
    older = {each.path for each in added if tree.within(each.path, by_git)} if by_git else by_git
    # An agent's folder that held nothing to share is visible now because something new is in it.
    unused = (known.git or {}).get("unused_agent_folders", ())
    new = {path for path in older if any(git_filter.is_shared(path, each) for each in unused)}
    return [each.path for each in revealed if each.path not in older], older - new
