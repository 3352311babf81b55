"""Reading commands print the same through the resident process as without it."""

import os
import pty
import subprocess
import termios
from contextlib import suppress

from tests.support import resident
from tests.support.command import TURNKEEP
from tests.support.files import turn_writing, write

ALONE = {"TURNKEEP_DAEMON": "false"}


def test_output_and_exit_codes_are_the_same(start, turnkeep, embedded, root):
    turn_writing(embedded, {"sub/é\x1b.txt": "one\n", "data": b"\xff\0"}, prompt="Ask 中")
    embedded.record({"kind": "note", "title": "A note"})
    process = start()
    commands = {
        0: ["status", "log", "log é\x1b.txt --json", "diff", "diff --stat", "show 1", "ls"],
        1: ["show 9"],
        2: ["cat ..", "log --limit many"],
    }
    commands[0] += ["cat ../data", "records", "summary", "quests"]
    for code, lines in commands.items():
        for words in map(str.split, lines):
            options = {"cwd": root / "sub", "code": code}
            served, alone = turnkeep(*words, **options), turnkeep(*words, **options, env=ALONE)
            assert served.stdout or served.stderr
            if words != ["status"]:  # It has the size of the database, which grows and shrinks.
                assert (served.stdout, served.stderr) == (alone.stdout, alone.stderr)

    results = [line.split()[1] for line in resident.served(process)]
    assert results == ["done"] * 13 + ["declined"]


def on_terminal(root, *arguments, **variables):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(ours, (24, 70))
    variables = {**os.environ, "TERM": "xterm", "COLUMNS": "", **variables}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run([TURNKEEP, *arguments], cwd=root, env=variables, check=True, **streams)
    os.close(theirs)
    printed = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while data := terminal.read(4096):
            printed += data
    return printed.decode()


def test_a_terminal_gets_its_colours_and_its_width(start, embedded, root):
    turn_writing(embedded, {"a": "1"}, prompt="word " * 40)
    process = start()
    served = on_terminal(root, "log")
    assert served == on_terminal(root, "log", **ALONE)
    assert ("\x1b[" in served, "…" in served, resident.served(process)) == (
        True,
        True,
        ["log done"],
    )


def test_long_output_is_left_to_the_client(start, turnkeep, embedded):
    turn_writing(embedded, {"a": "x" * 3000})
    process = start("from turnkeep.daemon import commands; commands.MAX_OUTPUT_BYTES = 1000")
    assert turnkeep.text("cat", "a") == "x" * 3000
    assert resident.served(process) == ["cat declined"]


def test_a_diff_of_an_open_turn_catches_up_and_warnings_reach_the_client(
    start, send, turnkeep, root, home
):
    process = start()
    send("UserPromptSubmit")
    write(root, {"a": "new\n"})
    assert "+new" in turnkeep.text("diff")
    write(root, {".turnkeepignore": b"\xff"})
    assert "warning: Turn 1 is open" in turnkeep("diff").stderr
    assert resident.served(process)[1:] == ["diff done"] * 2
    assert not (home / "hooks.log").exists()
