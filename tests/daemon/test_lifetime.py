"""Starting and ending the resident process, and who may talk to it."""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from signal import SIGSTOP

import platformdirs
import psutil
import pytest

import turnkeep as package
from tests.support import resident
from tests.support.command import TURNKEEP
from tests.support.forks import Fork
from tests.support.programs import missing, wait_for
from turnkeep import Ledger, client
from turnkeep.home import default as default_home

PROMPT = {"hook_event_name": "UserPromptSubmit", "session_id": "one"}
STOPPED = {"running": False, "pid": None, "responding": False}


def residents_of(home):
    commands = ((each, each.info["cmdline"] or []) for each in psutil.process_iter(["cmdline"]))
    return [each for each, words in commands if {"turnkeep.daemon", str(home)} <= set(words)]


def test_the_first_hook_starts_it_with_nothing_of_the_agents_and_stop_ends_it(
    embedded, turnkeep, root, home, tmp_path
):
    assert turnkeep.json("daemon", "status") == STOPPED
    secrets = {"ANTHROPIC_API_KEY": "sk-1", "TURNKEEP_TURN": "sk-2", "PYTHONPATH": "/sk-3"}
    with (tmp_path / "agents-file").open("w") as file, closing(socket.socket()) as high:
        os.dup2(file.fileno(), high.fileno())
        options = {"cwd": root, "env": os.environ | secrets, "pass_fds": [high.fileno()]}
        given = json.dumps(PROMPT).encode()
        subprocess.run([TURNKEEP, "hook", "claude"], input=given, capture_output=True, **options)

    status = turnkeep.json("daemon", "status")
    (process,) = residents_of(home)
    assert status == {"running": True, "pid": process.pid, "responding": True}
    for each in (process, *process.children()):
        assert (each.cwd(), "sk-" in str(each.environ())) == ("/", False)
        assert all(Path(file.path).is_relative_to(home) for file in each.open_files())
    assert os.getsid(process.pid) == process.pid
    assert turnkeep.json("daemon", "stop") == turnkeep.json("daemon", "status") == STOPPED
    assert residents_of(home) == []


def test_twenty_hooks_at_once_start_one_past_a_stale_socket_in_a_long_home(
    root, tmp_path, monkeypatch
):
    home = tmp_path / ("long" * 30)
    monkeypatch.setenv("TURNKEEP_HOME", str(home))
    with Ledger() as ledger, ExitStack() as stack:
        quest = ledger.quest(root)
        with resident.running(home):
            pass  # It is killed here, and leaves its socket.
        assert Path(client.folder_in(home), "socket").is_socket()

        payloads = (json.dumps(PROMPT | {"session_id": f"s{n}"}).encode() for n in range(20))
        hooks = [stack.enter_context(Fork(["hook", "claude"], root, input=p)) for p in payloads]
        assert [(each.wait(), each.stdout.read_text()) for each in hooks] == [(0, "{}\n")] * 20

        wait_for(lambda: len(quest.turns()) == 20)
        assert ledger.daemon_status().responding
        assert [each.pid for each in residents_of(home)] == [ledger.daemon_status().pid]
        assert not ledger.stop_daemon().running
        assert len(quest.turns()) == 20


@pytest.mark.parametrize("setting", ["daemon = false", 'objects_url = "s3://bucket/prefix"'])
def test_some_settings_start_none(embedded, send, settle, home, setting, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:9")
    (home / "turnkeep.toml").write_text(setting)
    assert send("SessionStart")
    settle()
    assert list(home.glob("daemon-*")) == []


def test_it_leaves_when_idle_and_asking_after_it_is_no_work(start, turnkeep):
    process = start(TURNKEEP_DAEMON_IDLE_SECONDS="0.5")
    wait_for(lambda: not turnkeep.json("daemon", "status")["running"])
    assert process.wait() == 0


def test_at_rest_it_has_the_database_closed(start, send, embedded, home):
    process = start("server._REST_SECONDS = server._CHECK_SECONDS = 0.05")
    embedded._caller.ctx.db.close_idle_connections()
    send("UserPromptSubmit")
    wait_for(lambda: not (home / "ledger.db-wal").exists())
    send("Stop")
    wait_for(lambda: resident.served(process) == ["UserPromptSubmit", "Stop"])


@pytest.mark.parametrize("gone", ["", "ledger.db"])
def test_it_leaves_when_its_ledger_is_gone_and_makes_none(start, home, gone):
    process = start("server._CHECK_SECONDS = 0.05")
    (home / gone).unlink() if gone else shutil.rmtree(home)
    assert (process.wait(), (home / gone).exists()) == (0, False)


def test_it_leaves_when_the_settings_file_changes(start, turnkeep, home):
    process = start()
    (home / "turnkeep.toml").write_text("daemon = false")
    turnkeep("status")
    assert (process.wait(), resident.served(process)) == (0, [])


def test_it_leaves_a_ledger_that_a_newer_version_has_migrated(start, turnkeep, home):
    process = start()
    with closing(sqlite3.connect(home / "ledger.db", isolation_level=None)) as database:
        database.execute("UPDATE turnkeep_version SET version_num = '9999'")
    assert "Upgrade turnkeep" in turnkeep("status", code=1).stderr
    assert process.wait() == 0


def test_after_an_upgrade_the_next_hook_records_and_a_new_one_takes_over(
    embedded, turnkeep, send, home, tmp_path
):
    installed = shutil.copytree(Path(package.__file__).parent, tmp_path / "site/turnkeep")
    copy = {"PYTHONPATH": str(installed.parent)}
    send("UserPromptSubmit", env=copy)
    old = turnkeep.json("daemon", "status")["pid"]
    assert psutil.Process(old).environ()["PYTHONPATH"] == copy["PYTHONPATH"]

    shutil.copy(installed / "turns/slot.py", installed / "new")
    (installed / "new").replace(installed / "turns/slot.py")
    send("Stop", env=copy)

    assert [turn.capture for turn in embedded.turns()] == ["complete"]
    new = turnkeep.json("daemon", "status")["pid"]
    assert new not in (None, old)
    turnkeep("status")  # This is yet another version, so that one leaves too.
    wait_for(lambda: residents_of(home) == [])


def test_another_user_can_neither_connect_nor_be_served(start, home, turnkeep):
    if os.geteuid():
        missing("This test needs root, to act as another user.")
    process = start()
    folder = Path(client.folder_in(home))
    as_nobody = """
import os, socket, sys
os.chdir(sys.argv[1])
os.setuid(65534)
with socket.socket(socket.AF_UNIX) as own:
    print(own.connect_ex("socket") or own.recv(100))
"""

    def attempt():
        with Fork([folder], "/", source=as_nobody) as other:
            assert other.wait() == 0
            return other.stdout.read_text().strip()

    assert attempt() == "13"
    folder.chmod(0o777)
    (folder / "socket").chmod(0o777)
    assert attempt() == "b''"
    turnkeep("status")
    assert resident.served(process) == ["status done"]


def test_doctor_finds_one_that_is_stuck_and_every_front_can_stop_it(
    start, embedded, serve, monkeypatch
):
    monkeypatch.setattr("turnkeep.service.daemon_control._ANSWER_SECONDS", 0.05)
    process, server = start(), serve()
    assert server.get("/api/v1/daemon").json()["pid"] == process.pid
    process.send_signal(SIGSTOP)
    assert [each.kind for each in embedded.doctor().problems] == ["daemon_stuck"]
    assert server.post("/api/v1/daemon/stop") == STOPPED
    assert (process.wait(), embedded.doctor().problems) == (-9, ())


def test_doctor_says_why_it_could_not_start(embedded, send, home):
    Path(client.folder_in(home), "socket/in the way").mkdir(parents=True)
    send("UserPromptSubmit")
    (note,) = (each for each in embedded.doctor().notes if each.kind == "daemon_failed")
    assert ("socket" in note.text, len(embedded.turns())) == (True, 1)


def test_a_served_hook_imports_next_to_nothing(start, root):
    process = start()
    program = """
import sys
sys.path.append(sys.argv.pop())
from turnkeep import cli, client
client._CHECK_SECONDS = client._GREETING_SECONDS = 8
cli.main()
"""
    site = Path(package.__file__).parent.parent
    command = [sys.executable, "-S", "-X", "importtime", "-c", program, "hook", "claude", site]
    done = subprocess.run(
        command, input=json.dumps(PROMPT), cwd=root, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "turnkeep.client" in imported
    assert not imported & {"re", "enum", "typing", "json", "pathlib", "socket", "collections"}
    wait_for(lambda: resident.served(process) == ["UserPromptSubmit"])


@pytest.mark.parametrize("chosen", [None, "", " ", "relative", "/data", "/data "])
def test_the_default_home_is_where_platformdirs_puts_it(monkeypatch, chosen):
    if chosen is not None:
        monkeypatch.setenv("XDG_DATA_HOME", chosen)
    assert default_home() == platformdirs.user_data_path("turnkeep").resolve()
