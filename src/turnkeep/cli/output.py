"""Printing text, tables and progress safely. Only results go to standard output."""

import json
import logging
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self, TypeVar

from turnkeep import invocation
from turnkeep.model import Model, names

if TYPE_CHECKING:
    from rich.progress import Progress
    from rich.text import Text

# Text, or text with a Rich style.
Cell = str | tuple[str, str]
Row = Sequence[Cell]
M = TypeVar("M", bound=Model)
_QUIET_SECONDS = 0.5


class WarningHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def note(line: str) -> None:
    with suppress(OSError):  # A terminal that has gone away must not cost a turn its exit code.
        print(names.printable(line), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    note(f"turnkeep: warning: {message}")


def line(text: str) -> None:
    print(names.printable(text))


def as_json(value: Model | Sequence[Model] | dict[str, Any] | None) -> None:
    print(json.dumps(value, indent=2, default=lambda model: model.to_json()))


def as_json_items(items: Iterable[Model]) -> None:
    """Print a JSON array, with one item in memory at a time."""
    print("[", end="")
    for number, item in enumerate(items):
        print("," * bool(number), json.dumps(item.to_json()), sep="\n", end="")
    print("\n]")


def when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def table(headers: Sequence[str], rows: Iterable[Row], *, empty: str) -> None:
    """Print columns of plain text. A header that starts with ">" is aligned right.

    On a terminal the last column is cut to fit. In a pipe nothing is.
    """
    body = [[_text(cell) for cell in row] for row in rows]
    if not body:
        note(empty)
        return
    body.insert(0, [_text((header.lstrip(">"), "dim")) for header in headers])
    widths = [max(cell.cell_len for cell in column) for column in zip(*body, strict=True)]
    for row in body:
        for header, cell, width in zip(headers[:-1], row, widths, strict=False):
            cell.align("right" if header.startswith(">") else "left", width)
    _print([_text("  ").join(row) for row in body], cut=True)


def listing(
    items: Sequence[M], headers: Sequence[str], row: Callable[[M], Row], *, empty: str, json: bool
) -> None:
    as_json(items) if json else table(headers, map(row, items), empty=empty)


def result(value: Model | Sequence[Model], text: str, *, json: bool) -> None:
    as_json(value) if json else line(text)


def fields(pairs: Iterable[tuple[str, Cell | None]]) -> None:
    """Print labelled values, leaving out the empty ones."""
    shown = [(label, value) for label, value in pairs if value]
    width = max(len(label) for label, _ in shown) + 2
    _print([_text((label.ljust(width), "dim")) + _text(value) for label, value in shown])


def lines(cells: Iterable[Cell]) -> None:
    _print([_text(cell) for cell in cells])


def _text(cell: Cell) -> "Text":
    from rich.text import Text

    text, style = (cell, "") if isinstance(cell, str) else cell
    return Text().append(names.printable(text), style)


def _print(rows: list["Text"], *, cut: bool = False) -> None:
    if not sys.stdout.isatty():
        sys.stdout.writelines(row.plain.rstrip() + "\n" for row in rows)
        return
    from rich.console import Console

    console = Console(highlight=False, _environ=invocation.variables())
    for row in rows:
        if cut:
            row.rstrip()
            row.truncate(console.width, overflow="ellipsis")
        console.print(row, soft_wrap=True)


class ProgressBar:
    def __init__(self) -> None:
        self._began: float | None = None
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()
        self._began = self._bar = None

    def update(self, done: int, total: int) -> None:
        # A capture in another thread runs during a turn, when the terminal is the agent's.
        if threading.current_thread() is not threading.main_thread() or not sys.stderr.isatty():
            return
        self._began = self._began or time.monotonic()
        if done >= total:
            self.__exit__()
        elif time.monotonic() - self._began > _QUIET_SECONDS:
            self._bar = self._bar or _start()
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)


def _start() -> "Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        "Capturing",
        progress.BarColumn(),
        progress.DownloadColumn(binary_units=True),
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
    )
    bar.add_task("")
    bar.start()
    return bar
