"""Waking this process's followers after a commit. Followers poll too, so a miss costs only time."""

import threading
from collections import Counter


class Announcer:
    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._announcements: Counter[str] = Counter()

    def announce(self, quest_id: str) -> None:
        with self._condition:
            self._announcements[quest_id] += 1
            self._condition.notify_all()

    def mark(self, quest_id: str) -> int:
        """Take this before reading the feed, and hand it to `wait` if nothing was there."""
        return self._announcements[quest_id]

    def wait(self, quest_id: str, mark: int, seconds: float) -> None:
        with self._condition:
            self._condition.wait_for(lambda: self.mark(quest_id) != mark, seconds)
