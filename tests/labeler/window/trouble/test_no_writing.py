"""A project that can't be written to, as the person at the window meets it."""

from projects.store.database import files
from tests.labeler.window.trouble.looking import enter, listed, message


def test_a_read_only_project_says_so_and_no_edit_looks_saved(person, folder, monkeypatch):
    monkeypatch.setattr(files, "may_write", lambda path: False)  # root may write whatever the permissions
    ada = person.open(folder)
    assert "read-only" in ada.window.windowTitle()
    enter(ada, 3, "7.00")
    assert "Not saved" in message(ada) and "7.00" not in listed(ada, 3)
    ada.press("Esc", "1")
    ada.click("Corner")
    assert "read-only" in message(ada) and "Corner" not in listed(ada, 1)
    assert ada.window.workspace.progress.text() == "0 of 2 checked"


def test_on_a_full_disk_the_text_waits_until_there_is_room(person, folder):
    ada = person.open(folder)
    database, text = ada.project.database, "Corner Bakery " * 600
    database.execute("PRAGMA max_page_count = 1")  # as large as it is now
    ada.press("1", "E")
    ada.view.card.value.insertPlainText(text)
    ada.press("Shift+Return")
    said = message(ada)
    assert "Not saved" in said and "full" in said
    assert "Corner" not in listed(ada, 1) and ada.saved("shop") is None
    database.execute("PRAGMA max_page_count = 1000000")
    ada.press("Shift+Return")
    assert ada.saved("shop").value == text.strip()
