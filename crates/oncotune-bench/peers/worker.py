"""Runs the Python peers for oncotune-bench: one JSON request a line on stdin, one reply a line on stdout.

A peer is a function in a module beside this one. It takes `threads` and the case's shared values by name,
does its untimed set-up, and returns a `Job`.
"""

import ctypes
import gc
import importlib
import json
import os
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import distributions
from typing import Any

import numpy as np


@dataclass
class Job:
    """`run` is timed. `output` is not: it turns the result into the numbers by which the case judges it."""

    run: Callable[[], Any]
    output: Callable[[Any], Any] = lambda result: result


def wait_until_idle() -> None:
    """Idle OpenMP and BLAS threads spin for a while, which would slow the next contender."""
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.01)
        if time.process_time() - before < 0.001:
            return


class Worker:
    def __init__(self) -> None:
        self.jobs: dict[int, Job] = {}
        self.result: Any = None

    def prepare(self, job: int, function: str, values: dict[str, Any], arrays: dict[str, Any]) -> None:
        for name, array in arrays.items():
            flat = np.fromfile(array["path"], array["dtype"])
            values[name] = flat.reshape(array["shape"], order=array["order"])
        module, name = function.rsplit(".", 1)
        self.jobs[job] = getattr(importlib.import_module(module), name)(**values)

    def release_memory(self) -> None:
        gc.collect()
        if sys.platform == "linux":
            ctypes.CDLL(None).malloc_trim(0)

    def time(self, job: int, repeats: int) -> float:
        run = self.jobs[job].run
        self.result = None
        start = time.perf_counter()
        for _ in range(repeats):
            self.result = run()
        seconds = (time.perf_counter() - start) / repeats
        wait_until_idle()
        return seconds

    def write_output(self, job: int, path: str) -> None:
        np.asarray(self.jobs[job].output(self.result), dtype="<f8").ravel().tofile(path)
        self.result = None
        wait_until_idle()

    def forget(self) -> None:
        self.jobs.clear()
        self.result = None

    def versions(self) -> dict[str, str]:
        installed = {package.name.lower().replace("_", "-"): package.version for package in distributions()}
        return installed | {"python": sys.version.split()[0]}


def main() -> None:
    # Whatever a peer prints, from Python or from C, goes to stderr and stays out of the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    worker = Worker()
    for line in sys.stdin:
        method, arguments = json.loads(line)
        try:
            reply = {"Ok": getattr(worker, method)(**arguments)}
        except Exception as error:
            traceback.print_exc()
            reply = {"Err": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
