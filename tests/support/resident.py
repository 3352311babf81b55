"""A resident process that starts with its imports done, and that a test can get in the way of."""

import os
from contextlib import contextmanager

from tests.support.forks import Fork
from turnkeep import client
from turnkeep.service import daemon_control

_SERVE = """
import os, sys
from pathlib import Path
from turnkeep.daemon import server
from turnkeep.daemon.commands import Commands
from turnkeep.service import hook_turns

def noting(work, describe):
    def noted(*arguments):
        result = work(*arguments)
        os.write(1, describe(arguments, result).encode() + b"\\n")
        return result
    return noted

hook_turns.handle = noting(hook_turns.handle, lambda given, _: given[1].event.name)
Commands.run = noting(Commands.run, lambda given, result: given[2][0] + " " + result[0])
{prelude}
home, folder = map(Path, sys.argv[1:])
folder.mkdir(parents=True, exist_ok=True)
server.main(home, os.open(folder / "lock", os.O_CREAT))
"""
_START_NONE = """
from turnkeep.cli import main
from turnkeep.service import daemon_control
daemon_control.start_if_wanted = lambda ctx: None
main()
"""


@contextmanager
def running(home, prelude="", **variables):
    """`prelude` is Python that it runs first."""
    source = _SERVE.format(prelude=prelude)
    with Fork([home, client.folder_in(home)], "/", variables, source=source) as process:
        while not (connection := client.connect(home)):
            assert process.poll(0.01) is None, process.stderr.read_text()
        connection.close()
        yield process


def fork_that_starts_none(*arguments, **options):
    """Run the `turnkeep` command, but keep it from starting a resident process."""
    return Fork(*arguments, **options, source=_START_NONE)


def served(process):
    """List the hook events that it has recorded, and the commands that it has done or declined."""
    return process.stdout.read_text().splitlines()


def stop_all(under):
    """Stop those that hooks have started for any ledger in or just below a folder."""
    name = os.path.basename(client.folder_in(""))
    for folder in (*under.glob(name), *under.glob(f"*/{name}")):
        assert not daemon_control.stop_in(folder.parent).running
