"""Text that was written for a terminal."""

import re

_ANSI = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))?")


def uncoloured(text: str) -> str:
    return _ANSI.sub("", text)
