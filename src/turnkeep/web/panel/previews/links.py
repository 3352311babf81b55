"""Where a link in a file leads."""

import posixpath
import re
from urllib.parse import unquote

_LONGEST = 4096
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|/", re.IGNORECASE)


def resolve(origin: str, target: str) -> str | None:
    """The path in the outputs that `target` names from the file `origin`, if it names one."""
    target = target.strip().partition("#")[0].partition("?")[0]
    if not 0 < len(target) <= _LONGEST or _ELSEWHERE.match(target):
        return None
    relative = unquote(target).replace("\\", "/")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(origin), relative))
    return None if path.partition("/")[0] in ("", ".", "..") or "\0" in path else path
