"""Schedules and their runs. One that is made here names an agent, never a command."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from turnkeep.agents.scheduling import notifying, timetable
from turnkeep.internals import pin_of
from turnkeep.registry import allowing
from turnkeep.web import shapes
from turnkeep.web.access import In, Limit
from turnkeep.web.replies import Forbidden, page, reply

router = APIRouter(prefix="/quests/{name}", tags=["schedules"])


class NewSchedule(shapes.Body):
    name: str
    cron: str = Field(max_length=1000, examples=["0 9 * * 1-5"])
    agent: str
    prompt: str
    timezone: str | None = Field(None, description="By default, the server's.")
    budget_seconds: float = timetable.BUDGET_SECONDS
    allow: list[str] = []
    notify: list[str] = Field([], max_length=20, description="Within `allowed_notify_urls`.")


@router.get("/schedules", response_model=shapes.page_of(shapes.Schedule))
def list_schedules(opened: In) -> Response:
    return reply({"items": timetable.listed(opened.ctx, opened.quest.id), "next": None})


@router.post("/schedules", status_code=201, response_model=shapes.Schedule)
def add_schedule(opened: In, body: NewSchedule) -> Response:
    for url in body.notify:
        if not allowing.notify_url(opened.ctx.settings, url):
            raise Forbidden(f"The target {notifying.label(url)} is not in allowed_notify_urls.")
    plan = timetable.Plan(**dict(body), workspace=pin_of(opened.quest))
    return reply(timetable.add(opened.ctx, opened.quest.id, plan), 201)


@router.delete("/schedules/{schedule}", status_code=204)
def remove_schedule(opened: In, schedule: str) -> None:
    timetable.remove(opened.ctx, opened.quest.id, schedule)


@router.post("/schedules/{schedule}/pause", response_model=shapes.Schedule)
def pause_schedule(opened: In, schedule: str) -> Response:
    return reply(timetable.set_paused(opened.ctx, opened.quest.id, schedule, True))


@router.post("/schedules/{schedule}/resume", response_model=shapes.Schedule)
def resume_schedule(opened: In, schedule: str) -> Response:
    return reply(timetable.set_paused(opened.ctx, opened.quest.id, schedule, False))


@router.post("/schedules/{schedule}/run-now", status_code=202, response_model=shapes.ScheduledRun)
def run_schedule_now(opened: In, schedule: str) -> Response:
    return reply(timetable.run_now(opened.ctx, opened.quest.id, schedule), 202)


@router.get("/runs", response_model=shapes.page_of(shapes.ScheduledRun))
def list_runs(
    opened: In,
    schedule: str | None = None,
    limit: Limit = 100,
    cursor: Annotated[int | None, Query(ge=0)] = None,
) -> Response:
    """Newest first."""
    found = timetable.history(opened.ctx, opened.quest.id, schedule, limit + 1, cursor)
    return page(found, limit, lambda last: str(last._number))
