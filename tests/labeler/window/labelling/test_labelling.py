from collections import Counter

import pytest
from PIL import Image, ImageDraw, ImageFont
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from labeler.window.shell.keys_dialog import KeysDialog
from labeler.window.shell.menus import declared_actions
from projects.project import Project
from schema.labels import Label, Place
from tests.labeler.window.dialog_driver import answering, click, retype, shown
from tests.labeler.window.person import LEFT, SHIFT, make_project, receipt_lines, write_pdf


@pytest.fixture
def ada(person, tmp_path):
    files = [write_pdf(tmp_path / f"r{n}.pdf", receipt_lines(n), ["Order: AB-1234"]) for n in (1, 2, 3)]
    return person.open(make_project(tmp_path / "project", files))


def test_a_click_fills_the_field_with_just_the_amount_and_moves_on(ada):
    ada.press("3")
    ada.click("Total:")
    label = ada.saved("total")
    assert (label.value, label.origin, label.checked) == ("19.00", "picked", False)
    assert label.places[0].box.left > ada.word("Total:").box.centre[0] - 0.02
    assert ada.label_editor.slot.name == "order"


def test_shift_adds_words_to_the_field_just_picked(ada):
    ada.click("Corner")
    ada.click("Bakery", SHIFT)
    assert ada.saved("shop").value == "Corner Bakery"
    assert ada.label_editor.slot.name == "date"


def test_a_whole_document_by_keyboard(ada):
    for part in ("corn", "13 m", "19", "ab-"):
        ada.wait(lambda: len(ada.window.session.words.of_document(ada.label_editor.document)) == 2)
        ada.press("E")
        ada.type(part)
        assert any(mark.badge == "Enter" for mark in ada.view.canvas.marks)
        ada.press("Right", "Return")
    labels = [ada.saved(name) for name in ("shop", "date", "total", "order")]
    assert [label.value for label in labels] == ["Corner Bakery", "2026-03-13", "19.00", "AB-1234"]
    assert all(label.checks[0].by == "Ada" and label.place_checked for label in labels)
    assert labels[3].places[0].page == 2
    assert ada.window.workspace.progress.text() == "1 of 3 checked"
    ada.press("Return")
    assert ada.label_editor.document.name == "r2"


def test_bare_keys_do_not_fire_while_typing(ada):
    ada.press("E")
    ada.type("dan 3 ?")
    ada.press("Shift+Return")
    assert (ada.label_editor.document.name, ada.saved("shop").value) == ("r1", "dan 3 ?")


def test_correcting_a_value_keeps_its_box_and_clears_its_check(ada):
    ada.press("3")
    ada.click("Total:")
    places = ada.saved("total").places
    ada.press("3", "E", "End", "Backspace")
    ada.type("5")
    assert "19.05" in ada.view.card.note.text()
    ada.press("Return")
    assert (ada.saved("total").value, ada.saved("total").places, ada.saved("total").origin) == (
        "19.05",
        places,
        "typed",
    )


def test_what_was_typed_into_an_empty_field_survives_leaving_it(ada):
    ada.press("E")
    ada.type("Elsewhere")
    rows = ada.tab.documents.rows
    QTest.mouseClick(rows.viewport(), LEFT, pos=rows.row_rect(2).center())
    assert ada.label_editor.document.name == "r3"
    assert (ada.saved("shop", "r1").value, ada.saved("shop", "r1").checked) == ("Elsewhere", False)


def test_absence_follows_the_schema(ada):
    ada.press("3", "N")
    assert ada.saved("total") is None
    assert "cut off" in ada.window.status.line.text()
    ada.press("C")
    assert (ada.saved("total").reason, ada.saved("total").checked) == ("cut_off", True)


def test_an_inferred_value_keeps_its_value_when_its_evidence_is_picked(ada):
    ada.press("I")
    ada.type("The baker")
    ada.press("Return", "1")
    ada.click("Bread")
    label = ada.saved("shop")
    assert (label.state, label.value, label.printed) == ("inferred", "The baker", "Bread")


def test_moving_and_resizing_a_box_is_one_undo_step_each(ada):
    ada.drag_over("Corner", "Bakery")
    ada.press("1", "Return", "1")
    first = ada.saved("shop")
    centre = ada.point(*first.places[0].box.centre)
    ada.drag(centre, centre + QPoint(20, 0))
    moved = ada.saved("shop")
    box = moved.places[0].box
    assert not moved.checked
    assert box.left > first.places[0].box.left and box.width == pytest.approx(first.places[0].box.width, abs=1e-4)
    corner = ada.point(box.right, box.bottom) + QPoint(3, 3)
    ada.drag(corner, corner + QPoint(30, 10))
    assert ada.saved("shop").places[0].box.width > box.width
    ada.press("Ctrl+Z", "Ctrl+Z")
    assert ada.saved("shop") == first
    ada.press("Ctrl+Shift+Z")
    assert ada.saved("shop") == moved


def test_undo_goes_back_to_the_document_that_it_changes(ada):
    ada.click("Corner")
    ada.press("D", "Ctrl+Z")
    assert (ada.label_editor.document.name, ada.saved("shop")) == ("r1", None)


def test_finishing_checks_labels_and_never_makes_absences(ada):
    ada.click("Corner")
    ada.press("Ctrl+Return")
    assert ada.saved("shop").checked and ada.saved("date") is None
    assert (ada.label_editor.document.name, ada.label_editor.slot.name) == ("r1", "date")


def test_clicking_a_box_selects_its_field(ada):
    ada.click("Corner")
    ada.click("Corner")
    assert (ada.label_editor.slot.name, ada.saved("date")) == ("shop", None)


def test_the_first_edit_asks_who_is_labelling(ada):
    ada.window.preferences.name = ""

    def answer(dialog):
        QTest.keyClicks(dialog.focusWidget(), "Grace")
        click(dialog, "OK")

    with answering(answer):
        ada.press("N")
    assert ada.saved("shop").checks[0].by == "Grace"


def test_a_label_changed_elsewhere_is_not_overwritten(ada, qtbot):
    with Project.open(ada.project.folder) as other:
        other.labels.save(ada.label_editor.document.id, {"shop": Label(value="Theirs")}, "Grace")
    ada.press("N")
    assert "Not saved" in shown(qtbot, ada.window, QMessageBox).text()
    assert ada.saved("shop").value == ada.label_editor.label.value == "Theirs"


def test_search_and_tags_narrow_the_list(ada):
    ada.press("D", "Ctrl+T")
    ada.type("faded, march")
    ada.press("Return", "A", "Ctrl+F")
    retype(ada.tab.documents.search, "faded")
    ada.press("Return")
    assert (ada.tab.documents.rows.count, ada.label_editor.document.name) == (1, "r2")
    assert ada.label_editor.document.tags == ("faded", "march")


def test_zoom_pan_and_turn_leave_places_alone(ada):
    ada.click("Corner")
    before, scale = ada.saved("shop").places, ada.view.canvas.scale
    ada.press("Ctrl+Z", "R", "Ctrl++", "Ctrl++")
    ada.wait_for_words()
    assert ada.label_editor.document.pages[0].turn == 90 and ada.view.canvas.scale > scale
    QTest.keyPress(ada.view.canvas, Qt.Key.Key_Space)
    ada.drag(QPoint(400, 300), QPoint(100, 300))
    QTest.keyRelease(ada.view.canvas, Qt.Key.Key_Space)
    assert ada.view.canvas.horizontalScrollBar().value() > 0 and ada.saved("shop") is None
    ada.press("F")
    ada.click("Corner")
    assert ada.saved("shop").places == before


def test_no_two_actions_share_a_key_and_the_sheet_lists_them(ada, qtbot):
    for title in ("Evaluate", "Label"):
        ada.window.show_tab(title)
        views = [ada.view] if title == "Evaluate" else []
        actions = {*declared_actions(ada.window), *(action for view in views for action in view.actions())}
        keys = Counter(key.toString() for action in actions for key in action.shortcuts())
        assert [key for key, count in keys.items() if count > 1] == []
    ada.press("F1")
    assert "Absent: not printed" in shown(qtbot, ada.window, KeysDialog).listed


def test_a_sideways_photo_is_read_once_turned_and_a_region_can_be_read(person, tmp_path):
    paper = Image.new("RGB", (600, 400), "white")
    ImageDraw.Draw(paper).text((60, 80), "TOTAL 42.50", "black", ImageFont.load_default(40))
    paper.rotate(90, expand=True).save(tmp_path / "photo.png")
    ada = person
    assert ada.window.open_project(make_project(tmp_path / "p", [tmp_path / "photo.png"]))
    ada.press("R", "3")
    ada.wait_for_words()
    ada.click("42.50")
    box = ada.saved("total").places[0].box
    assert ada.saved("total").value == "42.50" and box.height * 600 > box.width * 400
    ada.drag(ada.point(0.6, 0.2), ada.point(0.8, 0.6))
    ada.wait(ada.view.card.value.hasFocus)
    ada.type("X1")
    ada.press("Return")
    assert ada.saved("order").places[0].box == pytest.approx((0.6, 0.2, 0.8, 0.6), abs=0.01)


def test_a_place_on_a_page_that_is_gone_does_not_break_the_view(ada):
    place = Place(page=9, box=(0.1, 0.1, 0.2, 0.2))
    ada.project.labels.save(ada.label_editor.document.id, {"date": Label(value="2026-01-01", places=[place])}, "Grace")
    ada.window.session.refresh()
    ada.press("2", "Z")
    assert ada.label_editor.page == 2 and not ada.view.card.crop.painted
