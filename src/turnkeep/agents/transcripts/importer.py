"""Bringing in the conversations that an agent held in a quest's folders, unrecorded."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from turnkeep.agents import adapters
from turnkeep.agents.transcripts import Conversation, TranscriptFormat, keeper
from turnkeep.context import Context
from turnkeep.errors import Refused
from turnkeep.model.conversations import Imported
from turnkeep.model.quests import Workspace
from turnkeep.store import unit_of_work, workspaces
from turnkeep.store.stretches import Thread
from turnkeep.turns import disabled


def bring_in(ctx: Context, quest_id: str, agent: str) -> Imported:
    if not ctx.settings.transcripts:
        raise Refused("Conversations are not kept, since `transcripts` is false in the settings.")
    form = adapters.get(agent).transcripts
    every = ctx.db.query(workspaces.of_quest, quest_id)
    folders = [each.path for each in every if each.host == ctx.host]
    try:
        listed = list(form.conversations(folders)) if folders else []
    except OSError as error:
        raise Refused(f"{agent}'s conversations can't be listed: {error}.") from None
    found = [
        (conversation, workspace)
        for conversation in listed
        if (workspace := _workspace(ctx, conversation)) and workspace.quest_id == quest_id
    ]
    # The oldest comes first, so that a fork's copy of a prompt is known as a copy.
    found.sort(key=lambda pair: _age(form, pair[0]))
    made, warnings = [], []
    for (session, path, _), workspace in found:
        try:
            thread = Thread(agent, session)
            progress = keeper.keep(ctx, workspace, thread, named=str(path), is_import=True)
            made += progress.imported if progress else []
        except OSError as error:
            warnings.append(str(error))
    if made:
        with ctx.db.write() as tx:
            unit_of_work.mark_changed(tx, quest_id, f"conversations of {agent} were imported")
    return Imported(agent, len(found), tuple(made), tuple(warnings))


def _workspace(ctx: Context, conversation: Conversation) -> Workspace | None:
    """Return the innermost workspace around the conversation's folder, unless that is disabled."""
    if not conversation.folder or "\0" in conversation.folder:
        return None
    folder = Path(os.path.realpath(conversation.folder))
    if disabled.covering(ctx.settings.home, folder):
        return None
    return ctx.db.query(workspaces.nearest, ctx.host, list(map(str, (folder, *folder.parents))))


def _age(form: TranscriptFormat, conversation: Conversation) -> tuple[datetime, float]:
    times = filter(None, map(form.time, form.first_lines(conversation.path, conversation.session)))
    modified = 0.0
    with suppress(OSError):
        modified = conversation.path.stat().st_mtime
    return next(times, datetime.fromtimestamp(modified, UTC)), modified
