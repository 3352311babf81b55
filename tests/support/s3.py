"""A throwaway SeaweedFS on the loopback address, which checks signatures as S3 does."""

import itertools
import json
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.programs import missing, wait_for

BUCKET, KEY, SECRET = "ledgers", "test-key", "test-secret"


class Server:
    """The S3 gateway is a process of its own, since it restarts at once and the rest does not."""

    def __init__(self, weed, folder):
        self._weed = weed
        self._folder = folder
        self._numbers = itertools.count()
        self._processes = {}
        names = ["master.", "volume.", "filer.", ""]
        with ExitStack() as held:
            self._ports = {
                name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for name in (f"{part}port{kind}" for part in names for kind in ("", ".grpc"))
            }
        self.endpoint = f"http://127.0.0.1:{self._ports['port']}"

    def new_prefix(self):
        return f"tests/{next(self._numbers)}"

    def client(self, prefix=None):
        return S3Store(
            BUCKET,
            prefix=prefix,
            endpoint=self.endpoint,
            access_key_id=KEY,
            secret_access_key=SECRET,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )

    def start(self):
        keys = [{"accessKey": KEY, "secretKey": SECRET}]
        identity = {"name": "test", "credentials": keys, "actions": ["Admin"]}
        (self._folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {
            **{name: port for name, port in self._ports.items() if not name.startswith("port")},
            "dir": self._folder,
            "ip": "127.0.0.1",
            "master.peers": "none",  # Spares the wait for an election.
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 1000,
            "volume.max": 20,
            "volume.minFreeSpace": 0,
            "filer": "true",
            "filer.localSocket": self._folder / "filer.sock",
        }
        self._run("server", options)
        self._start_gateway()

    def stop(self):
        for process in self._processes.values():
            process.kill()
            process.wait()
        for port in self._ports.values():  # No option moves these.
            for leftover in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                leftover.unlink()

    @contextmanager
    def down(self):
        self._processes["s3"].kill()
        self._processes["s3"].wait()
        try:
            yield
        finally:
            self._start_gateway()

    @contextmanager
    def frozen(self):
        self._processes["s3"].send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._processes["s3"].send_signal(signal.SIGCONT)

    def _start_gateway(self):
        options = {
            "filer": f"127.0.0.1:{self._ports['filer.port']}.{self._ports['filer.port.grpc']}",
            "ip.bind": "127.0.0.1",
            "port": self._ports["port"],
            "port.grpc": self._ports["port.grpc"],
            "port.iceberg": 0,
            "config": self._folder / "s3.json",
            "localSocket": self._folder / "s3.sock",
        }
        self._run("s3", options)
        wait_for(self._is_ready)

    def _run(self, part, options):
        command = [self._weed, part, *(f"-{name}={value}" for name, value in options.items())]
        with (self._folder / f"{part}.log").open("w") as log:
            self._processes[part] = subprocess.Popen(
                command, cwd=self._folder, env={"HOME": self._folder}, stdout=log, stderr=log
            )

    def _is_ready(self):
        for part, process in self._processes.items():
            assert process.poll() is None, (self._folder / f"{part}.log").read_text()
        # The first write makes the bucket. Version 4.18 holds the second until it is 15 s old.
        with suppress(BaseError, OSError):
            return [self.client().put("ready", bytes(2000)) for _ in range(2)]


@contextmanager
def server():
    if not (weed := shutil.which("weed")):
        missing("Install SeaweedFS (seaweedfs from conda-forge, or brew install seaweedfs).")
    with tempfile.TemporaryDirectory(prefix="turnkeep-s3-", dir="/tmp") as folder:
        running = Server(weed, Path(folder))
        try:
            running.start()
            yield running
        finally:
            running.stop()
