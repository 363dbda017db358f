"""Thumbnails, finding text, right clicks, and captions in the crop."""

import pymupdf
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtTest import QTest

from labeler.window.session import words as session_words
from schema.geometry import Box
from schema.page.at_place import caption_boxes
from schema.words import PageWords, Word
from tests.labeler.window.person import LEFT, PLAIN, make_project, receipt_lines, write_pdf

RIGHT = Qt.MouseButton.RightButton


def long_pdf(path, count):
    pages = [[f"Sheet {number}", "Nothing here"] for number in range(1, count + 1)]
    pages[1] = ["Café order A17", "Paid 9.00"]
    pages[-1] = ["CAFE total 9,00", "Points 900", "cafe"]
    return write_pdf(path, *pages)


@pytest.fixture
def ada(person, tmp_path):
    files = [long_pdf(tmp_path / "a.pdf", 30), write_pdf(tmp_path / "b.pdf", receipt_lines(1))]
    return person.open(make_project(tmp_path / "project", files))


def find(ada, text):
    ada.press("Ctrl+Shift+F")
    ada.type(text)
    finder = ada.view.pages.finder
    ada.wait(lambda: not (finder.is_searching or finder.unread))
    return count(ada)


def count(ada):
    return ada.view.pages.find_bar.count.text()


def test_finding_walks_through_every_page_and_checks_nothing(ada):
    ada.click("Sheet")
    ada.press("1")
    assert (find(ada, "cafe"), ada.label_editor.page) == ("1 of 3", 2)
    ada.press("Return")
    assert (count(ada), ada.label_editor.page, len(ada.view.canvas.hits)) == ("2 of 3", 30, 2)
    ada.press("F3", "F3")
    assert (count(ada), ada.label_editor.page) == ("1 of 3", 2)
    ada.press("Shift+F3", "Shift+Return")
    assert count(ada) == "2 of 3" and not ada.saved("shop").checked
    assert find(ada, "9.00") == "2 of 2"
    assert find(ada, "zebra") == "Not found"
    ada.press("Esc")
    assert ada.view.canvas.hasFocus() and not ada.view.pages.find_bar.isVisible() and not ada.view.canvas.hits


def test_a_hit_is_picked_by_a_click_and_esc_on_the_page_closes_the_bar(ada):
    ada.press("4")
    find(ada, "a17")
    ada.click("A17")
    assert ada.saved("order").value == "A17" and ada.view.canvas.hits
    ada.press("Esc")
    assert not ada.view.pages.find_bar.isVisible()


def test_pages_beyond_those_that_are_read_ahead_or_kept_are_searched(person, tmp_path, monkeypatch):
    monkeypatch.setattr(session_words, "PAGES_OF_A_DOCUMENT", 2)
    monkeypatch.setattr(session_words, "PAGES_OF_WORDS", 8)
    ada = person.open(make_project(tmp_path / "project", [long_pdf(tmp_path / "a.pdf", 20)]))
    assert find(ada, "sheet") == "1 of 18" and ada.label_editor.words
    assert (find(ada, "points"), ada.label_editor.page) == ("1 of 1", 20)


def test_the_search_goes_on_in_the_next_document(ada):
    assert find(ada, "bakery") == "Not found"
    ada.press("Tab", "D")
    ada.wait(lambda: count(ada) == "1 found")


def test_thumbnails_are_drawn_when_in_view_marked_and_lead_to_their_page(ada):
    strip = ada.view.pages.strip
    ada.wait(lambda: 3 in strip.pictures)
    QTest.mouseClick(strip.viewport(), LEFT, PLAIN, strip.visualRect(strip.model().index(1, 0)).center())
    ada.wait_for_words()
    ada.click("order")
    assert (ada.label_editor.page, set(strip.ticked_pages())) == (2, {2}) and ada.view.canvas.hasFocus()
    assert strip.model().index(1, 0).data() == "Page 2, 1 value" and len(strip.pictures) < 10
    ada.press("F4")
    assert not strip.isVisible()
    ada.press("F4")
    assert strip.isVisible()
    ada.press("D")
    assert not strip.isVisible()


def test_a_right_click_asks_for_a_menu_and_a_right_drag_pans(ada):
    ada.click("Sheet")
    canvas, asked = ada.view.canvas, []
    canvas.menu_wanted.disconnect()
    canvas.menu_wanted.connect(lambda _, mark, point: asked.append(mark and mark.key.name))
    for word in ("Sheet", "Nothing"):
        QTest.mouseClick(canvas.viewport(), RIGHT, PLAIN, ada.point(*ada.word(word).box.centre))
    ada.press("Ctrl++", "Ctrl++")
    before = canvas.in_view
    QTest.mousePress(canvas.viewport(), RIGHT, PLAIN, QPoint(200, 200))
    QTest.mouseMove(canvas.viewport(), QPoint(200, 150))
    QTest.mouseRelease(canvas.viewport(), RIGHT, PLAIN, QPoint(200, 150))
    assert asked == ["shop", None] and canvas.in_view != before


def in_crop(ada, text):
    """Returns where the crop shows a word, once the folds before it are taken out."""
    framing = ada.view.card.crop.shown_framing(ada.label_editor.document)
    box = ada.word(text).box
    rect = framing.transform.mapRect(QRectF(box.left, box.top, box.width, box.height))
    for fold in framing.folds:
        assert rect.right() <= fold.at or rect.left() >= fold.at + fold.hidden
        rect.translate(-fold.hidden if rect.left() > fold.at else 0, 0)
    return rect


@pytest.mark.parametrize("caption_at", [(150, 400), (430, 400), (500, 386)])
def test_the_crop_and_the_zoom_show_the_caption_with_the_value_still_large(person, tmp_path, caption_at):
    with pymupdf.open() as pdf:
        page = pdf.new_page()
        page.insert_text(caption_at, "Payable", fontsize=10)
        page.insert_text((500, 400), "12.50", fontsize=10)
        pdf.save(tmp_path / "a.pdf")
    ada = person.open(make_project(tmp_path / "project", [tmp_path / "a.pdf"]))
    ada.press("3")
    ada.click("12.50")
    ada.press("3", "Z")
    crop, canvas = ada.view.card.crop, ada.view.canvas
    for word in ("Payable", "12.50"):
        assert QRectF(crop.rect()).contains(in_crop(ada, word)) and in_crop(ada, word).height() >= 15
        assert QRectF(canvas.viewport().rect()).contains(canvas.rect_for(ada.word(word).box))


def test_under_headings_the_caption_is_above_and_not_the_next_columns_value():
    texts = (("Date", "Payment"), ("16-April-2026", "Amex"))
    words = [
        Word(text, Box(0.1 + x / 2, 0.1 + y / 40, 0.25 + x / 2, 0.12 + y / 40), 2 * y + x)
        for y, line in enumerate(texts)
        for x, text in enumerate(line)
    ]
    assert caption_boxes(PageWords(1, tuple(words)), [words[3].box]) == [words[1].box]
