from decimal import Decimal
from random import Random

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from labeler.demo import capture
from labeler.demo.catalogue import PLANS
from labeler.demo.generator import make_receipt
from schema.documents import DOCUMENT_TYPES
from schema.geometry import Box
from schema.labels import Truth
from schema.schema_file import load_schema
from tests.values import same

SCHEMA = load_schema("receipt").but(date_order="MDY")


@pytest.fixture(scope="module")
def receipts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("receipts")
    return {plan.name: make_receipt(number, folder) for number, plan in enumerate(PLANS)}


def labels_of(receipt):
    truth = Truth.model_validate(receipt.truth)
    yield from ((SCHEMA.field(name), label) for name, label in truth.fields.items())
    for row in truth.tables["items"].rows:
        yield from ((SCHEMA.table("items").column(name), cell) for name, cell in row.cells.items())


def test_each_type_is_there_and_has_a_text_layer_only_where_it_should(receipts):
    assert {receipt.type for receipt in receipts.values()} == set(DOCUMENT_TYPES)
    for receipt in receipts.values():
        with pymupdf.open(receipt.file) as document:
            layers = {bool(page.get_text().strip()) for page in document}
        assert layers == {"digital_pdf": {True}, "mixed_pdf": {True, False}}.get(receipt.type, {False})


def test_truth_fits_the_receipt_schema_and_printed_text_means_the_value(receipts):
    for receipt in receipts.values():
        assert list(Truth.model_validate(receipt.truth).entries) == SCHEMA.names
        for field, label in labels_of(receipt):
            if label.state == "absent":
                assert label.reason in field.absent
                continue
            assert label.places
            if label.state == "found":
                assert same(SCHEMA, field, label.printed, label.value), (receipt.file.name, label)


def test_sums_add_up(receipts):
    for receipt in receipts.values():
        truth = Truth.model_validate(receipt.truth)
        subtotal, shipping, tax, total = (
            Decimal(truth.fields[name].value or 0) for name in ("subtotal", "shipping", "tax", "total")
        )
        rows = [{name: cell.value for name, cell in row.cells.items()} for row in truth.tables["items"].rows]
        assert sum(Decimal(row["line_total"]) for row in rows) == subtotal
        for row in rows:
            if "unit_price" in row:
                assert Decimal(row["quantity"]) * Decimal(row["unit_price"]) == Decimal(row["line_total"])
        if "cut-off" not in receipt.tags:
            assert subtotal + shipping + tax == total


def test_boxes_on_digital_pages_hold_their_text(receipts):
    for receipt in (each for each in receipts.values() if each.type == "digital_pdf"):
        with pymupdf.open(receipt.file) as document:
            letters = [
                [
                    ((sum(char["bbox"][::2]) / 2 / page.rect.width, (char["origin"][1] - 2) / page.rect.height), char)
                    for block in page.get_text("rawdict")["blocks"]
                    for line in block["lines"]
                    for span in line["spans"]
                    for char in span["chars"]
                ]
                for page in document
            ]
        for _, label in labels_of(receipt):
            inside = [
                "".join(char["c"] for at, char in letters[place.page - 1] if place.box.contains(*at))
                for place in label.places
                if place.printing == 0
            ]
            assert " ".join(inside) == (label.printed or "")


@given(st.sampled_from(["scan", "photo", "cut"]), st.floats(-6, 6), st.integers(20, 90), st.integers(20, 160))
def test_a_box_follows_its_ink_into_a_scan_or_photo(how, angle, x, y):
    def take(page):
        if how == "scan":
            return capture.scan(page, angle + 180 * (x % 2), Random(1))
        return capture.photo(page, angle, Random(1), 0.75 if how == "cut" else 1)

    blank = Image.new("RGB", (140, 260), "white")
    inked = blank.copy()
    inked.paste("black", (x, y, x + 30, y + 12))
    picture, move = take(inked)
    shades = zip(take(blank).picture.convert("L").tobytes(), picture.convert("L").tobytes(), strict=True)
    ink = Image.frombytes("L", picture.size, bytes(255 * (before - after > 60) for before, after in shades)).getbbox()
    box = Box.around(move((u / blank.width, v / blank.height)) for u in (x, x + 30) for v in (y, y + 12))
    assert ink == pytest.approx([edge * size for edge, size in zip(box, picture.size * 2, strict=True)], abs=1.6)


def test_the_hard_cases_say_why_a_value_is_not_simply_found(receipts):
    def fields(name):
        return Truth.model_validate(receipts[name].truth).fields

    cut = fields("little-heron-cut-off")
    assert {name for name in cut if cut[name].reason == "cut_off"} == {"tax", "total", "payment_method", "date"}
    assert fields("pennywhistle-smudged")["date"].reason == "unreadable"
    till = fields("tolliver-two-taxes")
    assert till["order_number"].reason == "not_printed"
    assert (till["tax"].state, till["currency"].state) == ("inferred", "inferred")
    assert sum(map(Decimal, till["tax"].printed.split())) == Decimal(till["tax"].value)
    french = fields("bellerive-french")
    assert (french["date"].printed, french["total"].printed) == ("9 janvier 2026", "93,82")
    assert fields("quillmoor-upside-down")["vendor"].places[0].box.top > 0.8


@pytest.mark.parametrize("number", [0, 7, 11])
def test_a_receipt_is_the_same_every_time(receipts, tmp_path, number):
    first, again = receipts[PLANS[number].name], make_receipt(number, tmp_path)
    assert again.truth == first.truth
    assert again.file.read_bytes() == first.file.read_bytes()
