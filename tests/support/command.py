"""The `turnkeep` command as a real process."""

import json
import os
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from tests.support.forks import Fork
from tests.support.programs import wait_for

TURNKEEP = str(Path(sys.executable).with_name("turnkeep"))


class Command:
    def __init__(self, folder):
        self.folder = folder
        self._started = []
        self._forks = ExitStack()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._forks.close()
        for process in self._started:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            with process:
                pass

    def __call__(self, *arguments, code=0, input=None, cwd=None, env=()):
        """Run it to its end: in a fork with its imports done, unless Python must start anew."""
        job = (arguments, input or b"", cwd or self.folder, dict(env))
        anew = any(name.startswith("PYTHON") for name in env)
        returned, stdout, stderr = self._installed(*job) if anew else self._forked(*job)
        assert returned == code, stderr
        assert b"Traceback" not in stderr
        return subprocess.CompletedProcess(arguments, code, stdout, stderr.decode())

    def _forked(self, arguments, input, cwd, env):
        fork = self._forks.enter_context(Fork(arguments, cwd, env, input=input))
        return fork.wait(), fork.stdout.read_bytes(), fork.stderr.read_bytes()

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

    def dies(self, source, *arguments):
        """Run a script that sends itself SIGKILL."""
        with Fork(arguments, self.folder, source=source) as fork:
            assert fork.wait() == -signal.SIGKILL, fork.stderr.read_text()

    def hang(self, script, *flags, env=()):
        """Start a turn that runs `script` and then sleeps. Returns once the script has run."""
        ready = self.folder.with_name(f"ready-{secrets.token_hex(4)}")
        script = f"{script}\necho $$ > {ready}.tmp; mv {ready}.tmp {ready}; exec sleep 120"
        process = Fork(["run", *flags, "--", "sh", "-c", script], self.folder, env)
        self._forks.enter_context(process)
        wait_for(ready.exists)
        process.agent_pid = int(ready.read_text())
        return process
