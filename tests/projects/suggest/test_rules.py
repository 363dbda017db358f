import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projects.suggest.rules import candidates, read_fields
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.locale.localising import for_document
from schema.schema_file import load_schema
from schema.words import PageWords, Word

RECEIPT, INVOICE = load_schema("receipt"), load_schema("invoice")
TILL = """\
       Welcome
       Harbour Books Ltd
       12 Quay Street
       Dover CT16 1AA
       Tel 01304 555 0100
Trans No: 884213
23/09/2026 14:02
Atlas             20.00
Subtotal          20.00
GST 5%             1.00
PST 7%             1.40
Total items           1
TOTAL            £22.40
CASH              30.00
Change             7.60"""


def page(text):
    """Words where a typewriter would put them."""
    words = [
        Word(word[0], Box(word.start() / 100, row / 40, word.end() / 100, row / 40 + 0.015), row)
        for row, line in enumerate(text.splitlines())
        for word in re.finditer(r"\S+", line)
    ]
    return PageWords(1, tuple(words), source="ocr")


def values(text, schema=RECEIPT):
    pages = [page(text)]
    return {name: answer.value for name, answer in read_fields(for_document(schema, pages), pages).fields.items()}


def test_a_till_receipt():
    assert values(TILL) == {
        "vendor": "Harbour Books Ltd",
        "order_number": None,
        "date": "2026-09-23",
        "currency": "GBP",
        "subtotal": "20.00",
        "shipping": None,
        "tax": "2.40",
        "total": "22.40",
        "payment_method": "Cash",
    }


def test_an_address_ends_before_the_phone_number():
    assert values(TILL, load_schema("sroie"))["address"] == "12 Quay Street Dover CT16 1AA"


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("T0TAL   9.00", "total", "9.00"),
        ("GRANDTOTAL:9.00", "total", "9.00"),
        ("Sous-total   8,00\nTVA 20%   1,60\nTotal TTC   9,60 €", "total", "9.60"),
        ("Sub Total   8.00", "total", None),
        ("Total savings   8.00", "total", None),
        ("Hotel   8.00", "total", None),
        ("Total   9.02\nRounding   -0.02\nTotal   9.00", "total", "9.00"),
        ("VAT 20%   2.00   10.00", "tax", "2.00"),
        ("Invoice no       Due date\nA-1001           2026-10-30", "invoice_number", "A-1001"),
        ("Invoice no       Due date\nA-1001           2026-10-30", "date", None),
        ("Order date: 2026-10-30", "order_number", None),
        ("Thanks for your order\nTransaction 55123", "order_number", None),
        ("Order #AB-1234", "order_number", "AB-1234"),
        ("Date: 03/04/2026", "date", "03/04/2026"),
        ("Date: 03/04/2026\nReturn by 04/18/2026", "date", "2026-03-04"),
        ("Date: Fri 03/04/2026", "date", "2026-04-03"),
        ("Total   $9.00", "currency", None),
        ("Bill to\nAcme Corp\n1 High Street", "customer", "Acme Corp"),
        ("Bill to\nAcme Corp\n1 High Street", "vendor", None),
    ],
)
def test_a_value_or_none(text, field, expected):
    assert values(text, INVOICE)[field] == expected


def test_fields_without_captions_go_by_their_names():
    boxes = [FieldDef(name=name, kind="checkbox") for name in ("married", "single", "insured", "retired")]
    schema = Schema(fields=(FieldDef(name="patient_name"), *boxes))
    found = values("Patient name: Ana Ruiz\n☐ Married ☒ Single\nInsured ☐ Yes ☒ No", schema)
    assert found == {"patient_name": "Ana Ruiz", "married": "no", "single": "yes", "insured": "no", "retired": None}


def test_a_tie_gives_a_reason_and_both_candidates():
    pages = [page("Order no: 1111\nOrder no: 2222")]
    answer = read_fields(RECEIPT, pages).fields["order_number"]
    assert answer.value is None
    assert "2222" in answer.reason
    assert [each.value.text for each in candidates(RECEIPT, RECEIPT.field("order_number"), pages)] == ["1111", "2222"]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_the_place_is_on_the_value_however_the_page_lies(turn):
    upright = page("Total   9.00")
    words = tuple(word._replace(box=word.box.turned(-turn)) for word in upright.words)
    (place,) = read_fields(RECEIPT, [replace(upright, words=words, turn=turn)]).fields["total"].places
    assert place.box.iou(words[1].box) > 0.99


@given(st.lists(st.sampled_from([*TILL.split(), "\n", "\n", "    ", ":", "Order", "Sold by", "☒", "合計", "שלום"])))
def test_every_answer_has_a_place_or_a_reason(words):
    for answer in read_fields(RECEIPT, [page(" ".join(words))]).fields.values():
        assert (answer.places and 0 <= answer.confidence <= 1) if answer.value else answer.reason


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Clerk      : Ana Ruiz\nWaiter     : Bo", "Ana Ruiz"),
        ("Clerk     Ana\nTable", "Ana"),
        ("Clerk     123\nSeats     4", "123"),
        ("Clerk     Table\nAna       12", "Ana"),
        ("Clerk                         Thank you\nAna", "Ana"),
    ],
)
def test_a_column_of_captions_is_told_from_a_row_of_them(text, expected):
    assert values(text, Schema(fields=(FieldDef(name="clerk"),))) == {"clerk": expected}


@pytest.mark.parametrize(
    ("line", "total"),
    [
        ("Total due        - 76,20 €", "-76.20"),
        ("Total due        - $76.20", "-76.20"),
        ("Total due - 76.20", "76.20"),
        ("Total due     -     76.20", "76.20"),
        ("Total due     2     500,00", "500.00"),
        ("Total due     KWD     12.500", "12.50"),
    ],
)
def test_a_columns_gap_tells_what_belongs_to_an_amount(line, total):
    assert values(f"Harbour Books Ltd\n{line}", INVOICE)["total"] == total


def test_among_thousands_a_count_is_no_total():
    assert values("Tea          60.000\nTOTAL 2.00   60.000\nTotal pcs         2")["total"].startswith("60")
    assert values("Tea          24.000\nRice         36.000\nTotal pcs         2")["total"] is None


def test_a_total_with_an_unknown_caption_is_read_if_the_items_and_the_change_bear_it_out():
    text = "Tee          3.10\nKakku        4.40\nGuztira     7.50\nKäteinen    10.00\nTakaisin     2.50"
    assert values(text)["total"] == "7.50"


@pytest.mark.parametrize(
    ("line", "method"),
    [
        ("Other charges      2.00", None),
        ("Visit our other stores", None),
        ("Payment due, unless other terms apply", None),
        ("Payment method: Other", "Other"),
    ],
)
def test_a_catch_all_choice_needs_its_caption(line, method):
    assert values(f"Harbour Books\nTotal      9.00\n{line}").get("payment_method") == method
