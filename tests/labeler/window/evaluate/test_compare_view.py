import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from evaluation.scoring.cases import Case, Selection
from projects.project import Project
from schema.answers import Answer
from schema.labels import Label
from tests.evaluation.comparing.sets import add_run, add_table_run, make_set, make_table_set
from tests.labeler.window.person import LEFT, PLAIN


@pytest.fixture
def view(person, tmp_path):
    with Project.open(make_set(tmp_path, 4)) as project:
        add_run(project, "old", "x-+.")
        add_run(project, "new", "...x", [0.9, 0.8, 0.4, 0.6])
    person.open(tmp_path / "p").window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.scores)
    view = person.window.evaluate.views.show_tab("Compare")
    person.wait(lambda: view.comparison)
    return view


def click(grid, row, column):
    QTest.mouseClick(grid.viewport(), LEFT, PLAIN, grid.visualItemRect(grid.item(row, column)).center())


def turn_to(view, index):
    QTest.mouseClick(view.tabs.tabBar(), LEFT, PLAIN, view.tabs.tabBar().tabRect(index).center())


def texts(grid):
    return [[cell.text for cell in row] for row in grid.figures]


def listed(person, title):
    person.wait(lambda: title in person.window.evaluate.listing.title)
    return [(each.document, each.verdict) for each in person.window.evaluate.listing.items]


def test_a_figure_opens_its_page_and_every_runs_answers_for_it(person, view):
    assert [row[:3] for row in texts(view.ranking)] == [["1  new", "3/4", "0/4"], ["2  old", "1/4", "1/4"]]
    assert "A small set" in view.warnings.text()
    click(view.ranking, 1, 2)
    assert (listed(person, "invented"), person.label_editor.document.name) == ([("d3", "invented")], "d3")
    turn_to(view, 2)
    assert texts(view.document)[2] == ["order", "absent: not printed", "no value", "A1"]
    view.document.setFocus()
    view.document.setCurrentCell(1, 2)
    person.press("Return")
    assert listed(person, "total · by every run") == [("d3", "exact")] * 2
    assert [each.run for each in person.window.evaluate.listing.items] == ["new", "old"]


def test_two_runs_show_what_broke_and_follow_a_mended_label(person, view):
    turn_to(view, 1)
    assert view.verdict.text().startswith("new completes 2 more documents than old")
    click(view.changes, 1, 2)
    assert listed(person, "broke") == [("d4", "wrong")]
    mended = {"total": Label(value="4.50").checked_by("Ada")}
    person.window.session.write(lambda project: project.labels.save(4, mended, "Ada"))
    person.wait(lambda: texts(view.changes)[0] == ["complete documents", "4", "0"])
    person.choose(view.after, "old")
    assert "two different runs" in view.verdict.text()


def test_a_point_of_the_review_curve_lists_what_passes(person, view):
    turn_to(view, 3)
    QTest.mouseClick(view.plot, LEFT, PLAIN, view.plot.position("new", 2).toPoint())
    assert listed(person, "confidence 0.6") == [("d4", "wrong"), ("d1", "complete"), ("d2", "complete")]


def test_a_field_that_is_left_out_is_not_ticked_as_correct(person, view):
    person.window.session.write(lambda project: project.labels.save(1, {"order": Label(value="A1")}, "Ada"))
    person.wait(lambda: view.comparison.standings[0].counts.judged == 3)
    view.choose(Selection(field="order", document=1, run="new"))
    assert listed(person, "order · by every run") == [("d1", "unchecked")] * 2
    assert person.window.evaluate.card.verdict.text() == "○ Unchecked"


def test_a_run_can_be_left_out(person, view):
    menu = view.runs.menu()
    menu.popup(view.runs.mapToGlobal(view.runs.rect().bottomLeft()))
    menu.setActiveAction(next(each for each in menu.actions() if each.text() == "new"))
    QTest.keyClick(menu, Qt.Key.Key_Return)
    person.wait(lambda: len(texts(view.ranking)) == 1)
    assert "only one run" in view.summary.text()
    assert {each.run for each in person.window.evaluate.listing.items} == {"old"}


def test_a_field_has_the_figure_that_the_matrix_gives_it(person, view):
    assert texts(view.fields) == [["total", "3/4", "2/4"], ["order", "–", "–"], ["order, invented", "0/4", "1/4"]]
    click(view.fields, 2, 2)
    assert listed(person, "invented · order") == [("d3", "invented")]


def test_no_letters_are_marked_where_there_is_no_value(person, view):
    card = person.window.evaluate.card
    found = Case(
        1,
        "d1",
        None,
        "not complete",
        True,
        "Blue Cafe",
        "no value",
        outcome="incomplete",
        label=Label(value="Blue Cafe"),
    )
    card.show_case(found, "old")
    assert not card.true.stretches and not card.read.stretches
    card.show_case(found._replace(read="Blue Cape", answer=Answer(value="Blue Cape")), "old")
    assert card.true.stretches


def test_warnings_take_the_room_that_is_free(person, view):
    person.window.resize(1366, 1000)
    view._warn(["Mind this."] * 6)
    person.wait(lambda: view._warned.height() >= view.warnings.heightForWidth(view.width()))
    assert not view.fields.verticalScrollBar().maximum()


def table_view(person, folder, **runs):
    with Project.open(folder) as project:
        for name, marks in runs.items():
            add_table_run(project, name, *marks)
    person.open(folder).window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.scores)
    view = person.window.evaluate.views.show_tab("Compare")
    person.wait(lambda: view.comparison)
    return view


def test_lost_rows_show_in_the_ranking_and_lead_to_their_cells(person, tmp_path):
    view = table_view(person, make_table_set(tmp_path, 3), old=("x..", "..."), new=("...", ".x1"))
    assert [[row[0], *row[4:6]] for row in texts(view.ranking)] == [
        ["1  old  ⇅", "18/18", "9/9"],
        ["1  new  ⇅", "13/18", "7/9"],
    ]
    assert "new is better on fields and worse on tables than old" in view.summary.text()
    assert "than new" not in view.summary.text()
    click(view.ranking, 1, 5)
    assert listed(person, "new · rows")[:2] == [("d3", "row missing")] * 2
    turn_to(view, 2)
    assert texts(view.document)[-2:] == [["items rows", "3", "3/3", "1/3"], ["items cells", "6", "6/6", "2/6"]]
    turn_to(view, 1)
    person.choose(view.before, "old")
    person.choose(view.after, "new")
    assert "better on fields and worse on tables" in view.verdict.text()
    click(view.changes, [row[0] for row in texts(view.changes)].index("items.price"), 2)
    assert listed(person, "broke · items.price") == [("d2", "wrong"), ("d3", "missing"), ("d3", "missing")]
    assert person.label_editor.document.name == "d2"


def test_a_project_of_tables_alone_is_compared(person, tmp_path):
    view = table_view(person, make_table_set(tmp_path, 2, fields=False), old=("..", ".."), new=("..", "+-"))
    assert [row[:4] for row in texts(view.ranking)] == [["1  old", "12/12", "6/6", "0"], ["2  new", "6/12", "3/6", "2"]]
    click(view.ranking, 1, 3)
    assert listed(person, "extra · cells") == [("d1", "extra")] * 2
