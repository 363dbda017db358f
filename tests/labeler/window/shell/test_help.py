"""The manual in the window."""

import re

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from labeler.window.help.pages import read_pages
from labeler.window.help.viewer import ManualViewer
from resources import manual_folder
from tests.labeler.window.person import LEFT, make_project

FILLER = "Some words.\n\n" * 80


@pytest.fixture
def viewer(person, qtbot, tmp_path):
    (tmp_path / "README.md").write_text("# Manual\n\n- [Zebra](zebra.md): go [far down](ant.md#its-ctrls-key-1)\n")
    (tmp_path / "zebra.md").write_text(
        "# Zebra\n\n![Wide](wide.png)\n\n| Key | Does |\n|---|---|\n| `<b>` | Stripes |\n"
    )
    (tmp_path / "ant.md").write_text(
        f"# Ant\n\n## Its `Ctrl+S` key\n\n{FILLER}## Its `Ctrl+S` key\n\nHill.\n\n{FILLER}"
    )
    QImage(4000, 100, QImage.Format.Format_RGB32).save(str(tmp_path / "wide.png"))
    qtbot.addWidget(viewer := ManualViewer(tmp_path))
    viewer.show()
    viewer.activateWindow()
    person.wait(viewer.isActiveWindow)
    viewer.open_page()
    return viewer


def top_lines(page):
    cursor = page.cursorForPosition(QPoint(30, 8))
    return page.toPlainText()[cursor.block().position() :].splitlines()[:2]


def test_a_link_leads_to_its_heading_and_back(viewer):
    assert [viewer.contents.topLevelItem(index).text(0) for index in range(3)] == ["Manual", "Zebra", "Ant"]
    page = viewer.page
    QTest.mouseClick(page.viewport(), LEFT, pos=page.cursorRect(page.document().find("far d")).center())
    assert top_lines(page) == ["Its Ctrl+S key", "Hill."]
    viewer.open_page("zebra")
    QTest.mouseClick(viewer.back, LEFT)
    assert top_lines(page) == ["Its Ctrl+S key", "Hill."]
    QTest.mouseClick(viewer.back, LEFT)
    assert page.path.name == "README.md" and not viewer.back.isEnabled()


def test_a_search_finds_a_table_s_words_on_a_page_whose_picture_fits(viewer, person):
    viewer.search.setFocus()
    person.type("stripes")
    person.press("Return")
    page = viewer.page
    assert viewer.isVisible() and page.path.name == "zebra.md" and "<b>" in page.toPlainText()
    assert [each.cursor.selectedText() for each in page.extraSelections()] == ["Stripes"]
    assert "picture:" in page.toHtml() and not page.horizontalScrollBar().maximum()
    person.type(" nowhere")
    assert "Nothing found" in viewer.note.text()


def test_each_entry_of_the_help_menu_opens_its_page(person, tmp_path):
    person.window.open_project(make_project(tmp_path / "p", []))
    person.window.show_tab("Review")
    pages = {
        "manual": "review",
        "labelling_tutorial": "first-hour-labelling",
        "evaluating_tutorial": "first-hour-evaluating",
        "glossary": "glossary",
    }
    for action, name in pages.items():
        person.window.trigger(action)
        assert person.window.manual.isVisible() and person.window.manual.page.path.stem == name
    person.window.close()
    assert not person.window.manual.isVisible()


def test_every_anchor_that_the_manual_links_to_is_one_that_the_viewer_knows():
    pages = read_pages(manual_folder())
    anchors = {page.path.name: {section.anchor for section in page.sections} for page in pages}
    for page in pages:
        for name, anchor in re.findall(r"\]\(([\w-]+\.md)?#([^)]+)\)", page.path.read_text("utf-8")):
            assert anchor in anchors[name or page.path.name], page.path
