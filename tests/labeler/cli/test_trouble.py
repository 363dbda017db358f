"""The commands, when files are lost, processes die or two work at once."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time

import psutil
import pytest

from projects.formats.registry import EXPORTS
from projects.privacy.contents import Disclosure
from projects.project import Project
from schema.labels import Label
from tests.benchmarks.kills.harness import ROOT, survivors
from tests.labeler.cli.test_commands import truthdesk
from tests.labeler.window.person import make_project, receipt_lines, write_pdf
from tests.projects.teams.team import at


@pytest.fixture
def folder(tmp_path):
    files = [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number)) for number in (1, 2)]
    with Project.open(make_project(tmp_path / "project", files)) as project:
        for key in (1, 2):
            labels = dict.fromkeys(("shop", "date", "order"), Label.absent()) | {"total": at(f"{key}9.00")}
            project.labels.save(key, {name: label.checked_by("Ada") for name, label in labels.items()}, "Ada")
    return project.folder


@pytest.fixture(params=["is missing", "was changed"])
def lost(folder, request):
    """What a message must say. The changed file still opens, and has the size and the time that it had."""
    with Project.open(folder) as project:
        copy = project.source(project.documents.named("r2")).path
    if request.param == "is missing":
        copy.unlink()
    else:
        stat = copy.stat()
        copy.write_bytes(copy.read_bytes().replace(b"%PDF-1.7", b"%PDF-1.6"))
        os.utime(copy, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    return lambda said: all(part in said for part in ("r2", request.param, "Add the original file again"))


def test_a_lost_file_is_refused_by_name_until_the_original_is_added(folder, lost, tmp_path):
    out = tmp_path / "out"
    for command in (
        ("freeze", folder, out, "--name", "v1"),
        ("export", folder, out, "--format", "native"),
        ("split", folder, out, "--packages", 1, "--all"),
        ("words", folder, "r2"),
    ):
        assert lost(truthdesk(*command, status=1).output), command
        assert not out.exists()
    assert lost(truthdesk("run", folder, "--reader", "text", status=1).output)

    assert "Restored 1 missing or changed file" in truthdesk("add", folder, tmp_path / "r2.pdf").output
    assert "Skipped 1 duplicate" in truthdesk("add", folder, tmp_path / "r2.pdf").output
    truthdesk("run", folder, "--name", "text", "--failed")
    truthdesk("freeze", folder, out, "--name", "v1")
    truthdesk("verify", out)


@pytest.mark.parametrize("lost", ["was changed"], indirect=True)
@pytest.mark.parametrize("format", [name for name, format in EXPORTS.items() if Disclosure.FILES in format.holds])
def test_no_export_carries_a_changed_file(folder, lost, format, tmp_path):
    assert lost(truthdesk("export", folder, tmp_path / "out", "--format", format, status=1).output)
    assert not (tmp_path / "out").exists()


def test_scores_and_words_are_the_same_after_the_cache_is_cut_short_or_deleted(folder):
    def results():
        return truthdesk("score", folder, "text", "--json").stdout, truthdesk("words", folder, "r1").stdout

    truthdesk("run", folder, "--reader", "text")
    before = results()
    assert json.loads(before[0])["totals"]["correct"] == 2
    for path in filter(lambda path: path.is_file(), (folder / "cache").rglob("*")):
        path.write_bytes(path.read_bytes()[:40])
    assert results() == before
    shutil.rmtree(folder / "cache")
    assert results() == before


def program(tmp_path, first_time):
    """A reader that does something else on its first call, and leaves its process id in `first`."""
    script = tmp_path / "reader.py"
    script.write_text(
        "import os, pathlib, time\n"
        "first = pathlib.Path(__file__).with_name('first')\n"
        "if not first.exists():\n"
        "    first.write_text(str(os.getpid()))\n"
        f"    {first_time}\n"
        """print('{"fields": {"total": "19.00"}}')\n"""
    )
    return "--command", shlex.join([sys.executable, "-S", str(script), "{}"]), "--concurrency", "1"


def test_a_worker_that_dies_in_a_run_is_one_document_s_error(folder, tmp_path):
    said = truthdesk("run", folder, *program(tmp_path, "os.kill(os.getppid(), 9)"), status=1).output
    assert "r1: The worker process crashed" in said and "2 documents read, 1 error" in said
    truthdesk("run", folder, "--name", "command", "--failed")
    assert truthdesk("answers", folder, "command").stdout.count("19.00") == 2


def test_a_run_is_read_by_one_process_and_when_that_is_killed_another_finishes_it(folder, tmp_path):
    arguments, first = ["run", str(folder), *program(tmp_path, "time.sleep(600)")], tmp_path / "first"
    command = [sys.executable, "-c", "from labeler.cli import main; main()", *arguments]
    with subprocess.Popen(command, cwd=ROOT) as running:
        try:
            while not (first.exists() and first.read_text()):
                assert running.poll() is None
                time.sleep(0.05)
            started = psutil.Process(running.pid).children(recursive=True)
            assert int(first.read_text()) in [each.pid for each in started]
            shutil.move(folder / "cache", tmp_path / "cache")
            for again in ([*arguments, "--force"], ["run", folder, "--name", "command", "--resume"]):
                assert "being read elsewhere" in truthdesk(*again, status=1).output
            shutil.move(tmp_path / "cache", folder / "cache")
        finally:
            running.kill()
    assert survivors(started) == []
    assert "stopped after 0 of 2 documents. Finish it (--resume)" in truthdesk(*arguments, status=1).output
    truthdesk("run", folder, "--name", "command", "--resume")
    assert truthdesk("answers", folder, "command").stdout.count("19.00") == 2
