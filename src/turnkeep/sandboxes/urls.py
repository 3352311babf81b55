"""From a URL to a sandbox. Each name in it is checked, so that none can be read as an option."""

import os
import re
from collections.abc import Callable, Mapping
from urllib.parse import unquote

from turnkeep import names
from turnkeep.errors import InvalidInput
from turnkeep.sandboxes import clients
from turnkeep.sandboxes.protocol import Sandbox

# Each scheme, with what makes a sandbox from a URL of that scheme.
Kinds = Mapping[str, Callable[[str], Sandbox]]

ENTRY_POINTS = "turnkeep.sandboxes"
MAX_LENGTH = 2000

_PATH = r"(?P<folder>/[^?#]*)"
_LABEL = r"[a-z0-9][a-z0-9.-]*"
_FORMS: dict[str, tuple[Callable[..., Sandbox], str, str]] = {
    "docker": (clients.Docker, rf"(?P<container>\w[\w.-]*){_PATH}", "CONTAINER/abs/path"),
    "k8s": (
        clients.Kubernetes,
        rf"(?P<namespace>{_LABEL})/(?P<pod>{_LABEL}){_PATH}(?:\?container=(?P<container>{_LABEL}))?",
        "NAMESPACE/POD/abs/path?container=C",
    ),
    "ssh": (
        clients.Ssh,
        r"(?:(?P<user>\w[\w.@-]*)@)?(?P<host>\w[\w.-]*|\[[0-9a-fA-F:.]+\])"
        rf"(?::(?P<port>\d{{1,5}}))?{_PATH}",
        "USER@HOST:PORT/abs/path",
    ),
}


def sandbox_at(url: str, own_kinds: Kinds) -> Sandbox:
    scheme, separator, rest = url.partition("://")
    if not separator or url != names.printable(url) or len(url) > MAX_LENGTH:
        raise _unknown()
    if scheme in own_kinds:
        return own_kinds[scheme](url)
    if scheme not in _FORMS:
        from importlib.metadata import entry_points

        for found in entry_points(group=ENTRY_POINTS, name=scheme):
            installed: Sandbox = found.load()(url)
            return installed
        raise _unknown()
    kind, pattern, form = _FORMS[scheme]
    # The URL is not repeated: it may hold a password.
    if not (match := re.fullmatch(pattern, rest, re.ASCII)):
        raise InvalidInput(f"That sandbox URL is not of the form {scheme}://{form}.")
    folder = unquote(match["folder"], errors="surrogateescape")
    if "\0" in folder or ".." in folder.split("/"):
        raise InvalidInput("The path in a sandbox URL may hold neither `..` nor a NUL.")
    return kind(**{**match.groupdict(), "folder": os.path.normpath("/" + folder.lstrip("/"))})


def _unknown() -> InvalidInput:
    forms = ", ".join(f"{scheme}://{form}" for scheme, (_, _, form) in _FORMS.items())
    return InvalidInput(f"That is not the URL of a known kind of sandbox. Use one of {forms}.")
