from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from labeler.window.shell import memory
from tests.labeler.window.person import LEFT, Person, make_project, receipt_lines, write_pdf


def project(tmp_path, name="project"):
    return make_project(tmp_path / name, [write_pdf(tmp_path / f"r{n}.pdf", receipt_lines(n)) for n in (1, 2, 3)])


def test_the_next_start_has_the_same_layout_tab_filter_document_and_field(person, qtbot, tmp_path):
    person.open(folder := project(tmp_path))
    person.choose(person.tab.documents.status, "To do")
    person.press("D", "3")
    handle, before = person.tab.splitter.handle(1), person.tab.splitter.sizes()
    QTest.mousePress(handle, LEFT, pos=QPoint(1, 100))
    QTest.mouseMove(handle, QPoint(61, 100))
    QTest.mouseRelease(handle, LEFT, pos=QPoint(1, 100))
    assert (sizes := person.tab.splitter.sizes()) != before
    person.press("Ctrl+2")
    person.window.close()

    again = Person(qtbot)
    again.window.open_project(folder)
    assert again.window.workspace.current_tab == "Check by field"
    again.press("Ctrl+1")
    assert (again.label_editor.document.name, again.label_editor.slot.name) == ("r2", "total")
    assert (again.tab.documents.status.currentText(), again.tab.splitter.sizes()[0]) == ("To do", sizes[0])
    again.open(project(tmp_path, "other"))
    assert (again.label_editor.document.name, again.tab.documents.status.currentText()) == ("r1", "All")


def test_the_place_is_kept_while_the_window_is_open_so_that_a_crash_does_not_lose_it(
    person, qtbot, tmp_path, monkeypatch
):
    monkeypatch.setattr(memory, "KEEP_MS", 10)
    person.open(folder := project(tmp_path))
    person.press("D", "D")
    qtbot.wait(100)
    assert Person(qtbot).open(folder).label_editor.document.name == "r3"
