"""Scores, comparisons, gates and outcomes from gold JSON and answers, with no project."""

import copy
import csv
import io
import json
import subprocess
import sys
from collections import Counter

import pytest

from labeler import api
from schema.schema_file import schema_toml
from tests.labeler.cli.test_commands import ROOT, truthdesk
from tests.labeler.window.person import write_pdf
from tests.schema.nesting.samples import MEET, MEET_JSON, TRAVEL

FILES = ("--schema", "meet.toml", "--truth", "gold")


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")


def flawed():
    """One value is missing. Of the cells, one is wrong, one missing and one extra."""
    answer = copy.deepcopy(MEET_JSON)
    answer["event"]["day"] = None
    answer["heats"][0]["results"][0] |= {"swimmer": {"name": "=1+1"}, "records": ["WR"]}
    answer["officials"].append("Flo Gray")
    return answer


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "meet.toml", schema_toml(MEET))
    for name in "ab":
        write(tmp_path / "gold" / f"{name}.json", MEET_JSON)
        write(tmp_path / "results" / "old" / f"{name}.json", MEET_JSON | {"seconds": 2, "cost_usd": 0.5})
    write(tmp_path / "results" / "new" / "a.json", flawed())
    write(tmp_path / "results" / "new" / "b.json", MEET_JSON)
    return tmp_path


def printed(*arguments, status=0):
    return json.loads(truthdesk(*arguments, "--json", status=status).stdout)


def test_files_give_the_numbers_of_a_project_and_of_its_test_set(here):
    api.init("p", "meet.toml")
    api.add("p", *(write_pdf(here / f"{name}.pdf", [f"Results of the meet {name}, in all its heats"]) for name in "ab"))
    api.import_set("p", "gold", "json", checked_by="Ada")
    for name in ("old", "new"):
        api.import_run("p", f"results/{name}", name, format="json")
    api.freeze("p", "v1", "v1")
    stored = api.score("p", "new")
    assert (stored["totals"]["missing"], stored["tables"]["cells"]["wrong"]) == (1, 1)
    for truth in (FILES, ("--against", "v1")):
        files = printed("score", "--format", "json", *truth, "--answers", "results/new")
        for key in ("totals", "tables", "fields", "documents", "per_document", "f1"):
            assert files[key] == stored[key]
        compared = printed("compare", *truth, "--answers", "results/old", "--answers", "results/new")
        assert compared["pairs"] == api.compare("p", "old", "new")["pairs"]
    rows = api.outcomes("p", "new")
    assert rows == api.outcomes("p", "new", against="v1")
    assert [row | {"type": "untyped"} for row in rows] == api.outcomes_files("meet.toml", "gold", "results/new")


def test_outcomes_count_as_the_score_does_and_text_stays_text(here):
    arguments = (*FILES, "--answers", "results/new")
    score = printed("score", *arguments)
    rows = [json.loads(line) for line in truthdesk("outcomes", *arguments, "--format", "jsonl").stdout.splitlines()]
    assert Counter(row["outcome"] for row in rows if row["row"] is None) == {"correct": 3, "missing": 1}
    cells = Counter(row["outcome"] for row in rows if row["row"])
    assert cells == {"correct": score["tables"]["cells"]["match"], "wrong": 1, "missing": 1, "invented": 1}
    extra = next(row for row in rows if row["outcome"] == "invented")
    assert (extra["field"], extra["row"], extra["true"], extra["read"]) == ("officials.value", 3, None, "Flo Gray")
    table = list(csv.DictReader(io.StringIO(truthdesk("outcomes", *arguments).stdout)))
    assert [list(row) for row in table] == [list(row) for row in rows]
    assert [(row["true"], row["read"]) for row in table if row["outcome"] == "wrong"] == [("Cy Marsh", "'=1+1")]


def test_a_wrong_value_costs_both_precision_and_recall(here):
    score = printed("score", *FILES, "--answers", "results/new")
    assert score["all_fields"] == {"precision": 1, "recall": 3 / 4, "f1": 6 / 7}
    assert [score["tables"][key] for key in ("precision", "recall")] == [20 / 22, 20 / 22]
    assert [score[key] for key in ("precision", "recall", "f1")] == [23 / 25, 23 / 26, 46 / 51]


@pytest.mark.parametrize(
    ("option", "met", "missed"),
    [
        ("--min", "f1=0.9", "f1=0.91"),
        ("--min", "fields.event.day.recall=50%", "fields.event.day.recall=51%"),
        ("--min", "tables.tables.officials.precision=0.8", "tables.tables.officials.precision=0.81"),
        ("--max-wrong", "1", "0"),
        ("--max-invented", "1", "0"),
        ("--min-correct", "75%", "76%"),
    ],
)
def test_gates_hold_values_and_cells(here, option, met, missed):
    truthdesk("score", *FILES, "--answers", "results/new", option, met)
    assert "Missed" in truthdesk("score", *FILES, "--answers", "results/new", option, missed, status=1).stderr


def test_answers_are_compared_with_their_time_and_cost(here):
    result = printed("compare", *FILES, "results/old", "results/new", "--max-broken", 3, status=1)
    assert "new broke 1 value and 3 cells against old" in result["gate"]["checks"][0]["text"]
    assert "2.00 s       0.500 USD" in truthdesk("compare", *FILES, "--answers", "results").stdout
    truthdesk("compare", *FILES, "results/new", "results/old", "--no-regression")
    truthdesk("compare", *FILES, "results", "--no-regression", status=2)  # which is the earlier?
    assert "several readers" in truthdesk("score", *FILES, "--answers", "results", status=1).stderr
    given = {"before": {"a": MEET_JSON}, "after": {"a": flawed()}}
    assert not api.compare_files(MEET, {"a": MEET_JSON}, given, no_regression=True)["gate"]["passed"]


def test_one_gold_file_and_one_answer_belong_together(here):
    one = ("score", "--schema", "meet.toml", "--truth", "gold/b.json", "--answers", "out.json")
    write(here / "out.json", {"data": flawed()})
    assert printed(*one, "--root", "data")["totals"]["missing"] == 1
    write(here / "out.json", '{"data": {"event"')
    assert "out.json" in printed(*one, "--root", "data")["per_document"]["b"]["error"]
    compared = printed("compare", *one[1:5], "results/old/a.json", "results/new/a.json")
    assert [run["name"] for run in compared["runs"]] == ["old", "new"]


def test_a_missing_or_broken_answer_is_an_error_and_broken_gold_is_refused(here):
    write(here / "gold" / "c.json", MEET_JSON)
    write(here / "results" / "new" / "a.json", "{")
    arguments = (*FILES, "--answers", "results/new")
    score = printed("score", *arguments, "--min", "f1=0.5", status=1)
    assert (score["documents"]["errors"], score["f1"], score["gate"]["checks"][0]["name"]) == (2, 1, "errors")
    rows = list(csv.DictReader(io.StringIO(truthdesk("outcomes", *arguments).stdout)))
    assert Counter((row["document"], row["outcome"]) for row in rows) == {
        ("a", "error"): 13,
        ("b", "correct"): 13,
        ("c", "error"): 13,
    }
    write(here / "gold" / "c.json", "[")
    assert "c.json" in truthdesk("score", *arguments, status=1).stderr


def test_a_locale_settles_an_answer_that_reads_two_ways(here):
    write(here / "one.json", {"event": {"day": "2026-03-04"}})
    write(here / "out.json", {"event": {"day": "04/03/2026"}})
    arguments = ("score", "--schema", "meet.toml", "--truth", "one.json", "--answers", "out.json", "--max-wrong", 0)
    assert "Missed undecided" in truthdesk(*arguments, status=1).stderr
    assert printed(*arguments, "--locale", "en-GB")["totals"]["correct"] == 1
    assert printed(*arguments, "--locale", "en-US", status=1)["totals"]["wrong"] == 1


def test_a_folder_of_schemas_gives_classes_and_its_notes_are_told(here):
    hint = {"type": "string", "evaluation_config": "string_semantic"}
    write(here / "schemas" / "hotel.json", {"type": "object", "properties": {"guest": hint}})
    write(here / "schemas" / "train.json", {"type": "object", "properties": {"seat": {"type": "string"}}})
    write(here / "trips" / "x.json", {"guest": "Ada"})
    write(here / "trips" / "y.json", {"seat": "12A"})
    arguments = ("--schema", "schemas", "--truth", "trips", "--answers", "trips")
    assert "string_semantic" in truthdesk("score", *arguments).stderr
    assert "string_semantic" in " ".join(printed("score", *arguments)["warnings"])
    rows = list(csv.DictReader(io.StringIO(truthdesk("outcomes", *arguments).stdout)))
    assert [(row["class"], row["field"]) for row in rows] == [("hotel", "guest"), ("train", "seat")]


def test_metrics_that_need_no_page_work_and_the_others_say_so(here):
    arguments = ("score", *FILES, "--answers", "results/new")
    assert len(printed(*arguments, "--metric", "tables")["failures"]) == 3
    assert printed(*arguments, "--by", "reason")["totals"]["missing"] == 1
    assert "event.day" in truthdesk(*arguments, "--metric", "causes").stdout
    for refused in (("--metric", "boxes"), ("--by", "pages")):
        assert "needs a project" in truthdesk(*arguments, *refused, status=2).stderr


def test_confidences_are_binned_and_the_wrong_ones_that_would_pass_are_counted():
    def answer(total, amount):
        fields = {"total": {"value": total[0], "confidence": total[1]}, "nights": "2"}
        return {"fields": fields, "tables": {"charges": [{"amount": {"value": amount[0], "confidence": amount[1]}}]}}

    gold = {"class": "hotel", "total": 9, "nights": 2, "charges": [{"amount": 9}]}
    answers = {"a": answer((9, 1), (9, 0.9)), "b": answer((8, 0.95), (9, 0.3)), "c": answer((9, 80), (9, 0.35))}
    limits = {"max": {"fields.charges.amount.passed_wrong": 0, "passed_wrong": 0}}
    result = api.score_files(TRAVEL, dict.fromkeys("abc", gold), answers, metric="confidence", thresholds=limits)
    assert [(each["low"], each["values"], each["correct"]) for each in result["bins"]] == [(0.3, 2, 2), (0.9, 3, 2)]
    assert result["calibration_error"] == pytest.approx((1.35 + 0.85) / 5)
    assert (result["passed"], result["passed_wrong"], result["clean_threshold"]) == (3, 1, 1)
    assert result["left_out"] == {"without": 3, "outside": 1}
    assert [check["passed"] for check in result["gate"]["checks"]] == [True, False]
    limits = {"max": {"passed_wrong": 0}}
    assert not api.score_files(TRAVEL, {"a": gold}, {"a": gold}, metric="confidence", thresholds=limits)["gate"][
        "passed"
    ]


def test_scoring_files_loads_neither_the_window_nor_a_pdf_library(here):
    code = (
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); from labeler.cli import main;"
        f"main({['score', *FILES, '--answers', 'results/new']!r}, standalone_mode=False);"
        "sys.exit(sorted({'PySide6', 'pymupdf', 'cv2', 'onnxruntime'} & set(sys.modules)) or 0)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False).stderr == ""
