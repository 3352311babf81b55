"""JSON responses, and the HTTP status of each error."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from turnkeep import errors
from turnkeep.model import Model, json_depth

T = TypeVar("T", bound=Model)


class BadHost(errors.TurnkeepError):
    """The request was meant for a name that this server doesn't go by."""


class BodyTooLarge(errors.TurnkeepError):
    """The request's body is larger than `max_body_bytes`."""


_STATUSES: dict[type[Exception], int] = {
    BadHost: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.ContentUnavailable: 410,
    BodyTooLarge: 413,
    errors.InvalidInput: 422,
    errors.CaptureFailed: 424,
    errors.LedgerUnavailable: 503,
    errors.TurnkeepError: 409,
}


def reply(value: object, status: int = 200) -> Response:
    # As ASCII, since an agent's text may hold what is not Unicode.
    text = json.dumps(value, default=lambda model: model.to_json(), separators=(",", ":"))
    return Response(text, status, media_type="application/json")


def page(found: Sequence[T], limit: int, cursor_of: Callable[[T], str]) -> Response:
    """Return a page of a list. `found` has one item more than `limit` if another page follows."""
    following = cursor_of(found[limit - 1]) if len(found) > limit else None
    return reply({"items": found[:limit], "next": following})


def slice_of(every: Sequence[Model], start: int = 0, limit: int | None = None) -> Response:
    """Return a page of a list whose cursor is a position in it."""
    end = len(every) if limit is None else start + limit
    return reply({"items": every[start:end], "next": str(end) if end < len(every) else None})


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    if isinstance(error, RequestValidationError):
        return 422
    return next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 500)


def problem(error: Exception) -> Response:
    if isinstance(error, HTTPException) and isinstance(error.__cause__, RecursionError):
        error = errors.InvalidInput(f"The body {json_depth.TOO_DEEP}.")  # Too deep even to parse.
    status = status_of(error)
    kind = re.sub(r"(?<=.)(?=[A-Z])", "_", type(error).__name__).lower()
    body: dict[str, Any] = {"error": kind, "detail": str(error)}
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, HTTPException):
        body = {"error": "not_found" if status == 404 else "bad_request", "detail": error.detail}
        headers |= error.headers or {}
    elif isinstance(error, RequestValidationError):
        faults = {".".join(map(str, each["loc"])): each["msg"] for each in error.errors()}
        detail = "; ".join(f"{field}: {fault}" for field, fault in faults.items())
        body = {"error": "invalid_input", "detail": detail, "problems": faults}
    elif isinstance(error, errors.InvalidRecord):
        body["problems"] = error.problems
    elif status == 500:
        body = {"error": "bug", "detail": "This is a bug. The server's log says where."}
    response = reply(body, status)
    response.headers.update(headers)
    return response
