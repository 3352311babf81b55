"""What git has to say about a restore or undo: the branch, and the changes that git itself made."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from turnkeep.capture import git_marks
from turnkeep.capture.repository import Repository
from turnkeep.context import Context
from turnkeep.history import line_merge, restore_steps
from turnkeep.model import Turn, names, tree
from turnkeep.model.quests import Workspace
from turnkeep.model.tree import Mark, Transition
from turnkeep.store import turns
from turnkeep.workspaces import git_facts, git_reflog
from turnkeep.workspaces.git_facts import Checkout, GitUnreadable, Position

if TYPE_CHECKING:
    from turnkeep.workspaces.git_objects import GitFile, GitObjects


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
    """Return the paths that git changed without displacing any work."""
    by_git = [each for each in done if Mark.BY_GIT in each.marks]
    if not (by_git and (head := _head(ctx, workspace))):
        return set()
    start = turn.git.start_commit if turn.git else None
    if turn.workspace != workspace.name:  # The turn's git facts are about its own workspace.
        start = git_reflog.at_creation(head.checkout, head.position).commit
    if repository := Repository.around(ctx, workspace):
        with repository.objects() as objects:
            base = objects.merge_base(start, head.position.commit)
            changes = map(git_marks.without_folders, by_git)
            pairs = [(each, objects.file(base, repository.prefix + each.path)) for each in changes]
            return restore_steps.separable(done, _lost_nothing(ctx, repository, objects, pairs))
    return set()


def ignored_now(ctx: Context, workspace: Workspace, changes: Sequence[Transition]) -> set[str]:
    """Ask git afresh, for turns that were recorded before their changes were given marks."""
    repository = Repository.around(ctx, workspace) if changes else None
    if repository and repository.holds_outputs:
        return git_marks.git_ignored(repository, changes)
    return set()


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


def _lost_nothing(
    ctx: Context,
    repository: Repository,
    objects: "GitObjects",
    pairs: Sequence[tuple[Transition, "GitFile | None"]],
) -> set[str]:
    """Each change comes with its file in the last commit that HEAD's history shares with then."""
    replaced = [(each.before, [file]) for each, file in pairs if each.before and file]
    found = set(git_marks.matching(ctx, replaced))
    is_sparse = repository.checkout.is_sparse()
    for (path, before, after, *_), file in pairs:
        if not before:  # Nobody deleted a file that had just not been checked out.
            folder = repository.prefix + tree.join(tree.parent(path), "")
            if not file or is_sparse or repository.ignores.is_in_nested_repository(folder):
                found.add(path)
        elif path not in found:
            texts = (git_marks.text_of(ctx, objects, each) for each in (file, before, after))
            if _has_the_edits(*texts):
                found.add(path)
    return found


def _has_the_edits(base: bytes | None, edited: bytes | None, now: bytes | None) -> bool:
    """Return whether edits are still in a file, as after a rebase, or a stash and its pop."""
    if base is None or edited is None or now is None or now == base:
        return False
    return line_merge.merge(base, now, edited) == (now, [])


def _head(ctx: Context, workspace: Workspace) -> _Head | None:
    if workspace.host == ctx.host and (checkout := git_facts.checkout_of(Path(workspace.path))):
        with suppress(GitUnreadable):
            return _Head(checkout, checkout.position())
    return None


def _place(branch: str | None, commit: str | None) -> str:
    return f"the branch {names.printable(branch)}" if branch else f"a detached HEAD at {commit:.7}"
