"""The git checkout around a folder. Read from its files where possible: every refresh asks."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from turnkeep.journal import git


@dataclass(frozen=True)
class Checkout:
    top: Path
    git_dir: Path
    # The folder that all of a repository's worktrees share.
    common_dir: Path

    def tracks(self, file: Path) -> bool:
        try:
            index = (self.git_dir / "index").stat()
        except FileNotFoundError:
            return False
        return _tracks(file, (index.st_ino, index.st_size, index.st_ctime_ns))


def checkout_of(folder: Path) -> Checkout | None:
    for top in (folder, *folder.parents):
        git_dir = top / ".git"
        if os.path.isfile(git_dir):
            git_dir = (top / _text(git_dir).removeprefix("gitdir: ")).resolve()
        if os.path.isfile(git_dir / "HEAD"):
            shared = git_dir / "commondir"
            common_dir = (git_dir / _text(shared)).resolve() if shared.is_file() else git_dir
            return Checkout(top, git_dir, common_dir)
    return None


@lru_cache(maxsize=256)
def _tracks(file: Path, index_version: object) -> bool:
    try:
        return bool(git.run(file.parent, "ls-files", "--", file.name))
    except git.GitFailed:
        return False  # No git that works here, so none that the file could get in the way of.


def _text(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).rstrip("\r\n")
