"""Where a page's words come from, and reading a drag afresh, by clicks and keys."""

import threading
from dataclasses import replace

import pymupdf
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from labeler.window.labelling.dialogs.words_dialog import WordsDialog
from labeler.window.session.words import Words
from schema.geometry import Box
from tests.labeler.window.dialog_driver import choose, click, shown
from tests.labeler.window.person import CTRL, LEFT, make_project, write_pdf

ALT = Qt.KeyboardModifier.AltModifier
SEEN, HIDDEN = ["Corner Bakery", "Total 19.62"], ["Corner Bakery", "Total 15.00"]


def write_scan(path, pages=1):
    """As a scanner saves it, with its own wrong reading hidden behind the picture."""
    with pymupdf.open(write_pdf(path, SEEN, fontsize=16)) as paper:
        picture = paper[0].get_pixmap(dpi=150).tobytes()
    with pymupdf.open() as pdf:
        for _ in range(pages):
            page = pdf.new_page(width=300, height=400)
            page.insert_image(page.rect, stream=picture)
            page.insert_text((30, 40), HIDDEN, fontsize=16, lineheight=1.7, render_mode=3)
        pdf.save(path)
    return path


@pytest.fixture
def ada(person, tmp_path):
    files = [write_scan(tmp_path / "a.pdf", pages=2), write_scan(tmp_path / "b.pdf")]
    files.append(write_pdf(tmp_path / "c.pdf", SEEN))
    return person.open(make_project(tmp_path / "project", files, suggestions="learned"))


def bar(ada):
    ada.wait_for_words()
    return ada.view.page_bar.words.text()


def switch(ada, choice, scope=None):
    ada.press("Shift+W")
    dialog = shown(ada.qtbot, ada.window, WordsDialog)
    QTest.keyClick(dialog.choices[choice], Qt.Key.Key_Space)
    if scope:
        choose(dialog.scope, scope)
    click(dialog, "Set")
    ada.return_to_window()
    ada.wait_for_words()


def choices(ada):
    return [[page.words_from for page in document.pages] for document in ada.project.documents]


def suggestion(ada):
    ada.wait(lambda: not ada.label_editor.awaits_suggestions)
    return ada.label_editor.shown.value


def test_a_scan_is_read_by_ocr_and_a_digital_page_is_not(ada):
    ada.press("3")
    assert (bar(ada), suggestion(ada)) == ("Text read from the picture", "19.62")
    assert "The page is a scan" in ada.view.page_bar.words.toolTip()
    ada.press("D", "D")
    assert bar(ada) == "Text from the PDF"


def test_switching_a_page_changes_its_words_and_suggestions_and_no_label(ada):
    ada.click("Corner", CTRL)
    before = ada.saved("shop")
    ada.press("3")
    assert suggestion(ada) == "19.62"
    switch(ada, "text", "For page 1 only")
    assert choices(ada) == [["text", ""], [""], [""]]
    assert suggestion(ada) == "19.62"  # the later page still says so, and the view follows it there
    ada.press("PgUp")
    assert bar(ada) == "⚠ The PDF's hidden text, which may differ from the page"
    assert ada.word("15.00") and ada.saved("shop") == before
    switch(ada, "text")
    assert suggestion(ada) == "15.00"
    switch(ada, "")
    assert (bar(ada), suggestion(ada)) == ("Text read from the picture", "19.62")


def test_a_click_on_the_bar_switches_the_selected_documents(ada):
    rows = ada.tab.documents.rows
    QTest.mouseClick(rows.viewport(), LEFT, CTRL, rows.row_rect(2).center())
    QTest.mouseClick(ada.view.page_bar.words, LEFT)
    dialog = shown(ada.qtbot, ada.window, WordsDialog)
    assert dialog.scope.currentText() == "For the 2 selected documents"
    ada.press("Down", "Return")
    ada.return_to_window()
    assert choices(ada) == [["ocr", "ocr"], [""], ["ocr"]]
    ada.press("D", "D")
    assert bar(ada) == "Text read from the picture, as chosen"


@pytest.mark.parametrize("way", ["alt", "key and drag", "key and click"])
def test_a_value_is_read_afresh_whatever_the_words_say(ada, way):
    switch(ada, "text")
    ada.press("3")
    if way == "alt":
        ada.drag_over("15.00", "15.00", ALT)
    else:
        ada.press("Shift+O")
        ada.drag_over("15.00", "15.00") if way == "key and drag" else ada.click("15.00")
    ada.wait(lambda: ada.saved("total"))
    label = ada.saved("total")
    assert (label.value, label.checks, ada.label_editor.mode) == ("19.62", (), "pick")


@pytest.fixture
def held_back(monkeypatch):
    """Keeps the words from the window until it is set."""
    released, arrived = threading.Event(), Words._arrived

    def late(words, key, future):
        if released.is_set():
            arrived(words, key, future)
        else:
            words._relay.later(lambda: late(words, key, future))

    monkeypatch.setattr(Words, "_arrived", late)
    monkeypatch.setattr("labeler.window.session.words.cached_words", lambda *_: None)
    return released


@pytest.mark.parametrize(("keys", "total"), [((), "19.62"), (("4",), None), (("E", "7"), None)])
def test_a_click_before_the_words_is_taken_when_they_come_unless_one_has_moved_on(
    person, held_back, tmp_path, keys, total
):
    assert person.window.open_project(make_project(tmp_path / "project", [write_scan(tmp_path / "a.pdf")]))
    person.wait(lambda: person.view.canvas.painted)
    person.press("3")
    person.click_at(person.point(0.3, 0.155))
    person.press(*keys)
    assert person.saved("total") is None
    held_back.set()
    person.wait_for_words()
    assert (person.saved("total") and person.saved("total").value, person.saved("order")) == (total, None)


def test_unread_writing_is_named_in_the_bar_and_by_a_click(person, tmp_path, monkeypatch):
    line, notice, keep = Box(0.1, 0.5, 0.9, 0.6), "1 line is in <b>Thai</b>. Install its pack.", Words._keep
    monkeypatch.setattr(
        Words, "_keep", lambda words, key, page: keep(words, key, replace(page, unread=(line,), notice=notice))
    )
    ada = person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", SEEN)]))
    assert ada.view.page_bar.notice.text() == f"⚠ {notice}" and ada.view.page_bar.scripts.isVisible()
    ada.click_at(ada.point(*line.centre))
    assert notice in ada.window.statusBar().line.text() and ada.saved("shop") is None
