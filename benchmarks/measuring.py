"""Timing, sizing and reporting."""

import multiprocessing
import os
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

MB = 1_000_000


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    detail: str = ""
    at_most: float = float("inf")
    at_least: float = 0

    @property
    def met(self):
        return self.at_least <= self.value <= self.at_most

    def __str__(self):
        target = f">= {self.at_least:g}" if self.at_least else f"<= {self.at_most:g}"
        verdict = "met" if self.met else "MISSED"
        figure = f"{self.value:8.2f} {self.unit:<2}"
        return f"{self.what:<46}{figure}  target {target:<8}{verdict:<7}{self.detail}"


def timed(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def timed_then_flushed(work):
    """Time `work`, and then flush its writes, which the next fsync would otherwise wait for."""
    seconds = timed(work)
    os.sync()
    return seconds


def in_new_process(work, *arguments):
    """What `work` returns, and the peak memory in MB of a process that did nothing else.

    On Linux, the peak of its largest child, which is the capture's helper, is added.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        worker = psutil.Process(pool.submit(os.getpid).result())
        job, helper_peak = pool.submit(_with_peak_memory, work, *arguments), 0
        while sys.platform == "linux" and not wait([job], 0.25).done:
            with suppress(OSError, TypeError):  # A child may end at any moment.
                helper_peak = max([helper_peak, *(_peak(each.pid) for each in worker.children())])
        result, peak = job.result()
    return result, peak + helper_peak


def _with_peak_memory(work, *arguments):
    result = work(*arguments)
    if sys.platform == "darwin":
        return result, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MB
    return result, _peak("self")  # getrusage would count the memory of the parent at the fork.


def _peak(pid):
    peak = re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(peak[1]) * 1024 / MB


def disk_used(folder):
    return sum(path.lstat().st_blocks for path in folder.rglob("*")) * 512 / MB
