"""What a person labelled stays as they left it."""

import shutil

import pytest

from labeler.window.kit.forms import FormDialog, ReportDialog
from labeler.window.labelling.dialogs.history_dialog import HistoryDialog
from projects.pages.copy_mark import document_hash
from schema.fields import FieldDef, Schema
from tests.labeler.known_faults.desk_work import exported, truthdesk
from tests.labeler.window.dialog_driver import click, retype, shown
from tests.labeler.window.person import make_project, receipt_lines, write_pdf


@pytest.fixture
def receipts(tmp_path):
    (tmp_path / "scans").mkdir()
    return [write_pdf(tmp_path / "scans" / f"r{number}.pdf", receipt_lines(number)) for number in (1, 2)]


def type_value(ada, number, text):
    ada.press(str(number), "E")
    ada.type(text)
    ada.press("Return")


def test_nothing_changes_when_the_originals_go_and_the_project_moves(person, tmp_path, receipts):
    """labelme 876, PaddleOCR 1787"""
    originals = [document_hash(file) for file in receipts]
    ada = person.open(make_project(tmp_path / "p", receipts))
    type_value(ada, 3, "19")
    before = exported(tmp_path / "p", tmp_path / "before")
    ada.press("Ctrl+W")
    receipts[0].rename(tmp_path / "scans" / "renamed.pdf")
    receipts[1].unlink()
    moved = shutil.move(tmp_path / "p", tmp_path / "Belege März #1 (50%)")

    ada.open(moved).press("D")
    ada.wait_for_words()
    type_value(ada, 3, "29")
    after = exported(moved, tmp_path / "after")
    assert after["r1"] == before["r1"]
    assert [after[name]["fields"]["total"]["value"] for name in ("r1", "r2")] == ["19.00", "29.00"]
    assert [document_hash(tmp_path / "after" / line["file"]) for line in after.values()] == originals
    assert not (tmp_path / "p").exists()


def test_45_fields_filled_quickly_are_all_kept_and_all_reached_by_keyboard(person, tmp_path):
    """OCR-Form-Tools 878"""
    values = {f"f{number}": f"v{number:02}x" for number in range(1, 46)}
    page = write_pdf(tmp_path / "form.pdf", values.values(), size=(595, 842), fontsize=7)
    ada = person.open(make_project(tmp_path / "p", [page], Schema(fields=[FieldDef(name=name) for name in values])))
    for value in values.values():
        ada.press("E")
        ada.type(value[:3])
        ada.press("Right", "Return")
    kept = exported(tmp_path / "p", tmp_path / "out")["form"]["fields"]
    assert {name: label["value"] for name, label in kept.items()} == values

    for number in (45, 37, 10, 1):
        ada.type(str(number))
        assert ada.label_editor.slot.name == f"f{number}"
    for name in values:
        assert ada.label_editor.slot.name == name
        ada.press("Tab")


def test_a_document_left_empty_stays_empty(person, tmp_path, receipts):
    """X-AnyLabeling 310"""
    ada = person.open(make_project(tmp_path / "p", receipts))
    ada.press("D")
    ada.wait_for_words()
    ada.click("Corner")
    ada.press("A")
    assert (ada.label_editor.document.name, list(ada.view.canvas.marks), ada.view.card.value.text()) == ("r1", [], "")
    ada.press("D", "A", "Ctrl+W")
    ada.open(tmp_path / "p")
    assert ada.saved("shop", "r1") is None and ada.saved("shop", "r2")


def test_history_shows_a_changed_suggestion_as_the_persons_own(person, qtbot, tmp_path, receipts):
    """OCR-Form-Tools 733"""
    ada = person.open(make_project(tmp_path / "p", receipts, suggestions="learned"))
    ada.wait(lambda: ada.label_editor.labels.suggestion(ada.label_editor.slot) and ada.view.seen.glance_is_over)
    ada.press("E", "End")
    ada.type(" Ltd")
    ada.press("Return")
    ada.wait(lambda: ada.label_editor.labels.suggestion(ada.label_editor.slot) and ada.view.seen.glance_is_over)
    ada.press("Return")
    type_value(ada, 2, "2026-04-30")
    ada.press("H")

    events = shown(qtbot, ada.window, HistoryDialog).events
    rows = map(events.topLevelItem, range(events.topLevelItemCount()))
    assert [[row.text(column) for column in (1, 2, 5, 6)] for row in rows] == [
        ["Ada", "Date", "✓ 2026-04-30", "Typed. Checked by Ada."],
        ["Ada", "Date", "✓ 2026-03-13", "Suggested by Truthdesk. Checked by Ada."],
        ["Ada", "Shop", "✓ Corner Bakery Ltd", "Typed. Checked by Ada."],
    ]
    assert ada.saved("shop").places and ada.saved("shop").source is None


def test_an_import_overwrites_no_edited_label_unasked(person, qtbot, tmp_path, receipts):
    """X-AnyLabeling 197"""
    (theirs := tmp_path / "theirs.csv").write_text("document,shop,total\nr1,Theirs,1.00\nr2,Theirs,2.00\n")
    ada = person.open(make_project(tmp_path / "p", receipts))
    ada.click("Corner")
    type_value(ada, 3, "19")
    mine = [ada.saved("shop"), ada.saved("total")]

    ada.window.trigger("import_set")
    dialog = shown(qtbot, ada.window, FormDialog)
    retype(dialog.source.line, theirs)
    click(dialog, "Import")
    assert "r1" in shown(qtbot, ada.window, ReportDialog).details.toPlainText()
    assert "r1" in truthdesk("import", tmp_path / "p", theirs, "--format", "csv", "--checked-by", "Bo").stderr
    assert [ada.saved("shop"), ada.saved("total")] == mine
    assert ada.saved("total", "r2").value == "2.00"

    truthdesk("import", tmp_path / "p", theirs, "--format", "csv", "--force")
    assert ada.saved("total").value == "1.00"
