import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageOps

from evaluation.readers.from_words import page_text
from projects.ocr import other_scripts
from projects.ocr.lines import Character, LineReading
from projects.ocr.models import rapid, tesseract
from projects.ocr.models.download import download
from projects.ocr.models.scripts import UNKNOWN, scripts, writing_of
from projects.ocr.other_scripts import with_modern_accents
from projects.ocr.reading import read_picture
from projects.ocr.recogniser import PublishedRecogniser
from projects.ocr.spotter import OWN, spotter
from projects.pages.ocr_words import cached_ocr_words, ocr_words, region_words
from projects.pages.prepared import prepared_words
from projects.pages.probe import probe
from projects.pages.source import Source
from projects.pages.words import page_words
from projects.system.progress import Monitor
from projects.system.workers import Workers
from schema.geometry import Box
from tests.projects.ocr.script_pages import drawn_or_skip, receipt

SAMPLES = {
    "ru": ("Cyrillic", "rus", "Магазин Итого", "Спасибо за покупку"),
    "el": ("Greek", "ell", "Σύνολο αγορών", "Καλή σας μέρα"),
    "vi": ("Vietnamese", "vie", "Tổng cộng tiền mặt", "Cảm hẹn gặp lại"),
    "ar": ("Arabic", "ara", "المجموع الكلي", "فاتورة ضريبية"),
    "he": ("Hebrew", "heb", "סכום לתשלום", "חשבונית מס קבלה"),
    "th": ("Thai", "tha", "รวมทั้งหมด", "จำนวนเงิน"),
    "hi": ("Devanagari", "hin", "कुल राशि", "आपका धन्यवाद"),
    "ko": ("Hangul", "kor", "합계 금액", "감사합니다"),
}
CODES = ["1,234.50", "INV-2041"]


def sample(language):
    _, _, first, second = SAMPLES[language]
    return drawn_or_skip([[first, CODES[0]], [second], [CODES[1]]], language)


def words_in(language):
    return sorted(" ".join([*SAMPLES[language][2:], *CODES]).split())


def texts(page):
    return sorted(word.text for word in page.words)


@pytest.fixture
def saved(tmp_path):
    def source(image, locale=None):
        image.save(path := tmp_path / "page.png")
        return Source(path, probe(path, None).pages, tmp_path / "cache", locale=locale)

    return source


def test_the_spotter_knows_every_script_that_is_listed():
    assert spotter().kinds == [*OWN, *scripts(), UNKNOWN]


@pytest.mark.parametrize("language", SAMPLES)
def test_a_script_that_nothing_reads_is_left_out_and_named(language, only_packs):
    script, pack, *_ = SAMPLES[language]
    image = sample(language)
    page = read_picture(image)
    assert texts(page) == CODES
    assert f"in {script} is left unread" in page.notice and f"tesseract-ocr-{pack}" in page.notice
    assert not page.recogniser
    left = np.asarray(image.convert("L")) < 128
    for box in (*page.unread, *(word.box for word in page.words)):
        x0, y0, x1, y1 = (np.array(box) * (image.size * 2)).round().astype(int)
        left[max(0, y0 - 6) : y1 + 6, max(0, x0 - 3) : x1 + 3] = False
    assert not left.any(), "all ink is either in a word or said to be unread"


@pytest.mark.parametrize("language", SAMPLES)
@pytest.mark.parametrize("locale", ["none", "right", "wrong"])
def test_a_language_pack_reads_its_script(language, locale, only_packs):
    only_packs(pack := SAMPLES[language][1])
    tag = {"none": None, "right": language, "wrong": "ka-GE"}[locale]
    page = read_picture(sample(language), writing_of(tag))
    assert texts(page) == words_in(language)
    assert (page.recogniser, page.notice, page.unread) == (f"Tesseract {pack}", "", ())


def test_words_from_right_to_left_have_their_own_boxes(only_packs):
    only_packs("heb")
    places = {word.text: word.box for word in read_picture(sample("he")).words}
    assert places["1,234.50"].right < places["לתשלום"].left < places["לתשלום"].right < places["סכום"].left
    assert places["לתשלום"].width > places["סכום"].width


def test_a_row_from_right_to_left_is_transcribed_in_its_own_order(only_packs):
    only_packs("heb")
    assert page_text(read_picture(sample("he"))).text.splitlines()[:2] == ["סכום לתשלום 1,234.50", "חשבונית מס קבלה"]


def test_light_letters_on_dark_are_read(only_packs):
    only_packs("rus")
    assert texts(read_picture(ImageOps.invert(sample("ru")))) == words_in("ru")


def test_a_word_that_looks_latin_goes_with_its_page(only_packs):
    only_packs("rus")
    russian = drawn_or_skip([["Спасибо за покупку"], ["КАССА"], ["VISA"]], "ru")
    assert texts(read_picture(russian)) == sorted(["Спасибо", "за", "покупку", "КАССА", "VISA"])
    english = drawn_or_skip([["Thank you for shopping with us"], ["TAX"], ["Магазин"]], "ru")
    assert {"TAX", "Магазин"} <= set(texts(read_picture(english)))


def test_units_beside_an_amount_leave_it_whole(only_packs):
    only_packs("rus")
    rows = [["Скидка покупателю -12,50"], ["Молоко 2 x 150,00 руб"], ["Сдача:0.00"]]
    assert {"-12,50", "2", "150,00", "руб", "0.00"} <= set(texts(read_picture(drawn_or_skip(rows, "ru"))))


def test_arabic_digits_never_become_other_digits(only_packs):
    only_packs("ara")
    page = read_picture(drawn_or_skip([["المجموع الكلي", "١٢٣٤٫٥٠"], ["٢٠٢٤/٠٣/١٥"]], "ar"))
    assert set(texts(page)) <= {"المجموع", "الكلي", "١٢٣٤٫٥٠", "٢٠٢٤/٠٣/١٥"}
    assert len(page.words) == 4 or (page.unread and page.notice)


def test_old_greek_accents_become_the_modern_one():
    assert with_modern_accents("πληρωμἠς ὰ ῶ Ἀ ῥ ϊ é") == "πληρωμής ά ώ Ά ρ ϊ é"


def test_a_script_with_no_recogniser_is_left_out():
    page = read_picture(drawn_or_skip([["ދިވެހިރާއްޖެ ޖުމްލަ", "45.00"], ["ޝުކުރިއްޔާ ފައިސާ"]], "dv"))
    assert texts(page) == ["45.00"]
    assert page.unread and page.notice
    page = read_picture(drawn_or_skip([["ⵜⴰⵎⴰⵣⵉⵖⵜ ⵍⵎⵖⵔⵉⴱ", "45.00"]], "zgh"))
    assert texts(page) == ["45.00"]
    assert "no recogniser" in page.notice


@pytest.mark.parametrize(("language", "tag"), [("de", None), ("pl", None), ("tr", "ru"), ("ja", None), ("zh", "he")])
def test_what_the_bundled_model_reads_gets_no_notice(language, tag, only_packs):
    drawn_or_skip([["x"]], language)
    page = read_picture(receipt(language, 1, rows=6).image, writing_of(tag))
    assert len(page.words) >= 6
    assert (page.recogniser, page.notice, page.unread) == ("", "", ())


def test_the_pack_of_another_language_is_used_and_owned_up_to(only_packs):
    only_packs("rus")
    page = read_picture(sample("ru"), writing_of("uk-UA"))
    assert page.recogniser == "Tesseract rus"
    assert "tesseract-ocr-ukr" in page.notice


def test_a_damaged_pack_costs_only_its_own_words(only_packs):
    only_packs("rus")
    (Path(os.environ["TESSDATA_PREFIX"]) / "rus.traineddata").write_bytes(b"half a download")
    page = read_picture(sample("ru"))
    assert texts(page) == CODES
    assert "Tesseract failed" in page.notice and page.unread


def test_without_tesseract_the_notice_says_to_get_it(monkeypatch):
    monkeypatch.setattr(tesseract, "program", lambda: None)
    assert "install Tesseract with" in read_picture(sample("he")).notice


def test_a_downloaded_model_reads_before_a_pack(model_server, only_packs):
    """The bundled model stands in for the Greek one, as it has the capitals."""
    only_packs("ell")
    download(greek := scripts()["Greek"], Monitor())
    page = read_picture(drawn_or_skip([["ΓΕΦΥΡΑ ΔΕΛΦΩΝ", "12,50"]], "el"), writing_of("el-GR"))
    assert page.recogniser == f"RapidOCR {greek.model}"
    assert "12,50" in texts(page)
    assert any("Φ" in text for text in texts(page))


def test_an_older_generation_of_model_runs_too(printed):
    older = pytest.importorskip("rapidocr_onnxruntime")
    model = PublishedRecogniser(Path(older.__file__).parent / "models" / "ch_PP-OCRv4_rec_infer.onnx")
    corners = np.float32([[30, 26], [240, 26], [240, 72], [30, 72]])
    reading = other_scripts.read_line(model, np.asarray(printed().convert("RGB")), corners)
    assert "".join(each.text for each in reading.characters).replace(" ", "") == "Total458.78"


def test_a_model_with_another_hash_is_never_loaded(only_packs):
    rapid.models_folder().mkdir()
    shutil.copy(rapid.model_path("recogniser"), rapid.model_file(scripts()["Cyrillic"].model))
    page = read_picture(sample("ru"))
    assert (texts(page), page.recogniser) == (CODES, "")


def test_a_models_letters_are_put_in_logical_order():
    seen = "12.50" + "ريال"[::-1] + " " + "المجموع"[::-1]
    reading = LineReading([Character(text, x, 1) for x, text in enumerate(seen)], np.empty(0), np.eye(3))
    ordered = other_scripts.in_logical_order(reading).characters
    assert "".join(each.text for each in ordered).split() == ["ريال12.50", "المجموع"]
    assert [each.x for each in ordered] == list(range(len(seen)))


def test_a_latin_page_keeps_its_words_whatever_is_installed_later(saved, printed, only_packs):
    source = saved(printed())
    found = ocr_words(source, 1)
    only_packs("rus")
    assert cached_ocr_words(source, 1) == cached_ocr_words(replace(source, locale="de-DE"), 1) == found
    assert cached_ocr_words(replace(source, locale="ru-RU"), 1) is None


def test_a_worker_notices_a_new_pack_and_no_older_words_are_reused(saved, only_packs):
    source = saved(sample("ru"))
    with Workers(1) as workers:
        assert workers.submit(ocr_words, source, 1).result().notice
        assert cached_ocr_words(source, 1).unread
        only_packs("rus")
        assert cached_ocr_words(source, 1) is None
        assert texts(workers.submit(ocr_words, source, 1).result()) == words_in("ru")
    assert cached_ocr_words(source, 1).recogniser == "Tesseract rus"
    assert cached_ocr_words(replace(source, locale="uk-UA"), 1) is None


def test_a_drag_is_read_in_the_script_or_said_to_be_unread(saved, only_packs):
    source, row = saved(sample("ru")), Box(0, 0.42, 0.4, 0.64)
    unread = region_words(source, 1, row)
    assert not unread.words and "Cyrillic" in unread.notice
    assert row.contains(*unread.unread[0].centre)
    only_packs("rus")
    assert [word.text for word in region_words(source, 1, row).words] == ["Спасибо", "за", "покупку"]


def test_the_locale_settles_a_dragged_word_that_looks_latin(saved, only_packs):
    only_packs("rus")
    image, word = drawn_or_skip([["ТОВАР"]], "ru"), Box(0, 0, 0.2, 1)
    assert texts(region_words(saved(image, "ru-RU"), 1, word)) == ["ТОВАР"]
    assert texts(region_words(saved(image, "en-GB"), 1, word)) == ["TOBAP"]


@pytest.mark.parametrize("language", ["he", "th", "ru"])
@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_page_is_turned_upright_in_any_script(saved, only_packs, language, turn):
    rows = [[text] for text in SAMPLES[language][2:]]
    image = drawn_or_skip(rows, language).rotate(turn, expand=True)
    page = prepared_words(saved(image), 1)
    assert page.turn == turn
    ink = Box(*(np.array(ImageOps.invert(image).getbbox()) / (image.size * 2)))
    assert Box.union(page.unread).iou(ink) > 0.6


def test_a_picture_on_a_digital_page_gives_its_notice(tmp_path, only_packs):
    sample("ru").save(tmp_path / "pasted.png")
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((72, 72), "Invoice for the delivery of twelve boxes of tea, with thanks")
        page.insert_image((72, 200, 520, 290), filename=tmp_path / "pasted.png")
        document.save(path := tmp_path / "mixed.pdf")
    page = page_words(Source(path, probe(path, None).pages, tmp_path / "cache"), 1)
    assert {"Invoice", "1,234.50"} <= set(texts(page))
    assert page.unread and "Cyrillic" in page.notice


@pytest.mark.parametrize("has_packs", [True, False])
def test_ten_scripts_on_one_page_give_their_words_or_a_notice(shared_data, only_packs, has_packs):
    if has_packs:
        only_packs(*(pack for _, pack, *_ in SAMPLES.values()))
    page = read_picture(Image.open(shared_data.parent / "faults" / "pages" / "scripts.png"))
    text = " ".join(word.text for word in page.words)
    assert all(f"{amount},00" in text for amount in range(10, 20))
    assert "Größe Café" in text and "合計金額" in text
    others = "Σύνολο πληρωμής Магазин Итого Tổng cộng tiền mặt 합계 금액 รวมทั้งหมด المجموع الكلي סך הכל कुल राशि"
    read = [word.text for word in page.words if 0 < word.line < page.words[-1].line and ",00" not in word.text]
    assert sorted(read) == (sorted(others.split()) if has_packs else [])
    assert all((script in page.notice) != has_packs for script, *_ in SAMPLES.values())


def test_a_row_of_signs_is_no_script(only_packs):
    page = read_picture(drawn_or_skip([[">>>>>>>>> TAX INVOICE <<<<<<<<<"], ["Total", "12.00"]], "de"))
    assert not page.notice
    assert {"TAX", "12.00"} <= set(texts(page))
