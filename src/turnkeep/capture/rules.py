"""What is hidden from captures: the defaults, then `.turnkeepignore`, then what always is."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from turnkeep import tree
from turnkeep.errors import CaptureFailed
from turnkeep.sandboxes.editing import TEMPORARY
from turnkeep.sandboxes.local import IGNORE_FILE
from turnkeep.sandboxes.walker import Matcher, Rule

_SSH_KEYS = ("id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk")
DEFAULTS = (".*", "node_modules", "__pycache__", "*.pem", "*.env", *_SSH_KEYS)
GENERATED = "the generated summary"

_ALWAYS = (
    Rule(r"(?:.+/)?\.(?i:git)/?", "", "/.", True, "git's own files"),
    Rule(r"(?:.+/)?\.turnkeep(?:-[0-9a-f]+\.tmp)?/?", "", "/.", True, "turnkeep's own files"),
)


def compile_rules(ignore_files: Mapping[str, bytes], excluded: Mapping[str, str]) -> list[Rule]:
    """All rules in order; the last that matches a path decides. `excluded` maps paths to why."""
    rules = [rule for line in DEFAULTS if (rule := _compile(line, "", f"default rule {line}"))]
    for prefix, content in ignore_files.items():
        rules.extend(_compile_file(content, prefix))
    rules.extend(_ALWAYS)
    rules.extend(_exactly(path, reason) for path, reason in excluded.items())
    return rules


def is_routine(path: str, reason: str) -> bool:
    """Whether a hidden path is bookkeeping at the top of the outputs, and not worth a mention."""
    ours = reason in (GENERATED, *(rule.origin for rule in _ALWAYS))
    return (ours and "/" not in path) or tree.name(path) == TEMPORARY


class Hidden:
    """What one capture did not look at: its rules, and the tool folders that its walk left out."""

    def __init__(
        self, rules: Iterable[Rule], folders: Iterable[str], paths: Iterable[str] = ()
    ) -> None:
        # Where the generated summary stands, nobody's file does: that path is known to be absent.
        self._rules = [rule for rule in rules if rule.origin != GENERATED]
        self._folders = frozenset(folders)
        self._paths = frozenset(paths)
        self._matcher = Matcher(self._rules)

    @classmethod
    def from_json(cls, data: Mapping[str, Any] | None) -> "Hidden":
        return cls(map(Rule._make, data["rules"]), data["folders"]) if data else cls((), ())

    @classmethod
    def exactly(cls, paths: Iterable[str]) -> "Hidden":
        return cls((), (), paths)

    def hides(self, path: str, is_folder: bool) -> bool:
        """Whether `path` itself is hidden, given that the folders above it are not."""
        if path in self._paths or (is_folder and path in self._folders):
            return True
        rule = self._matcher.deciding(path, is_folder)
        return bool(rule and rule.hides)

    def covers(self, path: str, is_folder: bool) -> bool:
        """Whether `path` is hidden, itself or by a folder above it."""
        above = (folder for folder in tree.ancestors(path) if folder)
        return self.hides(path, is_folder) or any(self.hides(folder, True) for folder in above)

    def to_json(self) -> dict[str, Any]:
        return {"rules": self._rules, "folders": sorted(self._folders)}


def _exactly(path: str, reason: str) -> Rule:
    return Rule(re.escape(path) + "/?", "", f"/{tree.name(path)}/", True, reason)


def _compile_file(content: bytes, prefix: str) -> Iterable[Rule]:
    # A rule that can't be read fails the capture: it may be the one that keeps a secret out.
    try:
        lines = content.decode("utf-8-sig").splitlines()
    except UnicodeError:
        raise CaptureFailed(f"{IGNORE_FILE} is not UTF-8 text; save it as UTF-8.") from None
    for number, line in enumerate(lines, start=1):
        where = f"{IGNORE_FILE} line {number}"
        try:
            if rule := _compile(line, prefix, f"{where}: {line.strip()}"):
                yield rule
        except (ValueError, re.error):
            raise CaptureFailed(f"{where} is not a valid pattern: {line!r}.") from None


@lru_cache(maxsize=1024)
def _compile(line: str, prefix: str, origin: str) -> Rule | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    if "\0" in line:
        raise ValueError("no name holds a NUL")
    line = line if line.endswith("\\ ") else line.rstrip()
    # pathspec's patterns are meant to match everything under a folder too, and it shortens those
    # that end in a bare star. We match one entry at a time, so spell such an ending out.
    line = re.sub(r"(^!?|/)\*\*(/?)$", r"\1**/*\2", line)
    line = re.sub(r"(^!?|/)\*(/?)$", r"\1?*\2", line)
    pattern = GitIgnoreSpecPattern(line)
    if pattern.regex is None:
        return None
    return Rule(pattern.regex.pattern, prefix, _needle(line), bool(pattern.include), origin)


def _needle(line: str) -> str:
    """The longest text that "/name/" must hold for `line` to match the name."""
    if "[" in line or "\\" in line:
        return ""
    last = line.removeprefix("!").rstrip("/").rpartition("/")[2]
    return max(re.split(r"[*?]", f"/{last}/"), key=len)
