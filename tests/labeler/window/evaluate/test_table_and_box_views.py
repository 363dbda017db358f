import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from evaluation.metrics.registry import measure
from evaluation.scoring.cases import Selection
from evaluation.scoring.loading import score_run
from labeler.window.evaluate import looks
from labeler.window.evaluate.views.boxes_view import BoxesView
from labeler.window.evaluate.views.confidence_view import ConfidenceView
from labeler.window.evaluate.views.tables_view import TablesView
from labeler.window.evaluate.views.why_view import WhyView
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label, Place, Row, Slot, TableLabel
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.person import LEFT, PLAIN, make_project, write_pdf

SCHEMA = parse_schema("""
field = [{ name = "total", kind = "money" }]
table = [{ name = "items", column = [{ name = "name", kind = "text" }, { name = "price", kind = "money" }] }]
""")


def cells(kind, top, name, price):
    name_at, price_at = (Place(page=1, box=(left, top, left + 0.1, top + 0.03)) for left in (0.1, 0.6))
    return {"name": kind(value=name, places=(name_at,)), "price": kind(value=price, places=(price_at,))}


def table(milk):
    rows = (Row(id="a", cells=cells(Label, 0.1, "Bread", "4.50")), Row(id="b", cells=cells(Label, 0.2, "Milk", milk)))
    return {"items": TableLabel(rows=rows).checked_by("Ada")}


@pytest.fixture
def show(person, qtbot, tmp_path):
    """Bread is read at a wrong place, and milk with a wrong price."""
    files = [write_pdf(tmp_path / "r1.pdf", ["Bread 4.50", "Milk 2.20", "Thank you for coming"])]
    with Project.open(make_project(tmp_path / "project", files, SCHEMA)) as project:
        project.labels.save(1, table("2.20"), "Ada")
        rows = (cells(Answer, 0.2, "Milk", "<b>2.70"), cells(Answer, 0.8, "Bread", "4.50"))
        rows[0]["price"] = rows[0]["price"].but(confidence=0.9)
        rows[1]["price"] = rows[1]["price"].but(confidence=0.55)
        run = project.runs.start("theirs", Setup(reader="imported"), [1])
        project.runs.store(run.id, 1, Reading(tables={"items": rows}))
    person.open(tmp_path / "project")

    def show(kind):
        view = kind(person.window.session)
        qtbot.addWidget(view)
        view.resize(740, 330)
        view.show()
        with qtbot.waitSignal(view.listed, timeout=60_000):
            view.show_run(run, score_run(person.project, run.name))
        return view

    return show


def click_cell(qtbot, view, widget, row, column):
    with qtbot.waitSignal(view.listed) as listed:
        QTest.mouseClick(widget.viewport(), LEFT, PLAIN, widget.visualRect(widget.model().index(row, column)).center())
    return listed.args[1]


def test_a_count_lists_its_cells_and_the_grid_leads_to_each(qtbot, show):
    view = show(TablesView)
    [wrong] = click_cell(qtbot, view, view.matrix, 2, 1)
    assert (wrong.slot, wrong.true, wrong.read) == (Slot("items", "b", "price"), "2.20", "<b>2.70")
    view.show_document(1)
    grid = view.grid.cells
    assert [grid.index(row, 1).data() for row in (0, 1)] == ["4.50", "2.20\n× <b>2.70"]
    assert "&lt;b&gt;" in grid.index(1, 1).data(Qt.ItemDataRole.ToolTipRole)
    assert click_cell(qtbot, view, view.grid, 0, 0)[0].slot == Slot("items", "a", "name")
    with qtbot.waitSignal(view.listed) as listed:
        QTest.keyClick(view.grid, Qt.Key.Key_Down)
        QTest.keyClick(view.grid, Qt.Key.Key_Return)
    assert listed.args[1][0].slot == Slot("items", "b", "name")


def test_mending_a_cell_counts_again(qtbot, person, show):
    view = show(TablesView)
    person.project.labels.save(1, table("<b>2.70"), "Ada")
    with qtbot.waitSignal(view.relisted, timeout=60_000) as relisted:
        view.show_run(person.project.runs.get("theirs"), score_run(person.project, "theirs"))
    assert (len(relisted.args[0]), view.headline.buttons[0].text()) == (0, "4/4 cells match")


def test_boxes_say_why_a_run_is_not_graded_and_list_the_readers_box(qtbot, show):
    view = show(BoxesView)
    assert view.hint.isVisible() and "text layer" in view.hint.text.text()
    with qtbot.waitSignal(view.listed, timeout=60_000):
        QTest.mouseClick(view.page_images, LEFT, PLAIN, QPoint(8, view.page_images.height() // 2))
    assert view.headline.buttons[0].text() == "1/4 in own cell or field"
    [misplaced] = click_cell(qtbot, view, view.matrix, 1, 3)
    assert (misplaced.verdict, misplaced.pointers[0].places[0].box.top) == ("wrong place", 0.8)


@pytest.mark.parametrize("metric", ["tables", "boxes"])
def test_a_case_that_is_left_out_gets_no_tick(person, show, metric):
    person.project.runs.start("unread", Setup(reader="imported"), [1])
    cases = measure(person.project, "unread", metric).select(Selection("unread"))
    assert {looks.sign(looks.outcome_of(case)) for case in cases} == {"○"}


def test_the_wrong_cells_that_would_pass_follow_the_threshold(qtbot, show):
    view = show(ConfidenceView)
    [wrong] = click_cell(qtbot, view, view.matrix, 0, 2)
    assert wrong.slot == Slot("items", "b", "price")
    assert wrong.why == "Confidence 0.9. Row 2. The reader has another value in this cell."
    with qtbot.waitSignal(view.relisted, timeout=60_000) as relisted:
        QTest.keyClick(view.threshold, Qt.Key.Key_Up)
    assert len(relisted.args[0]) == 0


def test_the_counts_keep_their_room_beside_the_grid(show):
    view = show(TablesView)
    view.resize(500, 330)
    QTest.qWait(1)
    assert view.matrix.horizontalScrollBar().maximum() == 0


def test_why_covers_the_cells(qtbot, show):
    view = show(WhyView)
    item = view.tree.currentItem()
    assert [item.text(at) for at in range(3)] == ["1", "Another value in the right row", "Items › Price (1)"]
