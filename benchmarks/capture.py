"""The first capture of a large tree, beside a shadow git repository and a pipeline of tools."""

import os
import subprocess

from benchmarks import trees
from benchmarks.measuring import Figure, disk_used, in_new_process, timed
from turnkeep import Ledger


def run(scratch):
    root, home, shadow = scratch / "work", scratch / "ledger", scratch / "shadow.git"
    writer = trees.Writer()
    paths = writer.tree(root)

    git(shadow, root, "init", "--quiet")
    (shadow / "info" / "exclude").write_text("SUMMARY.md\n")
    trees.warm(paths)
    git_first = timed(snapshot, shadow, root)
    trees.settle()
    trees.warm(paths)
    piped = timed(read_once, root)
    first, peak = in_new_process(first_capture, home, root, len(paths))
    detail = f"{first:.2f} s, git {git_first:.2f} s"
    yield Figure("first capture, times faster than git", git_first / first, "x", detail, at_least=3)
    detail = f"{first:.2f} s, the pipeline {piped:.2f} s"
    yield Figure(
        "the same, against tar | zstd | sha256sum", first / piped, "x", detail, at_most=1.5
    )
    disk, git_disk = disk_used(home), disk_used(shadow)
    detail = f"{disk:.0f} MB, git {git_disk:.0f} MB"
    yield Figure("disk, against git", disk / git_disk, "x", detail, at_most=0.5)
    yield Figure("first capture, peak memory", peak, "MB", at_most=300)


def first_capture(home, root, files):
    with Ledger(home) as ledger:
        quest = ledger.quest(root)
        seconds = timed(quest.sync)
        assert quest.get_turn(1).change_counts == {"added": files}
    return seconds


def read_once(root):
    command = ["bash", "-o", "pipefail", "-c", "tar -cf - . | zstd -3 | sha256sum"]
    subprocess.run(command, cwd=root, check=True, stdout=subprocess.DEVNULL)


def snapshot(shadow, root):
    git(shadow, root, "add", "-A")
    git(shadow, root, "write-tree")


def git(shadow, root, *arguments):
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "--git-dir", shadow, "--work-tree", root, *arguments]
    subprocess.run(command, cwd=root, env=environment, check=True, stdout=subprocess.DEVNULL)
