"""The `turnkeep` command as a real process."""

import atexit
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from tests.support.programs import wait_for

TURNKEEP = str(Path(sys.executable).with_name("turnkeep"))


@cache
def _forker():
    argv = [sys.executable, "-P", Path(__file__).with_name("forker.py")]
    process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


class Command:
    def __init__(self, folder):
        self.folder = folder
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            with process:
                pass

    def __call__(self, *arguments, code=0, input=None, cwd=None, env=()):
        """Run it to its end: in a fork with its imports done, unless Python must start anew."""
        job = (arguments, input or b"", cwd or self.folder, dict(env))
        anew = any(name.startswith("PYTHON") for name in env)
        returned, stdout, stderr = self._installed(*job) if anew else _forked(*job)
        assert returned == code, stderr
        assert b"Traceback" not in stderr
        return subprocess.CompletedProcess(arguments, code, stdout, stderr.decode())

    def _installed(self, arguments, input, cwd, env):
        process = self.start(*arguments, cwd=cwd, env=env, stdin=subprocess.PIPE)
        stdout, stderr = process.communicate(input, timeout=120)
        return process.returncode, stdout, stderr

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def text(self, *arguments, **options):
        return self(*arguments, **options).stdout.decode()

    def start(self, *arguments, program=(TURNKEEP,), cwd=None, env=(), stdin=subprocess.DEVNULL):
        """Start the installed program, in a process group that is killed when the test ends."""
        process = subprocess.Popen(
            [*program, *(str(each) if isinstance(each, int) else each for each in arguments)],
            cwd=cwd or self.folder,
            env={**os.environ, **dict(env)},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._started.append(process)
        return process

    def python(self, source, *arguments, **options):
        return self.start(*arguments, program=(sys.executable, "-c", source), **options)

    def hang(self, script, *flags, **options):
        """Start a turn that runs `script` and then sleeps. Returns once the script has run."""
        ready = self.folder.with_name(f"ready-{len(self._started)}")
        script = f"{script}\necho $$ > {ready}.tmp; mv {ready}.tmp {ready}; exec sleep 120"
        process = self.start("run", *flags, "--", "sh", "-c", script, **options)
        wait_for(ready.exists)
        process.agent_pid = int(ready.read_text())
        return process


def _forked(arguments, input, cwd, env):
    words = [str(each) if isinstance(each, int) else os.fsdecode(each) for each in arguments]
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("in", "out", "err")]
        for stream, content in zip(streams, (input, b"", b""), strict=True):
            stream.write_bytes(content)
        job = [words, cwd, {**os.environ, **env}, streams]
        print(json.dumps(job, default=os.fsdecode), file=_forker().stdin, flush=True)
        return int(_forker().stdout.readline()), streams[1].read_bytes(), streams[2].read_bytes()
