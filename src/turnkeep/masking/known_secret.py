"""Masking one secret that a person has named, in whatever form a text has it."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from turnkeep.masking.patterns import MASK

# A shorter text would match too much that is no secret.
MIN_LENGTH = 6
_MIN_LINE_LENGTH = 16


class KnownSecret:
    def __init__(self, secret: str) -> None:
        # A tool may show a key with a number before each line.
        lines = (line.strip() for line in secret.splitlines())
        forms = {secret, *(line for line in lines if len(line) >= _MIN_LINE_LENGTH)}
        for _ in range(2):  # JSON may be inside a string of other JSON.
            forms |= {escaped for form in forms for escaped in _escapes(form)}
        self._pattern = re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True))))

    def mask(self, value: Any) -> Any:
        """Mask a text, or every text in JSON data."""
        if isinstance(value, list):
            return [self.mask(each) for each in value]
        if isinstance(value, dict):
            return {self.mask(key): self.mask(each) for key, each in value.items()}
        return self._pattern.sub(MASK, value) if isinstance(value, str) else value

    def mask_bytes(self, data: bytes) -> bytes:
        text: str = self.mask(data.decode(errors="surrogateescape"))
        return text.encode(errors="surrogateescape")

    def mask_pieces(self, pieces: Sequence[str]) -> list[str]:
        """Mask a text that came in pieces. The mask goes where the secret began."""
        whole = "".join(pieces)
        if not (found := list(self._pattern.finditer(whole))):
            return list(pieces)
        chars = list(whole)
        for match in found:
            chars[match.start() : match.end()] = [MASK] + [""] * (len(match[0]) - 1)
        ends = accumulate(map(len, pieces))
        return [
            "".join(chars[end - len(each) : end]) for each, end in zip(pieces, ends, strict=True)
        ]


def _escapes(text: str) -> Iterator[str]:
    for as_ascii in (True, False):
        yield (escaped := json.dumps(text, ensure_ascii=as_ascii)[1:-1])
        yield escaped.replace("/", "\\/")
