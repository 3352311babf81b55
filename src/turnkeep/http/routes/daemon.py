"""The resident process of the server's own user and host."""

from fastapi import APIRouter, Response

from turnkeep.http import schemas
from turnkeep.http.dependencies import ForAllQuests
from turnkeep.http.responses import reply
from turnkeep.service import daemon_control

router = APIRouter(tags=["daemon"])


@router.get("/daemon", response_model=schemas.DaemonStatus)
def daemon_status(caller: ForAllQuests) -> Response:
    """Whether the process that answers hooks is running."""
    return reply(daemon_control.status(caller))


@router.post("/daemon/stop", response_model=schemas.DaemonStatus)
def stop_daemon(caller: ForAllQuests) -> Response:
    """Stop it. The next hook starts it again."""
    return reply(daemon_control.stop(caller))
