import pytest
from PySide6.QtGui import QContextMenuEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from evaluation.scoring.cases import Case
from labeler.window.evaluate.case_card import CaseCard
from projects.project import Project
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row, Slot, TableLabel
from schema.runs import Setup
from tests.labeler.window.evaluate.driving import cell_at, click_cell, pick, row_titles
from tests.labeler.window.person import LEFT, make_project, receipt_lines, write_pdf
from tests.projects.travel import labelled_travel, store_run

NAMES = [f"field_{number}" for number in range(60)]
ITEMS = TableDef(name="items", columns=(FieldDef(name="name"), FieldDef(name="unit_price", kind="money")))
SCHEMA = Schema(fields=(*(FieldDef(name=name) for name in NAMES), FieldDef(name="sum", kind="money")), tables=(ITEMS,))
WRONG = {1: ("field_50", "field_59"), 2: ("field_59",)}


@pytest.fixture
def panel(person, tmp_path):
    """r1 has one page and r2 two. Each has a row with a wrong price, and r2's reader made up another."""
    files = [write_pdf(tmp_path / f"r{key}.pdf", *[receipt_lines(key)] * key) for key in WRONG]
    with Project.open(make_project(tmp_path / "project", files, SCHEMA)) as project:
        run = project.runs.start("theirs", Setup(reader="imported"), WRONG)
        for key, wrong in WRONG.items():
            bread = Row(cells={"name": Label(value="Bread"), "unit_price": Label(value="4.50")})
            labels = {name: Label(value="yes") for name in NAMES}
            labels |= {"sum": Label(value="12.50"), "items": TableLabel(rows=(bread,))}
            project.labels.save(key, {name: each.checked_by("Ada") for name, each in labels.items()}, "Ada")
            fields = {name: Answer(value="other" if name in wrong else "yes") for name in NAMES}
            rows = [{"name": Answer(value="Bread"), "unit_price": Answer(value="9.00")}, {"name": Answer(value="Tea")}]
            reading = Reading(fields={**fields, "sum": Answer(value="12.5")}, tables={"items": tuple(rows[:key])})
            project.runs.store(run.id, key, reading)
    person.window.resize(1366, 688)
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.item)
    return person.window.evaluate


def test_totals_the_worst_fields_and_line_items_are_in_view_and_the_rest_unfolds(person, panel):
    matrix = panel.matrix
    titles = row_titles(matrix)
    assert titles[:3] == ["All fields", "Field 59", "Field 50"] and titles[-3:] == ["Line items", "Unit price", "Name"]
    assert matrix.verticalHeader().length() <= matrix.viewport().height()
    assert matrix.cells.headings == ["Correct", "Wrong", "Invented", "Exact"]
    QTest.mouseClick(matrix.viewport(), LEFT, pos=matrix.visualRect(cell_at(matrix, titles[-4], "Correct")).center())
    assert {"Sum", "Show fewer"} < set(row_titles(matrix))
    QTest.mouseClick(panel.views.matrix_pane.order, LEFT)
    assert row_titles(matrix)[:3] == ["All fields", "Field 0", "Field 1"]


def test_a_row_stays_in_its_place_while_its_label_is_mended(person, panel):
    click_cell(panel.matrix, "Field 59", "Wrong")
    for _ in WRONG:
        QTest.mouseClick(panel.card.take_button, LEFT)
        person.press("J")
    assert panel.scores.counts("field_59").wrong == 0 and row_titles(panel.matrix)[1] == "Field 59"
    for title in ("Label", "Evaluate"):
        person.window.show_tab(title)
    person.wait(lambda: row_titles(panel.matrix)[1] == "Field 50")


def test_line_items_list_the_cells_that_they_count_in_every_layout(person, panel):
    def listed(*cell):
        click_cell(panel.matrix, *cell)
        return [(each.document, each.read) for each in panel.listing.items]

    assert panel.headline.buttons[-2].text() == "2/4 line item cells correct"
    assert listed("Unit price", "Wrong") == [("r1", "9.00"), ("r2", "9.00")]
    person.choose(panel.views.matrix_pane.across, "By pages")
    assert listed("Line items", "1 page") == [("r1", "9.00"), ("r1", "Bread")]
    person.press("M", "Right", "Right", "Right", "Right", "Return")
    assert [each.read for each in panel.listing.items] == ["Tea"]
    person.choose(panel.views.matrix_pane.across, "By outcome")
    assert listed("Name", "Precision") == [("r2", "Tea"), ("r1", "Bread"), ("r2", "Bread")]


def test_a_view_that_does_not_apply_waits_under_more_with_its_reason(person, panel):
    views = panel.views

    def tabs():
        return [title for at, title in enumerate(views.titles) if views.bar.isTabVisible(at)]

    assert tabs() == ["Matrix", "Why", "Compare", "Tables"]
    pick(views.more.menu(), "Boxes")
    assert "Confidence\tthis run gives no confidences" in [each.text() for each in views.more.menu().actions()]
    assert views.title == tabs()[-1] == "Boxes"
    views.step(1)
    assert views.title == "Matrix" and "Boxes" not in tabs()
    run = person.project.runs.start("sure", Setup(reader="imported"), [1])
    person.project.runs.store(run.id, 1, Reading(fields={"sum": Answer(value="1", confidence=0.5)}))
    person.window.session.refresh()
    person.wait(lambda: tabs()[-1] == "Confidence")


def test_why_gives_a_real_example_and_no_mask(person, panel):
    view = panel.views.show_tab("Why")
    person.wait(lambda: view.causes)
    item = view.tree.item_of(view.causes.by_pattern[0].id)
    assert (item.text(1), item.text(2)) == ("Sum: more or fewer decimals", "e.g. “12.5” for “12.50”")


def test_a_case_has_a_menu(panel):
    at = panel.case_list.visualRect(panel.case_list.currentIndex()).center()
    QApplication.sendEvent(panel.case_list.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    pick(panel.case_list.findChild(QMenu), "Copy the reader's value")
    assert QGuiApplication.clipboard().text() == "other"


@pytest.mark.parametrize(
    ("true", "read", "marked"),
    [
        ("Brackwater Office Supply", "Victoria", []),
        ("Brackwater Office Supply", "Brackwater Office Supply Ltd", [" Ltd"]),
        ("x" * 900 + "1", "x" * 900 + "7", ["7"]),
        ("1" + "x" * 3000, "7" + "x" * 3000, ["7"]),
    ],
    ids=["unlike", "run on", "long", "longer than is compared"],
)
def test_the_card_shows_values_whole_and_marks_only_those_that_are_alike(qtbot, true, read, marked):
    qtbot.addWidget(card := CaseCard(*[print] * 4))
    card.show_case(Case(1, "r1", Slot("vendor"), "wrong", True, true, read))
    assert (card.true.text(), card.read.text()) == (true, read)
    assert [each.text for each in card.read.stretches if each.changed] == marked


def test_the_matrix_goes_by_class_and_shows_one_alone(person, tmp_path):
    with labelled_travel(tmp_path) as project:
        store_run(project, "run", {"total": "90.00", "nights": "2"}, {"total": "12.00", "seat": "A2"})
    person.open(project.folder).window.show_tab("Evaluate")
    panel = person.window.evaluate
    person.wait(panel.matrix.isVisible)
    person.choose(panel.views.matrix_pane.across, "By class")
    assert panel.matrix.cells.headings == ["All documents", "Hotel", "Train"]
    assert panel.position.text() == "1 of 1"
    person.choose(panel.views.classes, "Train")
    assert panel.position.text() != "1 of 1"
    assert row_titles(panel.matrix) == ["All fields", "Total", "Seat"]
