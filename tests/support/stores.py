"""A test's own view of the object store, the same for a folder and a bucket."""

import shutil

import pytest

from tests.support import files, s3

# One worker takes them all, so only one server starts.
_S3 = pytest.param("sqlite", "s3", marks=pytest.mark.xdist_group("s3"))
# For a test that the database has no part in.
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)
on_s3 = pytest.mark.parametrize(("database", "store"), [_S3], indirect=True)
on_every_store = pytest.mark.parametrize(
    ("database", "store"), [("sqlite", "folder"), ("postgresql", "folder"), _S3], indirect=True
)


class _Store:
    def size(self):
        return sum(len(pack.read_bytes()) for pack in self.packs())

    def holds(self, content):
        """Noise doesn't compress, so a pack that has it has it in plain sight."""
        in_home = [path for path in self._home.rglob("*") if path.is_file()]
        return any(content in each.read_bytes() for each in {*in_home, *self.packs()})


class Folder(_Store):
    def __init__(self, home):
        self.url = home / "objects"
        self._home = home

    def packs(self):
        return files.packs(self._home)

    def exists(self):
        return self.url.exists()

    def take_away(self):
        return shutil.move(self.url, self._home / "away")

    def put_back(self, taken):
        shutil.move(taken, self.url)


class Bucket(_Store):
    def __init__(self, home, server, prefix):
        self.url = f"s3://{s3.BUCKET}/{prefix}"
        self.client = server.client(prefix)
        self._home = home

    def packs(self):
        return [key for key in self._keys() if key.name.endswith(".pack")]

    def exists(self):
        return bool(self._keys())

    def take_away(self):
        taken = {key: key.read_bytes() for key in self._keys()}
        for key in taken:
            key.unlink()
        return taken

    def put_back(self, taken):
        for key, content in taken.items():
            key.write_bytes(content)

    def _keys(self):
        names = sorted(each["path"] for each in self.client.list().collect())
        return [_Key(self.client, name) for name in names]


class _Key:
    """As much of a `Path` as the tests use."""

    def __init__(self, client, name):
        self.name = name
        self._client = client

    def read_bytes(self):
        return bytes(self._client.get(self.name).bytes())

    def write_bytes(self, content):
        self._client.put(self.name, content)

    def unlink(self):
        self._client.delete(self.name)
