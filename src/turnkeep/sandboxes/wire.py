"""The frames between this host and a sandbox: a tag, a length, and that many bytes.

A message is a JSON array whose first item names it. File content goes in data frames.
"""

from __future__ import annotations

import json
import struct

# Whatever comes before this, such as a login script's chatter, is passed over.
GREETING = b"\0turnkeep 1\n"
HEADER = struct.Struct(">cI")
MESSAGE, DATA = b"M", b"D"
# For frames from a sandbox. A folder's listing is sent in parts that fit.
MAX_FRAME = 4 * 1024**2
# A larger file is sent only if asked for, since the host may not want to store it.
SENT_UNASKED = 1024**2


def message(*items: object) -> bytes:
    payload = json.dumps(items, separators=(",", ":")).encode()
    return HEADER.pack(MESSAGE, len(payload)) + payload


def data(content: bytes) -> bytes:
    return HEADER.pack(DATA, len(content)) + content
