"""The identity file in a repository's `.git`, by which a quest's folder is known at a new path.

A move or a copy of the folder carries the file along, and a clone never does. The file is signed
with the ledger's id, so nobody can write one from a quest's id, which a committed summary shows.
"""

import hmac
import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR
from typing import NamedTuple

from turnkeep.workspaces import git_facts

_MAX_BYTES = 200


class Identity(NamedTuple):
    quest_id: str
    # Whether this is the very `.git` that the file was written in. A copy has another inode.
    is_original: bool


class IdentityFile(NamedTuple):
    """The place for the identity of the quest whose root is `top / inside`."""

    ledger_id: str
    top: Path
    inside: Path
    git_inode: int

    @classmethod
    def of(cls, ledger_id: str, root: Path) -> "IdentityFile | None":
        """Return None unless the repository has a real `.git`: a file or link may lead anywhere."""
        if top := git_facts.top_of(root):
            with suppress(OSError):
                if S_ISDIR((stat := os.lstat(top / ".git")).st_mode):
                    return cls(ledger_id, top, root.relative_to(top), stat.st_ino)
        return None

    @property
    def path(self) -> Path:
        return self.top / ".git" / f"turnkeep-{self._signature(f'/{self.inside}')[:16]}.id"

    def read(self) -> Identity | None:
        match git_facts.read_text(self.path, size=_MAX_BYTES).split():
            case [quest_id, signature, inode] if signature == self._signature(quest_id):
                return Identity(quest_id, inode == str(self.git_inode))
        return None

    def write(self, quest_id: str) -> None:
        """A repository that can't be written to goes without, and is known by its summary."""
        temporary = self.path.with_suffix(f".{os.urandom(4).hex()}.tmp")
        try:
            with temporary.open("x") as file:
                file.write(f"{quest_id} {self._signature(quest_id)} {self.git_inode}\n")
            temporary.replace(self.path)
        except OSError:
            with suppress(OSError):
                temporary.unlink()

    def _signature(self, text: str) -> str:
        return hmac.new(self.ledger_id.encode(), os.fsencode(text), "sha256").hexdigest()


def read(ledger_id: str, root: Path) -> Identity | None:
    file = IdentityFile.of(ledger_id, root)
    return file.read() if file else None


def write(ledger_id: str, root: Path, quest_id: str) -> None:
    if file := IdentityFile.of(ledger_id, root):
        file.write(quest_id)


def find_original(file: IdentityFile, quest_id: str, old_root: Path) -> Path | None:
    """Look for the quest's own folder under another name, beside `old_root` or beside `file`."""
    old_top = Path(*old_root.parts[: len(old_root.parts) - len(file.inside.parts)])
    for parent in {old_top.parent, file.top.parent}:
        with suppress(OSError), os.scandir(parent) as entries:
            for entry in entries:
                root = Path(entry.path) / file.inside
                if (
                    entry.is_dir(follow_symlinks=False)
                    and os.path.exists(f"{entry.path}/.git/{file.path.name}")
                    and read(file.ledger_id, root) == Identity(quest_id, is_original=True)
                    and root.is_dir()
                ):
                    return root
    return None
