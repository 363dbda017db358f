import random

import pymupdf
import pytest

from schema.geometry import WHOLE_PAGE
from tests.projects.pages.layer.pdfs import HEADING, blank_page, draw, holds, invoice, map_characters, seen, texts

SHUFFLED = random.Random(0).sample(range(33, 127), 94)
LIES = {
    "next": lambda code: code + 1,
    "far": lambda code: code + 29,
    "shuffled": lambda code: SHUFFLED[code - 33],
    "private": lambda code: 0xF000 + code,
    "accents": lambda code: 0x80 + code,
    "chinese": lambda code: 0x4E00 + 37 * code,
}


@pytest.mark.parametrize("lie", LIES)
def test_a_page_whose_font_lies_is_read_whole(lie):
    page = invoice()
    map_characters(page, "helv", LIES[lie])
    found = seen(page)
    assert (found.why, found.unread, found.words) == ("false_text", (WHOLE_PAGE,), ())


@pytest.mark.parametrize("lie", LIES)
def test_one_false_font_costs_only_its_own_words(lie):
    page = invoice()
    page.insert_text((200, 300), "$264.50", fontname="tibo")
    map_characters(page, "tibo", LIES[lie])
    found = seen(page)
    assert (texts(found), found.why) == (HEADING, "false_text")
    assert holds(found, 220, 296)
    assert not holds(found, 60, 106)


@pytest.mark.parametrize("swap", [{"6": "8", "8": "6"}, {"5": "\ue005"}, {".": "\ue000"}])
def test_one_false_glyph_costs_only_the_words_that_have_it(swap):
    page = invoice()
    page.insert_text((200, 300), "264.50")
    map_characters(page, "helv", lambda code: ord(swap.get(chr(code), chr(code))))
    found = seen(page)
    assert texts(found) == HEADING
    assert holds(found, 220, 296)


def embedded(text, font):
    page = blank_page()
    page.insert_font("own", fontbuffer=font.buffer)
    page.insert_text((40, 200), text, fontname="own")
    return page


def test_a_font_that_maps_to_nothing_is_false():
    page = embedded("Total due 264.50", pymupdf.Font("tiro"))
    page.parent.xref_set_key(page.get_fonts()[0][0], "ToUnicode", "null")
    assert seen(page).why == "false_text"


SCRIPTS = {
    "Итого к оплате 1 234,50 Σύνολο πληρωμής Zażółć gęślą": "tiro",
    "請求書 合計金額 株式会社 東京都港区 お支払い期限 영수증 합계": "cjk",
}


@pytest.mark.parametrize("text", SCRIPTS)
def test_other_scripts_are_true_until_they_are_shifted(text):
    font = pymupdf.Font(SCRIPTS[text])
    page = embedded(text, font)
    assert (texts(seen(page)), seen(page).unread) == (text.split(), ())
    shifted = {font.has_glyph(ord(each)): ord(each) + (300 if each > "\u4e00" else 3) for each in text if each != " "}
    map_characters(page, "own", shifted.get, shifted)
    assert seen(page).why == "false_text"


def test_bullets_and_ticks_cost_no_ocr():
    page = invoice()
    for row, symbol in enumerate("4lno8"):
        page.insert_text((40, 200 + 20 * row), symbol, fontname="zadb")
    map_characters(page, "zadb", LIES["private"])
    assert seen(page).unread == ()


def test_a_replacement_text_does_not_overrule_plain_glyphs():
    page = invoice()
    draw(page, "/Span <</ActualText (310.00)>> BDC BT /helv 11 Tf 200 200 Td (264.50) Tj ET EMC")
    assert texts(seen(page)) == [*HEADING, "264.50"]


def test_a_replacement_text_mends_a_glyph_that_stands_for_nothing():
    page = invoice()
    draw(page, "BT /helv 11 Tf 200 200 Td (264) Tj /Span <</ActualText (.)>> BDC (.) Tj EMC (50) Tj ET")
    map_characters(page, "helv", lambda code: 0xE000 if chr(code) == "." else code)
    assert (texts(seen(page)), seen(page).unread) == ([*HEADING, "264.50"], ())


@pytest.mark.parametrize("upside_down", [False, True])
def test_a_font_of_drawn_glyphs_is_judged_like_any_other(upside_down):
    page, flip = invoice(), -1 if upside_down else 1
    document = page.parent
    strokes = {
        "T": "0 7 m 6 7 l 3 7 m 3 0 l",
        "E": "6 7 m 1 7 l 1 0 l 6 0 l 1 4 m 5 4 l",
        "N": "1 0 m 1 7 l 6 0 l 6 7 l",
    }
    procedures = ""
    for letter, path in strokes.items():
        glyph = document.get_new_xref()
        document.update_object(glyph, "<<>>")
        document.update_stream(glyph, f"7 0 -1 -8 8 8 d1 1 0 0 {flip} 0 0 cm 1 w 0 J 1 j 4 M [] 0 d {path} S".encode())
        procedures += f"/{letter} {glyph} 0 R"
    font = document.get_new_xref()
    document.update_object(
        font,
        f"<</Type/Font/Subtype/Type3/FontBBox[-1 -8 8 8]/FontMatrix[.1 0 0 {flip / 10} 0 0]/CharProcs<<{procedures}>>"
        "/Encoding<</Differences[65/T/E/N]>>/FirstChar 65/LastChar 67/Widths[7 7 7]>>",
    )
    resources = int(document.xref_get_key(page.xref, "Resources")[1].split()[0])
    document.xref_set_key(resources, "Font/own", f"{font} 0 R")
    draw(page, "BT /own 12 Tf 200 200 Td (ABCA) Tj ET")
    map_characters(page, "own", lambda code: ord("TEN"[code - 65]), range(65, 68))
    assert (texts(seen(page)), seen(page).unread) == ([*HEADING, "TENT"], ())
    map_characters(page, "own", lambda code: ord("SOX"[code - 65]), range(65, 68))
    assert (texts(seen(page)), seen(page).why) == (HEADING, "false_text")
