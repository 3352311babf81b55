"""Seeded input: files of word-like text, which compresses about as prose does."""

import os
import random
import string
import time
from itertools import accumulate

FILES = int(os.environ.get("BENCH_FILES", 100_000))
FILES_PER_FOLDER = 100


class Writer:
    def __init__(self):
        self.random = random.Random(1)
        lengths = (self.random.randint(2, 9) for _ in range(5000))
        self._words = ["".join(self.random.choices(string.ascii_lowercase, k=k)) for k in lengths]
        self._zipf = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def text(self):
        """About 4 KB."""
        count = self.random.randint(500, 740)
        return " ".join(self.random.choices(self._words, cum_weights=self._zipf, k=count)) + "\n"

    def tree(self, root, files=FILES):
        paths = []
        for number in range(files):
            folder_number = number // FILES_PER_FOLDER
            folder = root / f"part-{folder_number // 25:02}" / f"set-{folder_number:04}"
            if number % FILES_PER_FOLDER == 0:
                folder.mkdir(parents=True)
            paths.append(folder / f"file-{number:06}.txt")
            paths[-1].write_text(self.text())
        settle()
        return paths

    def change(self, paths, count):
        for path in self.random.sample(paths, count):
            path.write_text(self.text())


def settle():
    """Let writes reach the disk, and age past the time in which neither tool trusts stat data."""
    os.sync()
    time.sleep(2.5)


def warm(paths):
    """Bring files into the page cache, so that both tools start alike."""
    for path in paths:
        path.read_bytes()
