"""Reading turns, and running one's own."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from turnkeep.http import schemas
from turnkeep.http.dependencies import InQuest, Limit
from turnkeep.http.responses import page, reply
from turnkeep.model import SETTABLE_OUTCOMES, Turn, filters
from turnkeep.service import turns
from turnkeep.service.caller import Caller
from turnkeep.service.turns import Ending, Report, TurnRequest, parse_outcome

router = APIRouter(prefix="/quests/{name}", tags=["turns"])


class _Start(schemas.Body):
    prompt: str | None = None
    ref: str | None = Field(None, description="Your own id. Repeating it gives the same turn.")
    metadata: dict[str, Any] = {}

    def request(self) -> TurnRequest:
        return TurnRequest("agent", self.prompt, self.ref, self.metadata)


class Begin(_Start):
    wait: float = Field(0, ge=0, le=60, description="Seconds to wait for a running turn.")


class Heartbeat(schemas.Body):
    output: str = Field("", description="What the agent has said since the last one, for the feed.")


class End(schemas.Body):
    outcome: Literal[*SETTABLE_OUTCOMES] = "success"  # type: ignore[valid-type]
    message: str | None = None
    error: str | None = None
    model: str | None = None
    usage: dict[str, int | float | None] | None = Field(None, description="As in a turn.")
    transcript: list[dict[str, Any]] | None = Field(None, description="As `/transcript` gives it.")

    def report(self) -> Report:
        return Report.of(self.model, self.usage, self.transcript)

    def ending(self) -> Ending:
        return Ending(parse_outcome(self.outcome), self.message, self.error)


class Reconcile(_Start, End):
    pass


@router.get("/turns", response_model=schemas.page_of(schemas.Turn))
def list_turns(
    caller: InQuest,
    limit: Limit = 100,
    cursor: Annotated[int | None, Query(ge=0)] = None,
    since: str | None = None,
    until: str | None = None,
    agent: str | None = None,
    session: str | None = None,
    outcome: str | None = None,
    text: str | None = None,
    commit: str | None = None,
) -> Response:
    """The turns of all the quest's workspaces, newest first."""
    wanted = filters.turn_filter(since, until, agent, session, outcome, text, commit)
    found = turns.log(caller, limit + 1, cursor, wanted)
    return page(found, limit, lambda last: str(last.index))


@router.get("/turns/{n}", response_model=schemas.TurnInFull)
def get_turn(caller: InQuest, n: int) -> Response:
    return _with_changes(turns.get_settled(caller, n))


@router.post("/turns", status_code=201, response_model=schemas.LentTurn)
def begin_turn(caller: InQuest, body: Begin | None = None) -> Response:
    """Start a turn that you run yourself. Send a heartbeat well within each `lease_seconds`."""
    body = body or Begin(ref=None, wait=0)
    return _with_lease(caller, turns.begin(caller, body.request(), body.wait), 201)


@router.post("/turns/{n}/heartbeat", response_model=schemas.LentTurn)
def heartbeat(caller: InQuest, n: int, body: Heartbeat | None = None) -> Response:
    """Renew the lease. 409 means that it is lost: stop the agent."""
    return _with_lease(caller, turns.heartbeat(caller, n, body.output if body else ""), 200)


@router.post("/turns/{n}/end", response_model=schemas.TurnInFull)
def end_turn(caller: InQuest, n: int, body: End | None = None) -> Response:
    """End the turn, and answer once it is captured. Repeating this is harmless."""
    body = body or End(usage=None, transcript=None)
    return _with_changes(turns.end(caller, n, body.ending(), body.report()))


@router.post("/reconcile", response_model=schemas.TurnInFull)
def reconcile(caller: InQuest, body: Reconcile | None = None) -> Response:
    """Record a turn that has just ended, in one call."""
    body = body or Reconcile(ref=None, usage=None, transcript=None)
    return _with_changes(turns.reconcile(caller, body.request(), body.ending(), body.report()))


def _with_changes(turn: Turn) -> Response:
    return reply({**turn.to_json(), "changes": turn.changes})


def _with_lease(caller: Caller, turn: Turn, status: int) -> Response:
    return reply(turn.to_json() | {"lease_seconds": caller.settings.lease_seconds}, status)
