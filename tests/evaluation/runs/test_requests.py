import hashlib
import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import psutil
import pytest

from evaluation.readers.function import FunctionReader
from evaluation.runs.figures import Sweep, Timing
from evaluation.runs.run_summary import summarise
from evaluation.runs.running import resume_run, run_reader
from evaluation.runs.setups import compose
from labeler import api
from projects.system.progress import Cancelled, Monitor
from schema.answers import Reading, Reply
from schema.errors import Refusal
from schema.runs import Prices, Request, Run, Setup

RIGHT = {"fields": {"total": "1.50"}}


def scripted(*answers):
    """A callable that gives or raises these in turn."""
    waiting = list(answers)

    def read(_path):
        if isinstance(answer := waiting.pop(0), Exception):
            raise answer
        return answer

    return read


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_a_command_is_told_what_is_asked_and_all_that_it_says_is_kept(project, program, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setenv("MKL_NUM_THREADS", "3")
    monkeypatch.setenv("MY_API_KEY", "made-up-for-this-test")
    command = program(
        "import hashlib\n"
        "print('using', os.environ['MY_API_KEY'], file=sys.stderr)\n"
        "answer(vendor=open(os.environ['TRUTHDESK_FIELDS']).read(), date=os.environ.get('OMP_NUM_THREADS'),"
        " tax=os.environ['MKL_NUM_THREADS'],"
        " total=' '.join(hashlib.sha256(open(each, 'rb').read()).hexdigest() for each in sys.argv[1:]))"
    )
    api.run(project.folder, command=command, input="images", dpi=72, concurrency=1)
    request, fields = api.requests(project.folder, "command")[2], api.answers(project.folder, "command")[2]["fields"]
    assert request["image_hashes"] == fields["total"].split()
    assert len(request["image_hashes"]) == request["pages"] == 3
    assert request["file_hash"] == hashlib.sha256((project.folder.parent / "3.pdf").read_bytes()).hexdigest()
    assert (request["status"], request["stderr"].strip()) == (0, "using [key hidden]")
    assert json.loads(request["raw"])["fields"] == fields
    assert (fields["date"], fields["tax"]) == (None, "3")
    assert "total" in [each["name"] for each in json.loads(fields["vendor"])["fields"]]
    assert "1.50" not in fields["vendor"]


def test_a_commands_faults_are_errors_with_what_it_printed(project, program):
    command = program(
        "if call == 1: print('half'); sys.exit(3)\n"
        "if call == 2: sys.stdout.buffer.write(b'\\xff'); sys.exit()\n"
        "while True: print('x' * 2**20)"
    )
    api.run(project.folder, command=command, concurrency=1)
    crashed, garbled, endless = api.requests(project.folder, "command")
    assert (crashed["status"], crashed["raw"].strip()) == (3, "half")
    assert "not UTF-8" in garbled["error"]
    assert "more than 20 MB" in endless["error"]
    assert len(endless["raw"]) < 2**20


def test_after_a_kill_only_the_unfinished_is_read_and_never_by_two_at_once(project, program, tmp_path):
    command = program("if call == 2: time.sleep(120)\nanswer(total='1.50')")
    code = "import sys; from labeler import api; api.run(sys.argv[1], command=sys.argv[2], concurrency=1)"
    with subprocess.Popen([sys.executable, "-c", code, project.folder, command]) as process:
        try:
            wait_for(lambda: len(list((tmp_path / "calls").iterdir())) == 2)
            with pytest.raises(Refusal, match="being read elsewhere"):
                resume_run(project, "command")
            with pytest.raises(Refusal, match="being read elsewhere"):
                api.run(project.folder, "text", name="command", force=True)
        finally:
            process.kill()
    wait_for(lambda: all(has_ended(int(each.name)) for each in (tmp_path / "calls").iterdir()))
    summary = summarise(project, "command")
    assert (summary.run.state, summary.unfinished) == ("incomplete", ["2", "3"])
    assert resume_run(project, "command").state == "complete"
    assert len(list((tmp_path / "calls").iterdir())) == 4


def test_cancelling_kills_a_command_and_its_children(project, program, tmp_path):
    command = program(
        "import subprocess\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(120)'])\n"
        "(here / f'child-{child.pid}').touch()\nchild.wait()"
    )
    monitor = Monitor()
    threading.Thread(target=lambda: (wait_for(lambda: list(tmp_path.glob("child-*"))), monitor.cancel())).start()
    with pytest.raises(Cancelled):
        run_reader(project, compose(project, None, command, {}), "own", concurrency=1, monitor=monitor)
    pids = [int(each.name.removeprefix("child-")) for each in (*tmp_path.glob("child-*"), *tmp_path.glob("calls/*"))]
    wait_for(lambda: all(map(has_ended, pids)))
    assert (len(pids), project.runs.get("own").finished, project.runs.get("own").errors) == (2, 0, 0)


def test_nothing_is_tried_twice_until_the_failed_are_asked_for(project):
    read = scripted(RIGHT, ValueError("down"), "not json", RIGHT, RIGHT)
    api.run(project.folder, read, name="own")
    errors = api.summary(project.folder, "own")["errors_by_cause"]
    assert errors == {"ValueError": ["2"], "The answers are not one JSON object": ["3"]}
    with pytest.raises(Refusal, match="Python callable"):
        api.resume(project.folder, "own", failed=True)
    api.resume(project.folder, "own", read, failed=True)
    tries = [(each["document"], each["attempt"]) for each in api.requests(project.folder, "own")]
    assert tries == [("1", 1), ("2", 1), ("3", 1), ("2", 2), ("3", 2)]
    assert api.score(project.folder, "own")["totals"]["correct"] == 3


class Replying(FunctionReader):
    def read(self, source, schema, setup):
        return self._function(source)


def test_a_retry_waits_as_asked_and_is_made_only_where_it_could_help(project):
    def fault(status, retry_after):
        return Reading(error=f"HTTP {status}", reply=Reply(status=status, retry_after=retry_after))

    reader = Replying(scripted(fault(429, 0.2), Reading(), fault(401, None), fault(500, 0), fault(500, 0)))
    run = run_reader(project, reader.setup.but(retries=1), "own", reader=reader)
    requests = project.runs.requests(run.id)
    assert [(each.document_id, each.attempt) for each in requests] == [(1, 1), (1, 2), (2, 1), (3, 1), (3, 2)]
    first, second = (datetime.fromisoformat(each.started) for each in requests[:2])
    assert (second - first).total_seconds() >= 0.2
    assert project.runs.errors(run.id) == {2: "HTTP 401", 3: "HTTP 500"}


def test_a_late_callable_is_a_timeout_and_its_answer_is_dropped(project):
    release, calls = threading.Event(), []
    name = api.run(project.folder, lambda path: (calls.append(path), calls[1:] or release.wait(), RIGHT)[2], timeout=1)
    release.set()
    assert [each.get("error") for each in api.answers(project.folder, name)] == ["timeout", None, None]


def test_loading_is_neither_timed_nor_held_to_the_deadline(project):
    class Slow(FunctionReader):
        def prepare(self, source, setup):
            time.sleep(0.6 * (len(source.pages) == 1))
            return True

    reader = Slow(lambda _: RIGHT)
    run = run_reader(project, reader.setup.but(timeout=0.5), "own", reader=reader)
    assert run.errors == 0
    assert project.runs.requests(run.id)[0].seconds < 0.6


def test_repeats_are_counted_apart_and_name_the_fields_that_changed(project):
    totals = ["1.50", "1.50", "1.50", "$1.5", "7.50"]
    read = scripted(*({"fields": {"total": total}} for total in totals), OSError("gone"))
    api.run(project.folder, read, name="own", repeats=2)
    summary = summarise(project, "own")
    assert [(each.counts.correct, each.counts.wrong, each.documents.errors) for each in summary.repeats] == [
        (3, 0, 0),
        (1, 1, 1),
    ]
    assert [(each.document, each.field, each.values) for each in summary.changes] == [("2", "total", ("1.50", "7.50"))]
    assert api.score(project.folder, "own", repeat=2)["totals"]["wrong"] == 1
    with pytest.raises(Refusal, match="1 to 5"):
        api.run(project.folder, read, repeats=6)


def test_repeats_and_sweeps_never_use_the_cache(project):
    api.run(project.folder, "text", concurrency=1)
    api.run(project.folder, "text", name="afresh", repeats=2, measure=[1], concurrency=1)
    requests = api.requests(project.folder, "afresh")
    assert [each["phase"] for each in requests] == ["warm-up"] * 3 + ["read"] * 3 + ["sweep"] * 3
    assert not any(each["cached"] for each in requests)
    assert api.summary(project.folder, "afresh")["timing"]["timed"] == 3


def test_a_sweep_has_its_level_of_requests_under_way(project):
    calls, together = [], threading.Barrier(3, timeout=30)

    def read(path):
        calls.append(path)
        if len(calls) > 6:
            together.wait()
        return RIGHT

    api.run(project.folder, read, measure=[3, 1])
    sweeps = summarise(project, "read").sweeps
    assert [(each.concurrency, each.requests, each.errors) for each in sweeps] == [(1, 3, 0), (3, 3, 0)]


def test_a_failed_warm_up_stops_the_sweeps(project):
    read = scripted(RIGHT, OSError("cold"), *[RIGHT] * 5)
    api.run(project.folder, read, name="own", measure=[1])
    summary = summarise(project, "own")
    assert (summary.run.state, summary.sweeps[0].requests, summary.timing.median) == ("incomplete", 0, None)
    assert "warm-up failed" in summary.text()
    api.resume(project.folder, "own", read, failed=True)
    api.resume(project.folder, "own", read)
    assert (project.runs.get("own").state, summarise(project, "own").sweeps[0].requests) == ("complete", 3)


def test_cost_comes_from_prices_and_unknown_is_never_zero(project):
    counted = RIGHT | {"usage": {"input_tokens": 1000, "output_tokens": 100}}
    prices = {"input_tokens": "2", "output_tokens": "10"}
    api.run(project.folder, scripted(counted, counted, RIGHT), name="priced", prices=prices)
    timing = summarise(project, "priced").timing
    assert (timing.cost, timing.cost_per_page, timing.unpriced) == (Decimal("0.006"), Decimal("0.002"), 1)
    assert (timing.input_tokens, timing.output_tokens) == (2000, 200)
    api.run(project.folder, lambda _: counted, name="unpriced")
    assert api.summary(project.folder, "unpriced")["timing"]["cost_per_page"] is None
    assert Prices(page=1).of(2, None, failed=False) == 2
    assert Prices(page=1).of(2, None, failed=True) is None


def request(second, seconds, **more):
    started = f"2026-01-01T00:00:{second:02}+00:00"
    return Request(document_id=second, started=started, seconds=seconds, pages=2, file_hash="", **more)


def test_figures_leave_out_failures_cached_work_and_interruptions():
    run = Run(id=1, name="r", setup=Setup(reader="text"), started="", planned=0, finished=0, errors=0)
    requests = [request(n, 2 * n) for n in range(1, 21)] + [request(0, 99, error="x"), request(0, 0, cached=True)]
    timing = Timing.of(run, requests)
    assert (timing.median, timing.p95, timing.timed, timing.cached) == (10.5, 19, 20, 1)
    sweep = Sweep.of(2, [request(0, 2, sweep=2), request(1, 2, sweep=2), request(50, 1, sweep=2, error="x")], 0)
    assert (sweep.seconds, sweep.pages_per_second, sweep.errors) == (4, 1, 1)


def test_a_readers_text_and_boxes_go_in_and_out(project):
    pages = [{"page": 1, "text": "Total", "boxes": [{"text": "Total", "box": [0.1, 0.2, 0.3, 0.4]}]}]
    api.run(project.folder, scripted({"pages": pages}, {"text": "one\ftwo\f"}, {"pages": [{"text": []}]}), name="own")
    first, second, third = api.answers(project.folder, "own")
    assert first["pages"] == pages
    assert second["pages"] == [{"page": 1, "text": "one"}, {"page": 2, "text": "two"}]
    assert "text" in third["error"]
