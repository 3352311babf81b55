"""A workspace's outputs as captures see them, which is without the generated summary."""

from pathlib import Path
from typing import TYPE_CHECKING

from turnkeep.capture.survey import Scope, look_at
from turnkeep.context import Context
from turnkeep.errors import CaptureFailed
from turnkeep.journal import summary_file
from turnkeep.model import Ignored
from turnkeep.sandboxes import scouting
from turnkeep.sandboxes.local import LocalFolder
from turnkeep.store.workspaces import Workspace

if TYPE_CHECKING:
    from turnkeep.sandboxes.remote import RemoteFolder


def of(ctx: Context, workspace: Workspace) -> Scope:
    if workspace.sandbox:  # The summary stays on this side.
        return Scope(in_sandbox(ctx, workspace))
    if workspace.host != ctx.host:
        raise CaptureFailed(
            f"The workspace is on the host {workspace.host}, and this is {ctx.host}. "
            "If it moved here, run `turnkeep repoint`."
        )
    generated = [] if workspace.outputs else summary_file.generated_names(Path(workspace.path))
    return Scope(LocalFolder(workspace.path, workspace.outputs, scouting.walk), generated)


def in_sandbox(ctx: Context, workspace: Workspace) -> "RemoteFolder":
    from turnkeep.sandboxes.remote import RemoteFolder

    sandbox = ctx.sandbox_at(workspace.host)
    return RemoteFolder(sandbox, workspace.host, workspace.outputs, ctx.settings.walk_seconds)


def ignored(ctx: Context, workspace: Workspace) -> list[Ignored]:
    hidden = look_at(ctx, workspace, of(ctx, workspace)).hidden
    return [Ignored(*each) for each in sorted(hidden.items())]
