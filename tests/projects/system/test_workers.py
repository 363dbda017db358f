import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import CancelledError, wait

import psutil
import pytest

from projects.limits import MAX_PAGES, check_page_count
from projects.pages.render import render
from projects.project import Project
from projects.suggest.learning import service
from projects.system import idle_workers
from projects.system.idle_workers import IDLE_WORKERS
from projects.system.progress import Cancelled, Monitor
from projects.system.workers import WorkerDied, WorkerError, Workers, WorkerTimeout
from schema.errors import Refusal
from tests.labeler.window.person import make_project, write_pdf

SLEEPER = "import os, pathlib, sys, time; pathlib.Path(sys.argv[1]).write_text(str(os.getpid())); time.sleep(60)"


@pytest.fixture(autouse=True)
def quick_workers():
    """Replaces the fixture that takes priorities away, and starts each test with no idle worker."""
    IDLE_WORKERS.end_all()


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
    eventually(tasks[0].running)
    pool.close()
    assert all(task.done() for task in tasks)
    eventually(lambda: gone(pid))


def test_a_script_needs_no_main_guard_and_its_work_dies_with_it(tmp_path):
    script = (
        "import subprocess, sys; from projects.system.workers import Workers;"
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


def in_a_loan(function, *args, background=False):
    """The worker's process id, and the function's result."""
    with Workers(1, background=background) as workers:
        return workers.submit(os.getpid).result(), workers.submit(function, *args).result()


def test_a_worker_is_lent_again_in_the_borrower_s_surroundings(tmp_path, monkeypatch):
    monkeypatch.setenv("OLD_KEY", "old")
    pid, _ = in_a_loan(abs, 1)
    monkeypatch.delenv("OLD_KEY")
    monkeypatch.setenv("NEW_KEY", "new")
    monkeypatch.chdir(tmp_path)
    assert in_a_loan(os.getenv, "OLD_KEY") == (pid, None)
    assert in_a_loan(os.getenv, "NEW_KEY") == (pid, "new")
    assert in_a_loan(os.getenv, "OMP_NUM_THREADS") == (pid, "1")
    assert in_a_loan(os.getenv, "PYTHONPATH") == (pid, os.getenv("PYTHONPATH"))
    assert in_a_loan(os.getcwd) == (pid, str(tmp_path))
    with monkeypatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        assert str(tmp_path) in in_a_loan(eval, "__import__('sys').path")[1]
    assert str(tmp_path) not in in_a_loan(eval, "__import__('sys').path")[1]


def test_a_setting_that_is_read_only_once_gets_a_new_worker(tmp_path, monkeypatch):
    in_a_loan(tempfile.gettempdir)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert in_a_loan(tempfile.gettempdir)[1] == str(tmp_path)


def test_background_workers_are_kept_apart():
    usual, background = in_a_loan(abs, 1), in_a_loan(abs, 1, background=True)
    assert usual != background
    assert (in_a_loan(abs, 1), in_a_loan(abs, 1, background=True)) == (usual, background)


@pytest.mark.skipif(os.name != "posix", reason="a folder in use can't be deleted here")
def test_work_goes_on_in_a_deleted_working_directory(tmp_path, monkeypatch):
    in_a_loan(abs, 1)
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert in_a_loan(abs, -2)[1] == 2


def test_a_person_s_module_is_read_again_after_an_edit(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for answer in ("first", "the second"):
        (tmp_path / "own_reader.py").write_text(f"ANSWER = {answer!r}")
        assert in_a_loan(eval, "__import__('own_reader').ANSWER")[1] == answer


def test_an_idle_worker_holds_nothing_of_a_project(tmp_path, monkeypatch):
    folder = make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", ["Total 9.00"])])
    with Project.open(folder) as project:
        source = project.source(project.documents.get(1))
    monkeypatch.chdir(folder)
    with Workers(1) as workers:
        worker = psutil.Process(workers.submit(os.getpid).result())
        workers.submit(render, source, 1, (50, 50)).result()
        workers.submit(service.suggest, folder, 1).result()
        assert str(source.path) in [file.path for file in worker.open_files()]
    eventually(lambda: worker.cwd() != str(folder))
    assert not [file for file in worker.open_files() if file.path.startswith(str(folder))]
    trainers = "len(__import__('sys').modules['projects.suggest.learning.service']._trainers)"
    assert in_a_loan(eval, trainers) == (worker.pid, 0)


def test_a_program_that_a_task_left_running_ends_with_the_loan(tmp_path):
    launcher = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', *sys.argv[1:]])"
    with Workers(1) as workers:
        workers.submit(subprocess.call, [sys.executable, "-c", launcher, SLEEPER, tmp_path / "pid"]).result()
        orphan = pid_in(tmp_path / "pid")
    eventually(lambda: gone(orphan))


def test_a_worker_that_died_while_idle_is_replaced():
    pid, _ = in_a_loan(abs, 1)
    psutil.Process(pid).kill()
    assert in_a_loan(abs, -2)[1] == 2


@pytest.mark.parametrize("limit", ["IDLE_SECONDS", "MAX_IDLE", "MAX_IDLE_BYTES"])
def test_an_idle_worker_ends_at_each_limit(monkeypatch, limit):
    monkeypatch.setattr(idle_workers, limit, 0)
    pid, _ = in_a_loan(abs, 1)
    eventually(lambda: gone(pid))


def test_the_oldest_idle_worker_makes_room(monkeypatch):
    monkeypatch.setattr(idle_workers, "MAX_IDLE", 1)
    older, newer = in_a_loan(abs, 1, background=True), in_a_loan(abs, 1)
    eventually(lambda: gone(older[0]))
    assert in_a_loan(abs, 1) == newer


BORROWER = """
import os
from projects.system.workers import Workers
def worker():
    with Workers(1) as workers:
        return workers.submit(os.getpid).result()
"""


def test_an_idle_worker_dies_with_its_parent():
    command = [sys.executable, "-c", BORROWER + "print(worker(), flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert not gone(pid)
        parent.kill()
    eventually(lambda: gone(pid))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="no fork here")
def test_a_forked_child_does_not_share_its_parent_s_workers():
    script = """
first = worker()
if os.fork() == 0:
    os._exit(worker() == first)
print(os.wait()[1], worker() == first)
"""
    assert subprocess.check_output([sys.executable, "-c", BORROWER + script], text=True).split() == ["0", "True"]


def test_map_keeps_the_order_reports_progress_and_takes_only_a_few_items_ahead():
    reported, items = [], iter(["1", "x", *["3"] * 50])
    monitor = Monitor(lambda done, total, doing: reported.append((done, total, doing)))
    with Workers(1) as workers:
        tasks = workers.map(int, items, monitor, "Counting")
        (_, first), (item, second) = next(tasks), next(tasks)
        assert first.result() == 1 and item == "x" and isinstance(second.exception(), ValueError | WorkerError)
        monitor.cancel()
        with pytest.raises(Cancelled):
            next(tasks)
    assert reported == [(done, 52, "Counting") for done in range(3)] and len(list(items)) > 30
