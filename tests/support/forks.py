"""The `turnkeep` command, or a script, as a real process that starts with its imports done."""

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


@cache
def _forker(imports):
    argv = [sys.executable, "-P", Path(__file__).with_name("forker.py"), *imports]
    process = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    atexit.register(process.communicate)
    return process


class Fork:
    """As much of a `Popen` as the tests use. Its process group is killed when its block ends."""

    def __init__(self, arguments, cwd, env=(), *, input=b"", source=None, imports=()):
        self.returncode = None
        self._forker = _forker(imports)
        self._scratch = tempfile.TemporaryDirectory()
        streams = [Path(self._scratch.name, name) for name in ("in", "out", "err")]
        for stream, content in zip(streams, (input, b"", b""), strict=True):
            stream.write_bytes(content)
        _, self.stdout, self.stderr = streams
        words = [str(each) if isinstance(each, int) else os.fsdecode(each) for each in arguments]
        self.pid = self._ask("start", source, words, cwd, {**os.environ, **dict(env)}, streams)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()
        self._scratch.cleanup()

    def poll(self, seconds=0):
        if self.returncode is None:
            self.returncode = self._ask("wait", self.pid, seconds)
        return self.returncode

    def wait(self, seconds=120):
        assert self.poll(seconds) is not None, "the process never ended"
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def _ask(self, *request):
        print(json.dumps(request, default=os.fsdecode), file=self._forker.stdin, flush=True)
        return json.loads(self._forker.stdout.readline())
