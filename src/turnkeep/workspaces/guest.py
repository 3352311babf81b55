"""The guest: the program that runs where the files are, in a sandbox or in a helper process.

It does the jobs that the host sends, one at a time, and ends when the host closes the pipe.
"""

from __future__ import annotations

import errno
import json
import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

from turnkeep.errors import CaptureFailed
from turnkeep.workspaces import process_tree, walker, wire
from turnkeep.workspaces.file_edits import Changed, Editor
from turnkeep.workspaces.local_folder import LocalFolder
from turnkeep.workspaces.sqlite_files import Snapshots

# This many fit in a frame even if every byte of their names and link targets is escaped to six.
_CHILDREN_PER_FRAME = 150


def serve_in_sandbox() -> None:
    _serve(_walk_in_sandbox)


def serve_as_helper() -> None:
    from turnkeep.workspaces import parallel_walk

    # A service manager may signal all of a service's processes before its last capture is done.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.write(1, wire.GREETING)
    _serve(parallel_walk.walk)


def _serve(walk: Callable[[int, walker.Request], Iterator[walker.Frame]]) -> None:
    host = _Host()
    try:
        # The guest never exits first, since `kubectl exec` can drop the last output of a process.
        while True:
            job, fields, *arguments = host.receive()
            place = wire.Place(*fields)
            snapshots = Snapshots(place.scratch, place.largest, host.keep_waiting)
            folder = LocalFolder(place.path, place.outputs, walk, snapshots)
            try:
                _JOBS[job](host, folder, *arguments)
            except CaptureFailed as error:
                host.send("failed", str(error))
            except OSError as error:
                host.send(*_described(error))
    except SystemExit:
        pass
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)  # A normal exit would flush output to a host that may not be reading.


class _Host:
    def __init__(self) -> None:
        self._output = open(1, "wb", buffering=256 * 1024, closefd=False)  # noqa: SIM115
        self.write = self._output.write
        self._reassured_at = time.monotonic()
        self._gone = False
        threading.Thread(target=self._await_hang_up, daemon=True).start()

    def send(self, *items: object) -> None:
        self.write(wire.message(*items))

    def send_data(self, data: bytes) -> None:
        self.write(wire.HEADER.pack(wire.DATA, len(data)))
        self.write(data)

    def receive(self) -> Any:
        self._output.flush()
        tag, size = wire.HEADER.unpack(self._read(wire.HEADER.size))
        return self._read(size) if tag == wire.DATA else json.loads(self._read(size))

    def keep_waiting(self) -> None:
        """Tell the host that a long job is still running, so that it does not time out."""
        if self._gone:
            raise SystemExit
        if time.monotonic() - self._reassured_at > 0.5:
            self._reassured_at = time.monotonic()
            self.write(wire.STILL_WORKING)
            self._output.flush()

    def _read(self, size: int) -> bytes:
        data = sys.stdin.buffer.read(size)
        if len(data) < size:
            raise SystemExit  # Returning a short read could put half a file in place.
        return data

    def _await_hang_up(self) -> None:
        watch = select.poll()
        watch.register(0, select.POLLHUP | getattr(select, "POLLRDHUP", 0))
        if not watch.poll()[0][1] & select.POLLNVAL:
            self._gone = True
            signal.alarm(1)  # This ends a job that is busy, or is blocked on a write.


def _ignore_files(host: _Host, folder: LocalFolder) -> None:
    for prefix, content in folder.ignore_files().items():
        host.send("ignore_file", prefix)
        host.send_data(content)
    host.send("ready")


def _walk(host: _Host, folder: LocalFolder, rules: Any, *rest: Any) -> None:
    request = walker.Request([walker.Rule(*rule) for rule in rules], *rest)
    for frame in folder.walk(request._replace(only=request.only and set(request.only))):
        if frame[0] == "folder":
            for start in range(0, len(frame[3]), _CHILDREN_PER_FRAME):
                host.send("children", frame[3][start : start + _CHILDREN_PER_FRAME])
        host.send(*frame[:3])


def _walk_in_sandbox(root: int, request: walker.Request) -> Iterator[walker.Frame]:
    # This tells a container from the one it replaced, which may have had the same device number.
    incarnation = f"{os.uname().nodename} {process_tree.start_time(1)}"
    for frame in walker.walk(root, request):
        yield ("root", f"{frame[1]} {incarnation}") if frame[0] == "root" else frame


def _read(host: _Host, folder: LocalFolder, paths: list[str]) -> None:
    for file in folder.read(paths, 0):
        try:
            if isinstance(file, OSError):
                raise file
            _send_file(host, file)
        except OSError as error:
            host.send(*_described(error))
    host.send("end", len(paths))


def _send_file(host: _Host, file: walker.OpenFile) -> None:
    size = file.stat[1]
    data = file.read(size) if size <= wire.SENT_UNASKED else b""
    if len(data) == size and not (file.is_database or file.changed()):
        host.write(wire.whole_file(file.stat, data))
        return
    host.send("database" if file.is_database else "file", file.stat)
    if size > wire.SENT_UNASKED and host.receive() == ["skip"]:
        return
    sent = 0
    while data := data or file.read(walker.MIB):
        host.send_data(data)
        sent, data = sent + len(data), b""
    host.send("sent", sent, file.changed() or sent != size)


def _read_small_file(host: _Host, folder: LocalFolder) -> None:
    host.send_data(walker.read_small_file(folder.path))


def _edit(host: _Host, folder: LocalFolder) -> None:
    with folder.editing(lambda: None) as editor:  # The host checks before it sends an edit.
        host.send("done", None)
        for order in iter(host.receive, ["finish"]):
            try:
                _apply(host, editor, *order)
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
    elif action == "set_folder_mode":
        editor.set_folder_mode(wanted)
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
    # The error code is sent by name, since the numbers differ between systems.
    return "error", errno.errorcode.get(error.errno or 0, "EIO"), error.strerror or str(error)


def _inspect(host: _Host, folder: LocalFolder, paths: list[str]) -> None:
    for path, finding in folder.inspect(paths).items():
        host.send("found", path, finding)
    host.send("end", len(paths))


def _answering(function: Any) -> Any:
    return lambda host, folder, *arguments: host.send("done", function(folder, *arguments))


_JOBS = {
    "ignore_files": _ignore_files,
    "walk": _walk,
    "head": lambda host, folder, path: host.send_data(folder.head(path)),
    "read": _read,
    "read_small_file": _read_small_file,
    "inspect": _inspect,
    "edit": _edit,
    "is_bare": _answering(LocalFolder.is_bare),
    "make": _answering(LocalFolder.make),
    "obstacle": _answering(lambda _, *arguments: process_tree.obstacle(*arguments)),
    "is_running": _answering(lambda _, mark: process_tree.is_running(mark)),
    "stop": _answering(lambda _, *arguments: process_tree.stop(*arguments)),
}
