"""Listing, making and removing quests, and minting read tokens."""

from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter, Response

from turnkeep.errors import InvalidInput
from turnkeep.http import schemas
from turnkeep.http.dependencies import Client, Cursor, ForAllQuests, InQuest, Limit
from turnkeep.http.responses import page, reply
from turnkeep.model import QuestOverview
from turnkeep.service import quests, recording, status, tokens

router = APIRouter(prefix="/quests", tags=["quests"])


class NewQuest(schemas.Body):
    name: str | None = None
    goal: str | None = None
    root: str | None = None
    sandbox: str | None = None
    outputs: str | None = None


class Mint(schemas.Body):
    seconds: float = 900


@router.get("", response_model=schemas.page_of(schemas.Overview))
def list_quests(caller: Client, limit: Limit = 100, cursor: Cursor = None) -> Response:
    """The quests that the token is for, latest activity first."""
    return page(status.overviews(caller, limit + 1, position(cursor)), limit, cursor_of)


@router.post("", status_code=201, response_model=schemas.Status)
def create_quest(caller: ForAllQuests, body: NewQuest) -> Response:
    """Make a quest in a folder or a sandbox that the settings allow. Repeating it is harmless."""
    fields: dict[str, Any] = dict(body) | {"sandbox": body.sandbox or None}
    return reply(status.status(quests.open_or_create(caller, **fields)), 201)


@router.get("/{name}", response_model=schemas.Status)
def get_status(caller: InQuest) -> Response:
    """Where the quest stands, and what needs attention."""
    return reply(status.status(caller))


@router.delete("/{name}", status_code=204)
def remove_quest(caller: InQuest) -> None:
    """Remove the quest and all its history. Its files stay."""
    quests.remove(caller)


@router.post("/{name}/disable", response_model=schemas.Recording)
def disable_hooks(caller: InQuest) -> Response:
    """Stop the hooks on the server's host from recording in the workspace's folder."""
    return reply(recording.in_workspace(caller, enabled=False))


@router.post("/{name}/enable", response_model=schemas.Recording)
def enable_hooks(caller: InQuest) -> Response:
    """Let the hooks on the server's host record in the workspace's folder again."""
    return reply(recording.in_workspace(caller, enabled=True))


@router.post("/{name}/tokens", status_code=201, response_model=schemas.ReadToken)
def mint_read_token(caller: InQuest, body: Mint | None = None) -> Response:
    """A short-lived token that reads this quest, for `?token=` in an EventSource or a link."""
    seconds = (body or Mint()).seconds
    secret = tokens.mint(caller, seconds)
    return reply({"token": secret, "seconds": seconds}, 201)


def cursor_of(last: QuestOverview) -> str:
    return f"{last.active_at.timestamp()!r}_{last.id}"


def position(cursor: str | None) -> tuple[datetime, str] | None:
    if not cursor:
        return None
    moment, _, quest_id = cursor.partition("_")
    try:
        return datetime.fromtimestamp(float(moment), UTC), bytes.fromhex(quest_id).hex()
    except (ValueError, OverflowError, OSError):
        raise InvalidInput("That is not a cursor of this list.") from None
