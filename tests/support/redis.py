"""A throwaway Redis server on a socket of its own."""

import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.programs import missing, wait_for


class Server:
    def __init__(self, socket):
        self._socket = socket
        self.url = f"unix://{socket}"

    def start(self):
        self._socket.unlink(missing_ok=True)
        command = ["redis-server", "--port", "0", "--unixsocket", self._socket, "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(self._socket.exists)

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def server():
    if not shutil.which("redis-server"):
        missing("Install Redis (apt install redis-server, or brew install redis).")
    with tempfile.TemporaryDirectory(prefix="turnkeep-redis-", dir="/tmp") as folder:
        running = Server(Path(folder, "socket"))
        running.start()
        try:
            yield running
        finally:
            running.kill()
