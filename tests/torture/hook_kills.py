"""Killing or suspending the resident process at a random moment of a hook. Again and again."""

import json
import random
import signal
import time
from collections import Counter

from tests.support import resident
from tests.support.files import write
from tests.support.programs import wait_for
from tests.torture.promises import Promises
from tests.torture.writers import outputs_of
from turnkeep import Ledger

# The resident process says when a hook's work begins, so that the blow can be timed from then.
_ANNOUNCE = """
from turnkeep.service.resident import ResidentLedger
receive = ResidentLedger.receive_hook
ResidentLedger.receive_hook = lambda *given: (os.write(1, b"begun\\n"), receive(*given))
"""


def torture(folder, database_url, blows, seed):
    """Return how many blows fell where. Each falls before the hook has had its answer."""
    chance, tally = random.Random(seed), Counter()
    home, root = folder / "ledger", folder / "hooked"
    root.mkdir(parents=True)
    settings = {"database_url": database_url, "min_free_bytes": "0", "daemon": "true"}
    variables = {f"TURNKEEP_{key.upper()}": value for key, value in settings.items()}
    with Ledger(home, **settings) as ledger:
        promises = Promises(ledger.quest(root), folder / "exported")
        promises.quest.sync()
        while tally.total() < blows:
            with resident.running(home, _ANNOUNCE, **variables) as process:
                agent = _Agent(promises, home, variables, process, chance)
                agent.take_turn()
                number = chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGSTOP])
                event = chance.choice(["UserPromptSubmit", "Stop"])
                agent.take_turn(event, number)
                tally[f"{number.name} in the hook {event}"] += agent.was_struck_in_time
            assert ledger.verify().sound
            promises.check_what_was_acknowledged()
            promises.check_that_one_sync_converges()
    assert not (home / "hooks.log").exists(), (home / "hooks.log").read_text()
    return tally


class _Agent:
    def __init__(self, promises, home, variables, process, chance):
        self._promises, self._process, self._chance = promises, process, chance
        self._home, self._variables = home, variables
        self._usual_seconds = {}
        self.was_struck_in_time = False

    def take_turn(self, struck_in=None, number=None):
        quest, chance = self._promises.quest, self._chance
        prompt, before = chance.randbytes(8).hex(), quest.status().turn_count
        fields = {"prompt": prompt, "stop_hook_active": chance.random() < 0.5}
        fields |= {"prompt_id": prompt} if chance.random() < 0.5 else {}
        for event in ("UserPromptSubmit", "Stop"):
            self._hook(event, fields, number if event == struck_in else None)
            if event != "Stop":
                paths = (f"{chance.choice('ab')}/{chance.randrange(9)}" for _ in range(5))
                write(quest.outputs, {path: chance.randbytes(50) for path in paths})
        assert quest.status().turn_count == before + 1, "a turn was not recorded exactly once"
        self._promises.turn(before + 1, prompt, outputs_of(quest.outputs))

    def _hook(self, event, fields, number):
        root, process = self._promises.quest.outputs, self._process
        payload = json.dumps({"hook_event_name": event, "session_id": "s", **fields}).encode()
        arguments = ["hook", "claude", "--home", self._home]
        begun = resident.served(process).count("begun")
        with resident.fork_that_starts_none(
            arguments, root, self._variables, input=payload
        ) as hook:
            if number or event not in self._usual_seconds:
                wait_for(lambda: resident.served(process).count("begun") > begun, pause=0.001)
            began = time.monotonic()
            if number:
                time.sleep(self._chance.random() ** 2 * self._usual_seconds[event])
                process.send_signal(number)
                self.was_struck_in_time = resident.served(process)[-1] == "begun"
            assert (hook.wait(), hook.stdout.read_text()) == (0, "{}\n")
            self._usual_seconds.setdefault(event, time.monotonic() - began)
