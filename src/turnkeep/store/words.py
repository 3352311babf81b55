"""Splitting text into words in Python, so that both databases agree and no word is query syntax."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from turnkeep.store.database import Tx, is_sqlite

# Scripts that are written without spaces are indexed one character at a time.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]{{1,64}}")
_ACCENT = re.compile("[\u0300-\u036f]")


def of(text: str) -> list[str]:
    """Return the distinct words of a text, without case or accents."""
    return list(dict.fromkeys(_WORD.findall(folded(text))))


def folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())).lower()


def strings(value: object) -> Iterator[str]:
    """Yield the texts in JSON data, in order."""
    waiting = [value]
    while waiting:
        match waiting.pop():
            case str(text):
                yield text
            case list(items):
                waiting += items[::-1]
            case dict(table):
                waiting += list(table.values())[::-1]


def query(tx: Tx, starts: Iterable[str], whole: Iterable[str] = ()) -> str:
    """Build a full-text query for the start of a word each, and for some whole words."""
    if is_sqlite(tx):
        return " ".join([*(f'"{word}"*' for word in starts), *(f'"{word}"' for word in whole)])
    return " & ".join([*(f"'{word}':*" for word in starts), *(f"'{word}'" for word in whole)])
