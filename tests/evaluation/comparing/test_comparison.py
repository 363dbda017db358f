import json
import shutil

import pytest

from evaluation.comparing import Comparer, compare_runs, matrices, self_scoring_warning
from evaluation.comparing.cases import select
from evaluation.comparing.gates.regression import regression_gate
from evaluation.scoring.cases import Selection
from evaluation.scoring.loading import score_run
from projects.project import Project
from schema.answers import Answer, Reading
from schema.fields import FieldDef, TableDef
from schema.labels import ExtraField, Label, Row, TableLabel
from schema.runs import Setup
from tests.evaluation.comparing.sets import add_run, make_set, places_of


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    return make_set(tmp_path_factory.mktemp("set"), 12)


@pytest.fixture
def project(labelled, tmp_path):
    with Project.open(shutil.copytree(labelled, tmp_path / "p")) as opened:
        yield opened


def compared(project, **runs):
    for name, marks in runs.items():
        add_run(project, name, marks)
    return compare_runs(project, list(runs))


def warned(comparison, words):
    return [each for each in comparison.warnings if words in each]


def test_the_order_is_by_complete_then_invented_and_not_by_values_right(project):
    comparison = compared(project, bold="..++++", shy="..----", same="..xxxx", best="...+++")
    assert [(each.name, each.rank) for each in comparison.standings] == [
        ("best", 1),
        ("shy", 2),
        ("same", 2),
        ("bold", 4),
    ]
    assert "may be chance" in comparison.verdict and "It invents more values: 3 against 0" in comparison.margin


def test_an_error_stays_in_the_denominator(project):
    standing = compared(project, a="..!!").standings[0]
    assert (standing.correct.value, standing.complete.value, standing.counts.errors) == (0.5, 0.5, 2)


def test_what_was_fixed_and_what_broke(project):
    pair = compared(project, a="x-+..x!", b="...x+-.").to_json()["pairs"][0]
    assert (pair["fixed"]["documents"], pair["broke"]["documents"]) == (["d1", "d2", "d3", "d7"], ["d4", "d5"])
    assert (pair["fixed"]["fields"], pair["broke"]["fields"]) == ({"total": 3, "order": 2}, {"total": 1, "order": 1})
    assert "too few documents to tell" in pair["verdict"]


def test_a_clear_gain_is_said_plainly(project):
    comparison = compared(project, A="." + "x" * 11, B="." * 12)
    assert comparison.pairs[0].verdict.startswith("B completes 11 more documents than A")
    assert "too few" not in comparison.text()
    assert "Neither invents a value." in comparison.text()
    assert warned(comparison, "no longer separates readers: B is right on 100%")


def test_runs_are_compared_on_what_they_share(project):
    comparison = compared(project, a="xx..........", b="x.")
    assert [(each.name, each.counts.complete, each.covered) for each in comparison.standings] == [
        ("b", 1, 2),
        ("a", 0, 12),
    ]
    assert warned(comparison, "different documents (a 12, b 2)")
    assert not warned(comparison, "no longer")


def test_runs_that_share_nothing_have_no_verdict(project):
    comparison = compared(project, a="..??", b="??..")
    assert "They share none" in comparison.text()
    assert "nothing to compare" in json.dumps(comparison.to_json())


def test_other_fields_other_labels_and_other_inputs_are_warned_of(project):
    early = project.runs.start("early", Setup(reader="text"), [1])
    project.runs.store(early.id, 1, Reading(fields={"total": Answer(value="9.00")}))
    with project.database.transaction():
        project.database.execute("UPDATE runs SET started = '2020-01-01T00:00:00.000+00:00'")
    project.labels.save(1, {"total": Label(value="9.10").checked_by("Ada")}, "Ada")
    add_run(project, "late", ".", reader="ocr", dpi=200)
    comparison = compare_runs(project)
    assert warned(comparison, "early has nothing under order")
    assert warned(comparison, "the labels of 1 document changed between early and late")
    assert warned(comparison, "late got page images at 200 DPI")


@pytest.mark.parametrize(
    ("source", "warned_of"),
    [("rules", {"a", "b", "c"}), ("learned", {"c"}), ("a", {"a", "b"}), ("d", {"d"}), ("gone", set())],
)
def test_labels_accepted_from_a_reader_are_held_against_it(project, source, warned_of):
    project.labels.save(1, {"total": Label(value="9.00", origin="accepted", source=source).checked_by("Ada")}, "Ada")
    for name, reader in {"a": "ocr", "b": "ocr", "c": "learned", "d": "imported", "e": "imported"}.items():
        add_run(project, name, "..", reader=reader)
    alone = {run.name for run in project.runs if self_scoring_warning(run, score_run(project, run.name), project)}
    assert bool(self_scoring_warning(project.runs.get("a"), score_run(project, "a"))) == ("a" in warned_of)
    assert alone == warned_of == {each[0] for each in warned(compare_runs(project), "its own suggestions")}


def test_the_review_curve_lets_equal_confidences_pass_together(project):
    add_run(project, "a", "..x.+!-.", [0.9, 0.8, 0.8, 0.5, 0.99, 0.9, None, float("nan")])
    comparison = compare_runs(project)
    assert [point[:4] for point in comparison.standings[0].review] == [
        (0.9, 1, 1 / 8, 0),
        (0.8, 3, 3 / 8, 1),
        (0.5, 4, 0.5, 1),
    ]
    passing = select(comparison, Selection("passed", run="a", cutoff=0.8))
    assert [(each.document, each.verdict) for each in passing] == [
        ("d3", "wrong"),
        ("d1", "complete"),
        ("d2", "complete"),
    ]


def test_every_figure_lists_what_it_counts(project):
    comparison = compared(project, a="x-+..x!...", b="...x+-.+")
    for grid in (matrices.ranking(comparison), *places_of(comparison), matrices.changes(comparison.pairs[0])):
        for cell in (cell for row in grid.rows for (cell,) in row.cells if cell.selection):
            found, numbers = select(comparison, cell.selection), list(map(int, cell.text.split("/")))
            if len(numbers) == 2 and "invented" not in cell.selection.verdicts:
                assert [sum(not each.failed for each in found), len(found)] == numbers
            else:
                assert len(found) == numbers[0]


def test_a_mended_label_changes_the_next_comparison_and_not_the_last(project):
    add_run(project, "a", "x.")
    add_run(project, "b", "..")
    comparer = Comparer(project)
    earlier = comparer.compare()
    project.labels.save(1, {"total": Label(value="4.50").checked_by("Ada")}, "Ada")
    assert (comparer.compare().standings[0].name, earlier.standings[0].name) == ("a", "b")


def test_a_reader_that_answers_nothing_does_not_lead_where_none_completes_a_document(project):
    for number in range(2, 5):
        project.labels.save(number, {"order": None}, "Ada")
    comparison = compared(project, silent="----", dead="!!!!", useful="+...")
    assert [(each.name, each.rank) for each in comparison.standings] == [("useful", 1), ("silent", 2), ("dead", 3)]


def test_failing_on_a_document_is_no_way_to_invent_less(project):
    comparison = compared(project, failing=".!!", inventing=".+x")
    assert [(each.name, each.rank) for each in comparison.standings] == [("inventing", 1), ("failing", 2)]


def test_a_value_that_one_run_was_not_asked_hides_no_loss_in_its_document(project):
    add_run(project, "early", "..")
    with project.database.transaction():
        project.database.execute("UPDATE runs SET started = '2020-01-01T00:00:00.000+00:00'")
    project.labels.save(1, {"heading": Label(value="Bill", test=ExtraField(number=3)).checked_by("Ada")}, "Ada")
    add_run(project, "late", "x.")
    with project.database.transaction():
        project.database.execute("UPDATE runs SET started = '2999-01-01T00:00:00.000+00:00' WHERE name = 'late'")
    comparison = compare_runs(project, ["early", "late"])
    assert (comparison.shared, dict(comparison.fields)) == (2, {"total": 2, "order": 2})
    assert "late has total right 1 time, and early 2" in regression_gate(comparison).text()
    assert "early was not asked for heading" in regression_gate(compare_runs(project, ["late", "early"])).text()


def test_every_run_that_backed_a_value_or_a_cell_is_warned_of(project):
    rows = TableDef(name="rows", columns=(FieldDef(name="what"), FieldDef(name="price", kind="money")))
    project.schemas.change(project.schema.but(tables=(rows,)), "Ada")
    value = Label(value="9.00", origin="accepted", source="a", backers=("b",))
    table = TableLabel(rows=(Row(cells={"what": value.but(backers=("c",)), "price": value.but(backers=("c",))}),))
    project.labels.save(1, {"total": value.checked_by("Ada"), "rows": table.checked_by("Ada")}, "Ada")
    for name in "abcd":
        add_run(project, name, "..", reader="imported")
    for given in (project, None):
        warnings = [self_scoring_warning(run, score_run(project, run.name), given) for run in project.runs]
        counts = [each and each.split("): ")[1].split(". A")[0] for each in warnings]
        assert counts == ["1 of 4, and 2 values in tables", "1 of 4", "2 values in tables", None]
    assert {each[0] for each in warned(compare_runs(project), "its own suggestions")} == set("abc")
