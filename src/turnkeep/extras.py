"""The parts that most users don't need, and saying how to install one."""

from importlib.util import find_spec

from turnkeep.errors import TurnkeepError

_MODULES = {
    "agents": ("acp",),
    "mcp": ("mcp",),
    "redis": ("redis",),
    "schedules": ("apprise", "croniter", "dbos", "tzlocal"),
    "server": (
        "fastapi",
        "uvicorn",
        "sse_starlette",
        "prometheus_client",
        "dbos",
        "jinja2",
        "openpyxl",
    ),
}


def has(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require(extra: str, what: str) -> None:
    if not has(extra):
        raise TurnkeepError(f"{what} needs an extra: pip install 'turnkeep[{extra}]'")
