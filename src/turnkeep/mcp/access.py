"""Which quests an agent may reach. Every tool gets its quest from here."""

from collections.abc import Callable

from turnkeep.errors import InvalidInput
from turnkeep.internals import context_of
from turnkeep.ledger import Ledger
from turnkeep.model import QuestOverview
from turnkeep.quest import Quest


class Access:
    def __init__(self, ledger: Ledger, open_own: Callable[[], Quest]) -> None:
        self._ledger = ledger
        self._open_own = open_own
        self._shared = context_of(ledger).settings.read_visibility_mode == "shared_across_quests"

    def own(self, name: str | None = None) -> Quest:
        """For writing, and for all but summaries and records: never a sibling."""
        quest = self._open_own()
        if name not in (None, quest.name):
            raise InvalidInput(
                f"This tool works only on your own quest, {quest.name}. Leave `quest` out."
            )
        return quest

    def files(self, name: str | None, workspace: str | None) -> Quest:
        quest = self.own(name)
        return quest.in_workspace(workspace) if workspace else quest

    def readable(self, name: str | None) -> Quest:
        """For reading summaries and records: a sibling too, if the ledger shares them."""
        quest = self._open_own()
        if name is None or name == quest.name:
            return quest
        if not self._shared:  # The same answer whether or not it exists.
            raise InvalidInput(
                f"Only your own quest, {quest.name}, is readable. Leave `quest` out, or ask the "
                "operator to set read_visibility_mode to shared_across_quests."
            )
        return self._ledger.quest(name=name)

    def visible(self) -> list[QuestOverview]:
        return self._ledger.quests() if self._shared else [self.own().status()]
