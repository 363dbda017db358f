import json
import os
import subprocess
import sys
import time
from concurrent.futures import CancelledError, wait

import psutil
import pytest

from projects.limits import MAX_PAGES, check_page_count
from projects.workers import WorkerDied, WorkerError, Workers, WorkerTimeout
from schema.errors import Refusal

SLEEPER = "import os, pathlib, sys, time; pathlib.Path(sys.argv[1]).write_text(str(os.getpid())); time.sleep(60)"


@pytest.fixture
def pool():
    with Workers(1) as workers:
        yield workers


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def pid_in(file):
    eventually(lambda: file.exists() and file.read_text())
    return int(file.read_text())


def test_prints_stay_off_the_protocol_and_the_process_is_reused(pool):
    pid = pool.submit(os.getpid).result()
    assert pool.submit(os.write, 1, b"noise\n").result() == 6
    assert pool.submit(bytes, 5_000_000).result() == bytes(5_000_000)
    assert pool.submit(os.getpid).result() == pid != os.getpid()


def test_order_is_priority_then_arrival(pool):
    blocker = pool.submit(time.sleep, 60)
    eventually(blocker.running)
    tasks = {name: pool.submit(str, name, priority=rank) for name, rank in zip("abcde", (5, 1, 1, 9, 0), strict=True)}
    order = []
    for name, task in tasks.items():
        task.add_done_callback(lambda task, name=name: task.cancelled() or order.append(name))
    tasks["d"].prioritise(-1)
    assert tasks["e"].cancel()
    assert not blocker.cancel()
    blocker.stop()
    assert not wait(tasks.values(), 30).not_done
    eventually(lambda: len(order) == 4)
    assert order == list("dbca")


def test_the_pool_outlives_a_timeout_and_a_crash(pool):
    slow, crash = pool.submit(time.sleep, 60, timeout=0.1), pool.submit(os._exit, 3)
    after = pool.submit(abs, -2, timeout=30)
    assert isinstance(slow.exception(), WorkerTimeout)
    assert isinstance(crash.exception(), WorkerDied)
    assert after.result() == 2


def test_errors_keep_their_name_and_message(pool):
    with pytest.raises(Refusal, match="Split it"):
        pool.submit(check_page_count, MAX_PAGES + 1).result()
    with pytest.raises(ValueError, match="invalid literal"):
        pool.submit(int, "x").result()
    with pytest.raises(WorkerError, match="Expecting value") as caught:
        pool.submit(json.loads, "").result()
    assert caught.typename == "JSONDecodeError"


def test_stop_kills_children(pool, tmp_path):
    task = pool.submit(subprocess.call, [sys.executable, "-c", SLEEPER, tmp_path / "pid"])
    child = pid_in(tmp_path / "pid")
    task.stop()
    with pytest.raises(CancelledError):
        task.result()
    eventually(lambda: gone(child))


def test_close_ends_everything(pool):
    pid = pool.submit(os.getpid).result()
    tasks = [pool.submit(time.sleep, 60) for _ in range(3)]
    pool.close()
    assert all(task.done() for task in tasks)
    eventually(lambda: gone(pid))


def test_a_script_needs_no_main_guard_and_its_work_dies_with_it(tmp_path):
    script = (
        "import subprocess, sys; from projects.workers import Workers;"
        "Workers(1).submit(subprocess.call, [sys.executable, '-c', *sys.argv[1:]]).result()"
    )
    with subprocess.Popen([sys.executable, "-c", script, SLEEPER, tmp_path / "pid"]) as parent:
        child = pid_in(tmp_path / "pid")
        worker = psutil.Process(child).ppid()
        parent.kill()
    eventually(lambda: gone(worker) and gone(child))


@pytest.mark.skipif(not hasattr(os, "nice"), reason="no nice values here")
def test_background_workers_give_way():
    with Workers(1, background=True) as pool:
        assert pool.submit(os.nice, 0).result() == min(19, os.nice(0) + 10)
