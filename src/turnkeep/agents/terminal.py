"""The terminal that we share with a command."""

import os
import termios
from collections.abc import Callable
from contextlib import suppress


def is_ours() -> bool:
    """Whether our process group is in the foreground, where Ctrl-C reaches all of it."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def remember_modes() -> Callable[[], None]:
    """Returns a function that puts the modes back, for a full-screen program that we killed."""
    try:
        modes = termios.tcgetattr(0)
    except termios.error:
        return lambda: None

    def put_back() -> None:
        with suppress(termios.error):
            if is_ours():
                termios.tcsetattr(0, termios.TCSANOW, modes)

    return put_back
