import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from labeler.window.documents.split_dialog import SplitDialog
from labeler.window.kit.actions import bound_action, can_run
from schema.labels import Label
from tests.labeler.window.dialog_driver import answering, click, shown
from tests.labeler.window.person import LEFT, make_project, receipt_lines, write_pdf


@pytest.fixture
def ada(person, tmp_path):
    batch = write_pdf(tmp_path / "batch.pdf", *map(receipt_lines, range(6)))
    return person.open(make_project(tmp_path / "project", [batch]))


def ask(person):
    bound_action(person.tab, "split_document").trigger()
    return shown(person.qtbot, person.window, SplitDialog)


def click_before(dialog, page):
    cell = dialog.pages.cell(page)
    QTest.mouseClick(dialog.pages.viewport(), LEFT, pos=QPoint(cell.left() + 12, cell.center().y()))


def names(person):
    return [document.name for document in person.project.documents]


def test_clicks_and_keys_cut_and_the_first_part_opens_with_its_labels(ada):
    ada.click("Bakery")
    ada.project.labels.save(1, {"order": Label(value="7").checked_by("Ada")}, "Ada")
    dialog = ask(ada)
    click(dialog, "Split")
    assert "no cut yet" in dialog.message.text()
    for page in (2, 3, 2):
        click_before(dialog, page)
    dialog.pages.setFocus()
    ada.press("End", "Del", "Left", "Space")
    assert dialog.summary.text() == "3 parts, 1 page left out"
    assert [line.title for line in dialog.preview.lines.items] == ["Part 1", "Shop", "Order", "Part 2", "Part 3"]
    assert "Check Order afterwards" in dialog.warning.text()
    click(dialog, "Split")
    ada.wait(lambda: ada.label_editor.document and ada.label_editor.document.name == "batch-p1-2")
    assert names(ada) == ["batch-p1-2", "batch-p3-4", "batch-p5"]
    assert ada.saved("shop").places
    assert not ada.saved("order").checked
    undo = bound_action(ada.tab, "undo_split")
    assert can_run(undo)
    with answering("Undo the split"):
        undo.trigger()
    assert (names(ada), ada.label_editor.document.name, ada.saved("order").checked) == (["batch"], "batch", True)


def test_every_so_many_pages(ada):
    dialog = ask(ada)
    click(dialog, "Cut every")
    assert len(dialog.pages.parts) == 6
    dialog.every.setFocus()
    ada.press("Up", "Up", "Up")
    assert dialog.pages.parts == [(1, 2, 3, 4), (5, 6)]
    click(dialog, "Clear the cuts")
    assert dialog.summary.text() == "No cut yet"
    click(dialog, "Cancel")
    assert names(ada) == ["batch"]
