"""The git checkout around a folder. Its files are read directly, since running git is slow."""

import fcntl
import os
import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from turnkeep.errors import TurnkeepError
from turnkeep.model.quests import Workspace
from turnkeep.workspaces import git_commands
from turnkeep.workspaces.walker import OpenFile


@dataclass(frozen=True)
class Checkout:
    top: Path
    git_dir: Path
    # The folder that all of a repository's worktrees share.
    common_dir: Path

    def branch(self) -> str | None:
        """Return the current branch, or None if HEAD is detached."""
        head = _text(self.git_dir / "HEAD")
        if head == "ref: refs/heads/.invalid":  # The refs are in a reftable, which only git reads.
            return git_commands.current_branch(self.top)
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else None

    def is_linked(self) -> bool:
        """Return whether this is a linked worktree, and its repository confirms that."""
        return self.git_dir != self.common_dir and _top_of(self.git_dir) == self.top

    def main_top(self) -> Path:
        """Return the repository's main checkout. For a bare repository, this is its own folder."""
        return self.common_dir.parent if self.common_dir.name == ".git" else self.common_dir

    def other_tops(self) -> list[Path]:
        linked = map(_top_of, sorted(self.common_dir.glob("worktrees/*")))
        main = [self.common_dir.parent] if self.common_dir.name == ".git" else []
        return [top for top in (*main, *linked) if top != self.top]

    def tracks(self, file: Path) -> bool:
        try:
            index = (self.git_dir / "index").stat()
            return _tracks(file, (index.st_ino, index.st_size, index.st_ctime_ns))
        except (OSError, TurnkeepError):
            return False  # Without a working git, the file can't get in git's way.

    def exclude(self, root: Path, names: Iterable[str]) -> None:
        """Hide `names` in `root` from `git status`, with a marked block in info/exclude."""
        inside = "".join(f"/{part}" for part in root.relative_to(self.top).parts)
        prefix = re.sub(r"[\\*?\[]", r"\\\g<0>", inside).replace("\n", "?") + "/"
        begin, end = f"# turnkeep: begin {prefix}\n", f"# turnkeep: end {prefix}\n"
        block = begin + "".join(f"{prefix}{name}\n" for name in names) + end
        file = self.common_dir / "info" / "exclude"
        if block in f"{_text(file)}\n":
            return
        file.parent.mkdir(exist_ok=True)
        flags = os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW
        with open(os.open(file, flags, 0o666), "r+b") as opened:
            fcntl.flock(opened, fcntl.LOCK_EX)  # Other quests may be in this repository too.
            before, _, rest = os.fsdecode(opened.read()).partition(begin)
            after = rest.partition(end)[2] if end in rest else rest
            opened.seek(0)
            opened.write(os.fsencode((before and before.removesuffix("\n") + "\n") + block + after))
            opened.truncate()


def checkout_of(folder: Path) -> Checkout | None:
    # This uses strings, since it runs several times in every refresh and pathlib is slow.
    top = str(folder)
    while not os.path.lexists(git_dir := os.path.join(top, ".git")):
        if top == (top := os.path.dirname(top)):
            return None
    if not os.path.isdir(git_dir):
        git_dir = os.path.realpath(os.path.join(top, _text(git_dir).removeprefix("gitdir: ")))
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    common_dir = os.path.normpath(os.path.join(git_dir, _text(os.path.join(git_dir, "commondir"))))
    return Checkout(Path(top), Path(git_dir), Path(common_dir))


def branch_of(host: str, workspace: Workspace) -> str | None:
    """Return the branch that a workspace has checked out, if it is on this host and has one."""
    if workspace.host != host or not os.path.isdir(workspace.path):
        return None
    checkout = checkout_of(Path(workspace.path))
    return checkout.branch() if checkout else None


@lru_cache(maxsize=256)
def _tracks(file: Path, index_version: object) -> bool:
    return git_commands.tracks(file)


def _top_of(git_dir: Path) -> Path:
    return Path(os.path.realpath(git_dir / _text(git_dir / "gitdir"))).parent


def _text(file: Path | str) -> str:
    """Read one of git's small files, or return "" if it can't be read."""
    try:
        with closing(OpenFile(None, str(file))) as opened:
            return os.fsdecode(opened.read(2**24)).removesuffix("\n").replace("\0", "")
    except OSError:
        return ""
