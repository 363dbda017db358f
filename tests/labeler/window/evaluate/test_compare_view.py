import re
from unittest.mock import ANY

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Matrix, MatrixRow
from labeler.window.project.report_dialog import WriteReportDialog
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label
from schema.runs import Setup
from tests.evaluation.comparing.sets import add_run, add_table_run, make_set, make_table_set
from tests.labeler.window.dialog_driver import shown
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


def press(button):
    QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))


def unfold(person, view, fold):
    press(fold.heading)
    person.wait(lambda: not view.is_working)


def texts(grid):
    return [[cell.text for cell in row] for row in grid.figures]


def listed(person, title):
    person.wait(lambda: title in person.window.evaluate.listing.title)
    return [(each.document, each.verdict) for each in person.window.evaluate.listing.items]


def test_a_figure_opens_its_page_and_every_runs_answers_for_it(person, view):
    assert view.verdict.text() == "“new” ranks first, but its lead over “old” may be chance."
    assert view.warnings.isVisible()
    click(view.ranking, 2, 2)
    assert (listed(person, "invented"), person.label_editor.document.name) == ([("d3", "invented")], "d3")
    unfold(person, view, view.this_document)
    assert texts(view.document)[2] == ["Order", "absent: not printed", "", "A1"]
    view.document.setFocus()
    view.document.setCurrentCell(1, 2)
    person.press("Return")
    assert listed(person, "Total · by every run") == [("d3", "exact")] * 2
    assert [each.run for each in person.window.evaluate.listing.items] == ["new", "old"]


def test_two_runs_show_what_broke_and_follow_a_mended_label(person, view):
    unfold(person, view, view.two_runs)
    click(view.changes, 1, 2)
    assert listed(person, "broke") == [("d4", "wrong")]
    mended = {"total": Label(value="4.50").checked_by("Ada")}
    person.window.session.write(lambda project: project.labels.save(4, mended, "Ada"))
    person.wait(lambda: texts(view.changes)[0] == ["Complete documents", "4", "0"])
    person.choose(view.after, "old")
    person.wait(lambda: "two different runs" in view.pair_verdict.text())


def test_a_point_of_the_review_curve_lists_what_passes(person, view):
    unfold(person, view, view.review_curve)
    QTest.mouseClick(view.plot, LEFT, PLAIN, view.plot.position("new", 2).toPoint())
    assert listed(person, "confidence 0.6") == [("d4", "wrong"), ("d1", "complete"), ("d2", "complete")]
    assert texts(view.review) == [["new", "50%", "0.8", "100%", "0.4", "1"]]


def test_a_field_that_is_left_out_is_not_ticked_as_correct(person, view):
    person.window.session.write(lambda project: project.labels.save(1, {"order": Label(value="A1")}, "Ada"))
    person.wait(lambda: view.comparison.standings[0].counts.judged == 3)
    view.choose(Selection(field="order", document=1, run="new"))
    assert listed(person, "Order · by every run") == [("d1", "unchecked")] * 2
    assert person.window.evaluate.card.verdict.text() == "○ Unchecked"


def test_runs_are_chosen_by_their_ticks(person, view):
    press(view.runs.boxes["new"])
    person.wait(lambda: len(texts(view.ranking)) == 1)
    assert view.verdict.text() == "Only one run is ticked."
    assert {each.run for each in person.window.evaluate.listing.items} == {"old"}
    press(view.runs.boxes["old"])
    assert view.hint.isVisible() and not person.window.evaluate.listing.items
    press(view.runs.boxes["new"])
    person.wait(lambda: view.comparison)
    assert view.comparison.names == ["new"]


def test_the_differences_have_the_matrixs_figures_and_lead_to_their_cases(person, view):
    table = view.places["Fields"].table
    assert texts(table) == [["Total", "3/4", "2/4"], ["Order: invented", "0", "1"]]
    click(table, 1, 2)
    assert listed(person, "invented · Order") == [("d3", "invented")]


def test_the_difference_of_two_runs_lists_where_either_is_ahead(person, view):
    assert texts(view.ranking)[0] == ["Documents complete", "3/4", "1/4", "2 more", ANY, "No, may be chance"]
    assert re.fullmatch(r"−\d to \+\d", texts(view.ranking)[0][4])
    click(view.ranking, 1, 3)
    assert listed(person, "Where new and old differ") == [("d4", "wrong"), ("d1", "exact"), ("d2", "exact")]


@pytest.fixture
def six(person, tmp_path):
    runs = {f"the prompt of {day} March, with page images at 300 dpi": ("..", "..") for day in range(1, 6)}
    person.window.resize(1366, 768)
    return table_view(person, make_table_set(tmp_path, 2), **runs, worst=("x+", "x1"))


def test_six_runs_with_long_names_fit_and_no_number_is_cut(person, six):
    assert all(name in six.verdict.text() for name in six.runs.boxes if name != "worst")
    shown = six.ranking.figures[0][1]._replace(text="1,222,000/1,224,000")
    six.places["Fields"].table.show_matrix(Matrix(list(six.runs.boxes), [MatrixRow.of("Total", [shown] * 6)]))
    for table in (six.ranking, six.places["Fields"].table, six.places["Line items"].table):
        assert not table.horizontalScrollBar().maximum() and not table.verticalScrollBar().maximum()
        for row, figures in enumerate(table.figures):
            for column, figure in enumerate(figures[1:], 1):
                assert table.lines(row, column) in ([figure.text], figure.text.replace("/", "/ ").split())


def test_a_name_sets_its_run_beside_the_first_and_the_keys_scroll_to_a_figure(person, six):
    click(six.ranking, 5, 0)
    person.wait(lambda: six.head_to_head.figures)
    assert six.head_to_head.headings[2] == "worst"
    assert six.pair_verdict.text().endswith("ranks first, but its lead over “worst” may be chance.")
    assert [each.rank for each in six.comparison.standings] == [1, 1, 1, 1, 1, 6]
    person.wait(lambda: six.ranking.viewport().visibleRegion().isEmpty())
    six.ranking.setFocus()
    person.press("Up", "Right", "Return")
    assert not six.ranking.viewport().visibleRegion().isEmpty()
    assert len(listed(person, "5 March, with page images at 300 dpi · Documents")) == 2


def test_what_is_the_same_unfolds(person, tmp_path):
    place = table_view(person, make_table_set(tmp_path, 2), a=("..", ".."), b=("..", "x.")).places["Line items"]
    assert [row[0] for row in texts(place.table)] == ["Items › Price", "Items: rows all correct"]
    press(place.same)
    assert [row[0] for row in texts(place.table)][2:] == ["Items: rows found", "Items › What"]


def test_confidence_switches_to_its_bins(person, view):
    confidence = person.window.evaluate.views.show_tab("Confidence")
    person.wait(lambda: confidence.result)
    person.choose(confidence.down, "By confidence")
    assert [row.title for row in confidence.matrix.cells.matrix.rows][-1] == "0.9 to 1"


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
    card.show_case(found)
    assert not card.true.stretches and not card.read.stretches
    card.show_case(found._replace(read="Blue Cape", answer=Answer(value="Blue Cape")))
    assert card.true.stretches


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
    assert [row[:3] for row in texts(view.ranking)[3:5]] == [
        ["Cells correct", "18/18", "13/18"],
        ["Rows found", "9/9", "7/9"],
    ]
    assert view.verdict.text() == "“old” and “new” share first place, and their differences may be chance."
    click(view.ranking, 4, 2)
    assert listed(person, "new · Rows")[:2] == [("d3", "row missing")] * 2
    unfold(person, view, view.this_document)
    assert [row[1:] for row in texts(view.document)[-2:]] == [["3", "3/3", "1/3"], ["6", "6/6", "2/6"]]
    unfold(person, view, view.two_runs)
    person.choose(view.before, "old")
    person.choose(view.after, "new")
    person.wait(lambda: view.changes.headings[0] == "What new changed")
    click(view.changes, [row[0] for row in texts(view.changes)].index("Items › Price"), 2)
    assert listed(person, "broke · Items › Price") == [("d2", "wrong"), ("d3", "missing"), ("d3", "missing")]
    assert person.label_editor.document.name == "d2"


def test_a_project_of_tables_alone_is_compared(person, tmp_path):
    view = table_view(person, make_table_set(tmp_path, 2, fields=False), old=("..", ".."), new=("..", "+-"))
    assert [row[1:3] for row in texts(view.ranking)] == [["12/12", "6/12"], ["6/6", "3/6"], ["0", "2"], ["0", "8"]]
    click(view.ranking, 2, 2)
    assert listed(person, "invented · Cells") == [("d1", "extra")] * 2


def test_a_case_names_its_run_and_shows_its_cause_and_the_other_runs_answer(person, view):
    panel = person.window.evaluate
    click(view.ranking, 1, 1)
    assert listed(person, "new · All fields")[0] == ("d4", "wrong")
    runs, answer = panel.card.rivals[0]
    assert (runs.text(), answer.text()[0], bool(panel.card.cause.text())) == ("old", "✓", True)
    assert panel.run_bar.comparing.text() == "Comparing “old” and “new”" and not panel.run_bar.runs.isVisible()
    panel.views.show_tab("Matrix")
    assert panel.run_bar.runs.isVisible() and not runs.isVisible()


def test_the_report_starts_with_the_compared_runs(qtbot, person, view):
    person.window.session.write(lambda project: add_run(project, "third", "...x"))
    person.window.session.runs_changed.emit()
    person.wait(lambda: "=1. third" in [line[0] for line in texts(view.ranking)])
    press(view.runs.boxes["old"])
    person.wait(lambda: len(view.comparison.names) == 2)
    press(person.window.evaluate.run_bar.report_button)
    dialog = shown(qtbot, person.window, WriteReportDialog)
    items = map(dialog.runs.item, range(dialog.runs.count()))
    assert [each.text() for each in items if each.checkState() == Qt.CheckState.Checked] == ["new", "third"]
    dialog.reject()


def test_all_failing_cells_are_counted_and_listed(person, tmp_path):
    view = table_view(person, make_table_set(tmp_path, 2, fields=False), old=("..", "x."), new=("..", "y+"))
    assert texts(view.ranking)[3][:4] == ["All failing cells", "1", "3", "2 fewer"]
    click(view.ranking, 3, 2)
    assert [verdict for _, verdict in listed(person, "new · failing")] == ["wrong", "extra", "extra"]
    click(view.ranking, 3, 3)
    assert len(listed(person, "differ · failing")) == 4


def test_leaving_lands_on_the_run_that_was_listed_or_else_on_a_compared_one(person, tmp_path):
    runs = {"a": ("..", ".."), "b": ("x.", "x."), "c": ("xx", "xx")}
    view, panel = table_view(person, make_table_set(tmp_path, 2), **runs), person.window.evaluate

    def run_in(title):
        tabs = panel.views.bar
        QTest.mouseClick(tabs, LEFT, PLAIN, tabs.tabRect(panel.views.titles.index(title)).center())
        person.wait(lambda: panel.scores and not view.is_working)
        return panel.run_bar.run.name

    assert run_in("Matrix") == run_in("Compare") == "c"
    press(view.runs.boxes["c"])
    person.wait(lambda: len(view.comparison.names) == 2)
    assert run_in("Why") == run_in("Compare") == "a"
    click(view.ranking, 1, 2)
    listed(person, "b · All fields")
    assert run_in("Why") == "b"


def test_headings_are_whole_or_out_of_sight(person, six):
    bar, heading = six.surface.verticalScrollBar(), six.ranking.horizontalHeader()
    person.wait(lambda: bar.maximum() > 100)
    six.surface.widget().setMinimumHeight(2000)
    person.wait(lambda: bar.maximum() > 1000)
    for at in range(six.ranking.mapTo(six.surface.widget(), QPoint(0, six.ranking.height())).y()):
        bar.setValue(at)
        top = heading.mapTo(six.surface.viewport(), QPoint()).y()
        assert top >= 0 or top <= -heading.height()


def test_an_invented_row_is_found_on_the_page_by_its_other_cells(person, tmp_path):
    with Project.open(make_table_set(tmp_path, 1, fields=False)) as project:
        run = project.runs.start("new", Setup(reader="imported"), [1])
        rows = [{"what": Answer(value="Total"), "price": Answer(value="77.00")}]
        project.runs.store(run.id, 1, Reading(tables={"items": rows}))
    view = table_view(person, tmp_path / "p")
    view.choose(Selection("cells", verdicts=("extra",), run="new"))
    listed(person, "invented")
    person.wait(lambda: [each.text for each in person.label_editor.remarks] == ["read: Total (our box)"])
    person.press("J")
    person.wait(lambda: [each.text for each in person.label_editor.remarks] == ["in the same row: Total (our box)"])
