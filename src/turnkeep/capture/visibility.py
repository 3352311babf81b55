"""What a workspace's walks hide: its rules, and what git has to say."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turnkeep.capture import ignore_rules
from turnkeep.capture.manifest import Manifest
from turnkeep.capture.repository import Repository
from turnkeep.context import Context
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
    forgotten = content_references.forgotten_paths(tx, workspace.quest_id)
    excluded = _inside(workspace, places) | dict.fromkeys(forgotten, ignore_rules.FORGOTTEN)
    hidden, git = workspaces.last_walk(tx, workspace.id)
    in_main = workspaces.rules(tx, every[0].id) if workspace.name != MAIN else None
    is_untrusted = bool(quests.get(tx, workspace.quest_id).automatic)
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
        files = {
            prefix: ignore_rules.compile_file(content, prefix)
            for prefix, content in walk.ignore_files().items()
        }
        if vanished := ignore_rules.of_files(self._known.hidden, besides=files):
            self.warnings.append(_RULES_OUTLIVE)
        files |= vanished
        # A file that git does not track is in no worktree, and still has secrets to keep out.
        for prefix, rules in ignore_rules.of_files(self._known.hidden_in_main, files).items():
            files[prefix] = [rule._replace(origin=f"{MAIN}'s {rule.origin}") for rule in rules]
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
        """Walk with `look`. Walk again if that hid a file which git turns out to track."""
        seen = look(self._request())
        if self._git:
            if self._git.hidden.look_up(hidden_by_git(seen)):
                seen = look(self._request())
            self._git.agent_folders.update(filter(git_filter.is_agent_folder, seen.listings))
        return seen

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
    reasons = (git_filter.IGNORED, git_filter.PRIVATE)
    return [path for path, reason in seen.hidden.items() if reason in reasons]


def _inside(workspace: Workspace, places: Mapping[Path, str]) -> dict[str, str]:
    return {
        str(path.relative_to(workspace.outputs_path)): reason
        for path, reason in places.items()
        if path.is_relative_to(workspace.outputs_path) and not workspace.sandbox
    }
