"""`undo --merge` keeps later edits to the same file, and a conflict changes nothing."""

import random
import subprocess

import pytest

from tests.support.files import tree_of, turn_writing, write
from turnkeep import Refused
from turnkeep.history import file_merge, line_merge

TEXT = b"one\ntwo\nthree\nfour\nfive\n"


def three_turns(quest, *versions, name="a"):
    for content in versions:
        turn_writing(quest, {name: content})


def test_a_merge_agrees_with_git(tmp_path):
    chance = random.Random(1)

    def edited(lines, side):
        choices = ([line] * 6 + ["", f"{side}{line}", f"{line}{side}+{line}"] for line in lines)
        return [chance.choice(each) for each in choices]

    clean = 0
    for _ in range(60):
        base = [f"{number}\n" for number in range(6)]
        sides = {"base": base, "ours": edited(base, "o"), "theirs": edited(base, "t")}
        texts = {name: "".join(lines).encode() for name, lines in sides.items()}
        write(tmp_path, texts)
        command = ["git", "merge-file", "-p", "ours", "base", "theirs"]
        theirs = subprocess.run(command, cwd=tmp_path, capture_output=True)
        merged = line_merge.merge(**texts)

        assert bool(merged.overlaps) == bool(theirs.returncode)
        assert merged.overlaps or merged.text == theirs.stdout
        clean += not merged.overlaps
    assert 10 < clean < 50


def test_a_long_file_of_two_kinds_of_line_merges():
    lines = random.Random(1).choices([b"a\n", b"b\n"], k=60_000)
    middle = b"".join(lines)
    merged = line_merge.merge(b"x\n%by\n" % middle, b"x\n%bY\n" % middle, b"X\n%by\n" % middle)
    assert merged == (b"X\n%bY\n" % middle, [])


def test_later_edits_stay_and_the_undo_can_be_undone(quest, root):
    text = b"\xef\xbb\xbfone\r\ntwo\r\nthr\xe9e\r\nfour\r\nfive"
    later = text.replace(b"two", b"TWO").replace(b"five", b"FIVE")
    three_turns(quest, text, text.replace(b"two", b"TWO"), later)
    with pytest.raises(Refused, match=r"Later turns changed a too.*--merge would be clean"):
        quest.undo(2)

    result = quest.undo(2, merge=True)
    with quest.open("a", turn=result.turn_index) as stored:
        assert stored.read() == (root / "a").read_bytes() == text.replace(b"five", b"FIVE")
    assert quest.undo(2, merge=True).path_count == 0
    quest.undo()
    assert (root / "a").read_bytes() == later


def test_a_conflict_changes_nothing_and_shows_a_few_safe_lines(embedded, root, turnkeep):
    turn_writing(embedded, {"a": TEXT, "b": TEXT})
    turn_writing(embedded, {"a": TEXT.replace(b"two", b"2"), "b": TEXT.replace(b"one", b"1")})
    flood = b"\x1b[2Jnew" + b"x" * 5000 + b"\nmore" * 500
    turn_writing(embedded, {"a": TEXT.replace(b"two", flood), "b": b"1" + TEXT[3:] + b"six\n"})
    before = tree_of(root)

    assert "--merge" not in turnkeep("undo", 2, "--yes", code=1).stderr
    shown = turnkeep("undo", 2, "--merge", "--yes", code=1).stderr
    assert "at line 2:\n    before the turn | two\n     after the turn | 2\n" in shown
    assert r"now | \x1b[2Jnew" in shown
    assert "495 more lines" in shown
    assert len(shown) < 1000
    assert (tree_of(root), len(embedded.turns())) == (before, 3)

    forced = embedded.undo(2, merge=True, force=True)
    assert forced.warnings == ("This overwrites the later changes to a.",)
    assert tree_of(root) == {"a": ("file", TEXT), "b": ("file", TEXT + b"six\n")}


def test_what_cannot_be_merged_is_named_with_its_cause(embedded, root, monkeypatch):
    monkeypatch.setattr(file_merge, "MAX_TEXT_BYTES", 100)
    turn_writing(embedded, {"binary": "\0", "large": "1" * 101, "gone": "1", "link": "1"})
    turn_writing(embedded, dict.fromkeys(["binary", "large", "gone", "link", "added"], "2"))
    with embedded.turn():
        write(root, dict.fromkeys(["binary", "large", "added"], "3"))
        (root / "gone").unlink()
        (root / "link").unlink()
        (root / "link").symlink_to("added")

    with pytest.raises(Refused) as refusal:
        embedded.undo(2, merge=True)
    assert str(refusal.value).splitlines()[1:] == [
        "added: the turn added it, and it was changed later",
        "binary: it is binary",
        "gone: it was deleted or renamed later",
        "large: it is too large to merge, at over 100 B",
        "link: it is or was a link or a folder",
    ]


def test_a_version_that_is_not_stored_is_a_conflict(open_ledger, root):
    quest = open_ledger(max_file_bytes=100).quest(root)
    three_turns(quest, TEXT, b"0\n" + TEXT, b"0\n" + TEXT * 10)
    with pytest.raises(Refused, match="a: the content of one version is not stored"):
        quest.undo(2, merge=True)


def test_one_undo_merges_a_bounded_amount(embedded, monkeypatch):
    monkeypatch.setattr(file_merge, "MAX_TOTAL_BYTES", 10)
    for text in (TEXT, b"0\n" + TEXT, b"0\n" + TEXT + b"6\n"):
        turn_writing(embedded, {"a": text, "b": text})
    with pytest.raises(Refused, match="b: one undo merges at most"):
        embedded.undo(2, merge=True)
    assert len(embedded.undo(2, merge=True, paths=["b"]).changes) == 1


def test_permissions_are_merged_whichever_side_changed_them(embedded, root):
    with embedded.turn():
        write(root, {"by-turn": b"\0old", "later": b"\0old"})
        for path in root.glob("[bl]*"):
            path.chmod(0o644)
    with embedded.turn():
        (root / "by-turn").chmod(0o755)
        write(root, {"later": b"\0new"})
    with embedded.turn():
        write(root, {"by-turn": b"\0new"})
        (root / "later").chmod(0o700)
    embedded.undo(2, merge=True)

    assert tree_of(root) == {"by-turn": ("file", b"\0new"), "later": ("script", b"\0old")}
    assert [(root / name).stat().st_mode & 0o777 for name in ("by-turn", "later")] == [0o644, 0o700]
