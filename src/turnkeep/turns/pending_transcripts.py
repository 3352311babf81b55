"""Letting a reader wait for the conversations that hooks store after they have answered."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from turnkeep import locks
from turnkeep.context import Context
from turnkeep.errors import LedgerBusy

_PATIENCE_SECONDS = 3


@contextmanager
def announcing(ctx: Context) -> Iterator[None]:
    with ExitStack() as held:
        with suppress(LedgerBusy, OSError):  # A reader holds it only for an instant.
            held.enter_context(locks.folder_lock(ctx.settings.home / "locks", 0.1, shared=True))
        yield


def wait(ctx: Context) -> None:
    folder = ctx.settings.home / "locks"
    with suppress(LedgerBusy, OSError), locks.folder_lock(folder, _PATIENCE_SECONDS):
        pass
