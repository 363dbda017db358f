import pytest
from PySide6.QtCore import Qt

from labeler.window.extra_fields.dialog import ExtraFieldDialog
from schema.labels import Slot
from tests.labeler.window.person import make_project
from tests.projects.structure.closing import at, write_form

FEE = "Appraisal fee · Borrower-Paid · At Closing"
AMOUNT = {"places": (at(240, 317, 277, 327),), "printed": "$405.00"}


@pytest.fixture
def dialog(person, tmp_path):
    person.open(make_project(tmp_path / "project", [write_form(tmp_path / "form.pdf")]))

    def opened(*, wait=True, **arguments):
        made = ExtraFieldDialog(person.label_editor, person.window, **arguments)
        made.open()
        if wait:
            person.wait(lambda: not made.busy)
        return made

    return opened


def enter(person, dialog):
    person.qtbot.keyClick(dialog.name, Qt.Key.Key_Return)


def test_enter_saves_a_checked_test_and_renaming_is_one_step(person, dialog):
    enter(person, dialog(**AMOUNT))
    label = person.saved(FEE)
    assert (label.value, label.test.kind, label.test.number, label.place_checked) == ("405.00", "money", 1, True)
    assert label.test.cell.box.iou(at(225, 314, 305, 330).box) > 0.9
    assert person.label_editor.slot == Slot(FEE)

    renaming = dialog(existing=FEE)
    person.qtbot.keyClicks(renaming.name, "Appraisal")
    enter(person, renaming)
    assert (person.saved(FEE), person.saved("Appraisal").test) == (None, label.test)
    person.label_editor.session.undo()
    assert (person.saved(FEE), person.saved("Appraisal")) == (label, None)


def test_what_was_typed_stays_and_a_schemas_name_is_refused(person, dialog):
    adding = dialog(wait=False, **AMOUNT)
    person.qtbot.keyClicks(adding.name, "Total")
    person.wait(lambda: not adding.busy)
    enter(person, adding)
    assert adding.isVisible()
    assert "schema" in adding.name_note.text()
    person.qtbot.keyClicks(adding.name, " fee")
    enter(person, adding)
    assert person.saved("Total fee").value == "405.00"


def test_a_name_that_arrives_just_before_enter_is_not_saved(person, dialog, monkeypatch):
    monkeypatch.setattr("labeler.window.extra_fields.dialog.GLANCE_MS", 10**7)
    adding = dialog(wait=False, **AMOUNT)
    person.wait(adding.name.count)
    enter(person, adding)
    assert adding.isVisible() and person.saved(FEE) is None


def test_a_checkbox_and_a_blank(person, dialog):
    enter(person, dialog(places=(at(115, 171),)))
    enter(person, dialog(places=(at(450, 87),)))
    ticked, blank = person.saved("Escrow? · Yes"), person.saved("Co-borrower")
    assert (ticked.value, ticked.test.kind) == ("yes", "checkbox")
    assert (blank.state, blank.test.number, blank.checked) == ("absent", 2, True)


def test_t_and_a_click_add_a_test_with_the_next_number(person, dialog):
    person.press("T")
    person.click("$405.00")
    adding = person.window.findChild(ExtraFieldDialog)
    person.wait(lambda: not adding.busy)
    enter(person, adding)
    assert person.saved(FEE).value == "405.00"
    assert person.label_editor.labels.number(Slot(FEE)) == len(person.project.schema.fields) + 1
