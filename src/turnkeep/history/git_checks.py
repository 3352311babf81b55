"""What git has to say about a restore or undo: the branch, and the changes that git itself made."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from turnkeep.capture import git_marks
from turnkeep.context import Context
from turnkeep.history import restore_steps
from turnkeep.model import Turn, names
from turnkeep.model.quests import Workspace
from turnkeep.model.tree import Mark, Transition
from turnkeep.store import turns
from turnkeep.workspaces import git_facts, git_reflog
from turnkeep.workspaces.git_facts import Checkout, GitUnreadable, Position


class _Head(NamedTuple):
    checkout: Checkout
    position: Position


def branch_mismatch(ctx: Context, workspace: Workspace, turn: Turn) -> str | None:
    """Name both branches if the turn ended on another one. Return None if either is unknown."""
    if not (turn.git and turn.workspace == workspace.name and (head := _head(ctx, workspace))):
        return None
    then, then_commit = turn.git.branch, turn.git.end_commit or turn.git.start_commit
    now = head.position.branch and names.escape(head.position.branch)
    if then == now or not (then or then_commit):
        return None
    rebasing = any((head.checkout.git_dir / f"rebase-{way}").is_dir() for way in ("merge", "apply"))
    return (
        f"Turn {turn.index} ended on {_place(then, then_commit)}, and the workspace is now on "
        f"{_place(now, head.position.commit)}{', in the middle of a rebase' * rebasing}."
    )


def recoverable_from_git(
    ctx: Context, workspace: Workspace, turn: Turn, done: Sequence[Transition]
) -> set[str]:
    """Return the paths that git changed, and whose earlier version is in HEAD's history too."""
    by_git = [each for each in done if Mark.BY_GIT in each.marks]
    if not (by_git and (head := _head(ctx, workspace))):
        return set()
    start = turn.git.start_commit if turn.git else None
    if turn.workspace != workspace.name:  # The turn's git facts are about its own workspace.
        start = git_reflog.at_creation(head.checkout, head.position).commit
    found = git_marks.in_history(ctx, workspace, start, by_git)
    return restore_steps.separable(done, found)


def switch_advice(
    ctx: Context, workspace: Workspace, turn: Turn, undone: Sequence[Transition]
) -> Iterator[str]:
    """Warn if an undo brings back the files of a branch that the turn switched away from."""
    if turn.workspace != workspace.name or not any(Mark.BY_GIT in each.marks for each in undone):
        return
    start = ctx.db.query(turns.origin, workspace.quest_id, turn.index).start
    left, head = Position(*start).branch if start else None, _head(ctx, workspace)
    if left and head and head.position.branch != left:
        shown = names.display(left)
        yield (
            f"Turn {turn.index} switched away from the branch {shown}. This brings back its files "
            f"as uncommitted changes. `git switch {shlex.quote(shown)}` returns to it instead."
        )


def _head(ctx: Context, workspace: Workspace) -> _Head | None:
    if workspace.host == ctx.host and (checkout := git_facts.checkout_of(Path(workspace.path))):
        with suppress(GitUnreadable):
            return _Head(checkout, checkout.position())
    return None


def _place(branch: str | None, commit: str | None) -> str:
    return f"the branch {names.printable(branch)}" if branch else f"a detached HEAD at {commit:.7}"
