"""A real sshd on loopback, and an `ssh` that knows only it."""

import shutil
import socket
from contextlib import contextmanager

from tests.support.boxes import Box, confined, output_of, require, scratch, write_shim

SERVER = """
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
AuthenticationMethods publickey
# The keys are under /tmp, which anyone can write to.
StrictModes no
UsePAM no
UseDNS no
PermitUserRC no
DisableForwarding yes
MaxStartups 100
PidFile none
# Bash reads ~/.bashrc even for a single command, if sshd started it.
SetEnv HOME={folder} PATH=/usr/bin:/bin
"""

CLIENT = """
IdentityFile {folder}/user
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile {folder}/known_hosts
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
UpdateHostKeys no
KexAlgorithms curve25519-sha256
Ciphers aes128-gcm@openssh.com
"""


class Server:
    def __init__(self, shims, port):
        self.shims = shims
        self.port = port

    def new_box(self, root):
        root.mkdir()
        return Box(f"ssh://root@127.0.0.1:{self.port}{root}", str(root), root)


@contextmanager
def server():
    """A running server. Put its `shims` first on PATH."""
    require(["sshd", "ssh", "/usr/bin/python3"], "openssh-server, openssh-client and python3")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with scratch("ssh") as folder:
        for key in ("host", "user"):
            output_of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
        host_key = (folder / "host.pub").read_text()
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} {host_key}")
        (folder / "sshd_config").write_text(SERVER.format(folder=folder, port=port))
        (folder / "ssh_config").write_text(CLIENT.format(folder=folder))
        write_shim(folder / "bin/ssh", shutil.which("ssh"), "-F", folder / "ssh_config")
        sshd, log = [shutil.which("sshd"), "-D", "-e", "-f", folder / "sshd_config"], folder / "log"
        with confined(sshd, log, lambda: "Server listening" in log.read_text()):
            yield Server(folder / "bin", port)
