"""Reading a transcript's JSON lines, whatever their shape. Hooks import this, so it is light."""

import json
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple, TypeVar

T = TypeVar("T")
Line = dict[str, Any]

_MAX_TOKENS = 10**12


class Message(NamedTuple):
    """A message or a tool's call. A later one with the same `id` adds to it, as a result does."""

    role: Literal["user", "assistant", "tool"]
    text: str = ""
    name: str | None = None
    input: object = None
    id: str | None = None
    subagent: str | None = None


class Request(NamedTuple):
    """One request to a model. However many lines have its `key`, it is counted once."""

    key: str
    model: str | None
    # This leaves out what was read from the cache or written to it.
    input_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None
    # This includes reasoning.
    output_tokens: int | None = None
    # Of the tokens written to the cache, those that stay for an hour, which cost more.
    cache_write_1h_tokens: int | None = None
    # This is set only if whoever made the request says what it cost.
    cost_usd: float | None = None

    def without_cached_input(self) -> "Request":
        """Correct a request whose `input_tokens` include both caches."""
        cached = (self.cache_read_tokens or 0) + (self.cache_write_tokens or 0)
        return self._replace(input_tokens=max((self.input_tokens or 0) - cached, 0))


def parse(raw: bytes) -> Line:
    """Return a line's fields, or none if it is not a JSON object."""
    try:
        value = json.loads(raw.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def encode(line: object) -> bytes:
    # A lone surrogate becomes the escape that JSON has for it.
    text = json.dumps(line, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")


def field(kind: type[T], value: object, *keys: str) -> T | None:
    """Return what lies under these keys, if it is there and is of that kind."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else None


def tables(value: object, *keys: str) -> list[Line]:
    """Return the objects in the list under these keys."""
    return [each for each in field(list, value, *keys) or () if isinstance(each, dict)]


def tokens(value: object, *keys: str) -> int:
    count = field(int, value, *keys) or 0
    return count if 0 <= count <= _MAX_TOKENS else 0


def text_of(content: object) -> str:
    """Return the text of a message or a result, which may be a string or a list of blocks."""
    if isinstance(content, str):
        return content
    texts = (
        block if isinstance(block, str) else field(str, block, "text") or _placeholder(block)
        for block in (content if isinstance(content, list) else [content])
    )
    return "\n".join(filter(None, texts))


def decoded(arguments: object) -> object:
    """Return a tool's arguments, which some agents write as JSON inside a string."""
    return (isinstance(arguments, str) and parse(arguments.encode(errors="replace"))) or arguments


def moment(value: object) -> datetime | None:
    """Read an RFC 3339 time, or milliseconds since 1970."""
    try:
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone(UTC)
        return datetime.fromtimestamp(value / 1000, UTC) if isinstance(value, int | float) else None
    except (ValueError, OverflowError, OSError):
        return None


def _placeholder(block: object) -> str:
    kind = field(str, block, "type") or ""
    return "[image]" if "image" in kind else "[document]" if kind == "document" else ""
