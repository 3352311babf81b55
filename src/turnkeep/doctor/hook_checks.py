"""Checking that each agent's hooks are in place, can run, and record into this ledger."""

import os
import shlex
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from turnkeep import home, invocation
from turnkeep.agents import adapters, hook_state, installed_hooks, user_installs
from turnkeep.agents.installed_hooks import InstalledHooks
from turnkeep.errors import InvalidInput
from turnkeep.model import Hook, names
from turnkeep.model.checkup import Finding

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class AgentHooks:
    """One agent's hooks for a folder: what its settings hold, and what the ledger remembers."""

    ledger_home: Path
    folder: Path | None
    known: Hook

    @property
    def agent(self) -> str:
        return self.known.agent

    @cached_property
    def installed(self) -> list[InstalledHooks]:
        return [each for each in self._files if isinstance(each, InstalledHooks)]

    def losses(self) -> Iterator[Finding]:
        """Find the hooks that were installed and are gone, or whose file is broken."""
        if broken := [each for each in self._files if isinstance(each, InvalidInput)]:
            for error in broken:
                text = f"{error} Until it is repaired, {self.agent} runs none of its hooks."
                yield Finding("settings_broken", text, "Repair that file.")
            return
        install, remove = (f"turnkeep hooks {verb} {self.agent}" for verb in ("install", "remove"))
        if user_installs.installed_at(self.ledger_home, self.agent) and not any(
            each.command.level == "user" for each in self.installed
        ):
            text = (
                f"The hooks for {self.agent} are gone from {installed_hooks.user_file(self.agent)}."
            )
            fix = f"Run `{install} --user`, or `{remove} --user` if that is intended."
            yield Finding("hooks_gone", text, fix)
        elif self.known.installed_at and not self.installed:
            text = (
                f"The hooks for {self.agent} are gone from {self.folder}, so its turns are not "
                "recorded. `git clean`, `git stash` or a change of branch can do that."
            )
            yield Finding(
                "hooks_gone", text, f"Run `{install}`, or `{remove}` if that is intended."
            )

    def faults(self) -> list[Finding]:
        """Find what is wrong with the hooks that are there."""
        by_file = [list(self._faults_of(each)) for each in self.installed if self._is_used(each)]
        findings = [finding for found in by_file for finding in found]
        # One file of hooks that works is enough to record every turn.
        if any(all(each.severity == "note" for each in found) for found in by_file):
            return [replace(each, severity="note") for each in findings]
        return findings

    def silence(self, *, others_fired: bool) -> Iterator[Finding]:
        """Report hooks that were installed for this folder, and have never fired in it."""
        if self.known.installed_at and not self.known.fired_at:
            is_early = self.known.installed_at > datetime.now(UTC) - _DAY
            text = f"The hooks for {self.agent} have never fired in {self.folder}."
            fix = (
                f"{adapters.get(self.agent).next_step.format(folder=self.folder)} If you have, "
                "check whether a flag or an administrator's policy turns its hooks off."
            )
            yield Finding(
                "never_fired", text, fix, "note" if is_early or others_fired else "problem"
            )

    @cached_property
    def _files(self) -> list[InstalledHooks | InvalidInput]:
        found: list[InstalledHooks | InvalidInput] = []
        for file in installed_hooks.files(self.agent, self.folder):
            try:
                if command := installed_hooks.command_in(file, self.agent):
                    found.append(InstalledHooks(file, command, self.folder))
            except InvalidInput as error:
                found.append(error)
        return found

    def _is_used(self, hooks: InstalledHooks) -> bool:
        """A team may share hooks for agents that this user doesn't have."""
        is_known = bool(self.known.installed_at or self.known.fired_at)
        return hooks.command.level != "shared" or is_known or adapters.is_present(self.agent)

    def _faults_of(self, hooks: InstalledHooks) -> Iterator[Finding]:
        yield from _missing_program(hooks)
        yield from _other_ledger(hooks, self.ledger_home)
        if hooks.is_outdated():
            text = f"The hooks in {hooks.file} are not those of this version, and may miss events."
            yield Finding("hooks_outdated", text, f"Run `{hooks.command.installer('install')}`.")
        fired_at = self.known.fired_at
        has_fired = fired_at and fired_at.timestamp() > hooks.file.stat().st_mtime
        for obstacle in adapters.get(self.agent).obstacles(hooks):
            # Trust can also be given for one run, with a flag.
            is_bypassed = has_fired and obstacle.kind == "hooks_untrusted"
            yield Finding(*obstacle, "note" if is_bypassed else "problem")


def of_each_agent(
    ledger_home: Path, folder: Path | None, known: Iterable[Hook]
) -> list[AgentHooks]:
    by_name = {each.agent: each for each in known}
    return [
        AgentHooks(ledger_home, folder, by_name.get(agent) or Hook(agent, None, None))
        for agent in adapters.names()
    ]


def findings(every: list[AgentHooks]) -> Iterator[Finding]:
    others_fired = any(each.known.fired_at for each in every)
    for each in every:
        found = [*each.losses(), *each.faults()]
        if all(finding.severity == "note" for finding in found):
            found += each.silence(others_fired=others_fired)
        yield from (replace(finding, agent=each.agent) for finding in found)


def servers_of_other_quests(folder: Path, quest: str) -> Iterator[Finding]:
    """Find MCP servers that file records elsewhere, as they do in a copy of a project."""
    for agent in adapters.names():
        file = installed_hooks.server_file(agent, folder)
        if (named := installed_hooks.quest_of_server(file)) not in (None, quest):
            text = f"The MCP server in {file} files records in the quest {named}, not {quest}."
            fix = f"Run `turnkeep hooks install {agent}`."
            yield Finding("other_quest", text, fix, agent=agent)


def stoppages(ledger_home: Path, folder: Path, known: Iterable[Hook]) -> Iterator[Finding]:
    """Find the hooks that can no longer run at all. This is quick enough for every `status`."""
    for each in (AgentHooks(ledger_home, folder, hook) for hook in known):
        if each.agent in adapters.names():  # A later version may know more agents.
            yield from each.losses()
            missing = [list(_missing_program(hooks)) for hooks in each.installed]
            if missing and all(missing) and each.installed[0].command.level != "shared":
                yield from missing[0]


def failures(ledger_home: Path, folder: Path, known: Iterable[Hook] | None) -> Iterator[Finding]:
    """Describe each agent's last hook error: for a day, and then until its hooks work again.

    Without `known`, there is no telling whether they work again, so only the day counts.
    """
    fired = {each.agent: each.fired_at for each in known or ()}
    for agent, (seconds, message) in hook_state.last_errors(ledger_home, str(folder)).items():
        at, fired_at = datetime.fromtimestamp(seconds, UTC), fired.get(agent)
        is_last = known is not None and not (fired_at and fired_at > at)
        if is_last or at > datetime.now(UTC) - _DAY:
            cause = names.one_line(message, 300)
            text = f"A hook of {agent} failed at {at:%Y-%m-%d %H:%M} UTC: {cause}"
            fix = f"See {hook_state.log_path(ledger_home)}."
            yield Finding("hook_failed", text, fix, "problem" if is_last else "note", agent=agent)


def _missing_program(hooks: InstalledHooks) -> Iterator[Finding]:
    """The program is only looked at, never run: its name may come from a cloned repository."""
    if "$" in hooks.command.program[0]:
        invocation.require_own_process()
    program = os.path.expanduser(os.path.expandvars(hooks.command.program[0]))
    fix = f"Run `{hooks.command.installer('install')}`."
    if not (found := shutil.which(program, path=invocation.variables().get("PATH"))):
        state = "is gone" if os.sep in program else "is not on the PATH"
        fix = "Put it on the PATH that the agent has." if hooks.command.level == "shared" else fix
        yield Finding(
            "program_gone", f"The hooks in {hooks.file} run {program}, which {state}.", fix
        )
    elif (python := _interpreter(found)) and not os.path.exists(python):
        text = f"The hooks in {hooks.file} run {found}, whose Python, {python}, is gone."
        yield Finding("program_gone", text, fix)


def _interpreter(script: str) -> str | None:
    with suppress(OSError), open(script, "rb") as file:
        if (first := os.fsdecode(file.readline(4096))).startswith("#!/"):
            return first[2:].split()[0]
    return None


def _other_ledger(hooks: InstalledHooks, ledger_home: Path) -> Iterator[Finding]:
    command = hooks.command
    named = home.find(command.home) if command.home else home.default()
    if named == ledger_home:
        return
    text = f"The hooks in {hooks.file} record into the ledger at {named}, not {ledger_home}."
    if command.level == "shared":
        text = f"Without TURNKEEP_HOME, the hooks in {hooks.file} record into {named}."
        fix = f"Start {command.agent} with TURNKEEP_HOME={shlex.quote(str(ledger_home))}."
        yield Finding("other_ledger", text, fix, "note")
    else:
        fix = f"Run `{command.installer('install')}`, or set TURNKEEP_HOME to read that ledger."
        yield Finding("other_ledger", text, fix)
