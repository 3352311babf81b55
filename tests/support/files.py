"""Making trees, and reading results in a form that compares well."""

import ctypes
import os
import random
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from tests.support.programs import missing
from turnkeep.workspaces import helper_process

ODD_NAMES = [
    "報告書.md",
    "📈 chart.png",
    'it\'s "quoted".txt',
    "line\nbreak",
    "-rf",
    "back\\x41slash",
    "50%25.md",
    "tab\tand \x1b[31mred",
    *([os.fsdecode(b"latin-\xe9\xff.txt")] if sys.platform == "linux" else []),
]


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def turn_writing(quest, files, **options):
    with quest.turn(**options) as turn:
        write(quest.outputs, files)
    return turn


def story(quest):
    """Each turn's kind, outcome and changes, oldest first."""
    return [(turn.kind, turn.outcome, changes(turn)) for turn in quest.turns()[::-1]]


def changes(turn):
    return {change.path: change.change for change in turn.changes}


def versions(quest):
    return {artifact.path: artifact.version for artifact in quest.artifacts()}


def artifact(quest, path):
    return next(each for each in quest.artifacts(deleted=True) if each.path == path)


@contextmanager
def unreadable(*paths):
    """Take away all rights to `paths`, and root's power to read them anyway."""
    modes = {path: path.stat().st_mode for path in paths}
    for path in paths:
        path.chmod(0)
    try:
        with ordinary_rights():
            yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


@contextmanager
def ordinary_rights():
    """Have the kernel check the file access of this thread and its helpers as any user's."""
    if os.geteuid() != 0:
        yield
        return
    if sys.platform != "linux":
        missing("Run the tests as a user other than root.")
    libc = ctypes.CDLL(None)
    header, sets = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, sets) == 0
    effective = sets[0]
    sets[0] &= ~0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
    assert libc.capset(header, sets) == 0
    command = [
        "setpriv",
        "--bounding-set=-dac_override,-dac_read_search",
        *helper_process._command(),
    ]
    helper_process.end_idle()
    try:
        with mock.patch.object(helper_process, "_command", return_value=command):
            yield
    finally:
        helper_process.end_idle()
        sets[0] = effective
        libc.capset(header, sets)


FOLDER = ("folder", None)


def tree_of(root):
    """Each path under `root` with its kind and content, less the generated summary."""

    def node(path):
        if path.is_symlink():
            return "link", os.fsencode(os.readlink(path))
        if path.is_dir():
            return FOLDER
        return "script" if path.stat().st_mode & 0o100 else "file", path.read_bytes()

    paths = (Path(at, name) for at, folders, files in os.walk(root) for name in folders + files)
    return {str(p.relative_to(root)): node(p) for p in paths if p != root / "SUMMARY.md"}


def packs(home):
    return sorted(home.glob("objects/*/*.pack"))


def stored_bytes(home):
    return sum(pack.stat().st_size for pack in packs(home))


def noise(seed, size=10_000):
    return random.Random(seed).randbytes(size)


def copy_ledger(file, home):
    home.mkdir(mode=0o700, exist_ok=True)
    if not (home / file.name).exists():
        shutil.copy(file, home)
