"""`turnkeep run`, with real processes, signals and a terminal."""

import os
import pty
import signal
import subprocess
import sys
import termios

import psutil
import pytest

from tests.support.command import TURNKEEP
from tests.support.files import changes, write
from tests.support.programs import wait_for
from tests.support.stores import on_sqlite


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("ending", "flags", "code", "outcome"),
    [
        ("true", [], 0, "success"),
        ("exit 7", [], 7, "failure"),
        ("kill -9 $$", [], 137, "failure"),
        ("sleep 60", ["--deadline", "1s"], 124, "deadline"),
        ("kill -INT $PPID; sleep 60", [], 130, "interrupted"),
        ("kill -TERM $PPID; sleep 60", [], 143, "cancelled"),
        ("kill -HUP $PPID; sleep 60", [], 129, "cancelled"),
    ],
)
@on_sqlite
def test_each_ending_has_its_exit_code_and_owns_its_writes(
    quest, turnkeep, ending, flags, code, outcome
):
    result = turnkeep("run", *flags, "--", "sh", "-c", f"echo hi > a.md; {ending}", code=code)

    turn = quest.get_turn(1)
    assert (turn.outcome, turn.exit_code, changes(turn)) == (outcome, code, {"a.md": "added"})
    assert result.stderr == f"turnkeep: turn 1, {outcome}: 1 added\n  + a.md\n"


@on_sqlite
def test_a_command_that_cannot_start_is_a_sandbox_error(quest, turnkeep):
    assert "Can't start no-such-agent" in turnkeep("run", "no-such-agent", code=127).stderr
    assert quest.get_turn(1).outcome == "sandbox_error"


def test_a_failing_capture_leaves_the_exit_code_alone(quest, turnkeep):
    script = "touch a b c; exit 7"
    result = turnkeep("run", "sh", "-c", script, code=7, env={"TURNKEEP_MAX_ENTRIES": "2"})

    assert "max_entries" in result.stderr
    assert (quest.get_turn(1).outcome, quest.get_turn(1).capture) == ("failure", "failed")


def test_a_busy_slot_exits_75_and_runs_nothing(quest, turnkeep, root):
    with quest.turn():
        assert "busy" in turnkeep("run", "--wait", "0", "touch", "ran", code=75).stderr
    assert not (root / "ran").exists()


def test_whatever_tool_makes_a_change_it_is_recorded(turnkeep, root):
    write(root, {"edit": "old", "move": "m", "drop": "d"})
    script = "sed -i.env s/old/new/ edit; mv move moved; rm drop; cat > here <<END\nx\nEND"
    turnkeep("run", "sh", "-c", script)

    assert {c["path"]: c["change"] for c in turnkeep.json("show", 2)["changes"]} == {
        "edit": "modified",
        "moved": "renamed",
        "drop": "deleted",
        "here": "added",
    }


def test_streams_and_arguments_pass_through_untouched(turnkeep):
    script = 'cat; printf "%s|" "$@"; echo oops >&2'
    result = turnkeep("run", "sh", "-c", script, "sh", "--help", "$HOME *", input=b"\xff\0in")

    assert result.stdout == b"\xff\0in--help|$HOME *|"
    assert result.stderr.startswith("oops\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_all_descendants_are_stopped_before_the_capture(turnkeep, root, number):
    stubborn = "trap '' INT TERM; echo $$ > ../$0; while :; do echo x >> $0.log; sleep 0.01; done"
    write(root.parent, {"stubborn": stubborn})
    script = f"""
        env -i sh -c "$(cat ../stubborn)" child &
        (env -i sh -c "$(cat ../stubborn)" orphan &)
        ({sys.executable} -c 'import os,sys; os.setsid(); os.execvp("sh", sys.argv[1:])' \
            sh -c "$(cat ../stubborn)" daemon &)
        until [ -s child.log -a -s daemon.log -a -s orphan.log ]; do sleep 0.01; done
    """
    process = turnkeep.hang(script, env={"TURNKEEP_STOP_GRACE_SECONDS": "0.2"})
    process.send_signal(number)

    assert process.wait() == 128 + number
    for name in ("child", "daemon", "orphan")[: 3 if sys.platform == "linux" else 2]:
        assert not is_running(int((root.parent / name).read_text()))
        assert turnkeep("cat", f"{name}.log").stdout == (root / f"{name}.log").read_bytes()


def test_what_a_command_writes_as_it_is_stopped_is_its_own(turnkeep):
    script = "trap 'echo saved > state; exit 0' TERM; sleep 60 & wait"
    turnkeep("run", "--deadline", "1", "sh", "-c", script, code=124)

    assert turnkeep.text("cat", "state", "--turn", 1) == "saved\n"


def test_a_closed_standard_error_costs_nothing(turnkeep):
    process = turnkeep.start("-c", f"{TURNKEEP} run sh -c 'echo x > a' 2>&-", program=["sh"])

    assert (process.communicate()[0], turnkeep.text("cat", "a")) == (b"", "x\n")


def test_a_background_process_outlives_a_normal_end(turnkeep):
    assert is_running(int(turnkeep.text("run", "sh", "-c", "sleep 60 >&- 2>&- & echo $!")))


@pytest.fixture
def in_terminal(root):
    """Starts a Python program under `turnkeep run`, on a terminal that is its own."""
    ours, theirs = pty.openpty()
    started = []

    def start(source, *flags):
        login = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
        command = [TURNKEEP, "run", *flags, "--", sys.executable, "-c", source]
        started.append(
            subprocess.Popen([sys.executable, "-c", login, *command], cwd=root, stdin=theirs)
        )
        wait_for((root / "ready").exists)
        return started[0], ours

    yield start
    started[0].kill()
    started[0].wait()
    os.close(ours)
    os.close(theirs)


def test_a_full_screen_agent_gets_the_terminal_and_its_own_ctrl_c(in_terminal, turnkeep):
    process, terminal = in_terminal(
        "import os, pathlib, tty; assert all(map(os.isatty, (0, 1, 2))); tty.setraw(0);"
        "pathlib.Path('ready').touch(); pathlib.Path('key').write_bytes(os.read(0, 1))"
    )
    os.write(terminal, b"\x03")

    assert process.wait() == 0
    assert turnkeep("cat", "key").stdout == b"\x03"


def test_ctrl_c_at_the_terminal_reaches_the_command_once(in_terminal, turnkeep):
    process, terminal = in_terminal(
        "import os, signal, time; log = os.open('heard', os.O_CREAT | os.O_WRONLY);"
        "signal.signal(signal.SIGINT, lambda *_: os.write(log, b'!'));"
        "open('ready', 'w').close(); time.sleep(2)"
    )
    os.write(terminal, b"\x03")

    assert process.wait() == 130
    assert turnkeep("cat", "heard").stdout == b"!"


def test_the_terminal_is_put_back_after_a_full_screen_agent_is_stopped(in_terminal):
    process, terminal = in_terminal(
        "import time, tty; tty.setraw(0); open('ready', 'w').close(); time.sleep(60)"
    )
    process.terminate()

    assert process.wait() == 143
    assert termios.tcgetattr(terminal)[3] & termios.ECHO
    assert b"\x1b[?25h" in os.read(terminal, 100)


def test_a_plain_turn_imports_no_heavy_library(turnkeep):
    turnkeep("init")
    imported = turnkeep("run", "touch", "a", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    assert " sqlalchemy\n" in imported
    assert not [name for name in ("pydantic", "alembic", "rich") if f" {name}\n" in imported]
