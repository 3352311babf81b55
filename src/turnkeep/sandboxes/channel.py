"""A pipe to the guest program in a sandbox, on which nothing waits without a limit."""

import json
import math
import os
import re
import selectors
import signal
import subprocess
import time
from contextlib import suppress
from functools import cache
from importlib import resources
from typing import Self

from turnkeep import names
from turnkeep.errors import SandboxUnavailable
from turnkeep.sandboxes import wire
from turnkeep.sandboxes.protocol import Sandbox
from turnkeep.units import KIB, MIB

# Isolated, so that no file in the workspace can stand in for a module.
PYTHON = ("python3", "-I", "-S", "-X", "utf8", "-c")

# In the order that they import each other. Each runs on Python 3.8, with nothing installed.
_SENT = ["errors"] + [
    f"sandboxes.{name}" for name in ("walker", "editing", "local", "wire", "kin", "guest")
]
_BOOTSTRAP = f"""import os, sys, json
if sys.version_info < (3, 8): sys.exit("its python3 is older than 3.8")
os.write(1, {wire.GREETING!r})
for name, source in json.loads(sys.stdin.buffer.readline()):
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, name, "exec"), vars(module))
module.main()"""
_LONGEST_SECONDS = 86_400
_MAX_CHATTER = 64 * KIB
# The last one named: it is `timeout` that complains of a missing python3.
_LACKS = re.compile(r".*\b(python3|timeout)\b.*(?:not found|No such file)", re.IGNORECASE)


class Channel:
    """`seconds` bounds the whole job, inside the sandbox and again here."""

    def __init__(self, sandbox: Sandbox, label: str, seconds: float, patience: float) -> None:
        # The longest silence to put up with.
        self.patience = patience
        self._label = label
        self._seconds = min(seconds, _LONGEST_SECONDS)
        # The guest keeps its own time, and can say more. Then `timeout` strikes, and then we do.
        self._deadline = time.monotonic() + self._seconds + 2
        bound = ("timeout", "-s", "KILL", str(math.ceil(self._seconds) + 1))
        argv = sandbox.command([*bound, *PYTHON, _BOOTSTRAP], terminal=False)
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that Ctrl-C doesn't cost a turn its capture.
            self._process = subprocess.Popen(
                argv, 0, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
            )
        except OSError as error:
            raise SandboxUnavailable(
                f"Can't run {argv[0]} for {label}: {error.strerror}."
            ) from None
        pipes = (self._process.stdin, self._process.stdout, self._process.stderr)
        self._in, self._out, self._err = (each.fileno() for each in pipes if each)
        os.set_blocking(self._in, False)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._out, selectors.EVENT_READ)
        self._selector.register(self._err, selectors.EVENT_READ)
        self._received, self._complaints = bytearray(), b""
        self._greeted = self._over = False

    def __enter__(self) -> Self:
        try:
            # Nothing is sent before this: a client with unread input may lose its complaint.
            while (start := self._received.find(wire.GREETING)) < 0:
                if len(self._received) > _MAX_CHATTER:
                    raise SandboxUnavailable(
                        f"{self._label} printed something else than its reply."
                    )
                self._pump()
            del self._received[: start + len(wire.GREETING)]
            self._greeted = True
            self.write(_program())
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._selector.close()
        with self._process as process:
            assert process.stdin
            process.stdin.close()  # The guest ends when its input does.
            try:
                process.wait(1)
            except subprocess.TimeoutExpired:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)

    def read(self, size: int) -> bytes:
        """Exactly `size` bytes."""
        while len(self._received) < size:
            self._pump()
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def write(self, data: bytes) -> None:
        left = memoryview(data)
        self._selector.register(self._in, selectors.EVENT_WRITE)
        try:
            while left and not self._over:
                if self._pump():
                    left = left[os.write(self._in, left[:MIB]) :]
        except BrokenPipeError:
            pass  # The next read finds out why.
        finally:
            self._selector.unregister(self._in)

    def _pump(self) -> bool:
        """Wait for the pipes, and take what has come. Returns whether the input has room."""
        if self._over:
            raise self._ended()
        quiet_until = time.monotonic() + self.patience + 2
        while (left := min(self._deadline, quiet_until) - time.monotonic()) > 0:
            ready = {key.fd for key, _ in self._selector.select(min(left, 3600))}
            if self._err in ready:
                self._hear_complaints()
            if self._out in ready:
                data = os.read(self._out, MIB)
                self._received += data
                self._over = not data
                if len(self._received) > 4 * wire.MAX_FRAME:
                    raise SandboxUnavailable(f"{self._label} sent much that was not asked for.")
            if ready - {self._err}:
                return self._in in ready
        raise self._late()

    def _hear_complaints(self) -> None:
        if data := os.read(self._err, _MAX_CHATTER):
            self._complaints = (self._complaints + data)[-2000:]
        else:
            self._selector.unregister(self._err)

    def _late(self) -> SandboxUnavailable:
        seconds = min(self._seconds, self.patience)
        return SandboxUnavailable(
            f"{self._label} did not answer in full within {seconds:g} s (walk_seconds)."
        )

    def _ended(self) -> SandboxUnavailable:
        if time.monotonic() > self._deadline - 1.5:
            return self._late()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        if any(key.fd == self._err for key, _ in self._selector.select(0)):
            self._hear_complaints()
        # Docker reports a program that can't be started on standard output.
        said = (self._complaints + (b"" if self._greeted else self._received)).decode(
            errors="replace"
        )
        if not self._greeted and (lacking := _LACKS.search(said)):
            return SandboxUnavailable(
                f"{self._label} has no {lacking[1]}. A sandbox needs python3 (3.8 or later) "
                "and timeout."
            )
        cause = names.one_line(said[-400:], 400) or f"exit code {self._process.returncode}"
        what = (
            f"The reply of {self._label} was cut" if self._greeted else f"Can't reach {self._label}"
        )
        return SandboxUnavailable(f"{what}: {cause.rstrip('.')}.")


def source_of(module: str) -> str:
    return resources.files("turnkeep").joinpath(f"{module.replace('.', '/')}.py").read_text("utf-8")


@cache
def _program() -> bytes:
    packages = [("turnkeep", ""), ("turnkeep.sandboxes", "")]
    modules = [(f"turnkeep.{name}", source_of(name)) for name in _SENT]
    return json.dumps(packages + modules).encode() + b"\n"
