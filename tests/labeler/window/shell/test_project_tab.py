"""The Project tab follows what is done to the project."""

import shutil

import pytest
from PySide6.QtWidgets import QPushButton

from evaluation.testsets.freezing import freeze
from labeler.window.kit.forms import FormDialog, ReportDialog
from projects.teams.merging import merge
from projects.teams.packages.splitting import split
from schema.labels import Label
from tests.labeler.window.dialog_driver import choose, click, shown
from tests.labeler.window.person import make_project, receipt_lines, write_pdf


def check(project, document_id, total):
    entries = {name: Label.absent() for name in project.schema.names} | {"total": Label(value=total)}
    project.labels.save(document_id, {name: each.checked_by("Ada") for name, each in entries.items()}, "Ada")


@pytest.fixture
def ada(person, tmp_path):
    files = [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number)) for number in range(3)]
    check(person.open(make_project(tmp_path / "p", files)).project, 1, "9.00")
    person.press("Ctrl+5")
    return person


def says(person, title, words):
    """Waits for the words on a card, and returns the card."""
    card = person.window.workspace.tab("Project").cards[title]

    def text():
        return " | ".join([card.summary.headline, *(f"{fact.what}: {fact.state}" for fact in card.summary.facts)])

    person.wait(lambda: card.summary and words in text())
    return card


def test_an_export_is_remembered_and_grows_old(ada, qtbot):
    click(says(ada, "Export", "1 checked document to export"), "Export labels…")
    dialog = shown(qtbot, ada.window, FormDialog)
    assert "1 of 3 documents" in dialog.about.text()
    choose(dialog.format, "Gold JSON")
    click(dialog, "Export")
    says(ada, "Export", "Last export: 1 document, just now | Gold JSON: p-export | Since then: No label edited")
    click(shown(qtbot, ada.window, ReportDialog), "Close")
    check(ada.project, 2, "19.00")
    click(says(ada, "Export", "Since then: 1 document edited"), "Export labels…")
    assert shown(qtbot, ada.window, FormDialog).format.currentText() == "Gold JSON"


def test_a_version_tells_of_later_edits_and_is_verified_from_its_line(ada, qtbot, tmp_path):
    freeze(ada.project.whole, tmp_path / "v1", "v1")
    says(ada, "Test sets", "v1 · 1 document: No label edited since")
    check(ada.project, 1, "8.00")
    freeze(ada.project.whole, tmp_path / "v2", "v2")
    card = says(ada, "Test sets", "v2 · 1 document: No label edited since | v1 · 1 document: 1 document edited since")
    ada.wait(lambda: len(card.findChildren(QPushButton)) == 4)
    menu = next(each for each in card.findChildren(QPushButton) if each.accessibleName() == "Use v1").menu()
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == "Verify it…").trigger()
    dialog = shown(qtbot, ada.window, FormDialog)
    assert dialog.set.currentText() == "v1"
    click(dialog, "Cancel")
    shutil.rmtree(tmp_path / "v1")
    ada.window.show_tab("Label")
    ada.window.show_tab("Project")
    says(ada, "Test sets", "v1 · 1 document: ⚠ Its folder is gone")


def test_packages_are_out_until_they_are_merged(ada, tmp_path):
    split(ada.project, tmp_path / "out", ["bo", "cy"])
    says(ada, "Team", "1 person | Ada: Has checks in 1 document | Work packages: 2 out, 0 merged | Still out: bo, cy")
    merge(ada.project.whole, [tmp_path / "out" / "bo"])
    says(ada, "Team", "1 out, 1 merged | Still out: cy")
    ada.window.open_project(tmp_path / "out" / "cy")
    ada.window.show_tab("Project")
    card = says(ada, "Team", "A work package of p")
    assert [each.text() for each in card.findChildren(QPushButton) if each.isVisible()] == [
        "Pack to send back…",
        "More",
    ]


def test_the_last_check_of_the_project_s_health_is_shown(ada):
    click(says(ada, "Backups and health", "Health: Not checked yet"), "Check the project…")
    says(ada, "Backups and health", "Health: Sound, checked just now")


def test_a_document_opened_from_another_tab_has_a_way_back(ada):
    workspace = ada.window.workspace
    ada.press("Ctrl+2", "O")
    assert workspace.current_tab == "Label"
    click(workspace.top_bar, "Back to Check by field")
    assert workspace.current_tab == "Check by field"
    ada.press("Ctrl+1")
    assert not workspace.top_bar.back.isVisible()
