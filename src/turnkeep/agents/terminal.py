"""The terminal that we share with a command."""

import os
import termios
from collections.abc import Callable
from contextlib import suppress

# Leave the alternate screen, stop reporting the mouse and pastes, show the cursor, reset colours.
_PLAIN_SCREEN = b"\x1b[?1047l\x1b[?1000;1002;1003;1006;2004l\x1b[?25h\x1b[0m"


def is_ours() -> bool:
    """Whether our process group is in the foreground, where Ctrl-C reaches all of it."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def is_interactive() -> bool:
    return os.isatty(0) and os.isatty(1) and is_ours()


def remember_modes() -> Callable[[], None]:
    """Returns a function that puts the modes back, for a full-screen program that we killed."""
    try:
        modes = termios.tcgetattr(0)
    except termios.error:
        return lambda: None

    def put_back() -> None:
        with suppress(termios.error, OSError):
            if is_ours() and termios.tcgetattr(0) != modes:
                termios.tcsetattr(0, termios.TCSANOW, modes)
                with open("/dev/tty", "wb") as terminal:
                    terminal.write(_PLAIN_SCREEN)

    return put_back
