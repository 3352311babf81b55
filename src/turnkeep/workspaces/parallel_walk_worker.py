"""The second process of a large walk. It goes through the same tree from the other end.

For each folder in and under which it finds nothing to report, it writes the number of entries, a
space, the path and a NUL. Once its parent is gone, that write ends it.
"""

import marshal
import os
import sys

from turnkeep.workspaces import walker
from turnkeep.workspaces.git_filter import GitGuide


def run_worker() -> None:
    """Run the worker process. If its parent dies, its next write fails and ends it."""
    rules, *rest = marshal.loads(sys.stdin.buffer.read())
    request = walker.Request._make([[walker.Rule(*rule) for rule in rules], *rest])
    # Open it again, since an inherited descriptor shares its listing position with the parent.
    root = walker.open_folder(".", int(sys.argv[2]))
    worker = _Reporter()
    for _ in walker.walk(root, request, worker):
        worker.frames += 1


class _Reporter(GitGuide):
    backwards = True

    def __init__(self) -> None:
        self.frames = 0
        self._frames_before: dict[str, int] = {}

    def entering(self, path: str, fd: int) -> None:
        self._frames_before[path] = self.frames

    def walked(self, path: str, found: walker.Walked) -> None:
        if self._frames_before.pop(path) == self.frames:
            sys.stdout.buffer.write(b"%d %b\0" % (found.entries, os.fsencode(path)))
            sys.stdout.buffer.flush()
