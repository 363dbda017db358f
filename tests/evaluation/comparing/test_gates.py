import json
import math

import pytest

from evaluation.comparing.gates.thresholds import Thresholds
from evaluation.scoring.loading import score_run
from labeler import api
from projects.project import Project
from schema.answers import Reading
from schema.errors import Refusal
from schema.runs import Round, Setup
from tests.evaluation.comparing.sets import add_run, add_table_run, make_set, make_table_set
from tests.labeler.cli.test_commands import truthdesk

RUNS = {
    "good": ("....", "...."),
    "rowless": ("....", "----"),
    "misread": ("....", "x..."),
    "padded": ("....", "+..."),
    "fieldless": ("----", "...."),
    "failed": (".!!!", "...."),
    "unlucky": ("x.!!", "x..."),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with Project.open(make_table_set(tmp_path_factory.mktemp("set"), 4)) as project:
        for name, marks in RUNS.items():
            add_table_run(project, name, *marks)
        return project.folder


def score(folder, words, status):
    return truthdesk("score", folder, *words.split(), status=status).stderr


@pytest.mark.parametrize(
    ("run", "options", "said"),
    [
        ("rowless", "--min-correct 95%", "Missed min-correct: 0 of 24 table cells match"),
        ("rowless", "--min-correct 95% --metric tables", "Missed min-correct: 0 of 24 table cells match"),
        ("rowless", "--min-correct 24 --metric TABLES", "Missed min-correct: 0 of 24 table cells match"),
        ("rowless", "--min-correct 95% --by type", "Missed min-correct: 0 of 24 table cells match"),
        ("rowless", "--min-correct 95% --metric causes", "Missed min-correct: 0 of 24 table cells match"),
        ("rowless", "--min-correct 4 --min tables.rows.found=12", "Missed min tables.rows.found"),
        ("fieldless", "--min-correct 95%", "Missed min-correct: 0 of 4 printed values"),
        ("fieldless", "--min-complete 95%", "Missed min-complete: 0 of 4"),
        ("fieldless", "--min fields.total.share.value=95%", "it is 0; it takes at least 0.95"),
        ("fieldless", "--min fields.total.correct=4", "it is 0; it takes at least 4"),
        ("misread", "--max-wrong 0", "Missed max-wrong: 1 of 24 table cells"),
        ("misread", "--max-wrong 4% --metric tables", "Missed max-wrong: 1 of 24 table cells"),
        ("padded", "--max-invented 0", "Missed max-invented: 2 of 26 table cells"),
        ("padded", "--max-invented 5% --metric tables", "Missed max-invented: 2 of 26 table cells"),
        ("failed", "--min-correct 95% --metric tables", "Missed min-correct: 6 of 24 table cells"),
        ("failed", "--max-errors 2 --metric tables", "Missed max-errors: 3 of 4"),
        ("failed", "--max-errors 50% --metric boxes", "Missed max-errors: 3 of 4"),
        ("failed", "--max-wrong 0", "Missed errors: 3 of 4 documents failed"),
        ("failed", "--max-invented 0", "Missed errors: 3 of 4 documents failed"),
        ("failed", "--min shares.correct.value=95%", "Missed errors: 3 of 4 documents failed"),
        ("failed", "--max cells.missing=0 --metric tables", "Missed errors: 3 of 4 documents failed"),
        ("failed", "--max failures=0 --metric causes", "Missed errors: 3 of 4 documents failed"),
        ("unlucky", "--max-wrong 25% --max-errors 2", "Missed max-wrong: 1 of 2 printed values"),
    ],
)
def test_each_gate_passes_a_good_run_and_fails_a_bad_one(folder, run, options, said):
    score(folder, f"good {options}", 0)
    assert said in score(folder, f"{run} {options}", 1)


@pytest.mark.parametrize(
    "words",
    [
        "fieldless --metric tables --min-correct 100%",
        "failed --max-wrong 0 --max-errors 3",
        "failed --max-wrong 0 --min-correct 25%",
        "failed --max totals.wrong=0 --max documents.errors=3",
        "failed --min shares.complete.value=25%",
        "failed --min totals.correct=1",
        "good --max totals.wrong=0% --min totals.correct=4.0 --min shares.correct.value=1",
    ],
)
def test_a_gate_asks_no_more_than_it_names(folder, words):
    assert "Missed" not in score(folder, words, 0)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--min fields.total.correct=95%", "fields.total.correct is a count"),
        ("--min fields.total.correct=0.95", "is a count"),
        ("--min fields.total.correct=100%", "is a count"),
        ("--min fields.total.correct=1.0", "is a count"),
        ("--max totals.wrong=5%", "is a count"),
        ("--metric tables --min cells.match=95%", "is a count"),
        ("--min shares.correct.value=95", "a share is at most 100%"),
        ("--max shares.correct.value=5", "a share is at most 100%"),
        ("--max shares.correct.value=1", "which any run meets"),
        ("--metric docile --min kile.f1=80", "a share is at most 100%"),
        ("--min shares.correct.small=1", "true or false"),
        ("--min per_document.d1.complete=1", "true or false"),
        ("--min totals=1", "not a number"),
        ("--min-correct 4", "the set has checked tables too"),
        ("--metric tables --min-complete 50%", "no figure for min-complete"),
        ("--metric values-read --max-invented 0", "no figure for max-invented"),
        *((f"--metric {each} --min-correct 5%", "no figure for min-correct") for each in ("boxes", "text", "docile")),
        ("--metric judge --max-wrong 0", "no figure for max-wrong"),
    ],
)
def test_a_threshold_that_does_not_fit_its_figure_is_refused(folder, options, said):
    assert said in score(folder, f"good {options}", 1)


@pytest.mark.parametrize("options", ["--max-wrong 1.0", "--min totals.correct=9 --min totals.correct=1"])
def test_a_threshold_that_would_be_lost_is_wrong_usage(folder, options):
    assert "Error" in score(folder, f"good {options}", 2)


@pytest.mark.parametrize(
    "options",
    [
        "--min fields.order.share.value=50%",
        "--min fields.order.share.high=50%",
        "--metric boxes --max totals.wrong_place=0",
        "--metric docile --max kile.FP=0",
    ],
)
def test_a_figure_of_nothing_is_missed(folder, options):
    assert "nothing was scored for it" in score(folder, f"good {options}", 1)


@pytest.mark.parametrize("limit", [True, math.nan, math.inf, -1, [1]])
def test_python_is_refused_a_limit_that_is_no_number(folder, limit):
    for thresholds in ({"max_wrong": limit}, {"max": {"totals.wrong": limit}}):
        with pytest.raises(Refusal, match="can't be"):
            api.score(folder, "good", thresholds=thresholds)
    with pytest.raises(Refusal, match="can't be"):
        api.compare(folder, "good", "misread", max_broken=limit)


def held(folder, metric, result, **thresholds):
    with Project.open(folder) as project:
        gate = Thresholds(thresholds).gate(score_run(project, "good"), result, metric=metric)
    return [each.name for each in gate.checks if not each.passed]


@pytest.mark.parametrize("figure", [math.nan, math.inf, None])
def test_a_figure_that_is_no_number_is_missed(folder, figure):
    assert held(folder, "text", {"page_f1": figure}, min={"page_f1": 0.5}) == ["min page_f1"]


def test_the_judge_is_held_on_its_own_scale_and_only_when_it_has_judged_all(folder):
    result = {"mean": 3.0, "errors": 0, "unjudged": 0, "per_document": {"d1": {}, "d2": {}}}
    assert held(folder, "judge", result, min={"mean": 2.5}) == []
    assert held(folder, "judge", result, min={"mean": 4}) == ["min mean"]
    assert held(folder, "judge", result | {"unjudged": 1}, min={"mean": 2.5}) == ["graded"]
    assert held(folder, "judge", result | {"errors": 1}, min={"mean": 2.5}) == ["errors"]
    for limit in ("80%", 0.8):
        with pytest.raises(Refusal, match="from 1 to 5"):
            held(folder, "judge", result, min={"mean": limit})


def test_values_read_is_held_to_its_own_verdicts(tmp_path):
    with Project.open(make_set(tmp_path, 2)) as project:
        run = project.runs.start("text", Setup(reader="imported"), [1, 2])
        for number, text in enumerate(("Total 9.00", "Total 4.50"), 1):
            project.runs.store(run.id, number, Reading.model_validate({"pages": [{"page": 1, "text": text}]}))
    score(tmp_path / "p", "text --metric values-read --min-correct 50% --max-wrong 1", 0)
    assert "1 of 2 values read correctly" in score(tmp_path / "p", "text --metric values-read --min-correct 51%", 1)
    assert "1 of 2 values read wrongly" in score(tmp_path / "p", "text --metric values-read --max-wrong 0", 1)


def test_a_gate_judges_the_repeat_that_the_metric_shows(tmp_path):
    with Project.open(make_table_set(tmp_path, 1)) as project:
        add_table_run(project, "good", ".", ".")
        run = project.runs.start("twice", Setup(reader="imported"), [1], repeats=2)
        project.runs.store(run.id, 1, project.runs.reading(project.runs.get("good").id, 1))
        project.runs.store(run.id, 1, Reading(), Round(2))
    score(tmp_path / "p", "twice --metric tables --min-correct 95%", 0)
    assert "0 of 6" in score(tmp_path / "p", "twice --metric tables --set repeat=2 --min-correct 95%", 1)


def test_without_checked_tables_the_metric_tables_never_passes(tmp_path):
    with Project.open(make_set(tmp_path, 1)) as project:
        add_run(project, "a", ".")
    assert "nothing was scored" in score(tmp_path / "p", "a --metric tables --max-wrong 0", 1)


def test_answers_against_a_frozen_set_are_held_on_their_rows(folder, tmp_path):
    api.freeze(folder, tmp_path / "v1", "v1")
    for run, passed in (("good", True), ("rowless", False)):
        (answers := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, api.answers(folder, run))))
        result = api.score_against(tmp_path / "v1", answers, thresholds={"min_correct": "95%"})
        assert result["gate"]["passed"] is passed


def test_files_are_held_to_the_same_rules(tmp_path):
    (truth := tmp_path / "t.csv").write_text("document,total\nd1,9.00\nd2,9.00\n")
    (answers := tmp_path / "a.jsonl").write_text('{"document": "d1", "fields": {"total": "9"}}\n')
    files = ("score", "--schema", "receipt", "--truth", truth, "--answers", answers)
    assert "is a count" in truthdesk(*files, "--min", "fields.total.correct=95%", status=1).stderr
    assert "1 of 2 documents failed" in truthdesk(*files, "--max-wrong", 0, status=1).stderr
    assert "none to judge" in truthdesk(*files, "--max-errors", 1, "--max-invented", "5%", status=1).stderr
    unlabelled = ("--max-errors", 1, "--max", "fields.date.wrong=0")
    assert "nothing was scored for it" in truthdesk(*files, *unlabelled, status=1).stderr
