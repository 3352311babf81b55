"""`turnkeep hook AGENT`. Whatever happens, it prints one JSON object and exits with 0, in time.

Any other exit code can reject a prompt or restart the agent.
"""

import json
import os
import signal
from contextlib import suppress
from typing import NoReturn

from turnkeep.service import hook_calls


def main(arguments: list[str]) -> NoReturn:
    """The arguments are AGENT, maybe --home FOLDER, and maybe --user or --shared."""
    signal.signal(signal.SIGALRM, lambda *_: _answer({}))
    signal.alarm(hook_calls.MAX_SECONDS)
    answer: dict[str, object] = {}
    with suppress(BaseException):
        answer = hook_calls.receive(_entry(arguments), _read_payload, signal.alarm)
    _answer(answer)


def _entry(arguments: list[str]) -> hook_calls.Entry:
    agent, *options = arguments or [""]
    home = options[options.index("--home") + 1] if "--home" in options else None
    if "--user" in options:
        return hook_calls.Entry(agent, "user", home)
    return hook_calls.Entry(agent, "shared" if "--shared" in options else "personal", home)


def _read_payload() -> bytes:
    with open(0, "rb", closefd=False) as stream:
        return stream.read()


def _answer(answer: dict[str, object]) -> NoReturn:
    signal.alarm(0)
    with suppress(OSError):
        os.write(1, json.dumps(answer).encode() + b"\n")
    os._exit(0)
