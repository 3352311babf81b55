import json
import os
import random
import re
import subprocess

import pytest

from tests.support.files import changes, turn_writing, write
from tests.support.programs import git, python38
from tests.support.stores import on_sqlite
from turnkeep.capture import ignore_rules, manifest
from turnkeep.workspaces import walker
from turnkeep.workspaces.local_folder import LocalFolder

FOLDERS = ["a", "ab", "a/a", "a/B", "ab/a", "a/a/ab", "a/a/ab/a"]
NAMES = ["b", "aa", "aab", "abab", "Ab", "a1", "b.x", "a b", "b ", "-", "]", "[", "*", "!b", "#"]
NAMES += ["\\b", "a|b", "^", "a\tb"]
FILES = [os.path.join(folder, name) for folder in ["", *FOLDERS] for name in NAMES]

CLASSES = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit"
BRACKETS = [
    "[ab]",
    "[!a]",
    "[^b]",
    "[a-c]",
    "[]a]",
    "[!]]",
    "[a-]",
    "[--a]",
    "[\\]]",
    "[[]",
    "[/a]",
]
BRACKETS += ["[\\\\]", "[a^]", "[![:alpha:]]", "[[:digit:]-b]", "[a-b-z]", "[[:a]"]
BRACKETS += [f"[[:{name}:]]" for name in CLASSES.split()]


def some_line(chance):
    """A path of the tree, with some of its characters and names made into wildcards."""

    def glob(name):
        if chance.random() < 0.2:
            return chance.choice(["**", "***", "*", f"**/{name}"])
        text = ""
        for letter in name:
            options = [letter, f"\\{letter}", f"{letter}*", "*", "?", chance.choice(BRACKETS)]
            text += chance.choices(options, [4, 1, 1, 1, 1, 3])[0]
        # Against its manual, git takes the stars in "a**/b" to span folders.
        return re.sub(r"\*+$", "*", text)

    names = chance.choice(chance.choice([FILES, FILES, FOLDERS])).split("/")
    path = "/".join(map(glob, names[-chance.randint(1, 5) :]))
    start = chance.choice(["", "", "", "!", "/", "!/"])
    return start + path + chance.choice([*[""] * 6, "/", "/", "  ", "[b", "//"])


def visible(root, text):
    request = walker.Request(
        ignore_rules.in_order(ignore_rules.compile_file(text.encode(), ""), {}), {}, 1000, 9, 60
    )
    listings = manifest.parse(LocalFolder(str(root), "").walk(request)).listings
    return {os.path.join(at, name) for at in listings for name in listings[at].children}


def test_a_walk_hides_what_git_check_ignore_ignores(root):
    write(root, dict.fromkeys(FILES, ""))
    git(root, "init")
    every, chance, outcomes = {*FILES, *FOLDERS}, random.Random(1), set()
    # git fails if it ignores nothing, so it is given one more rule and path.
    question = "\0".join(f"./{path}" for path in [*every, "always"]).encode()
    options = ["-c", "core.ignoreCase=false", "-c", "core.excludesFile="]

    for _ in range(200):
        text = "\n".join(some_line(chance) for _ in range(chance.randint(1, 4)))
        (root / ".git/info/exclude").write_text(f"{text}\n/always\n")
        answer = git(root, *options, "check-ignore", "--stdin", "-z", input=question)
        kept = every - {path.removeprefix("./") for path in answer.split("\0")}

        assert visible(root, text) == kept, text
        outcomes.add(frozenset(kept))
    assert len(outcomes) > 50, "the patterns are too alike to show much"


# Each has more ways to almost match than could ever be tried.
MANY_STARS = "*a" * 12 + "*[b]"
MANY_FOLDERS = "**/a/" * 20 + "[b]"
DEEP = "a/" * 50


@on_sqlite
def test_patterns_with_many_wildcards_do_not_hang_a_capture(quest):
    kept, hidden = ["a" * 60, DEEP + "c"], ["a" * 60 + "b", DEEP + "b"]
    files = dict.fromkeys(kept + hidden, "x") | {".turnkeepignore": f"{MANY_STARS}\n{MANY_FOLDERS}"}

    assert set(changes(turn_writing(quest, files))) == set(kept)


def test_the_oldest_python_of_a_sandbox_matches_alike():
    text = f"{MANY_STARS}\n{MANY_FOLDERS}\n[[:digit:]]*/".encode()
    hidden = {"a" * 60: False, "a" * 60 + "b": True, DEEP + "c": False, DEEP + "b": True}
    hidden |= {"x/1st": True, "x/KEY.PEM": True}
    program = (
        "import json, runpy, sys; walker = runpy.run_path(sys.argv[1])\n"
        "rules, paths = json.load(sys.stdin)\n"
        "matcher = walker['Matcher']([walker['Rule'](*rule) for rule in rules])\n"
        "print(json.dumps({path: bool(matcher.deciding(path, True)) for path in paths}))"
    )
    given = json.dumps(
        [ignore_rules.in_order(ignore_rules.compile_file(text, ""), {}), list(hidden)]
    ).encode()
    answer = subprocess.check_output([python38(), "-c", program, walker.__file__], input=given)

    assert json.loads(answer) == hidden


EITHER, ONLY_FOLDERS = "(?:(?P<ps_d>/)|$)", "(?P<ps_d>/)"


@pytest.mark.parametrize(
    ("regex", "hidden", "kept"),
    [
        ("^(?:.+/)?" + "[^/]*a" * 12 + "[^/]*[b]" + EITHER, "x/" + "a" * 60 + "b", "a" * 60),
        ("^(?:.+/)?a" + "(?:/.+)?/a" * 19 + "/[b]" + EITHER, DEEP + "b", DEEP + "c"),
        (r"^out/[^/]+/[^/][^/]*\.d" + ONLY_FOLDERS, "out/a/b.d/", "out/a/b.d"),
        (r"^(?:.+/)?[]*][^]a]\[\(" + EITHER, "*b[(", "*a[("),
    ],
)
def test_rules_that_the_first_release_stored_mean_the_same_and_do_not_hang(regex, hidden, kept):
    stored = ignore_rules.Hidden.from_json(
        {"rules": [[regex, "", "", True, "a rule"]], "folders": []}
    )

    assert stored.hides(hidden.rstrip("/"), is_folder=hidden.endswith("/"))
    assert not stored.hides(kept, is_folder=False)
