import pymupdf
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from labeler.window.grids.dialog import GridDialog
from schema.schema_file import built_in_schema
from tests.labeler.window.dialog_driver import answering, choose, click, retype, shown
from tests.labeler.window.person import LEFT, PLAIN, make_project

HEADER = ("Description", "Qty", "Amount")
PAGES = ((HEADER, ("Tea", "2", "4.50"), ("Cake", "1", "3.00")), (HEADER, ("Jam", "3", "6.00"), ("Bun", "4", "2.00")))


@pytest.fixture
def ada(person, tmp_path):
    with pymupdf.open() as pdf:
        for rows in PAGES:
            page = pdf.new_page(width=400, height=300)
            for number, row in enumerate(rows):
                for x, text in zip((40, 180, 280), row, strict=True):
                    page.insert_text((x, 60 + 24 * number), text)
        pdf.save(tmp_path / "bill.pdf")
    return person.open(make_project(tmp_path / "project", [tmp_path / "bill.pdf"], built_in_schema("invoice")))


def at(dialog, x, y):
    return dialog.canvas.transform.map(QPointF(x / 400, y / 300)).toPoint()


def drag(dialog, start, end):
    viewport = dialog.canvas.viewport()
    QTest.mousePress(viewport, LEFT, PLAIN, at(dialog, *start))
    QTest.mouseMove(viewport, at(dialog, *end))
    QTest.mouseRelease(viewport, LEFT, PLAIN, at(dialog, *end))


def editor(ada, table):
    GridDialog(ada.label_editor, table, ada.view).open()
    dialog = shown(ada.qtbot, ada.window, GridDialog)
    if not dialog.grid_editor.grid:
        drag(dialog, (30, 42), (350, 116))
        ada.wait(lambda: dialog.grid_editor.grid)
    return dialog


def values(label):
    return [tuple(cell.value for cell in row.cells.values()) for row in label.rows]


def test_a_table_is_drawn_over_two_pages_reopened_and_undone(ada):
    dialog = editor(ada, "items")
    click(dialog, "Continue on next page")
    ada.wait(lambda: dialog.grid_editor.page == 2)
    click(dialog, "Apply")
    ada.return_to_window()
    assert values(ada.saved("items")) == [row for page in PAGES for row in page[1:]]
    assert not any(row.checked for row in ada.saved("items").rows)

    dialog = editor(ada, "items")
    choose(dialog.columns.lines[1].choice, "Leave out")
    ada.press("Ctrl+Return")
    assert values(ada.saved("items")) == [row[::2] for page in PAGES for row in page[1:]]
    ada.window.session.undo()
    assert values(ada.saved("items"))[0] == ("Tea", "2", "4.50")


def test_the_grid_is_mended_and_closing_asks_first(ada):
    dialog = editor(ada, "items")
    grid_editor, first = dialog.grid_editor, dialog.grid_editor.grid
    drag(dialog, (first.xs[1] * 400, 80), (120, 80))
    assert grid_editor.grid.xs[1] == pytest.approx(0.3, abs=0.01)
    drag(dialog, (60, 80), (60, 104))
    ada.press("M")
    assert [row[0] for row in values(grid_editor.draft.outcome().label)] == ["Tea Cake", "Tea Cake"]
    ada.press("S", "Del", "C")
    drag(dialog, (330, 80), (330, 80))
    assert (len(grid_editor.grid.xs), len(grid_editor.grid.ys)) == (5, 3)
    ada.press("Esc", *["Ctrl+Z"] * 5)
    assert grid_editor.grid == first
    with answering("Cancel"):
        ada.press("Esc")
    assert dialog.isVisible()
    with answering("Discard"):
        click(dialog, "Cancel")
    assert ada.saved("items") is None


def test_a_new_table_joins_the_schema_under_a_free_name(ada):
    dialog = editor(ada, None)
    retype(dialog.new_name, "Total")
    click(dialog, "Add table and apply")
    assert "taken" in dialog.hints.text()
    retype(dialog.new_name, "goods")
    click(dialog, "Add table and apply")
    columns = [(column.name, column.kind) for column in ada.project.schema.table("goods").columns]
    assert columns == [("description", "text"), ("qty", "number"), ("amount", "money")]
    assert values(ada.saved("goods")) == list(PAGES[0][1:])


def test_the_project_can_close_under_the_open_editor(ada):
    """As it does when its database is restored elsewhere. The editor's actions belong in none of the menus."""
    GridDialog(ada.label_editor, None, ada.view).open()
    ada.window.close_project()
    assert ada.window.session is None
