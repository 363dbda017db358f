import pytest

from labeler import api
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label, Row, TableLabel
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.cli.test_commands import truthdesk
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = """
field = [{ name = "date", kind = "date" }]
[[table]]
name = "nights"
required = true
column = [{ name = "room" }, { name = "day", kind = "date" }]
"""
TRUE, TWO_WAYS = "2019-05-12", "05/12/2019"
RUNS = {"sure": (TRUE, TRUE), "value": (TWO_WAYS, TRUE), "cell": (TRUE, TWO_WAYS)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two bills. Each run reads the second rightly."""
    folder = tmp_path_factory.mktemp("set")
    files = [write_pdf(folder / f"d{number}.pdf", [f"Bill {number}"]) for number in (1, 2)]
    with Project.open(make_project(folder / "p", files, parse_schema(SCHEMA))) as project:
        for number in (1, 2):
            nights = TableLabel(rows=[Row(cells={"room": Label(value="Suite"), "day": Label(value=TRUE)})])
            labels = {"date": Label(value=TRUE).checked_by("Ada"), "nights": nights.checked_by("Ada")}
            project.labels.save(number, labels, "Ada")
        for name, first in RUNS.items():
            run = project.runs.start(name, Setup(reader="imported"), [1, 2])
            for number, (date, day) in enumerate((first, RUNS["sure"]), 1):
                nights = [{"room": Answer(value="Suite"), "day": Answer(value=day)}]
                reading = Reading(fields={"date": Answer(value=date)}, tables={"nights": nights})
                project.runs.store(run.id, number, reading)
        return project.folder


@pytest.mark.parametrize("metric", [(), *(("--metric", each) for each in ("tables", "slices", "causes", "boxes"))])
@pytest.mark.parametrize("run", ["value", "cell"])
def test_an_undecided_answer_fails_any_threshold(folder, run, metric):
    truthdesk("score", folder, "sure", "--max-errors", 0, *metric)
    result = truthdesk("score", folder, run, "--max-errors", 0, *metric, status=1)
    assert f"Missed undecided: 1 {run} of the run can be read in two ways" in result.stderr


@pytest.mark.parametrize("gate", ["--no-regression", "--max-broken=9"])
@pytest.mark.parametrize("run", ["value", "cell"])
def test_an_undecided_answer_on_either_side_fails_a_comparison(folder, run, gate):
    for names in (("sure", run), (run, "sure")):
        assert f"Missed undecided: 1 {run} of {run}" in truthdesk("compare", folder, *names, gate, status=1).stderr


@pytest.mark.parametrize(("run", "share", "value"), [("value", "correct", 1 / 2), ("cell", "cells", 3 / 4)])
def test_an_undecided_answer_is_not_right_and_stays_in_the_denominator(folder, run, share, value):
    result = api.compare(folder, run, "sure")
    sure, doubtful = result["runs"]
    assert (result["documents"], sure["name"], doubtful["rank"]) == (2, "sure", 2)
    assert (doubtful["complete"], doubtful["judged"], doubtful["shares"][share]["value"]) == (1, 2, value)
    assert result["pairs"][0]["fixed"]["documents"] == ["d1"]


@pytest.mark.parametrize("name", ["r.html", "r.md"])
def test_a_report_counts_an_undecided_answer_as_not_right(folder, tmp_path, name):
    api.report(folder, tmp_path / name)
    text = (tmp_path / name).read_text()
    assert "“sure” ranks first" in text
    assert "3/4" in text.lower().partition("rows found")[2]
