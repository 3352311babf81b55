"""The built-in sandboxes: the user's own clients, so that their contexts and credentials work."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Docker:
    container: str
    folder: str

    def command(self, argv: Sequence[str], *, terminal: bool) -> list[str]:
        return ["docker", "exec", "-it" if terminal else "-i", self.container, *argv]


@dataclass(frozen=True)
class Kubernetes:
    namespace: str
    pod: str
    container: str | None
    folder: str

    def command(self, argv: Sequence[str], *, terminal: bool) -> list[str]:
        options = ["-it" if terminal else "-i", "--quiet", f"--namespace={self.namespace}"]
        options += [f"--container={self.container}"] if self.container else []
        return ["kubectl", "exec", *options, self.pod, "--", *argv]


@dataclass(frozen=True)
class Ssh:
    user: str | None
    host: str
    port: str | None
    folder: str

    def command(self, argv: Sequence[str], *, terminal: bool) -> list[str]:
        # BatchMode: a capture has nobody to ask for a password.
        options = ["-tt" if terminal else "-T", "-e", "none", "-o", "BatchMode=yes"]
        options += ["-o", "LogLevel=ERROR", "-o", "ServerAliveInterval=15"]
        options += ["-l", self.user] if self.user else []
        options += ["-p", self.port] if self.port else []
        # ssh hands the login shell one string, not arguments.
        return ["ssh", *options, "--", self.host.strip("[]"), f"exec {shlex.join(argv)}"]
