"""Setting writers to work on one ledger, killing one, and checking all. Again and again."""

import random
import time
from collections import Counter, deque
from contextlib import closing

from tests.support.files import packs, write
from tests.torture.promises import Promises
from tests.torture.writers import KINDS, Job, Writer, outputs_of
from turnkeep import Ledger

WRITERS = 3
# How often a bystander repeats each kind, to be busy for about as long.
TIMES = {"capture": 1, "record": 2, "restore": 1, "gc": 4}
UNTIL_KILLED = 10**6
# Kills of a second writer, as it finds what the first left.
AFTERSHOCKS = "aftershocks"


def torture(folder, database_url, kills, seed):
    """Returns how many kills fell where. Only those inside an operation count towards `kills`.

    The seed fixes the work and the delays. How the processes interleave is up to the machine.
    """
    settings = {
        "home": folder / "ledger",
        "database_url": database_url,
        "min_free_bytes": 0,
        "wait_seconds": 30,
    }
    with Ledger(**settings) as ledger, closing(_Run(ledger, settings, folder, seed)) as run:
        while (done := sum(run.tally[kind] for kind in KINDS)) < kills:
            run.check(run.kill_one(KINDS[done % len(KINDS)]))
        run.check_at_the_end()
    return run.tally


class _Run:
    def __init__(self, ledger, settings, folder, seed):
        self.tally = Counter()
        self._ledger, self._settings, self._chance = ledger, settings, random.Random(seed)
        self._seconds = {kind: deque([0.1], maxlen=20) for kind in KINDS}
        self._quests = {name: self._new_quest(folder, name) for name in ("one", "two")}
        self._writers = [self._new_writer() for _ in range(WRITERS)]

    def close(self):
        for writer in self._writers:
            writer.close()

    def kill_one(self, kind):
        """Returns the quest that it was at work on."""
        chance = self._chance
        victim, rival, third = self._writers = chance.sample(self._writers, WRITERS)
        here = chance.choice(list(self._quests))
        if chance.random() < 0.3:
            self._quests[here].edit_by_hand(chance.randbytes(20))
        rival_kind, twice = chance.choice(KINDS), chance.random() < 0.1
        victim.start(self._job(kind, here, UNTIL_KILLED))
        if not twice:
            rival.start(self._job(rival_kind, here, TIMES[rival_kind]))
        third_kind, there = chance.choice(KINDS), chance.choice(list(self._quests))
        third.start(self._job(third_kind, there, chance.randint(0, 1)))

        dead = [victim]
        self._kill_inside(victim, kind)
        self.tally[victim.doing] += 1
        if twice:
            dead.append(rival)
            rival.start(self._job(rival_kind, here, UNTIL_KILLED))
            self._kill_inside(rival, rival_kind)
            self.tally[AFTERSHOCKS] += 1
        for writer in self._writers:
            writer.rest()
        for writer in self._writers:
            self._hear(writer)
        for writer in dead:
            writer.close()
            self._writers[self._writers.index(writer)] = self._new_writer()
        return here

    def check(self, *struck):
        verified = self._ledger.verify()
        assert verified.sound, verified
        for promises in self._quests.values():
            promises.check_what_was_acknowledged()
        for name in struck:
            self._quests[name].check_that_one_sync_converges()

    def check_at_the_end(self):
        """All bytes are read once more, and what the kills leaked is given back."""
        self._ledger.gc()
        for promises in self._quests.values():
            promises.forget_what_was_read()
        self.check(*self._quests)
        for promises in self._quests.values():
            self._ledger.remove(promises.quest.name)
        self._ledger.gc()
        assert packs(self._settings["home"]) == [], "packs outlast every quest"

    def _kill_inside(self, writer, kind):
        """Only time in the operation counts, so that all moments of it are about as likely."""
        usual = sum(self._seconds[kind]) / len(self._seconds[kind])
        left, give_up = self._chance.uniform(0, 1.2 * usual), time.monotonic() + 60
        while (left > 0 or writer.doing != kind) and not writer.has_stopped:
            began = time.monotonic()
            assert began < give_up, f"a writer never got to its {kind}"
            time.sleep(0.002)
            left -= (time.monotonic() - began) * (writer.doing == kind)
        writer.kill()

    def _hear(self, writer):
        for what, *details in writer.reports():
            assert what != "fault", details[0]
            if what == "took":
                self._seconds[details[0]].append(details[1])
            else:
                getattr(self._quests[details[0]], what)(*details[1:])
                self.tally[f"acknowledged {what}s"] += 1

    def _job(self, kind, name, times):
        return Job(kind, name, times, self._chance.random(), self._quests[name].latest(3))

    def _new_writer(self):
        return Writer(self._settings, self._chance.random())

    def _new_quest(self, folder, name):
        (folder / name).mkdir(parents=True)
        promises = Promises(quest := self._ledger.quest(folder / name), folder / "exported")
        for content in "12":
            with quest.turn(content) as turn:
                write(quest.outputs, {"first": content, "c/first": content})
            promises.turn(turn.index, content, outputs_of(quest.outputs))
        return promises
