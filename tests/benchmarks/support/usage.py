"""What some work costs in the processes that it starts."""

import compileall
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[3]


class Usage(NamedTuple):
    result: Any
    seconds: float
    cpu: float
    """Seconds, of all the processes."""
    megabytes: float
    """The most that one of them held."""


def byte_compile(checkout=ROOT):
    """As an installed package is, or each process would compile all that it imports."""
    for package in ("labeler", "evaluation", "projects", "schema", "resources"):
        compileall.compile_dir(checkout / package, quiet=1)


def fresh(function, *arguments):
    """Calls it in a new process, so that no measure finds another's memory, caches or workers."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def watched(work, *arguments):
    """Looks every 50 ms, since a worker that outlives its command is in nobody's `rusage`."""
    cpu, peak, start = {}, 0, time.perf_counter()
    with ThreadPoolExecutor(1) as pool:
        task = pool.submit(lambda: (work(*arguments), time.perf_counter() - start))
        while not task.done():
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    cpu[child.pid] = sum(child.cpu_times()[:2])
                    peak = max(peak, child.memory_info().rss)
            time.sleep(0.05)
    return Usage(*task.result(), sum(cpu.values()), peak / 1e6)
