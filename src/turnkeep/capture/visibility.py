"""What a workspace's walks hide: its rules, and what git has to say."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turnkeep.capture import git_marks, ignore_rules
from turnkeep.capture.manifest import Manifest
from turnkeep.capture.repository import Repository
from turnkeep.context import Context
from turnkeep.model import names, tree
from turnkeep.model.quests import MAIN, Workspace
from turnkeep.store import content_references, quests, workspaces
from turnkeep.store.database import Tx
from turnkeep.store.packs import objects_folder
from turnkeep.workspaces import git_filter, walker
from turnkeep.workspaces.interfaces import Walk
from turnkeep.workspaces.local_folder import IGNORE_FILE
from turnkeep.workspaces.walker import Request, Rule

_RULES_OUTLIVE = (
    f"{IGNORE_FILE} is missing, so its last rules still apply. An empty one lifts them."
)
_RULES_HELD = f"The rules that git took out of {IGNORE_FILE} still apply, until it is edited."
_HELD = " (which git took out)"


@dataclass(frozen=True)
class Known:
    """What the ledger knows that bears on a walk."""

    # These paths are hidden whatever the ignore files say, each for its reason.
    excluded: dict[str, str]
    # What the last walk hid, and what it saw of git: nothing if there was no repository. Each is
    # None if there has been no such walk.
    hidden: Mapping[str, Any] | None
    git: Mapping[str, Any] | None
    # For a worktree, what the last walk of the main workspace hid.
    hidden_in_main: Mapping[str, Any] | None
    # Whether nobody has vouched for the folder, so that nothing in it may un-hide a path.
    is_untrusted: bool


def read_known(ctx: Context, tx: Tx, workspace: Workspace) -> Known:
    every = workspaces.of_quest(tx, workspace.quest_id)
    ledger = [ctx.settings.home, objects_folder(ctx.settings)]
    if ctx.db.file:
        ledger += (Path(f"{ctx.db.file}{suffix}") for suffix in ("", "-wal", "-shm", "-journal"))
    places = dict.fromkeys(ledger, "the ledger itself")
    places |= {Path(w.path): f"the workspace {w.name}" for w in every if w.id != workspace.id}
    is_untrusted = bool(quests.get(tx, workspace.quest_id).automatic)
    if is_untrusted:  # These have hiding rules of their own, which this quest doesn't know.
        inner = quests.under(tx, workspace.host, workspace.path)
        places |= {Path(root): f"the quest {name}" for name, root in inner}
    forgotten = content_references.forgotten_paths(tx, workspace.quest_id)
    excluded = _inside(workspace, places) | dict.fromkeys(forgotten, ignore_rules.FORGOTTEN)
    hidden, git = workspaces.last_walk(tx, workspace.id)
    in_main = workspaces.rules(tx, every[0].id) if workspace.name != MAIN else None
    return Known(excluded, hidden, git, in_main, is_untrusted)


class Visibility:
    """Decides what one capture, or one look at the workspace, can see."""

    def __init__(self, ctx: Context, workspace: Workspace, known: Known) -> None:
        self.repository = Repository.around(ctx, workspace, known.git)
        self.rules: list[Rule] = []
        self.warnings: list[str] = []
        self._settings = ctx.settings
        self._workspace = workspace
        self._known = known
        self._git = self.repository if self.repository and self.repository.holds_outputs else None

    def read_rules(self, walk: Walk, generated: Collection[str]) -> None:
        """Set `rules`. `generated` has the names of the summary files that are wholly generated."""
        files = {at: self._rules_in(at, content) for at, content in walk.ignore_files().items()}
        if vanished := ignore_rules.of_files(self._known.hidden, besides=files):
            self.warnings.append(_RULES_OUTLIVE)
        files |= vanished
        # What is not committed is in no worktree, and still has secrets to keep out.
        for prefix, rules in ignore_rules.of_files(self._known.hidden_in_main, ()).items():
            inherited = ignore_rules.lacking(files[prefix], rules) if prefix in files else rules
            named = [rule._replace(origin=f"{MAIN}'s {rule.origin}") for rule in inherited]
            files[prefix] = named + files.get(prefix, [])
        worktrees = self.repository.checkout.other_tops() if self.repository else []
        excluded = dict.fromkeys(generated, ignore_rules.GENERATED)
        excluded |= _inside(self._workspace, dict.fromkeys(worktrees, ignore_rules.WORKTREE))
        # The outer file has the longer prefix, and the inner one overrides it.
        own = [rule for _, rules in sorted(files.items())[::-1] for rule in rules]
        self.rules = ignore_rules.in_order(
            own,
            excluded | self._known.excluded,
            in_repository=bool(self._git),
            is_untrusted=self._known.is_untrusted,
        )

    def see(self, look: Callable[[Request], Manifest]) -> Manifest:
        """Walk with `look`, and walk again if that showed or hid what it should not have."""
        seen = look(self._request())
        if not (git := self._git):
            return seen
        if exposed := _exposed(seen, self._known.hidden):
            git.once_ignored = sorted({*git.once_ignored, *exposed})
            seen = look(self._request())
        if git.hidden.look_up(hidden_by_git(seen)):
            seen = look(self._request())
        git.agent_folders.update(filter(git_filter.is_agent_folder, seen.listings))
        git.unused_agent_folders = _hidden_as(seen, git_filter.UNUSED)
        git.once_ignored = _hidden_as(seen, git_filter.ONCE_IGNORED)
        if held := sorted(exposed.intersection(git.once_ignored)):
            self.warnings.append(
                f"No longer ignored by git, but hidden until git tracks them: {names.some(held)}."
            )
        return seen

    def _rules_in(self, prefix: str, content: bytes) -> list[Rule]:
        """Return an ignore file's rules, with those that git has taken out of it."""
        rules = ignore_rules.compile_file(content, prefix)
        earlier = ignore_rules.of_files(self._known.hidden, ()).get(prefix, [])
        if not (self.repository and (lost := ignore_rules.lacking(rules, earlier))):
            return rules
        file = Path(self._workspace.path if prefix else self._workspace.outputs_path, IGNORE_FILE)
        is_held = any(rule.origin.endswith(_HELD) for rule in lost)
        if not git_marks.has_checked_out(self.repository, file, content, lately=not is_held):
            return rules
        self.warnings.append(_RULES_HELD)
        return [r._replace(origin=r.origin.removesuffix(_HELD) + _HELD) for r in lost] + rules

    def _request(self) -> Request:
        settings, is_untrusted = self._settings, self._known.is_untrusted
        hides_all = is_untrusted or settings.gitignore == "hide"
        return Request(
            self.rules,
            {},
            *(settings.max_entries, settings.max_depth, settings.walk_seconds),
            settling_ns=walker.SETTLING_NS,
            git=tuple(self._git.view(hides_all=hides_all)) if self._git else None,
            may_unhide=not is_untrusted,
        )


def hidden_by_git(seen: Manifest) -> list[str]:
    return _hidden_as(seen, *git_filter.REASONS)


def _hidden_as(seen: Manifest, *reasons: str) -> list[str]:
    return sorted(path for path, reason in seen.hidden.items() if reason in reasons)


def _exposed(seen: Manifest, last_walk: Mapping[str, Any] | None) -> set[str]:
    """Return the paths that the last walk hid on git's account, and that this one shows."""
    return {
        path
        for path in (last_walk or {}).get("paths", ())
        if (listing := seen.listings.get(tree.parent(path)))
        and tree.name(path) in listing.children
        and not git_filter.is_agent_folder(path)
    }


def _inside(workspace: Workspace, places: Mapping[Path, str]) -> dict[str, str]:
    return {
        str(path.relative_to(workspace.outputs_path)): reason
        for path, reason in places.items()
        if path.is_relative_to(workspace.outputs_path) and not workspace.sandbox
    }
