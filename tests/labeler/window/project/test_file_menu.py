import json

import pymupdf
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from labeler.window.kit.forms import FormDialog, ReportDialog, report
from labeler.window.project.adding import PasswordDialog, add_paths
from labeler.window.schema_editor.dialog import SchemaEditor
from projects.adding import add_files
from projects.project import Project
from schema.labels import Label
from schema.runs import Setup
from schema.schema_file import schema_toml
from tests.labeler.window.dialog_driver import answering, choose, click, retype, shown
from tests.projects.store.sample import SCHEMA, checked

ANSWERS = '{"document": "a", "fields": {"total": "9.00"}}\n'


def pdf(path, password=None):
    path.parent.mkdir(exist_ok=True)
    with pymupdf.open() as document:
        document.new_page().insert_text((50, 80), f"Receipt {path.stem} from the corner shop\nTotal 9.00")
        document.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256 if password else 1, user_pw=password)
    return path


@pytest.fixture
def project(window, tmp_path):
    with Project.create(tmp_path / "project", SCHEMA) as made:
        add_files(made, [pdf(tmp_path / "a.pdf")])
        made.labels.save(1, {"total": checked("9.00")}, "ann")
    window.open_project(made.folder)
    return window.session.project


@pytest.fixture
def ask(qtbot, window):
    def ask(action):
        window.trigger(action)
        return shown(qtbot, window, FormDialog)

    return ask


@pytest.fixture
def finish(qtbot):
    def finish(dialog, verb):
        with qtbot.waitSignal(dialog.accepted, timeout=60_000):
            click(dialog, verb)

    return finish


def test_dropped_files_make_a_project_and_refused_ones_are_named(qtbot, window, tmp_path):
    pdf(tmp_path / "scans" / "a.pdf")
    (tmp_path / "scans" / "empty.pdf").touch()
    add_paths(window, [tmp_path / "scans"])
    dialog = shown(qtbot, window, FormDialog)
    assert "Total" in dialog.schema.preview.text()
    retype(dialog.location.line, tmp_path)
    qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
    assert "empty.pdf: " in shown(qtbot, window, ReportDialog).details.toPlainText()
    assert [document.name for document in window.session.project.documents] == ["a"]


def test_a_new_project_takes_a_folder_of_json_schemas_and_shows_the_notes(window, ask, tmp_path):
    (tmp_path / "travel").mkdir()
    (tmp_path / "travel" / "hotel.json").write_text('{"properties": {"nights": {"type": "integer"}}}')
    (tmp_path / "travel" / "train.json").write_text('{"properties": {"seat": {"type": "string"}, "<b>": false}}')
    dialog = ask("new_project")
    assert not dialog.schema.notes.isVisible()
    retype(dialog.location.line, tmp_path)
    choose(dialog.schema.names, "From a JSON Schema or TOML file")
    retype(dialog.schema.file.line, tmp_path / "travel")
    assert "2 classes: Hotel, Train" in dialog.schema.preview.text()
    assert dialog.schema.notes.isVisible()
    assert dialog.schema.notes.toPlainText() == "Left out, as it can hold no value: train.<b>."
    click(dialog, "Create")
    assert window.session.project.schema.classes == ("hotel", "train")


def test_a_refused_new_project_keeps_its_dialog_and_a_blank_one_opens_the_editor(qtbot, window, ask, tmp_path):
    Project.create(tmp_path / "taken", SCHEMA).close()
    dialog = ask("new_project")
    retype(dialog.location.line, tmp_path)
    for name, words in (("a/b", "Try a_b"), ("nul", "Try _nul"), ("taken", "already holds")):
        retype(dialog.name, name)
        click(dialog, "Create")
        assert words in dialog.message.text()
    retype(dialog.name, "mine")
    choose(dialog.schema.names, "My own fields…")
    pdf(tmp_path / "scans" / "a.pdf")
    (tmp_path / "scans" / "empty.pdf").touch()
    retype(dialog.documents.line, tmp_path / "scans")
    click(dialog, "Create")
    editor = shown(qtbot, window, SchemaEditor)
    assert (editor.draft.saved.names, editor.draft.saved.name, window.session.project.name) == ([], "mine", "mine")
    assert not window.session.jobs and not window.findChildren(ReportDialog)
    click(editor, "Add field")
    click(editor, "Save")
    assert "empty.pdf" in shown(qtbot, window, ReportDialog).details.toPlainText()
    assert len(window.session.project.schema.names) == len(window.session.project.documents.ids()) == 1


def test_a_dropped_project_opens(window, tmp_path):
    Project.create(tmp_path / "other", SCHEMA).close()
    add_paths(window, [tmp_path / "other"])
    assert window.session.project.name == "other"


def test_locked_files_ask_for_their_passwords(qtbot, window, project, finish, tmp_path, monkeypatch):
    paths = [str(pdf(tmp_path / f"{name}.pdf", name * 3)) for name in "xy"]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (paths, ""))
    window.trigger("add_files")
    for password, note in (("wrong", ""), ("xxx", "That password doesn't open it.")):
        dialog = shown(qtbot, window, PasswordDialog)
        assert dialog.message.text() == note
        retype(dialog.password, password)
        finish(dialog, "Unlock")
    click(shown(qtbot, window, PasswordDialog), "Cancel")
    report = shown(qtbot, window, ReportDialog)
    assert report.summary.text() == "Added 1 document. 1 file could not be added."
    assert "y.pdf" in report.details.toPlainText()
    assert project.documents.named("x").password == "xxx"


def test_an_export_imports_into_a_new_project(window, project, ask, finish, tmp_path):
    truth = project.labels.get(1)
    finish(ask("export_set"), "Export")
    window.close_project()
    dialog = ask("import_set")
    retype(dialog.source.line, tmp_path / "project-export")
    retype(dialog.folder.line, tmp_path / "copy")
    finish(dialog, "Import")
    assert window.session.project.name == "copy"
    assert window.session.project.labels.get(1) == truth


def test_an_existing_output_is_replaced_only_when_agreed(project, ask, finish, tmp_path):
    (out := tmp_path / "project-export.csv").write_text("mine")
    dialog = ask("export_set")
    choose(dialog.format, "Spreadsheet (CSV)")
    assert "places" in dialog.format.note.text()
    with answering("Cancel", "Replace"):
        click(dialog, "Export")
        assert out.read_text() == "mine"
        finish(dialog, "Export")
    assert "9.00" in out.read_text(encoding="utf-8")


def test_answers_go_in_and_out(qtbot, window, project, ask, finish, tmp_path):
    (answers := tmp_path / "theirs.jsonl").write_text("{")
    dialog = ask("import_run")
    retype(dialog.source.line, answers)
    click(dialog, "Import")
    qtbot.waitUntil(lambda: "line 1" in dialog.message.text())
    answers.write_text(ANSWERS)
    finish(dialog, "Import")
    finish(ask("export_answers"), "Export")
    assert (tmp_path / "project-theirs.jsonl").read_text() == ANSWERS
    finish(ask("export_outcomes"), "Export")
    assert (
        (tmp_path / "project-theirs-outcomes.csv").read_text().splitlines()[1].startswith("a,,total,,9.00,9.00,correct")
    )


def test_the_current_document_s_words_are_exported(project, ask, finish, tmp_path):
    finish(ask("export_words"), "Export")
    (page,) = json.loads((tmp_path / "project-a-words.json").read_text())["pages"]
    assert "9.00" in [word["text"] for word in page["words"]]


def test_files_are_scored_with_no_project(qtbot, window, ask, tmp_path):
    dialog = ask("score_files")
    choose(dialog.schema.names, "From a JSON Schema or TOML file")
    truth = "document,vendor,total,tax\na,Shop,9.00,1.00\n"
    for name, box, text in (
        ("schema.toml", dialog.schema.file, schema_toml(SCHEMA)),
        ("truth.csv", dialog.truth, truth),
        ("answers.jsonl", dialog.answers, ANSWERS),
    ):
        (tmp_path / name).write_text(text)
        retype(box.line, tmp_path / name)
    click(dialog, "Score")
    matrix = shown(qtbot, window, ReportDialog).details.toPlainText().splitlines()
    assert "1/1" in next(line for line in matrix if line.startswith("total"))


def test_folders_of_json_are_scored_and_compared_with_no_project(qtbot, window, ask, tmp_path):
    for folder, given in (("gold", {"total": 9}), ("old", {"data": {"total": 9}}), ("new", {"data": {"total": 8}})):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.json").write_text(json.dumps(given))

    def scored(box, path):
        dialog = ask("score_files")
        retype(dialog.truth.line, tmp_path / "gold")
        retype(dialog.answers.line, tmp_path / "old")
        retype(dialog.root, "data")
        retype(getattr(dialog, box).line, path)
        click(dialog, "Score")
        result = shown(qtbot, window, ReportDialog)
        text = result.details.toPlainText()
        result.close()
        return text

    assert 'a, total: wrong, read "8"' in scored("later", tmp_path / "new")
    assert scored("outcomes", tmp_path / "rows.jsonl").startswith("1 of 1 printed values correct")
    rows = map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines())
    assert [row["field"] for row in rows if row["outcome"] == "correct"] == ["total"]


def test_a_long_report_shows_its_summary_until_the_details_are_asked_for(qtbot, window):
    report(window, "Import", "Imported.", "A remark.\n" * 30)
    dialog = shown(qtbot, window, ReportDialog)
    assert not dialog.details.isVisible() and dialog.height() < 200
    click(dialog, "Show the details")
    assert dialog.details.isVisible() and dialog.height() > 200


def test_cancel_stops_a_dialog_s_work_and_keeps_it_open(qtbot, window):
    def endless(monitor):
        while True:
            monitor.report(1, 2, "Working")

    dialog, results = FormDialog(window, "Long work", "Go"), []
    dialog.open()
    dialog.work(endless, results.append)
    click(dialog, "Cancel")
    qtbot.waitUntil(lambda: dialog.message.text() == "Stopped.")
    assert dialog.isVisible()
    assert not results


def test_a_sheet_is_previewed_and_mapped_before_it_is_imported(qtbot, project, ask, finish, tmp_path):
    (sheet := tmp_path / "values.csv").write_text("file,Paid\na.pdf,7.00\nlost.pdf,1.00\n")
    dialog = ask("import_set")
    retype(dialog.source.line, sheet)
    preview = dialog.preview
    qtbot.waitUntil(lambda: "Map one" in preview.summary.text())
    click(dialog, "Import")
    assert dialog.isVisible()
    qtbot.keyClicks(preview.columns.boxes["Paid"], "total")
    qtbot.waitUntil(lambda: "1 in conflict" in preview.summary.text())
    assert "lost.pdf" in preview.remarks.toPlainText()
    assert preview.rows.item(0, 1).text() == "7.00"
    assert project.labels.get(1).fields["total"].value == "9.00"
    dialog.overwrite.click()
    finish(dialog, "Import")
    qtbot.waitUntil(lambda: project.labels.get(1).fields["total"].value == "7.00", timeout=60_000)


def test_a_sheet_that_reads_two_ways_waits_for_its_locale_column(qtbot, project, ask, finish, tmp_path):
    (sheet := tmp_path / "values.csv").write_text("file,total,Land\na.pdf,1.459,de-DE\n")
    dialog = ask("import_set")
    retype(dialog.source.line, sheet)
    preview = dialog.preview
    qtbot.waitUntil(lambda: "as 1.459 or 1459.00" in preview.summary.text())
    choose(preview.columns.boxes["Land"], "(document's locale)")
    qtbot.waitUntil(lambda: "1 in conflict" in preview.summary.text())
    dialog.overwrite.click()
    finish(dialog, "Import")
    qtbot.waitUntil(lambda: project.labels.get(1).fields["total"].value == "1459.00", timeout=60_000)
    assert project.documents.get(1).locale == "de-DE"


def test_an_export_takes_its_format_s_settings(qtbot, project, ask, finish, tmp_path):
    dialog = ask("export_set")
    choose(dialog.format, "Spreadsheet (CSV)")
    qtbot.keyClicks(dialog.options.controls["columns"], "Paid: total")
    finish(dialog, "Export")
    assert "Paid" in (tmp_path / "project-export.csv").read_text()


def test_a_csv_export_tells_of_its_apostrophes_and_its_preview_names_no_flags(qtbot, window, project, ask, finish):
    name = next(field.name for field in SCHEMA.fields if field.kind in ("text", "code"))
    project.labels.save(1, {name: checked("007"), "total": Label.absent().checked_by("ann")}, "ann")
    dialog = ask("export_set")
    choose(dialog.format, dialog.format.itemText(dialog.format.findData("csv")))
    out = dialog.out.path
    finish(dialog, "Export")
    report = shown(qtbot, window, ReportDialog)
    assert "at the start of 1 cell," in report.details.toPlainText() and "XLSX" in report.details.toPlainText()
    click(report, "Close")
    dialog = ask("import_set")
    retype(dialog.source.line, out)
    qtbot.waitUntil(dialog.preview.remarks.isVisible, timeout=60_000)
    assert "1 empty cell taken as absent." in dialog.preview.remarks.toPlainText()


def test_a_suggested_name_suits_every_system(window, project, ask):
    project.runs.start("a: b?", Setup(reader="text"), [1])
    assert ask("export_answers").out.path.name == "project-a_ b_.jsonl"


def test_an_imported_run_is_shown_and_is_the_one_offered_for_export(qtbot, window, project, ask, finish, tmp_path):
    for name in ("old", "new"):
        (tmp_path / f"{name}.jsonl").write_text(ANSWERS)
        dialog = ask("import_run")
        retype(dialog.source.line, tmp_path / f"{name}.jsonl")
        finish(dialog, "Import")
        assert window.evaluate.isVisible() and window.evaluate.run_bar.run.name == name
    window.show_run("old")
    assert ask("export_outcomes").run.currentText() == "old"
