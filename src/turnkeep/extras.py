"""The parts that most users don't need, and saying how to install one."""

import shlex
import sys
from importlib.util import find_spec

from turnkeep.errors import TurnkeepError

_SCHEDULES = ("acp", "apprise", "croniter", "dbos", "tzlocal")
_WEB = ("fastapi", "jinja2", "openpyxl", "prometheus_client", "sse_starlette", "uvicorn")
_MODULES = {
    "agents": ("acp",),
    "mcp": ("mcp",),
    "redis": ("redis",),
    "schedules": _SCHEDULES,
    "server": (*_WEB, *_SCHEDULES),
}


def has(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require(extra: str, what: str) -> None:
    if not has(extra):
        raise TurnkeepError(missing(extra, what))


def missing(extra: str, what: str) -> str:
    return f"{what} needs an extra: {install_command(extra)}"


def install_command(extra: str) -> str:
    """With this Python's own pip. Another's has no turnkeep, and would look for one in an index."""
    return f"{shlex.quote(sys.executable)} -m pip install 'turnkeep[{extra}]'"
