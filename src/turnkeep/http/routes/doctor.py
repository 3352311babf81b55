"""The checkup of the server's ledger and of the hooks on its host."""

from fastapi import APIRouter, Response

from turnkeep.http import schemas
from turnkeep.http.dependencies import ForAllQuests, InQuest
from turnkeep.http.responses import reply
from turnkeep.service import doctor

router = APIRouter(tags=["doctor"])


@router.get("/doctor", response_model=schemas.Checkup)
def check_ledger(caller: ForAllQuests) -> Response:
    """What keeps any quest from being recorded, and the disk that each one uses."""
    return reply(doctor.check(caller))


@router.get("/quests/{name}/doctor", response_model=schemas.Checkup)
def check_quest(caller: InQuest) -> Response:
    """The same, with the problems of one workspace. This too needs a token for all quests."""
    return reply(doctor.check(caller))
