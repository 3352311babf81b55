"""Where a caller over HTTP may put a quest. Pure, but for resolving links."""

from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import unquote

from turnkeep.settings import Settings


def folder(settings: Settings, given: str) -> Path | None:
    """`given` with its links resolved, if that is in one of `allowed_folders`."""
    if not given.startswith("/") or not given.isprintable():
        return None
    try:
        path = Path(given).resolve()
    except (OSError, RuntimeError):
        return None
    tops = (Path(each).expanduser().resolve() for each in settings.allowed_folders)
    return path if any(path.is_relative_to(top) for top in tops) else None


def sandbox(settings: Settings, url: str) -> bool:
    """Whether `url` is at or under one of `allowed_sandboxes`, where `*` stays within a part."""
    place, _, query = url.partition("?")
    parts = place.split("/")
    if ".." in unquote(place).split("/"):
        return False
    for allowed in settings.allowed_sandboxes:
        top, _, wanted = allowed.partition("?")
        patterns = top.rstrip("/").split("/")
        if (
            fnmatchcase(query, wanted)
            and len(parts) >= len(patterns)
            and all(part or not pattern for part, pattern in zip(parts, patterns, strict=False))
            and all(map(fnmatchcase, parts, patterns))
        ):
            return True
    return False
