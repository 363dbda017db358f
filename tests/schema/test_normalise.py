import csv
import json
import tomllib
from collections import Counter
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schema.fields import KINDS, FieldDef, Schema
from schema.normalise import find_spans, normalise
from schema.text import unmistakable
from schema.values.compare import means_absent
from schema.values.stored import label_of, value_of
from tests.values import same

PLAIN = Schema()
MARKS = st.sampled_from([None, ".", ","])
ORDERS = st.sampled_from([None, "DMY", "MDY", "YMD"])
CARDS = FieldDef(name="card", kind="choice", choices=("Visa", "Visa Debit", "Cash"), aliases={"Cash": ("tunai",)})


def field(kind, **settings):
    return FieldDef(name="value", kind=kind, **settings)


def read(kind, raw, **settings):
    value = normalise(PLAIN, field(kind, **settings), raw)
    return value.text if value.fits else None


def amount(schema, definition, raw):
    return normalise(schema, definition, raw).number


def spans(definition, line):
    return [(line[span.start : span.end], span.value.text) for span in find_spans(PLAIN, definition, line)]


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (
            "9.00",
            ["9", "RM9.00", "$ 9.0", "9,00 €", "EUR 9,-", "Rs.9/-", "usd 9", "٩٫٠٠", "９円", "Total: $9", "9. 00"],
        ),
        ("60000.00", ["$60,000", "R$ 60.000", "Rp. 60.000,-", "Rp 60,000", "60 000", "60\u202f000,00", "CHF 60’000.–"]),
        ("1234567.89", ["1,234,567.89", "1.234.567,89", "₹12,34,567.89", "1 234 567.89"]),
        ("-4.50", ["-4.5", "4.50-", "(4.50)", "($4.50)", "-$4.50", "RM -4.50", "−4,50 €"]),
        ("0.50", [".5", "$.50", "0,500"]),
        ("0.00", ["-0.00", "0"]),
        (None, ["free", "1.2.3", "1,23,4", "9 or 10", "5 million", "5k", "12%", "10:30", "NaN", "1e5", "9" * 5000]),
    ],
)
def test_money(expected, spellings):
    assert {raw: read("money", raw) for raw in spellings} == dict.fromkeys(spellings, expected)


def test_numbers_may_carry_units():
    spellings = ["2 x", "x2", "2.00 pcs", "1.50 kg", "1,500.0", "6%", "A4", "<5"]
    assert [read("number", raw) for raw in spellings] == ["2", "2", "2", "1.5", "1500", "6", None, None]


@pytest.mark.parametrize("kind", ["money", "number"])
def test_one_separator_before_three_digits_reads_two_ways(kind):
    values = [normalise(PLAIN, field(kind), raw) for raw in ("1.459", "1,459 €")]
    assert [value.text for value in values] == ["1.459", "1,459 €"]
    assert [[each.key for each in value.readings] for value in values] == [["1.459", "1459"], ["1459", "1.459"]]


def test_the_decimal_mark_settles_only_what_is_ambiguous():
    comma = Schema(decimal_mark=",")
    read_as = [amount(comma, field("money"), raw) for raw in ("1,250", "1.250", "1.25", "1,250.50")]
    assert read_as == [Decimal("1.25"), 1250, Decimal("1.25"), Decimal("1250.5")]
    assert amount(comma, field("money", decimal_mark="."), "1.250") == Decimal("1.25")
    assert normalise(comma, field("money"), "1.250", number=True).text == "1.25"


@given(st.decimals(-(10**30), 10**30, places=3) | st.decimals(-999, 999, places=3), MARKS, st.booleans())
def test_an_amount_is_read_back_as_it_was_written(number, mark, money):
    definition = field("money" if money else "number", decimal_mark=mark)
    value = normalise(PLAIN, definition, str(number), number=True)
    assert value_of(definition, label_of(value)).number == number
    assert amount(PLAIN, definition, unmistakable(value.text)) == number


@pytest.mark.parametrize(
    "raw",
    [
        *("23/09/2026", "9/23/26", "23.9.26", "(23-09-2026)", "2026/9/23", "2026. 09. 23.", "23 09 2026", "20260923"),
        *("23092026", "23 Sept 2026", "23SEP26", "23/SEP/2026", "Wednesday, September 23rd, 2026", "Sep. 23 '26"),
        *("2026-Sep-23", "2026-09-23T10:30:00+02:00", "23/09/26 8:13 PM", "10:30 23/09/2026", "23/09/202610:30"),
        *("23-Sep-26/20:37", "Sep 23, 2026/8:37"),
        *("23. September 2026", "23 de septiembre de 2026", "23 сентября 2026 г.", "23 EYLÜL 2026", "23 wrzesnia 2026"),
        *("2026年9月23日", "令和8年9月23日", "2026년 9월 23일", "٢٣ سبتمبر ٢٠٢٦", "23 ก.ย. 2569", "23 सितंबर 2026"),
    ],
)
def test_dates(raw):
    assert read("date", raw) == "2026-09-23"


@pytest.mark.parametrize(
    "raw",
    [
        "31/02/2024",
        "31/02/18",
        "30 Feb 2024",
        "2023-02-29",
        "March 2024",
        "23/09",
        "2024",
        "1-5 May 2024",
        "1/5/24-9/5/24",
        "1/2/3/4",
    ],
)
def test_impossible_and_partial_dates_do_not_parse(raw):
    assert read("date", raw) is None


def test_a_date_is_ambiguous_until_an_order_settles_it():
    values = [normalise(Schema(date_order=order), field("date"), "01/02/2024") for order in (None, "YMD", "DMY", "MDY")]
    assert [(value.text, value.ambiguous) for value in values] == [
        ("01/02/2024", True),
        ("01/02/2024", True),
        ("2024-02-01", False),
        ("2024-01-02", False),
    ]
    assert [each.text for each in values[0].readings] == ["2024-02-01", "2024-01-02"]
    assert not normalise(PLAIN, field("date"), "02/02/2024").ambiguous
    assert read("date", "24/01/02", date_order="YMD") == "2024-01-02"


@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), ORDERS, st.sampled_from(["%Y-%m-%d", "%d %b %Y", "%B %d, %Y"]))
def test_plain_dates_read_the_same_under_every_order(day, order, shape):
    assert read("date", day.strftime(shape), date_order=order) == day.isoformat()


@given(st.text(max_size=12) | st.text("0123.,- /$()'", max_size=12), st.sampled_from(KINDS), MARKS, ORDERS)
def test_a_label_says_the_value_that_was_stored(raw, kind, mark, order):
    definition = CARDS if kind == "choice" else field(kind, decimal_mark=mark, date_order=order)
    once = normalise(PLAIN, definition, raw)
    assert not once.text or value_of(definition, label_of(once))[:3] == once[:3]
    assert all(0 <= span.start < span.end <= len(raw) for span in find_spans(PLAIN, definition, raw))


@pytest.mark.parametrize(
    ("kind", "a", "b", "equal"),
    [
        ("text", "Acme Sdn. Bhd.", "ACME SDN BHD", True),
        ("text", "Straße ﬁve", "STRASSE FIVE", True),
        ("text", "東京", "大阪", False),
        ("text", "कि", "की", False),
        ("text", "---", "???", False),
        ("code", "ab 012", "AB012", True),
        ("code", "012", "12", False),
        ("money", "n/a", "N/A", True),
        ("money", "n/a", "free", False),
        ("money", "1.2.3", "123", False),
        ("date", "soon", "later", False),
        ("checkbox", "☑", "True", True),
        ("checkbox", "[ ]", "no", True),
        ("checkbox", "[x]", "no", False),
    ],
)
def test_equality(kind, a, b, equal):
    assert same(PLAIN, field(kind), a, b) is equal


def test_choices_match_as_whole_words():
    answers = ["VISA ****1907", "paid by visa debit", "TUNAI", "Cashier", "Visa and cash"]
    values = [normalise(PLAIN, CARDS.but(match="contains"), answer) for answer in answers]
    assert [value.text if value.fits else None for value in values] == ["Visa", "Visa Debit", "Cash", None, None]
    assert not same(PLAIN, field("choice", choices=("A", "A-")), "A", "a-")


def test_patterns_match_as_whole_words():
    answers = ["Order #LK-123456.", "LK- 123456", "LK-1234567", "XLK-123456", "LK-123456 or LK-654321"]
    assert [read("code", raw, pattern=r"LK-\d{6}", match="contains") for raw in answers] == ["LK-123456"] * 2 + [
        None
    ] * 3
    assert spans(field("code", pattern=r"^A\d+$"), "Ref A12 paid") == [("A12", "A12")]


def test_a_runaway_pattern_is_stopped():
    value = normalise(PLAIN, field("code", pattern=r"(a|aa)+\1b$"), "a" * 200 + "cb")
    assert not value.fits
    assert "too long" in value.note


def test_absence():
    shipping = field("money", absent_means="0.00")
    assert [means_absent(PLAIN, shipping, raw) for raw in (" ", "$0", "1")] == [True, True, False]
    assert not means_absent(PLAIN, field("money"), "0")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Total:$9.00", [("9.00", "9.00")]),
        ("12/01/2018 10:30 23.09.2026 LK-123 A4 07-3523888 6% 5 May 2024", []),
        ("Tea 2 100.00", [("2", "2.00"), ("100.00", "100.00")]),
        ("Tea 1 250,000", [("1", "1.00"), ("250,000", "250,000")]),
        ("Summe 1 234,56 €", [("1 234,56", "1234.56")]),
        ("Discount -RM4.00 (3.00) 2.00-", [("-RM4.00", "-4.00"), ("(3.00)", "-3.00"), ("2.00-", "-2.00")]),
        ("Balance $76.20 cr 5.00 credit card", [("76.20 cr", "-76.20"), ("5.00", "5.00")]),
        ("Refund\t- $5.00\t$ - 6.00\t-\t7.00", [("- $5.00", "-5.00"), ("- 6.00", "-6.00"), ("7.00", "7.00")]),
        ("Tea - $5.00\tCup - 6.00", [("5.00", "5.00"), ("6.00", "6.00")]),
        ("Tea - 4,50\t- 76,20 € △500", [("4,50", "4.50"), ("- 76,20", "-76.20"), ("△500", "-500.00")]),
        ("Total 12€50 KWD 12.500", [("12€50", "12.50"), ("12.500", "12.50")]),
        ("Total:-4.00 Tip-----5.00", [("-4.00", "-4.00"), ("5.00", "5.00")]),
        ("TOTAL9.00SR Rp60.000", [("9.00", "9.00"), ("60.000", "60000.00")]),
    ],
)
def test_money_in_a_line(line, expected):
    assert spans(field("money"), line) == expected


def test_dates_in_a_line():
    line = "Date:23/09/2026 10:30 due Oct 1, 2026 tel 03-1234-5678"
    assert spans(field("date"), line) == [("23/09/2026", "2026-09-23"), ("Oct 1, 2026", "2026-10-01")]


def test_the_published_totals(shared_data):
    course = shared_data / "course"
    schema = Schema.model_validate(tomllib.loads((course / "schema.toml").read_text(encoding="utf-8")))
    rows = csv.DictReader((course / "truth.csv").read_text(encoding="utf-8").splitlines())
    truths = {row["document"]: row for row in rows}
    counts = Counter()
    for line in (course / "vision_v1.jsonl").read_text(encoding="utf-8").splitlines():
        reading = json.loads(line, parse_float=str, parse_int=str)
        for each in schema.fields:
            truth, answer = truths[reading["document"]][each.name], reading["fields"].get(each.name)
            if not truth:
                counts["invented"] += not means_absent(schema, each, answer or "")
            else:
                counts["missing" if not answer else "correct" if same(schema, each, truth, answer) else "wrong"] += 1
    assert counts == {"correct": 424, "missing": 8, "wrong": 3, "invented": 11}
