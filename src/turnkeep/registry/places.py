"""Where a workspace may be."""

import logging
from pathlib import Path

from turnkeep import tree
from turnkeep.context import Context
from turnkeep.errors import CaptureFailed, InvalidInput
from turnkeep.journal import scopes
from turnkeep.store.packs import objects_folder
from turnkeep.store.workspaces import Site, Workspace

log = logging.getLogger("turnkeep")


def check_folder(ctx: Context, folder: Path, outputs: str, force: bool) -> None:
    ledger = (ctx.settings.home, objects_folder(ctx.settings))
    if folder / outputs in ledger or folder.is_relative_to(ledger[1]):
        raise InvalidInput(f"{folder / outputs} is the ledger's own folder. Choose another.")
    if not force and folder in (Path("/"), Path.home().resolve()):
        raise InvalidInput(
            f"A quest at {folder} would capture everything under it. Use a project's folder, or "
            "`turnkeep init --force`."
        )


def in_sandbox(ctx: Context, url: str, root: tuple[str, str], force: bool) -> Site:
    folder = ctx.sandbox_at(url).folder
    if not folder.startswith("/"):
        raise InvalidInput(f"A sandbox's folder must be an absolute path, and {folder!r} is not.")
    if folder == "/" and not force:
        raise InvalidInput(
            "A quest at / would capture the whole sandbox. End the URL with a folder, or --force."
        )
    return Site(url, folder, root)


def root_of(quest_id: str, host: str, root: str | None) -> tuple[str, str]:
    """What a sandbox's workspace is found by. With no root that is something no folder matches."""
    return (host, root) if root else ("", quest_id)


def prepare_sandbox(ctx: Context, workspace: Workspace) -> None:
    """Make the outputs folder, as for a local quest. The sandbox may not be up yet."""
    try:
        scopes.in_sandbox(ctx, workspace).make()
    except CaptureFailed as error:
        log.warning("%s", error)
    except OSError as error:
        log.warning("Can't make %s in the sandbox: %s.", workspace.outputs_path, error.strerror)


def subfolder(folder: Path, outputs: str, *, local: bool) -> str:
    try:
        return tree.relative((folder / outputs).resolve() if local else outputs, str(folder))
    except ValueError:
        raise InvalidInput(f"The outputs must be a folder inside {folder}.") from None
