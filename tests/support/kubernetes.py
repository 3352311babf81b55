"""A real one-node cluster with one pod, and a `kubectl` that reaches it."""

import itertools
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.support.boxes import Box, members, namespace_of, require, scratch, write_shim


class Cluster:
    def __init__(self, shims):
        self.shims = shims
        self._numbers = itertools.count()
        self._namespace = namespace_of(shims / "kubectl", "exec", "sandbox", "--")
        (init,) = members(self._namespace)
        self._files = Path(f"/proc/{init.pid}/root")

    def new_box(self):
        folder = f"/work-{next(self._numbers)}"
        root = self._files / folder.lstrip("/")
        root.mkdir()
        return Box(f"k8s://default/sandbox{folder}?container=main", folder, root, self._namespace)


@contextmanager
def cluster():
    """A running cluster. Put its `shims` first on PATH."""
    require(
        ["containerd", "runc", "ip", "openssl", "/usr/bin/python3"],
        "containerd, runc, iproute2, openssl and python3",
    )
    require(["kube-apiserver", "kubelet", "kubectl", "etcd"], "Kubernetes and etcd (see .ci/run)")
    binaries = Path(shutil.which("kubelet")).parent
    # Any other kubectl on PATH may be too far from the server's version.
    kubectl = shutil.which("kubectl", path=binaries) or shutil.which("kubectl")
    with (
        scratch("k8s") as folder,
        (folder / "log").open("w") as log,
        subprocess.Popen(
            [Path(__file__).with_name("k8s-cluster"), "sh", "-c", 'echo "$KUBECONFIG"; exec cat'],
            env={**os.environ, "K8S_BIN_DIR": str(binaries), "TMPDIR": "/tmp"},
            stdin=subprocess.PIPE,  # The cluster ends when this closes.
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        ) as process,
    ):
        config = process.stdout.readline().strip()
        assert config, (folder / "log").read_text()
        (inside,) = psutil.Process(process.pid).children()
        write_shim(
            folder / "bin/kubectl",
            *("env", f"KUBECONFIG={config}", f"KUBECACHEDIR={folder}/cache", "KUBERC=off"),
            *("NO_PROXY=*", shutil.which("nsenter"), f"--net=/proc/{inside.pid}/ns/net", kubectl),
        )
        yield Cluster(folder / "bin")
