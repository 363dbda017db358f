from dataclasses import replace

import pytest

from projects.editing.warnings import warnings
from schema.geometry import Box
from schema.labels import ExtraField, Label, Place, Row, TableLabel, Truth
from schema.schema_file import parse_schema
from schema.words import PageWords, Word

SCHEMA = parse_schema("""
field = [
  { name = "shop" },
  { name = "order", kind = "code" },
  { name = "invoice", kind = "code", pattern = 'INV-\\d+' },
  { name = "currency", kind = "code", aliases = { EUR = ["€"] } },
  { name = "date", kind = "date" },
  { name = "paid", kind = "checkbox" },
  { name = "tax", kind = "money", add_up = true },
  { name = "total", kind = "money" },
]
table = [{ name = "items", column = [{ name = "amount", kind = "money" }] }]
sum = [{ total = "total", parts = ["items.amount", "tax"] }]
""")


def printed(*lines):
    """A page, and a place round each of its lines."""
    words, places = [], []
    for number, line in enumerate(lines):
        top, left = 0.1 + 0.05 * number, 0.1
        for text in line.split():
            words.append(Word(text, Box(left, top, left := left + 0.015 * len(text), top + 0.03), number))
            left += 0.012
        places.append(Place(page=1, box=Box(0.1, top, left, top + 0.03)))
    return [PageWords(1, tuple(words))], tuple(places)


def texts(pages=(), schema=SCHEMA, **fields):
    return [warning.text for warning in warnings(schema, Truth(fields=fields), pages)]


@pytest.mark.parametrize(
    ("name", "value", "lines"),
    [
        ("shop", "Corner Bakery Ltd", ["CORNERBAKERY,", "LTD."]),
        ("order", "A17", ["No:A17"]),
        ("currency", "EUR", ["€"]),
        ("date", "2026-03-14", ["14 March 2026 10:22"]),
        ("total", "1234.50", ["Total:1.234,50"]),
        ("total", "9.00", ["9. 00"]),
        ("tax", "1.50", ["1.00", "0.50"]),
        ("paid", "yes", ["Paid"]),
        ("shop", "12 months", ["twelve (12)", "months."]),
        ("total", "1500000.00", ["$1.5 million"]),
    ],
)
def test_other_spellings_of_a_value_pass(name, value, lines):
    pages, places = printed(*lines)
    assert not texts(pages, **{name: Label(value=value, places=places)})


@pytest.mark.parametrize(
    ("name", "value", "line", "warning"),
    [
        ("total", "9.00", "19.00", "Its box reads “19.00”."),
        ("order", "A17", "A-17", "Its box reads “A-17”."),
        ("order", "A17", "A171", "Its box reads “A171”."),
        ("date", "2026-03-15", "14.03.2026", "Its box reads “14.03.2026”."),
        ("shop", "Old Corner Shop", "OLD COMER SHOP", "Its box has “COMER” where the label has “Corner”."),
        ("shop", "2 years", "three years", "Its box has “three” where the label has “2”."),
        ("shop", "Corner", "Corner Shop", "Its box also has “Shop”, which is not in the label."),
        ("shop", "Corner Shop", "Corner", "The label has “Shop”, which is not in its box."),
    ],
)
def test_a_found_value_is_compared_with_its_box(name, value, line, warning):
    pages, places = printed(line)
    label = Label(value=value, places=places)
    assert texts(pages, **{name: label}) == [warning]
    assert not texts(pages, **{name: label.but(state="inferred")})
    assert not texts([], **{name: label})
    assert not texts([PageWords(1, ())], **{name: label})


def test_a_word_in_two_boxes_of_a_value_counts_once():
    pages, (first, second) = printed("Old Corner", "Shop")
    overlapping = second.but(box=second.box._replace(top=first.box.top))
    assert not texts(pages, shop=Label(value="Old Corner Shop", places=(first, overlapping)))


def test_a_box_with_unread_writing_is_not_compared():
    (page,), places = printed("Larkfield 12")
    label = Label(value="Магазин 12", places=places)
    assert texts([page], shop=label) and not texts([replace(page, unread=(places[0].box,))], shop=label)


def test_each_printing_is_compared_by_itself():
    pages, (first, second, third) = printed("9.00", "9.00", "8.00")
    assert not texts(pages, total=Label(value="9.00", places=(first, second.but(printing=1))))
    assert texts(pages, total=Label(value="9.00", places=(first, third.but(printing=1)))) == ["Its box reads “8.00”."]


def test_misfits_in_fields_tests_and_cells():
    fee = Label(value="none", test=ExtraField(number=1, kind="money"))
    items = TableLabel(rows=(Row(id="r", cells={"amount": Label(value="Tea")}),))
    truth = Truth(fields={"invoice": Label(value="17"), "fee": fee}, tables={"items": items})
    assert warnings(SCHEMA, truth, []) == [
        ("invoice", "", "", r"It doesn't match the pattern INV-\d+."),
        ("fee", "", "", "Not an amount of money."),
        ("items", "r", "amount", "Not an amount of money."),
    ]


def test_a_date_reads_two_ways_until_it_is_checked_or_the_order_is_set():
    label = Label(value="2026-04-03", printed="03/04/2026")
    assert texts(date=label) == ["“03/04/2026” could mean 3 April 2026 or 4 March 2026."]
    assert not texts(date=label.checked_by("ann"))
    assert not texts(schema=SCHEMA.but(date_order="DMY"), date=label)
    unchosen = Label(value="03/04/2026", two_ways=True).checked_by("ann")
    assert texts(schema=SCHEMA.but(date_order="DMY"), date=unchosen) == texts(date=label)


def test_a_broken_sum_marks_its_total_and_each_part():
    rows = tuple(Row(id=id, cells={"amount": Label(value="4.00")}) for id in "ab")
    truth = Truth(fields={"total": Label(value="9.00")}, tables={"items": TableLabel(rows=rows)})
    found = warnings(SCHEMA, truth.changed({"tax": Label.absent()}), [])
    assert [each[:3] for each in found] == [
        ("total", "", ""),
        ("items", "a", "amount"),
        ("items", "b", "amount"),
        ("tax", "", ""),
    ]
    assert {each.text for each in found} == {
        "The amounts don't add up. Items › Amount 8.00, but Total is 9.00: 1.00 more."
    }
    for tax in (None, Label.absent("cut_off"), Label.absent("unreadable"), Label(value="1")):
        assert not warnings(SCHEMA, truth.changed({"tax": tax}), [])


def test_a_word_of_the_next_line_in_the_corner_of_a_box_is_no_difference():
    pages, (first, second) = printed("Lightroom Gallery Pty Ltd", "No:")
    label = Label(value="Lightroom Gallery Pty Ltd", places=(first.but(box=Box.union([first.box, second.box])),))
    assert texts(pages, shop=label) == []
    assert texts(pages, shop=label.but(value="Lightroom Gallery Pty"))
