"""Translating gitignore patterns into regexes that match in linear time.

The obvious translation tries every way to divide a name among its stars, which takes exponential
time. But it is enough to match the text between two stars at the first place where it fits, and the
same holds for the names between two `**`. These regexes never try a second place.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count, groupby
from typing import NamedTuple

# A pattern is first read into tokens. Each is one of these, or a regex for one character.
_SLASH, _STAR, _FOLDERS = "/", "[^/]*", "(?:[^/]+/)*"
_ANY_CHARACTER = "[^/]"

_MEMBER = r"\[:(\w*):\]|(\\.|[^\\])(?:-(\\.|[^\]\\]))?"
_GLOB_TOKEN = rf"\[[!^]?+(?>{_MEMBER})(?:(?!\])(?>{_MEMBER}))*+\]|\*+|\\.|."
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}

_PATHSPEC_REGEX = r"\^(.*?)(?:\(\?:\(\?P<ps_d>/\)\|\$\)|(\(\?P<ps_d>/\)))"
_PATHSPEC_TOKEN = r"\(\?:\.\+/\)\?|\(\?:/\.\+\)\?/|\[\^/\][*+]|\[\^?+\]?+[^\]]*\]|\\.|."
_PATHSPEC_WILDCARDS = {
    "(?:.+/)?": [_FOLDERS],
    "(?:/.+)?/": [_SLASH, _FOLDERS],
    "[^/]+": [_ANY_CHARACTER, _STAR],
}


class Pattern(NamedTuple):
    """A translated pattern. `walker.Rule` explains `regex` and `needle`."""

    regex: str
    needle: str
    negated: bool = False


def parse(line: str) -> Pattern | None:
    """Translate one line. Return None if it matches nothing, and raise ValueError if invalid."""
    if "\0" in line:
        raise ValueError("no name holds a NUL")
    if line.startswith("#"):
        return None
    glob = []
    for found in re.finditer(_GLOB_TOKEN, line.removeprefix("!")):
        if found[0] == "[":  # In git, a bracket that is never closed matches nothing.
            return None
        glob.append(_SLASH if found[0] == r"\/" else found[0])
    while glob and glob[-1].isspace():
        glob.pop()
    if only_folders := glob[-1:] == [_SLASH]:
        glob.pop()
    anchored = any("/" in token for token in glob)
    names = _split(glob[1:] if glob[:1] == [_SLASH] else glob, _SLASH)
    if not all(names):
        return None
    regex = _path_regex([_FOLDERS] * (not anchored) + list(_path_tokens(names)))
    # A folder's path ends in a slash, and a star must not match the empty name after it.
    ending = "(?<!/)/" if only_folders else "(?<!/)/?"
    return Pattern(regex + ending, _needle(names[-1]), line.startswith("!"))


def files_named(globs: Iterable[str]) -> Pattern:
    """Return one pattern for the files, at any depth, whose name matches any of `globs`."""
    names = [[found[0] for found in re.finditer(_GLOB_TOKEN, glob)] for glob in globs]
    groups = count()
    either = "|".join(_name_regex(list(map(_translate, name)), groups) for name in names)
    return Pattern(f"{_FOLDERS}(?:{either})", "|".join(dict.fromkeys(map(_needle, names))))


def without_backtracking(regex: str) -> str:
    """Rewrite a pathspec regex, as version 0.1.0 stored them. Return any other unchanged."""
    if not (parts := re.fullmatch(_PATHSPEC_REGEX, regex)):
        return regex
    found = re.findall(_PATHSPEC_TOKEN, parts[1])
    tokens = [token for each in found for token in _PATHSPEC_WILDCARDS.get(each, [each])]
    return _path_regex(tokens) + ("/" if parts[2] else "/?")


def _path_tokens(names: list[list[str]]) -> Iterator[str]:
    *folders, last = names
    for name in folders:
        yield from [_FOLDERS] if _is_double_star(name) else [*map(_translate, name), _SLASH]
    yield from [_FOLDERS, _STAR] if _is_double_star(last) else map(_translate, last)


def _is_double_star(name: list[str]) -> bool:
    return len(name) == 1 and name[0].startswith("**")


def _translate(token: str) -> str:
    if token == "\\":
        raise ValueError("it ends in a backslash")
    if token.startswith("["):
        negated = token[1] in "!^"
        members = "".join(map(_member, re.finditer(_MEMBER, token[1 + negated : -1])))
        return f"[^/{members}]" if negated else f"(?!/)[{members}]"
    return {"*": _STAR, "?": _ANY_CHARACTER}.get(token[0]) or re.escape(token[-1])


def _member(found: re.Match[str]) -> str:
    posix_class, low, high = found.groups()
    if posix_class is not None:
        if posix_class not in _POSIX_CLASSES:
            raise ValueError(f"there is no class {found[0]}")
        return _POSIX_CLASSES[posix_class]
    if high and high[-1] < low[-1]:
        raise ValueError(f"the range {found[0]} runs backwards")
    return "-".join(re.escape(end[-1]) for end in (low, high) if end)


def _needle(name: list[str]) -> str:
    """Return the longest literal text that "/name/" must contain in order to match."""
    runs = groupby([_SLASH, *name, _SLASH], lambda token: token[0] in "*?[")
    return max(("".join(token[-1] for token in run) for wild, run in runs if not wild), key=len)


def _path_regex(tokens: list[str]) -> str:
    groups = count()
    runs = [
        "/".join(_name_regex(name, groups) for name in _split(run, _SLASH))
        for run in _split(tokens, _FOLDERS)
    ]
    return _joined(runs, _FOLDERS, groups)


def _name_regex(tokens: list[str], groups: Iterator[int]) -> str:
    return _joined(["".join(piece) for piece in _split(tokens, _STAR)], _STAR, groups)


def _joined(pieces: list[str], wildcard: str, groups: Iterator[int]) -> str:
    """Join the pieces with `wildcard`, so that each inner piece keeps its first match."""
    if len(pieces) == 1:
        return pieces[0]
    first, *inner, last = pieces
    # A sandbox's Python may lack atomic groups. A lookahead and a backreference do the same.
    committed = (
        f"(?=(?P<g{group}>{wildcard}?{piece}))(?P=g{group})"
        for piece, group in zip(filter(None, inner), groups, strict=False)
    )
    return first + "".join(committed) + wildcard + last


def _split(tokens: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in tokens:
        if token == separator:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts
