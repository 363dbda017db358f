import json

import pytest

from labeler import api
from projects.project import Project
from tests.evaluation.comparing.sets import add_run, make_set
from tests.labeler.cli.test_commands import truthdesk

RUNS = {
    "a": "......x-+!",
    "better": ".......-+!",
    "traded": "x......-+!",
    "worse": "+.....x-+!",
    "short": "....",
    "stopped": ".........?",
    "dead": "!!!!!!!!!!",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with Project.open(make_set(tmp_path_factory.mktemp("set"), 10)) as project:
        for name, marks in RUNS.items():
            add_run(project, name, marks)
        return project.folder


@pytest.mark.parametrize(
    ("option", "met", "missed"),
    [
        ("--min-correct", "70%", "70.1 %"),
        ("--min-correct", "0,7", "1.0"),
        ("--min-correct", "7", "8"),
        ("--min-complete", ".6", "7"),
        ("--max-invented", "1", "0"),
        ("--max-wrong", "12%", "0.11"),
        ("--max-errors", "1", "0%"),
        ("--max", "fields.Total.wrong=1", "totals.wrong=0"),
        ("--min", "documents.complete=6", "documents.complete=7"),
    ],
)
def test_a_threshold_is_met_at_its_edge_and_named_when_missed(folder, option, met, missed):
    truthdesk("score", folder, "a", "--max-errors", 1, option, met)
    result = truthdesk("score", folder, "a", "--max-errors", 1, option, missed, "--json", status=1)
    assert f"Missed {option[2:]}" in result.stderr
    assert json.loads(result.stdout)["gate"]["passed"] is False


@pytest.mark.parametrize("limit", ["1", "95.5", "101%", "-1", "nan", "", "1,000", "most"])
def test_an_unclear_threshold_is_wrong_usage(folder, limit):
    assert "min-correct" in truthdesk("score", folder, "a", "--min-correct", limit, status=2).stderr


@pytest.mark.parametrize(("run", "why"), [("stopped", "incomplete"), ("dead", "nothing was scored")])
def test_an_incomplete_or_empty_run_never_passes(folder, run, why):
    assert why in truthdesk("score", folder, run, "--max-wrong", 0, status=1).stderr


def test_thresholds_hold_files_too(tmp_path):
    (truth := tmp_path / "t.csv").write_text("document,total\nd1,9.00\nd2,9.00\n")
    (answers := tmp_path / "a.jsonl").write_text('{"document": "d1", "fields": {"total": "9"}}\n')
    files = ("--schema", "receipt", "--truth", truth, "--answers", answers)
    truthdesk("score", *files, "--min-correct", "50%")
    truthdesk("score", *files, "--min-correct", "51%", status=1)
    assert not api.score_files("receipt", truth, answers, thresholds={"max_errors": 0})["gate"]["passed"]


def test_a_metric_is_reached_by_name_and_its_figures_by_path(folder):
    sliced = json.loads(truthdesk("score", folder, "a", "--by", "type", "--json").stdout)
    assert sliced == api.score(folder, "a", metric="slices", options={"by": "type"})
    assert "The metrics are" in truthdesk("score", folder, "a", "--metric", "luck", status=1).stderr
    assert "no figure luck" in truthdesk("score", folder, "a", "--by", "type", "--min", "luck=1", status=1).stderr


@pytest.mark.parametrize(
    ("run", "status", "said"),
    [
        ("a", 0, "Met"),
        ("better", 0, "Met"),
        ("traded", 0, "Met"),
        ("worse", 1, "worse invents 2 values, and a 1"),
        ("short", 1, "has not read 6 documents"),
        ("stopped", 1, "incomplete"),
        ("dead", 1, "nothing of dead was scored"),
    ],
)
def test_no_regression(folder, run, status, said):
    truthdesk("compare", folder, "a", run)
    assert said in truthdesk("compare", folder, "a", run, "--no-regression", status=status).stderr
    assert api.compare(folder, "a", run, no_regression=True)["gate"]["passed"] == (not status)


def test_max_broken_allows_no_trade(folder):
    assert "broke 1 value" in truthdesk("compare", folder, "a", "traded", "--max-broken", 0, status=1).stderr


def test_compare_gives_python_what_it_prints(folder):
    assert json.loads(truthdesk("compare", folder, "a", "worse", "--json").stdout) == api.compare(
        folder, ["a", "worse"]
    )
    assert len(api.compare(folder)["runs"]) == len(RUNS)
    truthdesk("compare", folder, "a", status=2)
    assert "no run named b" in truthdesk("compare", folder, "a", "b", status=1).stderr
