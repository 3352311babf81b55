import io
import os
import re
import shutil
import tracemalloc
import zipfile

import pytest

from tests.support.files import FOLDER, ODD_NAMES, noise, packs, tree_of, turn_writing, write
from tests.support.programs import git
from tests.support.stores import on_sqlite
from turnkeep import ContentUnavailable, InvalidInput, Ledger

TEXT = "".join(f"line {number}\n" for number in range(500))


def leaves(root):
    return {path: node for path, node in tree_of(root).items() if node != FOLDER}


@pytest.fixture
def two_turns(quest, root):
    with quest.turn():
        write(root, {name: f"{name!a}\n" for name in ODD_NAMES})
        write(root, {"text": TEXT, "a b": "no end", "crlf": "a\r\nb\r\n", "old": "moves\n"})
        write(root, {"gone": "x\n", "blank": "", "mode": "m", "to-link": "f\n", "to-dir": "d\n"})
    first = tree_of(root)
    with quest.turn():
        for name in ("gone", "blank", "to-link", "to-dir"):
            (root / name).unlink()
        write(root, {name: f"{name!a}\nmore\n" for name in ODD_NAMES})
        write(root, {"text": TEXT.replace("line 7", "LINE 7"), "a b": "no end\n", "empty": ""})
        write(root, {"crlf": "a\r\nc\r\n", "to-dir/in": b"-- \xff\n"})
        (root / "old").rename(root / "new\tname")
        (root / "mode").chmod(0o755)
        (root / "to-link").symlink_to("text")
        (root / "folder").mkdir()
    return first, tree_of(root)


@pytest.mark.parametrize(("start", "end"), [(1, 2), (2, 1)])
def test_git_applies_the_patch(quest, two_turns, turnkeep, tmp_path, start, end):
    quest.export(tmp_path / "copy", turn=start)
    git(tmp_path / "copy", "apply", input=turnkeep("diff", start, end).stdout)

    wanted = {path: node for path, node in two_turns[end - 1].items() if node != FOLDER}
    assert leaves(tmp_path / "copy") == wanted


def test_a_diff_is_of_the_last_turn_one_turn_or_one_path(quest, two_turns, turnkeep):
    assert quest.diff() == quest.diff(2) == quest.diff(1, 2) != quest.diff(1) == quest.diff(0, 1)
    assert [each.path for each in quest.diff(paths=["to-dir"])] == ["to-dir", "to-dir/in"]
    stat = turnkeep.text("diff", "--stat")
    assert re.search(r"11 +11 +~ text", stat)
    assert r"> old -> new\x09name" in stat
    assert turnkeep.json("diff", "--path", "gone")[0]["lines_removed"] == 1


def test_binary_and_large_files_get_one_line_and_are_not_loaded(embedded, tmp_path):
    quest = embedded
    turn_writing(quest, {"c.log": "old\n" * 6_000_000})
    turn_writing(quest, {"a.txt": "a\n", "b.bin": b"\0ab", "c.log": "text\n" * 6_000_000})
    tracemalloc.start()
    patch = b"".join(each.patch().text for each in quest.diff())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 5_000_000
    assert b"Binary file b.bin: none -> 3 bytes\n" in patch
    assert b"Large file c.log: 24,000,000 bytes -> 30,000,000 bytes; the diff is cut" in patch
    git(tmp_path, "apply", input=patch)
    assert (tmp_path / "a.txt").read_text() == "a\n"


def test_an_export_is_byte_for_byte_with_the_workspace_gone(quest, two_turns, root, tmp_path):
    shutil.rmtree(root)
    for index, wanted in enumerate(two_turns, start=1):
        assert quest.export(tmp_path / f"out-{index}", turn=index) == []
        assert tree_of(tmp_path / f"out-{index}") == wanted
    quest.export(tmp_path / "part", paths=["to-dir/in"])
    assert set(tree_of(tmp_path / "part")) == {"to-dir", "to-dir/in"}
    with pytest.raises(InvalidInput, match="already exists"):
        quest.export(tmp_path / "out-1")


@on_sqlite
def test_an_empty_folder_is_filled_and_not_replaced(quest, two_turns, tmp_path):
    (private := tmp_path / "private").mkdir(0o700)
    before = private.stat()
    quest.export(private)
    assert tree_of(private) == two_turns[-1]
    assert (private.stat().st_ino, private.stat().st_mode) == (before.st_ino, before.st_mode)


def test_a_zip_is_streamed_with_any_name(quest, two_turns, turnkeep, tmp_path):
    turnkeep("export", tmp_path / "out.zip")
    for source in (tmp_path / "out.zip", io.BytesIO(turnkeep("export", "-").stdout)):
        found = {}
        with zipfile.ZipFile(source) as archive:
            for info in archive.infolist():
                name = os.fsdecode(
                    info.filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437")
                )
                kind = {0o100644: "file", 0o100755: "script", 0o120777: "link"}.get(
                    info.external_attr >> 16
                )
                found[name.rstrip("/")] = (kind, archive.read(info)) if kind else FOLDER
        assert found == two_turns[1]


@pytest.mark.parametrize("name", ["folder", "out.zip"])
@on_sqlite
def test_a_failed_export_leaves_nothing(quest, home, tmp_path, name):
    turn_writing(quest, {"a": noise(1)})
    packs(home)[0].unlink()
    with pytest.raises(ContentUnavailable):
        quest.export(tmp_path / "exports" / name)

    assert list((tmp_path / "exports").iterdir()) == []


@pytest.mark.parametrize("outputs", ["", "out"])
def test_a_patch_from_inside_a_repository_applies_there_and_at_its_top(
    migrated, root, turnkeep, outputs
):
    git(root, "init")
    web = root / "apps/web"
    write(web / outputs, {"a": "1\n", "old": "moves\n"})
    with Ledger() as ledger:
        quest = ledger.quest(web, outputs=outputs or None)
        quest.sync()
        states = [leaves(web)]
        with quest.turn():
            write(web / outputs, {"a": "2\n", "new/b": "b\n"})
            (web / outputs / "old").rename(web / outputs / "moved")
        states.append(leaves(web))
        patch = turnkeep("diff", cwd=web).stdout

        for folder in (web, root):
            git(folder, "apply", "-R", input=patch)
            assert leaves(web) == states[0]
            git(folder, "apply", input=patch)
            assert leaves(web) == states[1]
        shutil.rmtree(root)
        assert [each.path for each in quest.diff()] == ["a", "moved", "new/b"]
        assert quest.diff()[0].patch().text.startswith(b"diff --git a/a b/a\n")
