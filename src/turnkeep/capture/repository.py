"""The git repository around a workspace, as one capture sees it.

Nearly every capture finds that git has done nothing, so what takes libgit2 to find out is kept with
the workspace, and is looked up again only when it may have changed.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from turnkeep.context import Context
from turnkeep.model import names
from turnkeep.model.quests import Workspace
from turnkeep.workspaces import git_facts, helper_process, summary_file
from turnkeep.workspaces.git_facts import Checkout, GitUnreadable, Position
from turnkeep.workspaces.git_filter import GitView
from turnkeep.workspaces.git_ignores import GitIgnores

if TYPE_CHECKING:
    from turnkeep.workspaces.git_objects import GitObjects

# turnkeep excludes its summary from git, which says nothing of the text that people write in it.
_SUMMARY_LINES = rf"(?m)^/(?:.*/)?(?:{'|'.join(map(re.escape, summary_file.NAMES))})$"


class Repository:
    """Paths are relative to the outputs. A failure to read git is only added to `warnings`."""

    def __init__(
        self, ctx: Context, checkout: Checkout, outputs: Path, stored: Mapping[str, Any]
    ) -> None:
        self.checkout = checkout
        self.prefix = "".join(f"{part}/" for part in outputs.relative_to(checkout.top).parts)
        self.warnings: list[str] = []
        self.is_replaced = is_replaced(checkout, stored)
        stored = {} if self.is_replaced else stored
        self.previous = Position(*stored["position"]) if stored.get("position") else None
        self.position: Position | None = None
        with self.tolerating():
            self.position = checkout.position()
        self._settings = _read_settings(checkout, stored.get("settings"))
        _, users_own, ignore_case = self._settings
        info_exclude = git_facts.read_text(checkout.common_dir / "info/exclude")
        self._excludes = [
            git_facts.read_text(os.path.realpath(users_own)),
            re.sub(_SUMMARY_LINES, "", info_exclude),
        ]
        read = partial(helper_process.read_small_file, seconds=ctx.settings.walk_seconds)
        self.ignores = GitIgnores(str(checkout.top), self._excludes, ignore_case, read)
        self._outer_digest = self.ignores.digest(self.prefix) if self.prefix else ""
        # A folder that git ignores as a whole is treated like one outside any repository.
        self.holds_outputs = not self.ignores.ignores_folder(self.prefix)
        self.hidden = _Tracked(self, stored.get("hidden"))
        self.ignored = _Tracked(self, stored.get("ignored"))
        # Once visible, these stay so. Otherwise deleting the last file in one would hide it.
        self.agent_folders = set(stored.get("agent_folders", ()))
        self.unused_agent_folders: list[str] = []
        # These stay hidden, since a lost line of a `.gitignore` must not give a secret away.
        self.once_ignored: list[str] = stored.get("once_ignored", [])

    @classmethod
    def around(
        cls, ctx: Context, workspace: Workspace, stored: Mapping[str, Any] | None = None
    ) -> "Repository | None":
        if workspace.host != ctx.host or not (top := git_facts.top_of(Path(workspace.path))):
            return None
        # A repository that has become unreadable must not change what is hidden.
        checkout = git_facts.checkout_at(top, damaged_too=bool(stored))
        return cls(ctx, checkout, Path(workspace.outputs_path), stored or {}) if checkout else None

    def view(self, *, hides_all: bool) -> GitView:
        place = str(self.checkout.top), self.prefix, self._excludes, self._settings[2]
        kept = [*self.hidden.files(), *sorted(self.agent_folders)]
        return GitView(*place, hides_all, kept, self.once_ignored, self._outer_digest)

    @contextmanager
    def objects(self) -> Iterator["GitObjects"]:
        """Open the repository. If it can't be read, the block ends there with a warning."""
        from turnkeep.workspaces import git_objects

        with self.tolerating(), git_objects.opened(self.checkout) as objects:
            yield objects

    @contextmanager
    def tolerating(self) -> Iterator[None]:
        try:
            yield
        except GitUnreadable as error:
            self.warnings = self.warnings or [
                "The git repository can't be read, so changes that git made may count as the "
                f"turn's own: {names.one_line(str(error), 200).rstrip('.')}."
            ]

    def to_json(self) -> dict[str, Any]:
        return {
            "position": self.position,
            "settings": self._settings,
            "hidden": self.hidden.to_json(),
            "ignored": self.ignored.to_json(),
            "agent_folders": sorted(self.agent_folders),
            "unused_agent_folders": self.unused_agent_folders,
            "once_ignored": self.once_ignored,
            "birth": self.checkout.birth(),
        }


def is_replaced(checkout: Checkout, stored: Mapping[str, Any] | None) -> bool:
    """Return whether the worktree of the last walk was removed, and another added in its place."""
    then = stored.get("birth") if stored else None
    return bool(then and checkout.birth() not in (None, then))


class _Tracked:
    """Remembers which files git tracks at or under some paths, until files are added or removed."""

    def __init__(self, repository: Repository, stored: Any) -> None:
        self._repository = repository
        self._version: object = stored[0] if stored else None
        self._found: dict[str, list[str]] = stored[1] if stored else {}

    def files(self) -> list[str]:
        return sorted({file for files in self._found.values() for file in files})

    def look_up(self, paths: Collection[str]) -> bool:
        """Make `files` cover these paths too. Return whether that changed it."""
        repository, before = self._repository, self.files()
        prefix, position = repository.prefix, repository.position
        version = [position and position.commit, repository.checkout.index_entries()]
        known = self._found if version == self._version else {}
        with_files = {path for path, files in self._found.items() if files}
        if unknown := (with_files | set(paths)) - known.keys():
            with repository.objects() as objects:
                found = objects.tracked(prefix + path for path in unknown)
                self._version = version
                self._found = known | {
                    path: [file.removeprefix(prefix) for file in found[prefix + path]]
                    for path in unknown
                }
        return self.files() != before

    def to_json(self) -> list[Any]:
        return [self._version, self._found]


def _read_settings(checkout: Checkout, stored: list[Any] | None) -> list[Any]:
    """Return the config files' stat data, `core.excludesFile` and `core.ignoreCase`."""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    files = [folder / "config", Path(os.path.expanduser("~/.gitconfig"))]
    if only := os.environ.get("GIT_CONFIG_GLOBAL"):
        files = [Path(only)]
    files.append(checkout.common_dir / "config")
    stamps = list(map(git_facts.stamp, files))
    if stored and stored[0] == stamps:
        return stored
    from turnkeep.workspaces.git_objects import setting

    users_own = os.path.expanduser(setting(files, "core.excludesfile") or folder / "ignore")
    ignore_case = (setting(files, "core.ignorecase") or "").lower() in ("true", "yes", "on", "1")
    return [stamps, str(checkout.top / users_own), ignore_case]
