"""Decoding a guest's replies. A sandbox is not trusted, so every reply is checked and bounded."""

import errno
import json
from collections.abc import Callable, Collection, Iterator
from stat import S_ISREG
from typing import Any

from turnkeep.errors import CaptureFailed
from turnkeep.model import names
from turnkeep.model.units import MIB
from turnkeep.workspaces import wire
from turnkeep.workspaces.walker import Frame, Request, Stat

# This returns exactly that many bytes, or raises CaptureFailed.
Read = Callable[[int], bytes]

# A walk may send this much for each entry that `max_entries` allows. A typical entry takes 100.
_BYTES_PER_ENTRY = 256
_MAX_REASON = 400


class Replies:
    def __init__(self, read: Read) -> None:
        self._read = read
        self._bytes = 0

    def frame(self) -> bytes | list[Any]:
        """Read one frame of data or one message. Raise if the message reports a failure."""
        return self._frame(*self._header())

    def _header(self) -> tuple[bytes, int]:
        while (header := self._read(wire.HEADER.size)) == wire.STILL_WORKING:
            pass
        tag, size = wire.HEADER.unpack(header)
        if size > wire.MAX_FRAME:
            raise invalid("a frame has a bad header")
        self._bytes += wire.HEADER.size + size
        return tag, size

    def _frame(self, tag: bytes, size: int) -> bytes | list[Any]:
        if tag not in (wire.MESSAGE, wire.DATA):
            raise invalid("a frame has a bad header")
        payload = self._read(size)
        if tag == wire.DATA:
            return payload
        try:
            message = json.loads(payload)
        except (ValueError, RecursionError):
            raise invalid("a frame is not JSON") from None
        match message:
            case ["failed", str(reason)]:
                raise CaptureFailed(_brief(reason))
            case ["error", str(code), str(reason)]:
                numbers = {name: number for number, name in errno.errorcode.items()}
                raise OSError(numbers.get(code, errno.EIO), _brief(reason))
            case list():
                return message
        raise invalid("a frame is not a message")

    def ignore_files(self, prefixes: list[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        while (frame := self.frame()) != ["ready"]:
            match frame, self.frame():
                case ["ignore_file", str(prefix)], bytes(content) if (
                    prefix in prefixes and prefix not in found and len(content) <= MIB
                ):
                    found[prefix] = content
                case _:
                    raise invalid("an ignore file is not one that was asked for")
        return found

    def walk(self, request: Request) -> Iterator[Frame]:
        """Yield the walker's frames for `manifest.parse`, which checks their names and count."""
        most_bytes = self._bytes + request.max_entries * _BYTES_PER_ENTRY + wire.MAX_FRAME
        children: list[Frame] = []
        entries = frames = 0
        # Hidden paths don't count as entries, but each takes a frame if `explain` is set.
        while max(entries, frames // 4) <= request.max_entries and self._bytes <= most_bytes:
            match self.frame():
                case ["children", [_, *_] as part]:
                    children += map(_child, part)
                    entries += len(part)
                    continue
                case ["folder", str(path), str() | None as signature] if (
                    path.count("/") < request.max_depth and len(signature or "") <= 64
                ):
                    yield "folder", path, signature, children
                    children = []
                case ["gap" | "hidden" as kind, str(path), str(reason)]:
                    yield kind, path, _brief(reason)
                case ["root", str(device)]:
                    yield "root", _brief(device)
                case ["end", int(count)] if not children:
                    yield "end", count
                    return
                case _:
                    raise invalid("a frame of the walk has the wrong form")
            frames += 1
        raise invalid(f"it is too long for {request.max_entries:,} entries (max_entries)")

    def file(self, ask: Callable[[bool], object]) -> "WholeFile | IncomingFile":
        """Read the next file. `ask` tells the guest whether to send the content of a large one."""
        tag, size = self._header()
        if tag == wire.WHOLE_FILE and (length := size - wire.FILE_STAT.size) >= 0:
            mode, mtime, ctime, inode = wire.FILE_STAT.unpack(self._read(wire.FILE_STAT.size))
            if S_ISREG(mode):
                return WholeFile((mode, length, mtime, ctime, inode), self._read(length))
        else:
            match self._frame(tag, size):
                case ["file" | "database" as kind, fields] if S_ISREG((stat := _stat(fields))[0]):
                    return IncomingFile(self, stat, ask, is_database=kind == "database")
        raise invalid("a file has no valid header")

    def findings(self, paths: Collection[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        while (frame := self.frame()) != ["end", len(paths)]:
            match frame:
                case ["found", str(path), str(finding)] if path in paths and path not in found:
                    found[path] = _brief(finding)
                case _:
                    raise invalid("it mentions a file that was not asked about")
        return found

    def data(self) -> bytes:
        if isinstance(frame := self.frame(), bytes):
            return frame
        raise invalid("it is not a file's content")

    def end(self, count: int) -> None:
        if self.frame() != ["end", count]:
            raise invalid("it has no closing frame")

    def answer(self) -> Any:
        match self.frame():
            case ["done", value]:
                return value
        raise invalid("it is not an answer")


class WholeFile:
    """A small file that came in one frame, and did not change while it was read."""

    is_database = False

    def __init__(self, stat: Stat, content: bytes) -> None:
        self.stat = stat
        self._left = content

    def read(self, size: int) -> bytes:
        data, self._left = self._left[:size], self._left[size:]
        return data

    def changed(self) -> bool:
        return False


class IncomingFile:
    """A file whose content arrives in several frames while it is being read."""

    def __init__(
        self, replies: Replies, stat: Stat, ask: Callable[[bool], object], *, is_database: bool
    ) -> None:
        self.stat = stat
        self.is_database = is_database
        self._replies = replies
        self._ask = ask if stat[1] > wire.SENT_UNASKED else None
        self._buffer = memoryview(b"")
        self._received = 0
        self._over = self._changed = False

    def read(self, size: int) -> bytes:
        if self._ask:
            self._ask(True)
            self._ask = None
        parts = []
        while size and (self._buffer or not self._over):
            if not self._buffer:
                self._take_frame()
            parts.append(self._buffer[:size])
            self._buffer, size = self._buffer[size:], size - len(parts[-1])
        return b"".join(parts)

    def changed(self) -> bool:
        self.finish()
        return self._changed

    def finish(self) -> None:
        """Skip whatever is left of this file, so that the next one can be read."""
        if self._ask:
            self._ask(False)
            self._ask, self._over = None, True
        while self.read(MIB):
            pass

    def _take_frame(self) -> None:
        self._over = True  # An error ends the file too.
        match self._replies.frame():
            case bytes(data) if data and self._received + len(data) <= self.stat[1]:
                self._buffer = memoryview(data)
                self._received += len(data)
                self._over = False
            case ["sent", self._received, bool(changed)] if (
                changed or self._received == self.stat[1]
            ):
                self._changed = changed
            case _:
                raise invalid("a file is not of the size that was announced")


def invalid(detail: str) -> CaptureFailed:
    return CaptureFailed(f"The sandbox's reply is malformed: {detail}.")


def _child(fields: object) -> Frame:
    # Class patterns would be clearer, but would take a tenth of a first capture's time.
    match fields:
        case [name, stat, settled, target] if (
            type(name) is str and type(settled) is bool and (target is None or type(target) is str)
        ):
            return name, _stat(stat), settled, target
    raise invalid("a listing has the wrong form")


def _stat(fields: object) -> Stat:
    match fields:
        case [mode, size, mtime, ctime, inode] if (
            type(mode) is type(size) is type(mtime) is type(ctime) is type(inode) is int
            and 0 <= mode < 2**16
            and 0 <= size < 2**56
        ):
            return mode, size, mtime, ctime, inode
    raise invalid("stat data has the wrong form")


def _brief(text: str) -> str:
    return names.one_line(text, _MAX_REASON)
