"""`turnkeep hook AGENT`. Whatever happens, it prints one JSON object and exits with 0, in time.

Any other exit code can reject a prompt or restart the agent. Like `client.py`, this imports next to
nothing until it is clear that the resident process does not answer.
"""

import os
import time

from turnkeep import client, home

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import NoReturn
else:
    import _signal as signal

_MAX_SECONDS = 10
# If the resident process is slow, this is enough to get in line behind it before answering.
_TAKEOVER_SECONDS = 0.5


def main(arguments: list[str]) -> "NoReturn":
    """The arguments are AGENT, maybe --home FOLDER, and maybe --user or --shared."""
    answer = "{}"
    try:
        signal.signal(signal.SIGALRM, lambda *_: _answer("{}"))
        answer = _receive(arguments or [""])
    finally:
        _answer(answer)


def _receive(arguments: list[str]) -> str:
    began, called_at = time.monotonic(), time.time()

    def set_limit(seconds: float) -> float:
        signal.setitimer(signal.ITIMER_REAL, max(began + seconds - time.monotonic(), 0.25))
        return began + seconds - _TAKEOVER_SECONDS

    give_up_at = set_limit(_MAX_SECONDS)
    agent, *options = arguments
    named = options[options.index("--home") + 1] if "--home" in options else None
    level = "user" if "--user" in options else "shared" if "--shared" in options else "personal"
    ledger_home = home.locate(named)
    with open(0, "rb", closefd=False) as stream:
        delivery = (agent, level, stream.read(), called_at, began)

    first_tried_at = None
    if resident := client.greeted(ledger_home):
        try:
            resident.ask("hook", *delivery)
            while (message := resident.wait(give_up_at))[0] in ("limit", "started"):
                if message[0] == "limit":
                    give_up_at = set_limit(message[1])
                else:
                    first_tried_at = message[1]
            if message[0] == "done":
                return str(message[1])
        except OSError:
            pass
        finally:
            resident.close()

    from turnkeep.service import hook_forks

    return hook_forks.receive(ledger_home, (*delivery, first_tried_at), set_limit)


def _answer(answer: str) -> "NoReturn":
    try:
        signal.setitimer(signal.ITIMER_REAL, 0)
        os.write(1, answer.encode() + b"\n")
    finally:
        os._exit(0)
