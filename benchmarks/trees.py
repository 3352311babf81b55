"""Seeded input: files of word-like text, which compresses about as prose does."""

import os
import random
import shutil
import string
import time
from itertools import accumulate, count

FILES = int(os.environ.get("BENCH_FILES", 100_000))
FILES_PER_FOLDER = 100


def folder_of(number):
    folder_number = number // FILES_PER_FOLDER
    return f"part-{folder_number // 25:02}/set-{folder_number:04}"


class Writer:
    def __init__(self):
        self.random = random.Random(1)
        lengths = (self.random.randint(2, 9) for _ in range(5000))
        self._words = ["".join(self.random.choices(string.ascii_lowercase, k=k)) for k in lengths]
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def text(self):
        """About 4 KB."""
        words = self.random.randint(500, 740)
        return " ".join(self.random.choices(self._words, cum_weights=self._zipf, k=words)) + "\n"

    def tree(self, root, files=FILES, folder_of=folder_of):
        paths = []
        for number in range(files):
            folder = root / folder_of(number)
            if number % FILES_PER_FOLDER == 0:
                folder.mkdir(parents=True, exist_ok=True)
            paths.append(folder / f"file-{number:06}.txt")
            paths[-1].write_text(self.text())
        settle()
        return paths

    def change(self, paths, files):
        for path in self.random.sample(paths, files):
            path.write_text(self.text())


class QuickWriter(Writer):
    """Cuts each file from one long text, as choosing the words for a million takes minutes."""

    def __init__(self, sizes=(3200, 4800)):
        super().__init__()
        self._sizes = sizes
        self._long = "".join(Writer.text(self) for _ in range(5000))
        self._numbers = count()

    def text(self):
        start = self.random.randrange(len(self._long) - 5000)
        cut = self._long[start : start + self.random.randint(*self._sizes)]
        return f"{next(self._numbers)} {cut}\n"


def real(root):
    """Copy the source tree that BENCH_TREE names, and return the files that a turn may change."""
    left_out = shutil.ignore_patterns(".*")  # Git and turnkeep then see the same files.
    shutil.copytree(os.environ["BENCH_TREE"], root, symlinks=True, ignore=left_out)
    settle()
    return sorted(path for path in root.rglob("*.[ch]") if not path.is_symlink())


def settle():
    """Let writes reach the disk, and age past the time in which neither tool trusts stat data."""
    os.sync()
    time.sleep(2.5)


def warm(paths):
    """Bring files into the page cache, so that both tools start alike."""
    for path in paths:
        path.read_bytes()
