"""The command that an agent's hooks run: writing it for a shell, and reading it back."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from turnkeep.agents.adapters import Level


@dataclass(frozen=True)
class HookCommand:
    # The words that start turnkeep.
    program: tuple[str, ...]
    agent: str
    level: Level
    # The ledger's home, unless it is the default one.
    home: str | None = None

    @classmethod
    def shared(cls, agent: str) -> Self:
        """Return the command for a team, which names nothing on this machine."""
        return cls(("turnkeep",), agent, "shared")

    @classmethod
    def from_words(cls, words: Sequence[str], agent: str) -> Self:
        """Raise ValueError if the words don't call a hook."""
        at = words.index("hook")
        # The program follows any test for it, and any variables that the user has put in front.
        start = max((n + 1 for n in range(at) if re.match(r"&&$|\w+=", words[n])), default=0)
        if start == at:
            raise ValueError("a hook names no program")
        options = words[at + 2 :]
        home = dict(pairwise(options)).get("--home")
        level: Level = "user" if "--user" in options else "personal"
        return cls(
            tuple(words[start:at]), agent, "shared" if "--shared" in options else level, home
        )

    @property
    def words(self) -> list[str]:
        home = ["--home", self.home] if self.home else []
        level = [] if self.level == "personal" else [f"--{self.level}"]
        return [*self.program, "hook", self.agent, *home, *level]

    @property
    def shell(self) -> str:
        """Return a line that always succeeds, since an agent can take a failure for a refusal."""
        call = shlex.join(self.words)
        if self.level == "shared":
            # Without turnkeep, `cat` takes the payload, so that the agent sees no broken pipe.
            return f"command -v turnkeep >/dev/null && {call} || cat >/dev/null"
        return f"{call} || true"

    def installer(self, verb: str) -> str:
        """Return the `turnkeep hooks` command that installs or removes hooks like this one."""
        flag = "" if self.level == "personal" else f" --{self.level}"
        return f"turnkeep hooks {verb} {self.agent}{flag}"


def line_in(handler: object, agent: str) -> str | None:
    """Return the shell line of a handler in an agent's settings, if the handler is turnkeep's."""
    line = (handler.get("command") or handler.get("bash")) if isinstance(handler, dict) else None
    return line if isinstance(line, str) and is_mentioned(line, agent) else None


def is_mentioned(text: str, agent: str) -> bool:
    return bool(re.search(rf"\bturnkeep\\?['\"]? hook {agent}\b", text))
