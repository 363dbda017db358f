"""The short form of tests/benchmarks/kills, and proof that it notices what it is meant to."""

import subprocess
import sys

import psutil
import pytest

from tests.benchmarks.kills import harness
from tests.benchmarks.kills.harness import Bench
from tests.benchmarks.kills.works import WORKS


def child_with(fault):
    return "-c", f"from tests.benchmarks.kills import child\n{fault}\nchild.main()"


@pytest.mark.parametrize("work", WORKS)
@pytest.mark.slow
def test_a_kill_loses_nothing(work, tmp_path, qapp):
    bench = Bench(work, tmp_path)
    kills = [bench.kill(0, "writing"), bench.kill(1)]
    assert [fault for kill in kills for fault in kill.faults] == []
    assert any(kill.mid_work for kill in kills)


@pytest.mark.slow
def test_a_save_that_comes_after_the_window_shows_it_is_noticed(tmp_path, qapp):
    late_save = """
from contextlib import contextmanager
from projects.store.database.connections import Database
close = Database.close

@contextmanager
def without_committing(self):
    self.execute("SAVEPOINT late")
    yield

def commit_on_closing(self):
    self.connection.commit()
    close(self)

Database.transaction, Database.close = without_committing, commit_on_closing
Database.before_commit = lambda self, work, ids: work(self, list(ids))
"""
    kill = Bench("labelling", tmp_path, child_with(late_save)).kill(0, "writing")
    assert any("shown as done is lost" in fault for fault in kill.faults)


def test_a_process_that_stays_is_noticed(monkeypatch):
    monkeypatch.setattr(harness, "PATIENCE", 0.1)
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as stays:
        assert harness.survivors([psutil.Process(stays.pid)]) == [stays.pid]
