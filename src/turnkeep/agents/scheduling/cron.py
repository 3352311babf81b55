"""Cron expressions and time zones, read as DBOS reads them. Pure."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from croniter import croniter

from turnkeep.errors import InvalidInput

_FIELDS = ("minute", "hour", "day of the month", "month", "day of the week")


def checked(expression: str) -> str:
    """`expression` with single spaces, if it is five good fields that ever come true."""
    fields = expression.split()
    if len(fields) != len(_FIELDS):
        raise InvalidInput(
            f"The cron expression {expression!r} needs five fields: {', '.join(_FIELDS)}. "
            "For 9:00 on weekdays, write '0 9 * * 1-5'."
        )
    for place, (name, value) in enumerate(zip(_FIELDS, fields, strict=True)):
        alone = " ".join(value if other == place else "*" for other in range(len(_FIELDS)))
        # "R" would be another random time at each reading.
        if value[0] in "Rr" or not (value.isascii() and croniter.is_valid(alone)):
            raise InvalidInput(f"In the cron expression {expression!r}, {value!r} is no {name}.")
    try:
        upcoming(" ".join(fields), "UTC", datetime.now(UTC), 3)
    except ValueError:
        raise InvalidInput(f"The cron expression {expression!r} never comes true.") from None
    return " ".join(fields)


def zone(name: str | None) -> str:
    """`name` if it is a time zone; for None, the user's own."""
    import tzlocal

    try:
        return ZoneInfo(name or tzlocal.get_localzone_name() or "UTC").key
    except (LookupError, ValueError, OSError):
        what = f"There is no time zone {name!r}" if name else "Can't tell this machine's time zone"
        raise InvalidInput(f"{what}. Give one by its name, such as Europe/Paris.") from None


def upcoming(expression: str, timezone: str, now: datetime, count: int) -> list[datetime]:
    return list(islice(_fires(expression, timezone, now, forwards=True), count))


def due(
    expression: str, timezone: str, after: datetime, now: datetime, limit: int
) -> list[datetime]:
    """The fires in (`after`, `now`], latest first."""
    end = now.replace(microsecond=0) + timedelta(seconds=1)
    back = _fires(expression, timezone, end, forwards=False)
    return list(islice(takewhile(lambda fire: fire > after, back), limit))


def _fires(
    expression: str, timezone: str, start: datetime, *, forwards: bool
) -> Iterator[datetime]:
    zone = ZoneInfo(timezone)
    times = croniter(expression, start.astimezone(zone), second_at_beginning=True)
    hourly = expression.split()[-4].startswith("*")
    while True:
        fire = (times.get_next if forwards else times.get_prev)(datetime).astimezone(UTC)
        # When the clocks go back, a time of day comes twice. As in cron, only the first counts.
        if hourly or not fire.astimezone(zone).fold:
            yield fire
