"""Putting the server together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

import anyio.to_thread
from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from turnkeep.agents.interactive import Conversations
from turnkeep.context import Context
from turnkeep.errors import TurnkeepError
from turnkeep.feed.hub import Hub
from turnkeep.web import operations, shapes
from turnkeep.web.api import agents, events, files, history, quests, records, schedules, turns
from turnkeep.web.gate import Gate
from turnkeep.web.panel import pages, rendering
from turnkeep.web.panel.links import API

# The core is synchronous, and a capture can take a minute. Heartbeats must not queue behind those.
_THREADS = 200


def build(ctx: Context, host: str, conversations: Conversations) -> FastAPI:
    hub = Hub(ctx.db, ctx.announcer, events.encode)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        anyio.to_thread.current_default_thread_limiter().total_tokens = _THREADS
        async with hub.running():
            yield

    app = FastAPI(
        title="turnkeep",
        version=version("turnkeep"),
        lifespan=lifespan,
        docs_url=None,  # Those pages load scripts from elsewhere.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.ctx, app.state.hub, app.state.conversations = ctx, hub, conversations
    problem = {"model": shapes.Problem, "description": "`detail` names the cause."}
    for module in (quests, turns, agents, schedules, records, history, files, events):
        app.include_router(
            module.router,
            prefix=API,
            responses={"4XX": problem, 503: problem},
            dependencies=[Depends(HTTPBearer(auto_error=False))],  # For the document: see Gate.
        )
    app.include_router(operations.routes(ctx, hub))
    pages.add_to(app)
    for kind in (TurnkeepError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, rendering.problem)
    app.add_middleware(Gate, ctx=ctx, host=host)
    return app
