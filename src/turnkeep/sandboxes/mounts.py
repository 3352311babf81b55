"""Whether Linux sees every change to a folder, which depends on what is mounted there."""

import os
import re
from pathlib import Path

# Others, such as NFS, SMB, 9p, virtiofs and FUSE, can change with no word to this kernel.
LOCAL = {b"bcachefs", b"btrfs", b"ext3", b"ext4", b"f2fs", b"overlay", b"tmpfs", b"xfs", b"zfs"}
TABLE = Path("/proc/self/mountinfo")


def is_one_local_file_system(folder: str) -> bool:
    """Whether `folder` is on a file system of a `LOCAL` type, with nothing mounted under it."""
    try:
        own, inside = _mount_id(folder), os.fsencode(os.path.realpath(folder)).rstrip(b"/") + b"/"
        mounts = [line.split(b" ") for line in TABLE.read_bytes().splitlines()]
    except OSError:
        return False
    is_local = any(each[0] == own and each[each.index(b"-") + 1] in LOCAL for each in mounts)
    escaped = re.sub(rb"[ \t\n\\]", lambda special: b"\\%03o" % special[0][0], inside)
    return is_local and not any(each[4].startswith(escaped) for each in mounts)


def _mount_id(folder: str) -> bytes | None:
    fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        found = re.search(rb"mnt_id:\s*(\d+)", Path(f"/proc/self/fdinfo/{fd}").read_bytes())
    finally:
        os.close(fd)
    return found[1] if found else None
