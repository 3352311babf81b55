"""The program that runs in a sandbox. It does one job, and ends when the host hangs up."""

from __future__ import annotations

import errno
import json
import os
import queue
import signal
import sys
import threading
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from turnkeep.errors import CaptureFailed
from turnkeep.sandboxes import kin, walker, wire
from turnkeep.sandboxes.editing import Changed, Editor
from turnkeep.sandboxes.local import LocalFolder

# At worst a child is a name and a link target, each byte of them escaped to six.
_CHILDREN_PER_FRAME = 150


def main() -> None:
    host = _Host()
    try:
        _serve(host, *host.receive())
    except SystemExit:
        pass
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    os._exit(0)  # An orderly exit would wait for the thread that reads the input.


def _serve(host: _Host, job: str, path: str, outputs: str, *arguments: Any) -> None:
    try:
        _JOBS[job](host, LocalFolder(path, outputs), *arguments)
    except CaptureFailed as error:
        host.send("failed", str(error))
    except OSError as error:
        host.send(*_described(error))
    # Not at once: `kubectl exec` can drop what a process wrote just before it ended.
    while True:
        host.receive()


class _Host:
    def __init__(self) -> None:
        self._output = open(1, "wb", buffering=64 * 1024, closefd=False)  # noqa: SIM115
        self.write = self._output.write
        self._inbox: queue.Queue[Any] = queue.Queue(4)
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, *items: object) -> None:
        self.write(wire.message(*items))

    def receive(self) -> Any:
        self._output.flush()
        frame = self._inbox.get()
        if frame is None:
            raise SystemExit  # And not a short read, which would put half a file in place.
        return frame

    def _listen(self) -> None:
        read = sys.stdin.buffer.read
        with suppress(Exception):
            while True:
                tag, size = wire.HEADER.unpack(read(wire.HEADER.size))
                payload = read(size)
                if len(payload) < size:
                    break
                self._inbox.put(payload if tag == wire.DATA else json.loads(payload))
        signal.alarm(1)  # Ends a job that is busy, or is stuck writing to nobody.
        self._inbox.put(None)


def _walk(host: _Host, folder: LocalFolder) -> None:
    for prefix, content in folder.ignore_files().items():
        host.send("ignore_file", prefix)
        host.write(wire.data(content))
    host.send("ready")
    rules, *middle, only = host.receive()
    request = walker.Request._make([[walker.Rule(*rule) for rule in rules], *middle, only])
    for frame in folder.walk(request._replace(only=only and set(only))):
        if frame[0] == "root":
            host.send("root", f"{frame[1]} {_incarnation()}")
        elif frame[0] == "folder":
            for start in range(0, len(frame[3]), _CHILDREN_PER_FRAME):
                host.send("children", frame[3][start : start + _CHILDREN_PER_FRAME])
            host.send(*frame[:3])
        else:
            host.send(*frame)


def _incarnation() -> str:
    """Tells a container from the one that it replaced, whose device number it may well have."""
    return f"{os.uname().nodename} {kin.start_time(1)}"


def _read(host: _Host, folder: LocalFolder, paths: list[str]) -> None:
    for file in folder.read(paths, 0):
        if isinstance(file, OSError):
            host.send(*_described(file))
            continue
        host.send("file", file.stat)
        if file.stat[1] > wire.SENT_UNASKED and host.receive() == ["skip"]:
            continue
        sent = 0
        try:
            while data := file.read(walker.MIB):
                host.write(wire.data(data))
                sent += len(data)
            host.send("sent", sent, file.changed() or sent != file.stat[1])
        except OSError as error:
            host.send(*_described(error))
    host.send("end", len(paths))


def _edit(host: _Host, folder: LocalFolder) -> None:
    with folder.editing(lambda: None) as editor:  # The host checks before it sends.
        host.send("done", None)
        while True:
            try:
                _apply(host, editor, *host.receive())
                host.send("done", None)
            except Changed:
                host.send("changed")
            except OSError as error:
                host.send(*_described(error))


def _apply(host: _Host, editor: Editor, action: str, path: str, old: Any, new: Any) -> None:
    expected, wanted = _entry(path, old), _entry(path, new)
    if action == "verify":
        editor.verify(path, expected)
    elif action == "remove":
        editor.remove(expected)
    elif wanted.kind != "file":
        editor.put(wanted, None, expected)
    else:
        chunks = iter(host.receive, ["go"])
        content: Any = SimpleNamespace(read=lambda _: next(chunks, b""))
        try:
            editor.put(wanted, content, expected)
        except (Changed, OSError):
            for _ in chunks:
                pass
            raise


def _entry(path: str, fields: Any) -> Any:
    if fields is None:
        return None
    return SimpleNamespace(**{**fields, "path": path, "digest": bytes.fromhex(fields["digest"])})


def _described(error: OSError) -> tuple[str, str, str]:
    # By name, since the numbers differ between systems.
    return "error", errno.errorcode.get(error.errno or 0, "EIO"), error.strerror or str(error)


def _answering(function: Any) -> Any:
    return lambda host, folder, *arguments: host.send("done", function(folder, *arguments))


_JOBS = {
    "walk": _walk,
    "read": _read,
    "edit": _edit,
    "is_bare": _answering(LocalFolder.is_bare),
    "make": _answering(LocalFolder.make),
    "obstacle": _answering(lambda _, *arguments: kin.obstacle(*arguments)),
    "is_running": _answering(lambda _, mark: kin.is_running(mark)),
    "stop": _answering(lambda _, *arguments: kin.stop(*arguments)),
}
