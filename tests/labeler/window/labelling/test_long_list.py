"""The document list, on more documents than it fetches at once."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from projects.project import Project
from projects.store import summaries
from projects.store.finding import BLOCK
from tests.benchmarks.support.big_project import make_project
from tests.labeler.window.person import LEFT, Person
from tests.projects.store.test_listing import INSERT

SIZE = 5 * BLOCK


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The first three are checked. The rest have no file, which the list doesn't need."""
    with make_project(tmp_path_factory.mktemp("long"), 3) as project, project.database.transaction():
        project.database.set_setting("suggestions", "off")
        for key in range(4, SIZE + 1):
            project.database.execute(INSERT, [key, f"R{key:06}", str(key), "photo", "[[600, 900]]"])
        summaries.refresh(project.database)
    return project.folder


@pytest.fixture
def ada(qtbot, folder):
    ada = Person(qtbot)
    assert ada.window.open_project(folder)
    return ada


def opened(ada):
    rows = ada.tab.documents.rows
    assert rows.describe(rows.current).startswith(ada.label_editor.document.name)
    return ada.label_editor.document.id


def test_stepping_scrolling_and_clicking_cross_what_was_fetched(ada, folder):
    rows = ada.tab.documents.rows
    ada.press("Shift+D")
    assert (opened(ada), rows.count) == (4, SIZE)
    rows.verticalScrollBar().setValue(4 * BLOCK - 3)
    QTest.mouseClick(rows.viewport(), LEFT, pos=rows.row_rect(4 * BLOCK - 2).center())
    ada.press("D", "D")
    assert opened(ada) == 4 * BLOCK + 1
    assert ada.window.open_project(folder)
    rows = ada.tab.documents.rows
    ada.wait(lambda: rows.viewport().rect().contains(rows.row_rect(4 * BLOCK)))
    ada.press("A", "A")
    assert opened(ada) == 4 * BLOCK - 1
    ada.tab.open(SIZE)
    ada.press("Shift+D")
    assert opened(ada) == 4


def search(ada, text):
    ada.press("Ctrl+F")
    QTest.keyClicks(ada.tab.documents.search, text)
    QTest.keyClick(ada.tab.documents.search, Qt.Key.Key_Return)


def test_a_long_search_says_that_it_is_counting_and_keeps_its_length(ada, folder):
    documents = ada.tab.documents
    ada.tab.open(SIZE - 1)
    search(ada, "R00")
    assert documents.shown.text().endswith("so far…")
    ada.wait(lambda: documents.shown.text() == "5,120 documents")
    assert (opened(ada), documents.rows.current) == (SIZE - 1, SIZE - 2)
    with Project.open(folder) as other:
        other.documents.set_tags(9, ["faded"])
    ada.window.session.refresh()
    assert (documents.rows.count, documents.rows.current) == (SIZE, SIZE - 2)


def test_enter_opens_a_match_that_is_found_late(ada):
    with Project.open(ada.project.folder) as other, other.database.transaction():
        other.database.execute("UPDATE documents SET name = 'zq' WHERE id = ?", [SIZE])
    search(ada, "zq")
    ada.window.session.refresh()  # the list is filled again while it searches
    ada.wait(lambda: ada.tab.documents.shown.text() == "1 document")
    assert opened(ada) == SIZE
