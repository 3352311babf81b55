"""Finding turnkeep's entries in an agent's settings, and reading the settings around them."""

import json
import re
import shlex
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from turnkeep.agents import adapters, hook_command
from turnkeep.agents.adapters import Level, Obstacle
from turnkeep.agents.hook_command import HookCommand
from turnkeep.errors import InvalidInput
from turnkeep.workspaces import git_facts

_PLUGIN_COMMAND = r"(?m)^const \[PROGRAM, \.\.\.ARGUMENTS\] = (\[.*\]);"
_SERVER_QUEST = r'"mcp",\s*("--quest=(?:[^"\\\n]|\\.)*")'


@dataclass(frozen=True)
class InstalledHooks:
    """The hooks in one file, as they apply to a project's folder or, with none, to the user."""

    file: Path
    command: HookCommand
    folder: Path | None

    @property
    def project_folders(self) -> list[Path]:
        """Return the folders that an agent may have to trust to run these hooks, nearest first."""
        if not self.folder or self.command.level == "user":
            return []
        checkout = git_facts.checkout_of(self.folder)
        return [self.folder, *((checkout.top, checkout.common_dir.parent) if checkout else ())]

    def settings_files(self, *names: str) -> list[Path]:
        """Return the project's files of these names, and then the user's file of the last name."""
        in_project = [self.folder / name for name in names[:-1]] if self.folder else []
        return [*in_project, adapters.get(self.command.agent).user_folder() / names[-1]]

    def setting(self, file: Path, *keys: str) -> Any:
        """Return a value from a JSON or TOML file, or None if it isn't there or can't be read."""
        with suppress(OSError, ValueError, RecursionError, LookupError, TypeError):
            text = file.read_text("utf-8-sig")
            value = tomllib.loads(text) if file.suffix == ".toml" else _loads(text, comments=True)
            for key in keys:
                value = value[key]
            return value
        return None

    def disabled_by(self, files: Sequence[Path], name: str, off: bool) -> Iterator[Obstacle]:
        """Yield an obstacle if the first of the files that has this setting has it as `off`."""
        for file in files:
            if (value := self.setting(file, *name.split("."))) is off:
                text = (
                    f"{name} is {json.dumps(off)} in {file}, so {self.command.agent} runs no hooks."
                )
                yield Obstacle("hooks_disabled", text, "Delete that setting.")
            if value is not None:
                return

    def is_outdated(self) -> bool:
        """Return whether these hooks lack something that this version would write."""
        adapter = adapters.get(self.command.agent)
        if self.file.suffix == ".json":  # The user may have changed a timeout on purpose.
            return not all(map(self.position, adapter.events))
        from turnkeep.agents.settings_editor import SettingsEditor

        editor = SettingsEditor(self.file.parent, self.command.agent)
        with suppress(InvalidInput):  # The user has made the plugin their own.
            adapter.edit_hooks(editor, self.file, self.command)
        return bool(editor.changes())

    def position(self, event: str) -> str | None:
        """Return where turnkeep's handler is among an event's groups, as "GROUP:HANDLER"."""
        found = _handlers(self.setting(self.file, "hooks", event))
        return next(
            (at for at, each in found if hook_command.line_in(each, self.command.agent)), None
        )


def settings_folder(agent: str, folder: Path) -> Path:
    """Return the folder whose settings the agent reads when it is started in `folder`."""
    checkout = adapters.get(agent).reads_repository_top and git_facts.checkout_of(folder)
    return checkout.top if checkout else folder


def project_file(agent: str, level: Level, folder: Path) -> Path:
    return settings_folder(agent, folder) / adapters.get(agent).hooks_files[level]


def user_file(agent: str) -> Path:
    adapter = adapters.get(agent)
    return adapter.user_folder() / adapter.hooks_files["user"]


def server_file(agent: str, folder: Path) -> Path:
    return settings_folder(agent, folder) / adapters.get(agent).server_file


def files(agent: str, folder: Path | None) -> list[Path]:
    """Return each file that may hold the agent's hooks for this folder."""
    levels = [level for level in get_args(Level) if level != "user"]
    in_project = [project_file(agent, level, folder) for level in levels] if folder else []
    return list(dict.fromkeys([*in_project, user_file(agent)]))


def command_in(file: Path, agent: str) -> HookCommand | None:
    """Return what turnkeep's hooks in a file run. Raise InvalidInput if the file is broken."""
    text = _text(file)
    try:
        if file.suffix == ".js":
            found = re.search(_PLUGIN_COMMAND, text)
            return HookCommand.from_words(json.loads(found[1]), agent) if found else None
        if not hook_command.is_mentioned(text, agent):
            return None
        settings = _loads(text, comments=adapters.get(agent).allows_comments)
        events = settings.get("hooks") if isinstance(settings, dict) else None
        for entries in events.values() if isinstance(events, dict) else ():
            for _, handler in _handlers(entries):
                if line := hook_command.line_in(handler, agent):
                    return HookCommand.from_words(shlex.split(line), agent)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file} can't be parsed: {error}.") from None
    return None


def level_in(file: Path, agent: str) -> Level | None:
    command = command_in(file, agent)
    return command.level if command else None


def quest_of_server(file: Path) -> str | None:
    """Return the quest of the MCP server that `hooks install` registered in this file, if any."""
    with suppress(ValueError):
        if found := re.search(_SERVER_QUEST, _text(file)):
            return str(json.loads(found[1])).removeprefix("--quest=")
    return None


def _handlers(entries: object) -> Iterator[tuple[str, object]]:
    """Yield an event's handlers with their positions. Some agents have them in groups."""
    for outer, entry in enumerate(entries if isinstance(entries, list) else ()):
        group = entry.get("hooks") if isinstance(entry, dict) else None
        for inner, handler in enumerate(group if isinstance(group, list) else [entry]):
            yield f"{outer}:{inner}", handler


def _loads(text: str, *, comments: bool) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError:
        if not comments:
            raise
    from turnkeep.agents import jsonc  # It is slow to import, and `status` seldom needs it.

    return jsonc.loads(text)


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file():
            return file.read_text("utf-8-sig", errors="replace")
    return ""
