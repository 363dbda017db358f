"""Comparisons and metrics keep counts, and make their cases again from the project."""

import gc
import random

import pytest

from evaluation.comparing import Comparer, compare_runs, matrices
from evaluation.comparing.cases import select
from evaluation.comparing.cells import CELLS
from evaluation.comparing.differences import differences
from evaluation.comparing.gates import gated_score
from evaluation.comparing.gates.thresholds import Thresholds
from evaluation.metrics.registry import measure
from evaluation.scoring.cases import CHANGED, Selection
from evaluation.scoring.loading import score_run
from evaluation.scoring.table_cases import compared_tables
from projects.project import Project
from schema.answers import Answer, PageText, Reading
from schema.geometry import Box
from schema.labels import Label, Place
from schema.runs import Setup
from tests.evaluation.comparing.sets import add_table_run, make_set, make_table_set, places_of

SIZE = 40
PLACES = (Place(page=1, box=Box(0.1, 0.1, 0.2, 0.12)),)
METRICS = {"boxes": {}, "docile": {"matching": "iou"}, "confidence": {}, "text": {}, "values-read": {}}


@pytest.fixture(scope="module")
def with_tables(tmp_path_factory):
    chance = random.Random(0)
    with Project.open(make_table_set(tmp_path_factory.mktemp("tables"), SIZE)) as project:
        for name in ("old", "new"):
            add_table_run(project, name, chance.choices("...x-+!", k=SIZE), chance.choices(".xy1-+", k=SIZE))
        yield project


@pytest.fixture(scope="module")
def with_places(tmp_path_factory):
    answer = Answer(value="9.00", places=PLACES, confidence=0.8)
    reading = Reading(fields={"total": answer}, pages=(PageText(text="Total 9.00"),))
    with Project.open(make_set(tmp_path_factory.mktemp("places"), SIZE)) as project:
        run = project.runs.start("run", Setup(reader="ocr", input="images"), range(1, SIZE + 1))
        for key in range(1, SIZE + 1):
            project.labels.save(key, {"total": Label(value="9.00", places=PLACES).checked_by("Ada")}, "Ada")
            project.runs.store(run.id, key, reading)
        yield project


def alive():
    gc.collect()
    return sum(type(each) in (Label, Answer) for each in gc.get_objects())


def test_each_figure_of_a_comparison_lists_as_many_cases_as_it_counts(with_tables):
    comparison = compare_runs(with_tables, ["old", "new"])
    shown = matrices.ranking(comparison), *places_of(comparison), matrices.changes(comparison.pairs[0])
    figures = [figure for matrix in shown for row in matrix.rows for cell in row.cells for figure in cell]
    for figure in (each for each in figures if each.selection):
        cases = list(select(comparison, figure.selection))
        hits, _, total = figure.text.partition("/")
        assert len(cases) == int(hits if figure.selection.verdicts or not total else total), figure
        assert CHANGED not in cases
        assert [each.failed for each in cases] == sorted((each.failed for each in cases), reverse=True)


def test_the_broken_cells_are_those_that_pairing_the_rows_again_finds(with_tables):
    def matching(document):
        return {
            (pair.true_number, column): cell
            for table in compared_tables(document)
            for pair in table.pairs
            for column, cell in pair.cells.items()
            if cell.verdict == "match"
        }

    comparison = compare_runs(with_tables, ["old", "new"])
    plain = [
        (old.subject.name, *place, cell.label.value, cell.answer.value)
        for old, new in comparison.pairs[0].broke.both
        for place, cell in matching(old).items()
        if place not in matching(new)
    ]
    listed = comparison.to_json()["pairs"][0]["broke"]["cells"]
    quick = [(c["document"], c["row"], c["column"], c["true"], c["before"]["value"]) for c in listed if c["before"]]
    assert quick == plain and len(plain) > SIZE
    assert len(listed) == comparison.pairs[0].broke.count(CELLS)


def test_a_comparison_keeps_no_label_or_answer_of_most_documents(with_tables):
    earlier = alive()
    comparison = compare_runs(with_tables, ["old", "new"])
    matrices.overview(comparison), differences(comparison)
    cases = select(comparison, CELLS.selection("new"))
    assert len(cases) == SIZE * 6
    assert alive() - earlier < SIZE * 8  # which the labels alone would be


def test_scores_at_hand_are_not_made_again(with_tables):
    scores = score_run(with_tables, "new")
    comparison = Comparer(with_tables).compare(["old", "new"], at_hand={"new": scores})
    assert comparison.scores["new"][1] is scores.documents[1]
    assert comparison.to_json() == compare_runs(with_tables, ["old", "new"]).to_json()


@pytest.mark.parametrize("metric", METRICS)
def test_a_metric_keeps_no_label_or_answer_of_most_documents(with_places, metric):
    earlier = alive()
    result = measure(with_places, "run", metric, METRICS[metric])
    assert result.to_json()
    assert alive() - earlier < SIZE


def test_a_case_that_has_changed_since_it_was_counted_says_so(with_places):
    cases = measure(with_places, "run", "boxes").select(Selection())
    label = with_places.labels.get(2).fields["total"]
    with_places.labels.save(2, {"total": label.but(value="8.00")}, "Ada")
    assert [each.verdict for each in cases[:3]] == ["own cell or field", "changed", "own cell or field"]
    with_places.labels.save(2, {"total": label}, "Ada")


def test_a_metric_with_no_threshold_does_not_score_the_matrix_too(with_places, monkeypatch):
    monkeypatch.setattr(gated_score, "score_run", lambda *_: pytest.fail("it was scored"))
    assert gated_score.gated_score(with_places, "run", Thresholds(), metric="boxes").to_json()["documents"] == SIZE
