"""A throwaway PostgreSQL server on a socket of its own."""

import glob
import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.programs import missing


class Server:
    def __init__(self, folder, binaries):
        self._folder = folder
        self._binaries = binaries
        self._numbers = itertools.count()

    def new_database(self, like=None):
        template = psycopg.conninfo.conninfo_to_dict(like)["dbname"] if like else "template1"
        name = f"test_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
        return self._url(name)

    def drop_database(self, url):
        name = psycopg.conninfo.conninfo_to_dict(url)["dbname"]
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def start(self):
        options = f"-k {self._folder} -c listen_addresses= -c fsync=off -c max_connections=200"
        self.run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)

    def stop(self):
        self.run("pg_ctl", "stop", "--wait", "--mode", "fast")

    def log(self):
        return (self._folder / "log").read_text(errors="replace")

    def program(self, name):
        return self._binaries / name

    def run(self, program, *arguments):
        command = [self.program(program), "-D", self._folder / "data", *arguments]
        user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        subprocess.run(command, user=user, cwd="/", check=True, capture_output=True)

    def _url(self, database):
        return f"postgresql://turnkeep@/{database}?host={self._folder}"


def _quickest_folder():
    """Each test copies a database's hundreds of files, which is far quicker in memory."""
    has_room = os.path.isdir("/dev/shm") and shutil.disk_usage("/dev/shm").free > 4 * 2**30
    return "/dev/shm" if has_room else "/tmp"


@contextmanager
def server():
    found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default="")
    if not found:
        missing("Install PostgreSQL (apt install postgresql, or brew install postgresql).")
    with tempfile.TemporaryDirectory(prefix="turnkeep-pg-", dir=_quickest_folder()) as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
        running = Server(Path(folder), Path(found).resolve().parent)
        running.run("initdb", "-U", "turnkeep", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        running.start()
        try:
            yield running
        finally:
            running.stop()
