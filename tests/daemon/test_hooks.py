"""Hooks give the same result whatever becomes of the resident process."""

import json
import os
import shutil
import subprocess
from signal import SIGSTOP

import pytest

from tests.support import resident
from tests.support.command import TURNKEEP
from tests.support.files import changes, write
from tests.support.programs import missing, wait_for

pytestmark = pytest.mark.usefixtures("no_successor")

STRIKE = """
import signal
from turnkeep.agents import hook_call
from turnkeep.summary import refresher
from turnkeep.turns import lifecycle, turn_capture
work = {place}
def struck(*arguments, **options):
    if os.path.exists("{trigger}"):
        signal.raise_signal(signal.{signal})
    return work(*arguments, **options)
{place} = struck
"""
HOLD = """
import time
from turnkeep.turns import lifecycle
work = lifecycle.{step}
def held(first, *rest):
    folder = getattr(first, "slot", first).workspace.path
    while os.path.exists(folder + ".hold"):
        open(folder + ".held", "w").close()
        time.sleep(0.01)
    return work(first, *rest)
lifecycle.{step} = held
"""


def told(quest):
    return [
        (turn.kind, turn.outcome, turn.capture, turn.uncertain, changes(turn))
        for turn in reversed(quest.turns())
    ]


def done(kind, **changed):
    return (kind, "success", "complete", None, changed)


def payload(event, **fields):
    return json.dumps({"hook_event_name": event, "session_id": "one", **fields}).encode()


def send_in_background(turnkeep, event, **fields):
    process = turnkeep.start("hook", "claude", stdin=subprocess.PIPE)
    with process.stdin:
        process.stdin.write(payload(event, **fields))
    return process


def test_it_records_turns_from_the_hooks_own_folder_and_gives_the_summary(
    start, send, embedded, root
):
    process = start()
    context = send("SessionStart")["hookSpecificOutput"]["additionalContext"]
    assert send("UserPromptSubmit", prompt="Go") == {}
    write(root, {"a": "1"})
    send("Stop")

    assert "<turnkeep_summary>" in context
    assert told(embedded) == [done("agent", a="added")]
    wait_for(lambda: resident.served(process) == ["SessionStart", "UserPromptSubmit", "Stop"])


@pytest.mark.parametrize("signal", ["SIGKILL", "SIGSTOP"])
@pytest.mark.parametrize("event", ["UserPromptSubmit", "Stop"])
@pytest.mark.parametrize(
    "place", ["turn_capture.publish", "refresher._write", "hook_call.Reply.send"]
)
def test_a_turn_is_recorded_once_if_it_is_struck_in_mid_hook(
    start, send, embedded, root, home, tmp_path, signal, event, place
):
    process = start(STRIKE.format(place=place, signal=signal, trigger=tmp_path / "now"))
    write(root, {"mine": "1"})
    for name in ("UserPromptSubmit", "Stop"):
        if name == event:
            (tmp_path / "now").touch()
        send(name, prompt="Go", stop_hook_active=True)
        write(root, {"a": "1"} if name != "Stop" else {})

    assert process.wait() == -9
    assert told(embedded) == [done("external", mine="added"), done("agent", a="added")]
    assert embedded.summary() in (root / "SUMMARY.md").read_text()
    assert not (home / "hooks.log").exists()


def test_one_that_was_suspended_while_idle_is_ended_by_the_next_hook(start, send, embedded):
    process = start()
    process.send_signal(SIGSTOP)
    send("UserPromptSubmit")
    assert (process.wait(), len(embedded.turns())) == (-9, 1)


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_hook_answers_in_time_while_it_is_slow_and_the_work_is_done_once(
    start, send, settle, embedded, root, is_killed
):
    process = start(HOLD.format(step="finish"))
    send("UserPromptSubmit")
    write(root, {"a": "1"})
    root.with_suffix(".hold").touch()

    assert send("SessionEnd") == {}  # This event is given 2 s.
    assert embedded.get_turn(1).capture == "pending"
    process.kill() if is_killed else root.with_suffix(".hold").unlink()
    settle()

    (turn,) = embedded.turns()
    assert (turn.outcome, turn.capture, changes(turn)) == (
        "interrupted",
        "complete",
        {"a": "added"},
    )


def test_a_hook_that_queues_behind_a_slow_one_is_not_taken_for_a_retry(
    start, send, turnkeep, embedded, root, home, tmp_path
):
    held = tmp_path / "work.hold"
    start(HOLD.format(step="finish"))
    send("UserPromptSubmit")
    held.touch()
    first = send_in_background(turnkeep, "Stop", last_assistant_message="first")
    wait_for(root.with_suffix(".held").exists)
    (place,) = home.glob("hooks/*.last")
    taken = place.stat().st_ino
    second = send_in_background(turnkeep, "Stop", stop_hook_active=True)
    wait_for(lambda: place.stat().st_ino != taken)
    held.unlink()

    assert (first.wait(), second.wait()) == (0, 0)
    assert [turn.prompt for turn in embedded.turns()] == ["(continued)", ""]


def test_a_tool_hook_with_no_capture_due_does_not_wait_for_the_database(start, send, tmp_path):
    place = "dead_holders.end_vanished"
    strike = STRIKE.format(place=place, signal="SIGKILL", trigger=tmp_path / "now")
    process = start("from turnkeep.store import dead_holders" + strike)
    send("UserPromptSubmit")
    (tmp_path / "now").touch()
    assert (send("PostToolUse"), process.poll()) == ({}, None)


@pytest.mark.parametrize(
    "oddity",
    [
        "os.nice(5)",
        "os.umask(0o077)",
        "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, [10**9] * 2)",
    ],
)
def test_one_that_an_unusual_agent_started_serves_no_other_and_makes_way(start, send, oddity):
    process = start(f"{oddity}\nfrom turnkeep.daemon import requests; requests._MISFITS = 2")
    send("UserPromptSubmit")
    send("Stop")
    assert (process.wait(), resident.served(process)) == (0, [])


def test_one_slow_workspace_holds_up_no_other(start, send, turnkeep, embedded, root, tmp_path):
    other = tmp_path / "other"
    turnkeep("init", other)
    process = start(HOLD.format(step="begin"))
    root.with_suffix(".hold").touch()
    send_in_background(turnkeep, "UserPromptSubmit")
    wait_for(root.with_suffix(".held").exists)

    send("UserPromptSubmit", "two", cwd=other)
    send("Stop", "two", cwd=other)

    wait_for(lambda: resident.served(process) == ["UserPromptSubmit", "Stop"])
    assert (embedded.turns(), len(turnkeep.json("log", cwd=other))) == ([], 1)
    root.with_suffix(".hold").unlink()
    wait_for(embedded.turns)


def test_a_run_between_two_hooks_keeps_its_own_changes(start, send, turnkeep, embedded, root):
    start()
    send("UserPromptSubmit", prompt="One")
    write(root, {"a": "1"})
    send("Stop")
    turnkeep("run", "--", "sh", "-c", "echo 2 > a; echo 2 > b")
    send("UserPromptSubmit", prompt="Two")
    write(root, {"a": "1"})
    send("Stop")

    assert told(embedded) == [
        done("agent", a="added"),
        done("agent", a="modified", b="added"),
        done("agent", a="modified"),
    ]


@pytest.mark.parametrize(
    "variables",
    [{"TURNKEEP_DAEMON": "false"}, {"TURNKEEP_MAX_DEPTH": "9"}, {"XDG_CONFIG_HOME": "/nowhere"}],
)
def test_a_hook_with_other_settings_does_the_work_itself(start, send, embedded, variables):
    process = start()
    send("UserPromptSubmit", env=variables)
    send("Stop")
    assert told(embedded) == [done("agent")]
    wait_for(lambda: resident.served(process) == ["Stop"])


@pytest.mark.parametrize("hides_the_socket", [True, False])
def test_a_hook_in_a_sandbox_does_the_work_itself_on_the_files_that_it_sees(
    start, send, settle, embedded, root, home, hides_the_socket
):
    if os.geteuid() or not shutil.which("unshare"):
        missing("This test needs root, and unshare from util-linux.")
    process = start()
    write(root, {"mounted/outside": "1"})
    send("UserPromptSubmit")
    (folder,) = home.glob("daemon-*")
    script = f"mount -t tmpfs none {folder}; " * hides_the_socket
    script += f"mount -t tmpfs none mounted; touch mounted/inside; {TURNKEEP} hook claude"
    # That hook starts a resident process of its own, which can be reached only in the sandbox.
    script += f"; {TURNKEEP} daemon stop" * hides_the_socket
    subprocess.run(["unshare", "-m", "sh", "-ec", script], input=payload("Stop"), cwd=root)
    settle()

    assert changes(embedded.get_turn(2)) == {
        "mounted/inside": "added",
        "mounted/outside": "deleted",
    }
    assert resident.served(process) == ["UserPromptSubmit"]


def test_a_large_first_capture_is_left_to_the_hook(start, send, settle, embedded, root):
    process = start("from turnkeep.service import hook_first_capture as f; f._LARGE_ENTRIES = 0")
    write(root, {"a": "1"})
    send("UserPromptSubmit")
    send("Stop")
    assert told(embedded) == [done("external", a="added"), done("agent")]
    wait_for(lambda: resident.served(process) == ["Stop"])


def test_its_warnings_go_to_the_log_under_the_hooks_agent(start, send, root, home):
    start()
    write(root, {".turnkeepignore": b"\xff"})
    send("UserPromptSubmit")
    line = json.loads((home / "hooks.log").read_text().splitlines()[0])
    assert (line["agent"], line["level"], "UTF-8" in line["message"]) == ("claude", "warning", True)
