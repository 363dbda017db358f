import csv

import pytest

from evaluation.comparing import compare_runs, matrices
from evaluation.comparing.cases import select
from evaluation.comparing.cells import TableScope
from labeler import api
from projects.project import Project
from tests.evaluation.comparing.sets import add_table_run, make_table_set, places_of
from tests.labeler.cli.test_commands import truthdesk

RUNS = {
    "old": ("x...", "...."),
    "lossy": ("x...", ".11-"),
    "traded": ("....", ".11-"),
    "padded": ("x...", "...+"),
    "misread": ("x...", "x..."),
    "moved": ("x...", "y..."),
    "failed": ("x..!", "...."),
}


def _with_runs(folder):
    with Project.open(folder) as project:
        for name, marks in RUNS.items():
            add_table_run(project, name, *marks)
    return folder


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    return _with_runs(make_table_set(tmp_path_factory.mktemp("both"), 4))


@pytest.fixture(scope="module")
def only_tables(tmp_path_factory):
    return _with_runs(make_table_set(tmp_path_factory.mktemp("tables"), 4, fields=False))


@pytest.fixture(params=["both", "only_tables"])
def either(request):
    return request.getfixturevalue(request.param)


def ranks(result):
    return [(each["name"], each["rank"]) for each in result["runs"]]


@pytest.mark.parametrize(
    ("run", "said"),
    [
        ("lossy", "has 5 of 12 rows of items found, and old 12"),
        ("traded", "has 5 of 12 cells of items.price matching, and old 12"),
        ("padded", "has extra rows of items: 1, and old 0"),
        ("misread", "has 11 of 12 rows of items all right, and old 12"),
        ("failed", "has 9 of 12 rows of items found, and old 12"),
    ],
)
def test_no_regression_sees_cells_and_rows(either, run, said):
    assert said in truthdesk("compare", either, "old", run, "--no-regression", status=1).stderr


def test_a_run_that_only_gains_rows_is_no_regression(either):
    assert api.compare(either, "lossy", "old", no_regression=True, max_broken=0)["gate"]["passed"]


@pytest.mark.parametrize(
    ("before", "after", "cells"), [("old", "lossy", 14), ("old", "padded", 2), ("misread", "moved", 1)]
)
def test_max_broken_counts_cells(either, before, after, cells):
    truthdesk("compare", either, before, after, "--max-broken", cells)
    assert (
        f"and {cells} cell" in truthdesk("compare", either, before, after, "--max-broken", cells - 1, status=1).stderr
    )


@pytest.mark.parametrize("run", ["lossy", "padded", "misread", "failed"])
def test_a_run_that_is_worse_on_tables_alone_ranks_below(either, run):
    assert ranks(api.compare(either, run, "old")) == [("old", 1), (run, 2)]


def test_a_trade_is_called_that_in_the_ranking_the_summary_and_the_verdict(both):
    result, said = api.compare(both, "old", "traded"), "better on fields and worse on tables"
    assert ranks(result) == [("old", 1), ("traded", 1)]
    assert result["runs"][1]["trade_off"] == f"{said} than old"
    assert "share first place, and their differences may be chance. “traded” completes more" in result["summary"]
    assert said in result["pairs"][0]["verdict"]
    assert result["pairs"][0]["lead"] == {"fields": 1, "tables": -1}
    assert truthdesk("compare", both, "old", "traded").stdout.count(said) == 2


def test_an_error_keeps_its_rows_in_the_denominator_and_fixes_nothing(either):
    result = api.compare(either, "padded", "failed")
    failed = next(each for each in result["runs"] if each["name"] == "failed")
    assert failed["tables"]["rows"] == {"true": 12, "found": 9, "whole": 9, "extra": 0}
    assert (failed["shares"]["cells"]["value"], failed["errors"]) == (0.75, 1)
    assert (len(result["pairs"][0]["broke"]["cells"]), result["pairs"][0]["fixed"]["cells"]) == (6, [])


def test_a_broken_cell_is_named_with_both_readings(either):
    assert api.compare(either, "old", "misread")["pairs"][0]["broke"]["cells"] == [
        {
            "document": "d1",
            "table": "items",
            "row": 3,
            "column": "price",
            "true": "4.00",
            "before": {"verdict": "match", "value": "4.00"},
            "after": {"verdict": "wrong", "value": "7.00"},
        }
    ]


def test_every_figure_of_the_tables_lists_what_it_counts(either):
    with Project.open(either) as project:
        comparison = compare_runs(project)
    pairs = [comparison.pair("padded", name) for name in RUNS]
    shown = [matrices.ranking(comparison), *places_of(comparison), *map(matrices.changes, pairs)]
    cells = [cell for grid in shown for row in grid.rows for (cell,) in row.cells if cell.selection]
    cells = [cell for cell in cells if TableScope.of(cell.selection)]
    assert cells
    for cell in cells:
        found, numbers = select(comparison, cell.selection), list(map(int, cell.text.split("/")))
        assert [sum(not each.failed for each in found), len(found)][-len(numbers) :] == numbers


def test_lost_rows_are_errors_that_pass_review_and_keep_a_set_hard(both):
    result = api.compare(both, "traded", "lossy")
    assert [point["errors"] for point in result["runs"][0]["review"]] == [14]
    assert not [each for each in result["warnings"] if "no longer separates" in each]


def test_a_frozen_set_gates_rows_too(either, tmp_path):
    api.freeze(either, tmp_path / "v1", "v1")
    against = ("--against", tmp_path / "v1")
    assert "5 of 12 rows" in truthdesk("compare", either, "old", "lossy", "--no-regression", *against, status=1).stderr
    assert "10 of 24" in truthdesk("score", either, "traded", "--min-correct", "95%", *against, status=1).stderr


@pytest.mark.parametrize("name", ["r.html", "r.md"])
def test_a_report_ranks_by_tables_too(either, tmp_path, name):
    api.report(either, tmp_path / name, ["lossy", "old"])
    ranking = (tmp_path / name).read_text().partition("rows found")[2]
    assert ranking.index("12/12") < ranking.index("5/12")
    assert "“old” ranks first" in (tmp_path / name).read_text()


def test_every_report_names_a_trade(both, tmp_path):
    said = "share first place, and their differences may be chance."
    for name in ("r.html", "r.md"):
        api.report(both, tmp_path / name, ["old", "traded"])
        assert said in (tmp_path / name).read_text()
    notes = api.report(both, tmp_path / "r.csv", ["old", "traded"])["notes"]
    assert "traded is better on fields and worse on tables than old." in notes


def test_csv_has_the_rows_of_a_document_that_failed(either, tmp_path):
    api.report(either, tmp_path / "r.csv", ["failed"])
    lines = csv.DictReader((tmp_path / "r.csv").read_text().splitlines())
    rows = {each["figure"]: (each["count"], each["of"]) for each in lines if each["row"] == "rows"}
    assert rows == {"found": ("9", "12"), "extra": ("0", ""), "in errors": ("3", "")}


def test_invented_cells_are_in_the_deciding_count_and_in_what_was_fixed(tmp_path):
    with Project.open(make_table_set(tmp_path, 3)) as project:
        add_table_run(project, "old", "...", "++.")
        add_table_run(project, "new", "..x", "xxx")
    said = "Cells: 4 fixed and 3 broken come to 3 fewer correct and 4 fewer invented."
    printed = truthdesk("compare", tmp_path / "p", "old", "new").stdout
    assert "“new” has fewer failing cells, invented ones included (3 against 4)" in printed
    api.report(tmp_path / "p", tmp_path / "r.html", ["old", "new"])
    assert said in printed and said in (tmp_path / "r.html").read_text()


def test_a_trade_names_the_lead_that_may_be_chance(tmp_path):
    with Project.open(make_table_set(tmp_path, 8)) as project:
        add_table_run(project, "old", "x.......", "........")
        add_table_run(project, "new", "........", "11111111")
    assert (
        "first place, though the lead on fields may be chance." in api.compare(tmp_path / "p", "old", "new")["summary"]
    )
