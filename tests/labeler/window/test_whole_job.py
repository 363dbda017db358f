import csv

from labeler.window.kit.forms import FormDialog
from projects.suggest.learning.service import OFF
from schema.schema_file import schema_toml
from tests.labeler.window.dialog_driver import answering, choose, click, drop, retype, shown
from tests.labeler.window.evaluate.driving import click_cell
from tests.labeler.window.person import SCHEMA, receipt_lines, write_pdf


def test_from_a_folder_of_receipts_to_the_failing_field_and_an_export(person, qtbot, tmp_path):
    ada, window = person, person.window
    (receipts := tmp_path / "receipts").mkdir()
    write_pdf(receipts / "r1.pdf", receipt_lines(1))
    write_pdf(receipts / "r2.pdf", receipt_lines(2), ["After the voucher", "we charged 24.00"])
    (tmp_path / "schema.toml").write_text(schema_toml(SCHEMA))

    drop(window, receipts)
    dialog = shown(qtbot, window, FormDialog)
    retype(dialog.location.line, tmp_path)
    retype(dialog.name, "labelled")
    choose(dialog.schema.names, "From a JSON Schema or TOML file")
    retype(dialog.schema.file.line, tmp_path / "schema.toml")
    click(dialog, "Create")
    ada.wait(lambda: window.session and not window.session.jobs and ada.tab.documents.rows.count == 2)
    ada.return_to_window()
    window.session.suggester.choose_source(OFF)  # a click in a suggestion's box would select its field, and not pick

    for page, total in ((1, "Total:"), (2, "24.00")):
        ada.wait_for_words()
        ada.drag_over("Corner", "Bakery")
        ada.click("March")
        ada.press(*["PgDown"] * (page - 1))
        ada.wait_for_words()
        ada.click(total)
        ada.press("N")
        ada.wait_for_words()
        ada.press("Ctrl+Return")
    assert window.workspace.progress.text() == "2 of 2 checked"

    ada.press("Ctrl+4")
    panel = window.evaluate
    with answering("Run"):
        click(panel, "Run a reader…")
    ada.return_to_window()
    ada.wait(lambda: panel.scores and panel.scores.document_counts().scored == 2 and not window.session.jobs)
    counts = panel.scores.counts()
    assert (counts.correct, counts.wrong, counts.correct_absent) == (5, 1, 2)

    click_cell(panel.matrix, "Total", "Wrong")
    assert (ada.label_editor.document.name, ada.label_editor.slot.name, ada.label_editor.page) == ("r2", "total", 2)
    canvas = ada.view.canvas
    assert canvas.viewport().rect().contains(canvas.rect_for(ada.label_editor.label.places[0].box).toRect())
    assert (ada.label_editor.label.value, panel.case.answer.value) == ("24.00", "29.00")

    ada.press("E")
    ada.type("29")
    ada.press("Return")
    assert (panel.scores.counts().wrong, panel.scores.document_counts().complete) == (0, 2)

    window.trigger("export_set")
    dialog = shown(qtbot, window, FormDialog)
    choose(dialog.format, "Spreadsheet (CSV)")
    with qtbot.waitSignal(dialog.accepted, timeout=60_000):
        click(dialog, "Export")
    with (tmp_path / "labelled-export.csv").open(encoding="utf-8-sig") as exported:
        rows = [(row["shop"], row["date"], row["total"], row["order"]) for row in csv.DictReader(exported)]
    assert rows == [("Corner Bakery", "2026-03-13", "19.00", ""), ("Corner Bakery", "2026-03-14", "29.00", "")]
