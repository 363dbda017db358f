import shlex
import sys

import pymupdf
import pytest

from evaluation.runs.approval import approve
from evaluation.runs.run_summary import timing
from evaluation.runs.running import resume_run, run_reader
from projects.adding import add_files
from projects.project import Project
from projects.system.progress import Cancelled, Monitor
from schema.errors import Refusal
from schema.labels import Label
from schema.runs import Setup
from schema.schema_file import load_schema

TEXT = Setup(reader="text")


@pytest.fixture
def project(tmp_path):
    files = [tmp_path / f"{number}.pdf" for number in (1, 2)]
    for file in files:
        with pymupdf.open() as pdf:
            pdf.new_page().insert_text((72, 72), f"Harbour Books Ltd\nDate: 2026-09-23\nTotal {file.stem}.50")
            pdf.save(file)
    with Project.create(tmp_path / "a project", load_schema("receipt")) as project:
        add_files(project, files)
        yield project


def check(project, name):
    project.labels.save(project.documents.named(name).id, {"total": Label(value="1.50").checked_by("Ana")}, "Ana")


def command(code):
    setup = Setup(reader="command", options={"command": shlex.join([sys.executable, "-c", code, "{}"])})
    approve(setup)
    return setup


def test_a_run_reads_checked_documents_and_resumes_with_those_checked_since(project):
    check(project, "1")
    assert run_reader(project, TEXT, "text").planned == 1
    check(project, "2")
    run = resume_run(project, "text")
    assert run.state == "complete"
    assert [each.fields["total"].value for each in project.runs.readings(run.id).values()] == ["1.50", "2.50"]


def test_cached_words_are_not_timed(project):
    run_reader(project, TEXT, "first", all_documents=True)
    run = run_reader(project, TEXT, "again", all_documents=True)
    first, again = timing(project, "first"), timing(project, run.name)
    assert (first.timed, first.cached, again.timed, again.cached, again.median) == (2, 0, 0, 2, None)


def test_what_cannot_run_is_refused_and_leaves_no_run(project):
    for setup, message in [
        (TEXT, "checked label"),
        (Setup(reader="magic"), "text, ocr"),
        (Setup(reader="command", options={"command": "reader"}), "needs {}"),
        (Setup(reader="command", options={"command": "no-such-reader {}"}), "not found"),
    ]:
        approve(setup)
        with pytest.raises(Refusal, match=message):
            run_reader(project, setup, "run")
    assert not list(project.runs)


def test_a_command_gets_the_path_as_one_argument(project):
    setup = command("import json, sys; print(json.dumps(dict(fields=dict(vendor=sys.argv[1]))))")
    run = run_reader(project, setup, "own", all_documents=True)
    for document in project.documents:
        assert project.runs.reading(run.id, document.id).fields["vendor"].value == str(project.source(document).path)


@pytest.mark.parametrize(
    ("code", "timeout", "error"),
    [
        ("raise SystemExit('no licence')", 60, "status 1. no licence"),
        ("print('hello')", 60, "not one JSON object"),
        ("import time; time.sleep(60)", 0.3, "timeout"),
    ],
)
def test_failures_are_stored_as_errors(project, code, timeout, error):
    check(project, "1")
    run = run_reader(project, command(code).but(timeout=timeout), "own")
    assert (run.state, run.errors) == ("complete", 1)
    assert error in project.runs.reading(run.id, project.documents.named("1").id).error


def test_cancelling_leaves_the_run_incomplete(project):
    monitor = Monitor(lambda *_: monitor.cancel())
    with pytest.raises(Cancelled):
        run_reader(project, TEXT, "text", all_documents=True, monitor=monitor)
    assert project.runs.get("text").state == "incomplete"
    assert resume_run(project, "text").finished == 2
