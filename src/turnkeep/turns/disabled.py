"""The folders in which hooks record nothing. Every hook checks this before it opens a ledger.

The choices are one file in the ledger's home, so that nothing in a repository can change them. The
choice that is nearest to a folder holds: one project can be enabled inside a disabled folder.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from turnkeep import safe_files

_LOCK_SECONDS = 30
# In the file, each choice is one of these signs, a path, and a NUL.
_DISABLED, _ENABLED = "-", "+"


def covering(home: Path, folder: Path) -> Path | None:
    """Return the disabled folder that keeps hooks from recording `folder`, if there is one."""
    return _covering(_read(home), folder)


def set_disabled(home: Path, folder: Path, disabled: bool) -> None:
    """Make a choice for `folder` and all below it, in place of the earlier choices there."""
    with _editing(home) as choices:
        for place in [each for each in choices if each.is_relative_to(folder)]:
            del choices[place]
        choices[folder] = disabled


def carry_over(home: Path, old: Path, new: Path) -> None:
    """Disable in a folder that was moved or copied to `new` what is disabled in `old` itself."""
    inside = [at for at, off in _read(home).items() if off and at.is_relative_to(old)]
    if inside:
        with _editing(home) as choices:
            for place in inside:
                choices.setdefault(new / place.relative_to(old), True)


@contextmanager
def _editing(home: Path) -> Iterator[dict[Path, bool]]:
    from turnkeep.locks import file_lock

    safe_files.make_folder(home)
    with file_lock(home / "disabled.lock", _LOCK_SECONDS):
        yield (choices := _read(home))
        _write(home, choices)


def _covering(choices: dict[Path, bool], folder: Path) -> Path | None:
    if not choices:
        return None
    nearest = next((place for place in _places(folder) if place in choices), None)
    return nearest if nearest and choices[nearest] else None


def _places(folder: Path) -> list[Path]:
    """List the folders whose choice applies, nearest first. A worktree follows its repository."""
    folder = Path(os.path.realpath(folder))
    own = [folder, *folder.parents]
    if not any(os.path.isfile(place / ".git") for place in own):
        return own
    from turnkeep.workspaces import git_facts  # This is slow to import.

    checkout = git_facts.checkout_of(folder)
    if not (checkout and checkout.is_linked()):
        return own
    twin = checkout.main_top() / folder.relative_to(checkout.top)
    inside = own.index(checkout.top) + 1
    in_main = [twin, *twin.parents]
    return [*own[:inside], *in_main[:inside], *_deepest_first({*own[inside:], *in_main[inside:]})]


def _deepest_first(folders: set[Path]) -> list[Path]:
    return sorted(folders, key=lambda folder: (-len(folder.parts), folder))


def _read(home: Path) -> dict[Path, bool]:
    try:
        entries = os.fsdecode((home / "disabled").read_bytes()).split("\0")[:-1]
    except (FileNotFoundError, NotADirectoryError):
        return {}
    return {Path(entry[1:]): entry[:1] != _ENABLED for entry in entries}


def _write(home: Path, choices: dict[Path, bool]) -> None:
    entries = (f"{_DISABLED if off else _ENABLED}{at}\0" for at, off in sorted(choices.items()))
    temporary = home / "disabled.new"
    temporary.unlink(missing_ok=True)
    with safe_files.create(temporary, safe_files.mode_for_files_in(home)) as file:
        file.write(os.fsencode("".join(entries)))
        file.flush()
        safe_files.sync(file.fileno())
    temporary.replace(home / "disabled")
    safe_files.sync_folder(home)
