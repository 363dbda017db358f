import subprocess
import sys

import pymupdf
import pytest

from evaluation.readers import engines
from evaluation.readers.registry import reader_named
from projects.ocr import rapid_v4
from projects.ocr.models import tesseract
from projects.pages.probe import probe
from projects.pages.source import Source
from schema.errors import Refusal
from schema.geometry import Box
from schema.runs import Setup
from schema.schema_file import built_in_schema

ROWS = (("Green tea", "4.50"), ("Lemon tart", "6.25"), ("Total", "10.75"))
NAMES = ("text", "ocr", "ocr_prepared", "ocr-v4", "tesseract")


def receipt(folder, rotation=0):
    """A source, and where its total is printed."""
    with pymupdf.open() as document:
        page = document.new_page(width=240, height=130)
        for number, (caption, amount) in enumerate(ROWS):
            page.insert_text((20, 35 + 30 * number), caption, fontsize=14)
            page.insert_text(
                (220 - pymupdf.get_text_length(amount, fontsize=14), 35 + 30 * number), amount, fontsize=14
            )
        page.set_rotation(rotation)
        document.save(path := folder / "receipt.pdf")
    total = Box(184 / 240, 84 / 130, 220 / 240, 96 / 130).turned(rotation)
    return Source(path, probe(path, None).pages, folder / "cache"), total


def installed(name):
    if how_to_get := (reader := reader_named(name)).missing():
        pytest.skip(how_to_get)
    return reader


@pytest.mark.parametrize(("name", "rotation"), [*((name, 0) for name in NAMES), ("ocr_prepared", 270)])
def test_a_local_reader_gives_fields_rows_and_text_with_their_places(tmp_path, name, rotation):
    reader, setup, schema = installed(name), Setup(reader=name), built_in_schema("receipt")
    source, total = receipt(tmp_path, rotation)
    reader.check(setup)
    assert reader.prepare(source, setup)
    reading = reader.read(source, schema, setup)

    assert reading.fields["total"].value == "10.75"
    assert reading.fields["total"].places[0].box.iou(total) > 0.4
    (page,) = reading.pages
    assert page.text.replace(" ", "").splitlines() == ["".join(row).replace(" ", "") for row in ROWS]
    assert page.boxes[-1].box.iou(total) > 0.4
    prices = [row["line_total"] for row in reading.tables["items"]]
    assert [price.value for price in prices] == ["4.50", "6.25"]
    assert prices[1].places[0].box.iou(next(word.box for word in page.boxes if word.text == "6.25")) > 0.8

    assert not reader.prepare(source, setup), "cached work is not the reader's time"
    assert reader.read(source, schema, setup) == reading
    assert all(reader.record(schema, setup)["packages"].values())


def test_a_reader_that_is_not_installed_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(engines, "find_spec", lambda name: None)
    assert "apt install tesseract-ocr" in reader_named("tesseract").missing()
    assert "[ocr-v4]" in reader_named("ocr-v4").missing()


def test_asking_what_is_installed_loads_no_engine():
    code = (
        "import sys; from evaluation.readers.registry import READERS; [each.missing() for each in READERS.values()];"
        "sys.exit(bool({'cv2', 'numpy', 'onnxruntime', 'pymupdf'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_tesseract_refuses_a_language_that_it_lacks():
    with pytest.raises(Refusal, match=r"no language zzz\. Choose from .*eng"):
        installed("tesseract").check(Setup(reader="tesseract", options={"language": "eng+zzz"}))


def test_other_tesseract_settings_read_afresh(tmp_path):
    reader, (source, _) = installed("tesseract"), receipt(tmp_path)
    reader.read(source, built_in_schema("receipt"), Setup(reader="tesseract"))
    assert reader.prepare(source, Setup(reader="tesseract", options={"psm": 6}))


def test_tesseract_words_keep_their_quotes_and_lines():
    rows = [
        "4 1 1 1 1 0 0 0 9 9 -1 ",
        '5 1 1 1 1 1 10 20 30 10 96.5 "12',
        "5 1 1 1 1 2 0 0 5 5 95 ",
        "5 1 2 1 1 1 0 0 5 5 9 é\r",
    ]
    first, second = tesseract.words_of("\n".join(row.replace(" ", "\t") for row in rows), (100, 100))
    assert first == ('"12', Box(0.1, 0.2, 0.4, 0.3), 0, 0.965)
    assert (second.text, second.line) == ("é", 1)


def test_v4_characters_join_into_words():
    boxes = [[[x, 0], [x + 10, 0], [x + 10, 10], [x, 10]] for x in range(0, 40, 10)]
    words = rapid_v4.words_of([[boxes[0], "ab c", 0.9, boxes, list("ab c"), []]], (100, 10))
    assert [word[:2] for word in words] == [("ab", Box(0, 0, 0.2, 1)), ("c", Box(0.3, 0, 0.4, 1))]
