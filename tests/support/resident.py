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
{prelude}
home, folder = map(Path, sys.argv[1:])
folder.mkdir(parents=True, exist_ok=True)
server.main(home, os.open(folder / "lock", os.O_CREAT))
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


def stop_all(under):
    """Stop those that hooks have started for any ledger in or just below a folder."""
    name = os.path.basename(client.folder_in(""))
    for folder in (*under.glob(name), *under.glob(f"*/{name}")):
        assert not daemon_control.stop_in(folder.parent).running
