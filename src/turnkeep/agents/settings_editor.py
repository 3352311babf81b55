"""Adding turnkeep's entries to an agent's settings files and removing them, with all else kept."""

import os
import re
import shutil
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from turnkeep.agents import adapters, hook_command, jsonc
from turnkeep.agents.adapters import Table
from turnkeep.agents.hook_command import HookCommand
from turnkeep.errors import InvalidInput

_SERVER_NAME = "turnkeep"
_VERSION = {"version": 1}
# Makes a handler from a shell line and a timeout in seconds.
_MakeHandler = Callable[[str, int], Table]


@dataclass
class _File:
    """A settings file's text on disk and as it should be. No text means no file."""

    original: str
    text: str


@dataclass
class SettingsEditor:
    """Edits to one agent's settings files under a folder. If one fails, none is written."""

    folder: Path
    agent: str
    _files: dict[Path, _File] = field(default_factory=dict)

    def changes(self) -> dict[Path, str]:
        return {path: new.text for path, new in self._files.items() if new.text != new.original}

    def save(self) -> list[Path]:
        """Write the files that have changed, and return them."""
        for path, text in self.changes().items():
            if text or path.is_symlink():
                _write(path.resolve(), text or ("{}\n" if path.suffix == ".json" else ""))
            else:
                path.unlink()
                with suppress(OSError):  # This stops at the first folder that is not empty.
                    for parent in path.relative_to(self.folder).parents[:-1]:
                        (self.folder / parent).rmdir()
        return list(self.changes())

    def set_grouped_hooks(
        self, path: Path, command: HookCommand | None, *, timeout_units_per_second: int = 1
    ) -> None:
        """Set a handler for each of the agent's events, in groups as Claude Code has them."""

        def handler(line: str, seconds: int) -> Table:
            timeout = seconds * timeout_units_per_second
            return {"type": "command", "command": line, "timeout": timeout}

        with self._json(path) as settings, _section(settings, "hooks") as hooks:
            self._set_handlers(hooks, command, handler, grouped=True)

    def set_flat_hooks(self, path: Path, command: HookCommand | None, make: _MakeHandler) -> None:
        """Set a handler for each event, in a file that has a version and no groups."""
        with self._json(path, boilerplate=_VERSION) as settings:
            if command and "version" not in settings:
                settings.update(_VERSION)
            with _section(settings, "hooks") as hooks:
                self._set_handlers(hooks, command, make, grouped=False)

    def set_json_server(
        self, path: Path, key: str, entry: Table | None, *, boilerplate: Table | None = None
    ) -> None:
        with self._json(path, boilerplate) as settings, _section(settings, key) as servers:
            _set_server(servers, entry)

    def set_toml_server(self, path: Path, key: str, entry: Table | None) -> None:
        """Keep the entry between two marker lines, so that removing it restores the file."""
        begin = f"# Added by `turnkeep hooks install {self.agent}`."
        end = "# End of turnkeep's part."
        block = rf"(?ms)(?:\r?\n)?^{re.escape(begin)}.*?^{re.escape(end)}(?:\r?\n)?"
        with self._open(path) as file:
            rest = re.sub(block, "", file.text)
            before, others = tomllib.loads(file.text), tomllib.loads(rest)
            present = _child(before, key, dict).pop(_SERVER_NAME, None)
            is_users_own = _child(others, key, dict).pop(_SERVER_NAME, None) is not None
            if entry and isinstance(present, dict) and present.items() >= entry.items():
                return
            if others != before:
                raise ValueError("other settings have been put inside turnkeep's part")
            if begin in rest:
                raise ValueError(f"turnkeep's part has lost its last line, {end!r}")
            if not entry:
                file.text = rest if rest.strip() or rest == file.text else ""
            elif not is_users_own:
                lines = [begin, f"[{key}.{_SERVER_NAME}]", *map(_toml_line, entry.items()), end, ""]
                newline = "\r\n" if "\r\n" in file.text else "\n"
                file.text = rest + newline * bool(rest) + newline.join(lines)
                try:
                    tomllib.loads(file.text)
                except tomllib.TOMLDecodeError:
                    raise ValueError(f"{key} is written inline, not as [{key}.NAME]") from None

    def set_plugin(self, path: Path, source: str | None) -> None:
        """Write or delete a whole file. Its first line marks it as turnkeep's."""
        mark = f"// Written by `turnkeep hooks install {self.agent}`"
        with self._open(path) as file:
            if not file.text or file.text.startswith(mark):
                if file.text.replace("\r\n", "\n") != source:  # Git may have changed the newlines.
                    file.text = source or ""
            elif source:
                raise ValueError("turnkeep did not write it")

    def _set_handlers(
        self, hooks: Table, command: HookCommand | None, make: _MakeHandler, *, grouped: bool
    ) -> None:
        adapter, handlers = adapters.get(self.agent), {}
        if command:
            for event in adapter.events:
                handlers[event] = make(command.shell, 3 if event in adapter.urgent_events else 30)
        for event in hooks | handlers:
            if event in handlers or isinstance(hooks[event], list):
                entries, handler = _child(hooks, event, list), handlers.get(event)
                hooks[event], is_placed = _replace_handler(entries, handler, self.agent)
                if handler and not is_placed:
                    hooks[event].append({"hooks": [handler]} if grouped else handler)
                if entries and not hooks[event]:
                    del hooks[event]

    @contextmanager
    def _json(self, path: Path, boilerplate: Table | None = None) -> Iterator[Table]:
        """Yield a file's object to change. The file goes if only `boilerplate` is left of it."""
        with self._open(path) as file:
            text = file.text if file.text.strip() else "{}\n"
            if not isinstance(settings := jsonc.loads(text), dict):
                raise ValueError("it is not a JSON object")
            yield settings
            if settings != jsonc.loads(text):
                if jsonc.comments(text) and not adapters.get(self.agent).allows_comments:
                    raise ValueError("it has comments, which this agent does not allow")
                keep = settings not in ({}, boilerplate) or jsonc.comments(text)
                file.text = jsonc.update(text, settings) if keep else ""

    @contextmanager
    def _open(self, path: Path) -> Iterator[_File]:
        try:
            text = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
            yield self._files.setdefault(path, _File(text, text))
        except (ValueError, RecursionError) as error:
            cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else error
            raise InvalidInput(
                f"Nothing was changed, because {path} can't be edited safely: {cause}. "
                "Repair it and try again."
            ) from None


@contextmanager
def _section(settings: Table, key: str) -> Iterator[Table]:
    """Yield a top-level object to change, and delete it if that empties it."""
    was_empty = settings.get(key) == {}
    yield _child(settings, key, dict)
    if not (settings[key] or was_empty):
        del settings[key]


def _replace_handler(
    entries: list[Any], handler: Table | None, agent: str
) -> tuple[list[Any], bool]:
    """Put `handler` in the place of turnkeep's first one, and drop its others.

    The place matters, since an agent may tie trust to it. Also return whether there was one.
    """
    kept, is_placed = [], False
    for entry in entries:
        wanted = None if is_placed else handler
        group = entry.get("hooks") if isinstance(entry, dict) else None
        if group and isinstance(group, list):
            group, is_in_group = _replace_handler(group, wanted, agent)
            kept += [entry | {"hooks": group}] if group else []
            is_placed |= is_in_group
        elif not hook_command.line_in(entry, agent):
            kept.append(entry)
        elif wanted:
            kept.append(entry | wanted)
            is_placed = True
    return kept, is_placed


def _set_server(servers: Table, entry: Table | None) -> None:
    """Set or delete turnkeep's MCP server. What the user has added to its entry stays."""
    if not entry:
        servers.pop(_SERVER_NAME, None)
        return
    present = _child(servers, _SERVER_NAME, dict)
    for key, value in entry.items():
        merged = {**_child(present, key, dict), **value} if isinstance(value, dict) else value
        if present.get(key) != merged:
            present[key] = merged


def _toml_line(item: tuple[str, Any]) -> str:
    """Write a table inline, or a key that the user adds after it would become part of it."""
    inline = tomlkit.inline_table()
    inline.update([item])
    return inline.as_string()[1:-1].strip()


def _child(table: Table, key: str, kind: type) -> Any:
    table.setdefault(key, kind())
    if not isinstance(table[key], kind):
        raise ValueError(f"its {key} is not {'an object' if kind is dict else 'an array'}")
    return table[key]


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".turnkeep-{os.getpid():x}.tmp")
    try:
        draft.touch()
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
