"""The summary on disk: which file it is, which part of it is ours, and how that is replaced."""

import os
import re
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from turnkeep.journal import markdown, repository
from turnkeep.sandboxes import walker
from turnkeep.units import MIB

NAME = "SUMMARY.md"
FALLBACK_NAME = "SUMMARY.turnkeep.md"
OWN_FOLDER = ".turnkeep"

_MAX_BYTES = 4 * MIB
_BEGIN = re.compile(
    rb"(?:^|(?<=\A\xef\xbb\xbf))<!-- turnkeep:begin quest=(\w+) seq=(\d{1,19}) -->", re.MULTILINE
)
_END = re.compile(rb"^<!-- turnkeep:end seq=\d+ -->(?:\r?\n)?", re.MULTILINE)
_REASON = re.compile(rb"^Refresh reason: (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Marked:
    """A file that has a generated part. The text around that is someone's, and is kept as bytes."""

    before: bytes = b""
    after: bytes = b""
    quest_id: str = ""
    seq: int = -1
    mode: int | None = None
    reason: str = ""


@dataclass(frozen=True)
class Target:
    path: Path
    # Why it is not SUMMARY.md.
    note: str | None = None


def wrap(body: str, quest_id: str, seq: int) -> str:
    begin = f"<!-- turnkeep:begin quest={quest_id} seq={seq} -->"
    return f"{begin}\n{body}\n<!-- turnkeep:end seq={seq} -->\n"


def read(path: Path) -> Marked | None:
    """None unless `path` is a regular file with both markers."""
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with closing(walker.OpenFile(None, str(path))) as file:
            mode, size = file.stat[:2]
            content = file.read(size) if size <= _MAX_BYTES else b""
    except OSError:
        return None
    if (begin := _BEGIN.search(content)) and (end := _END.search(content, begin.end())):
        before, after = content[: begin.start()], content[end.end() :]
        line = _REASON.search(content, begin.end(), end.start())
        reason = markdown.plain(line[1].decode(errors="replace")) if line else ""
        return Marked(before, after, begin[1].decode(), int(begin[2]), mode & 0o777, reason)
    return None


def generated_names(folder: Path) -> list[str]:
    """The names in `folder` that are not outputs, the usual one first."""
    return [name for name in (NAME, FALLBACK_NAME) if not _is_someones(folder / name)]


def target(root: Path) -> Target:
    """Where the live summary goes."""
    reason = obstacle(root / NAME)
    return Target(root / (FALLBACK_NAME if reason else NAME), reason)


def obstacle(path: Path) -> str | None:
    """Why `path` may not be written automatically."""
    if _is_someones(path):
        return f"{path.name} is not turnkeep's"
    # Rewriting a tracked file would leave the checkout dirty, and block `git switch`.
    if (checkout := repository.checkout_of(path.parent)) and checkout.tracks(path):
        return f"git tracks {path.name}"
    return None


def hide_from_git(root: Path) -> None:
    if checkout := repository.checkout_of(root):
        checkout.exclude(root, [*generated_names(root), f"{OWN_FOLDER}/", ".turnkeep-*.tmp"])


def write(path: Path, generated: str, home: Path) -> None:
    """Replace the generated part, so that a reader sees either the old file or the new."""
    old = read(path) or Marked()
    # One name for all who take the lock in `home`, so that each clears up after one that died.
    temporary = path.with_name(f".turnkeep-{zlib.crc32(bytes(home)):08x}.tmp")
    temporary.unlink(missing_ok=True)
    try:
        with temporary.open("xb") as file:
            file.write(old.before + generated.encode() + old.after)
            if old.mode is not None:
                os.fchmod(file.fileno(), old.mode)
            if (
                old.before or old.after
            ):  # Our part can be made again after a power cut; theirs can't.
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def retire(path: Path, generated: str, home: Path) -> None:
    """Leave no stale summary at `path`: remove it or, if someone wrote in it, keep it current."""
    if (old := read(path)) and not obstacle(path):
        if old.before.strip() or old.after.strip():
            write(path, generated, home)
        else:
            path.unlink()


def step_aside(root: Path) -> None:
    if read(root / NAME) and not os.path.lexists(root / FALLBACK_NAME):
        (root / NAME).rename(root / FALLBACK_NAME)


def _is_someones(path: Path) -> bool:
    return os.path.lexists(path) and read(path) is None
