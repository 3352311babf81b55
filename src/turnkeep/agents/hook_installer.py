"""Installing and removing an agent's hooks at each level, so that `git status` stays clean."""

import shlex
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from turnkeep.agents import adapters, installed_hooks
from turnkeep.agents.adapters import Level, Table
from turnkeep.agents.hook_command import HookCommand
from turnkeep.agents.installed_hooks import level_in, project_file, quest_of_server, server_file
from turnkeep.agents.settings_editor import SettingsEditor
from turnkeep.errors import InvalidInput, Refused
from turnkeep.workspaces import git_facts


class Edits(NamedTuple):
    changed: list[Path]
    # What the user should know of them.
    notes: list[str]


def install_personal(folder: Path, command: HookCommand, server: Table | None) -> Edits:
    """Install hooks for this user alone. Nothing is added to a file that the team has."""
    agent, adapter = command.agent, adapters.get(command.agent)
    editor, notes = _project_editor(agent, folder), []
    own, shared = project_file(agent, "personal", folder), project_file(agent, "shared", folder)
    present = level_in(own, agent)
    if present not in (None, "personal"):
        notes.append(f"{own} keeps its hooks from `turnkeep hooks install --{present}`.")
    elif present or not _is_tracked(own):
        adapter.edit_hooks(editor, own, command)
    else:
        raise Refused(
            f"No hooks were installed for {agent}, because git tracks {own}, where they would go. "
            f"Run `turnkeep hooks install {agent} --user` to record it in every repository, or "
            f"`turnkeep hooks install {agent} --shared` for entries that your team can commit."
        )
    if shared != own and level_in(shared, agent) == "personal":  # Version 0.1 put them there.
        adapter.edit_hooks(editor, shared, None)
        notes.append(f"The hooks that were in {shared} have moved to {own.name}.")
    notes += _edit_server(editor, folder, server)
    changed = editor.save()
    for file in _personal_files(agent, folder):
        if _is_tracked(file):
            notes.append(
                f"Git tracks {file}, and turnkeep's entries in it name paths on this machine. "
                f"`turnkeep hooks install {agent} --shared` replaces them with portable ones."
            )
        elif git_facts.top_of(folder) and file not in _files_to_hide(agent, folder):
            notes.append(
                f"{file} has other settings too, so turnkeep does not hide it from git. Its "
                "entries there name paths on this machine, so don't commit them."
            )
    return Edits(changed, notes + _hide_from_git(agent, folder))


def install_shared(folder: Path, agent: str) -> Edits:
    """Install portable hooks in place of the personal entries.

    There is no MCP server among them, since an agent reports a server that it can't start.
    """
    editor = _project_editor(agent, folder)
    _remove_personal(editor, folder)
    file = project_file(agent, "shared", folder)
    adapters.get(agent).edit_hooks(editor, file, HookCommand.shared(agent))
    changed = editor.save()
    notes = [f"Commit {file}. Its hooks do nothing for a teammate who has no turnkeep."]
    if not shutil.which("turnkeep"):
        notes.append("They will do nothing for you either, until `turnkeep` is on your PATH.")
    return Edits(changed, notes + _hide_from_git(agent, folder))


def install_for_user(command: HookCommand) -> Edits:
    return Edits(_user_editor(command.agent, command).save(), [])


def remove(folder: Path, agent: str, level: Level) -> Edits:
    """Remove the entries of one level, and say where those of other levels remain."""
    editor = _user_editor(agent, None) if level == "user" else _project_editor(agent, folder)
    if level == "personal":
        _remove_personal(editor, folder)
    elif level == "shared" and level_in(file := project_file(agent, level, folder), agent) == level:
        adapters.get(agent).edit_hooks(editor, file, None)
    changed = editor.save()
    notes = [] if level == "user" else _hide_from_git(agent, folder)
    for file in installed_hooks.files(agent, folder):
        with suppress(InvalidInput):
            if left := installed_hooks.command_in(file, agent):
                notes.append(f"{file} still has hooks. `{left.installer('remove')}` removes them.")
    return Edits(changed, notes)


def _project_editor(agent: str, folder: Path) -> SettingsEditor:
    return SettingsEditor(installed_hooks.settings_folder(agent, folder), agent)


def _user_editor(agent: str, command: HookCommand | None) -> SettingsEditor:
    adapter = adapters.get(agent)
    editor = SettingsEditor(adapter.user_folder(), agent)
    adapter.edit_hooks(editor, installed_hooks.user_file(agent), command)
    return editor


def _edit_server(editor: SettingsEditor, folder: Path, server: Table | None) -> list[str]:
    """Register the MCP server, or return a note that says why it was left out."""
    file = server_file(editor.agent, folder)
    is_teams = _is_tracked(file) or level_in(file, editor.agent) == "shared"
    if quest_of_server(file) or (server and not is_teams):
        adapters.get(editor.agent).edit_server(editor, file, server)
    elif server:
        return [
            f"No MCP server was registered, because {file} is your team's file. To register it in "
            f"your own settings, use the command `{shlex.join([server['command'], 'mcp'])}`."
        ]
    return []


def _remove_personal(editor: SettingsEditor, folder: Path) -> None:
    agent, adapter = editor.agent, adapters.get(editor.agent)
    for file in _files_with_personal_hooks(agent, folder):
        adapter.edit_hooks(editor, file, None)
    if quest_of_server(file := server_file(agent, folder)):
        adapter.edit_server(editor, file, None)


def _files_with_personal_hooks(agent: str, folder: Path) -> list[Path]:
    candidates = {project_file(agent, "personal", folder), project_file(agent, "shared", folder)}
    return sorted(file for file in candidates if level_in(file, agent) == "personal")


def _personal_files(agent: str, folder: Path) -> list[Path]:
    """Return the project's files that have entries for this machine."""
    files = _files_with_personal_hooks(agent, folder)
    if (file := server_file(agent, folder)) not in files and quest_of_server(file):
        files.append(file)
    return files


def _files_to_hide(agent: str, folder: Path) -> list[Path]:
    """Leave out a file that has other settings, since a pull overwrites what git ignores."""
    _remove_personal(editor := _project_editor(agent, folder), folder)
    emptied = {file for file, text in editor.changes().items() if not text}
    own, shared = project_file(agent, "personal", folder), project_file(agent, "shared", folder)
    hideable = emptied | ({own} - {shared})
    return [file for file in _personal_files(agent, folder) if file in hideable]


def _hide_from_git(agent: str, folder: Path) -> list[str]:
    """List exactly turnkeep's personal files in info/exclude. Return a note if that fails."""
    folder = installed_hooks.settings_folder(agent, folder)
    if not (checkout := git_facts.checkout_of(folder)):
        return []
    # All of a repository's worktrees share that list.
    inside, names = folder.relative_to(checkout.top), set[str]()
    for place in (folder, *(top / inside for top in checkout.other_tops())):
        with suppress(InvalidInput):
            names |= {str(file.relative_to(place)) for file in _files_to_hide(agent, place)}
    names |= set(adapters.get(agent).generated_files if names else ())
    try:
        checkout.exclude(folder, sorted(names), owner=f"turnkeep hooks for {agent}")
    except OSError as error:
        return [f"`git status` may show turnkeep's files: can't write info/exclude ({error})."]
    return []


def _is_tracked(file: Path) -> bool:
    target = file.resolve()  # A link is written through.
    checkout = git_facts.checkout_of(target.parent)
    return bool(checkout and checkout.tracks(target))
