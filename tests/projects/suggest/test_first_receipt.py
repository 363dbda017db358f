"""Made-up receipts of many countries, as the first document of a project with the built-in schema."""

import random
import re
from decimal import Decimal

import pytest

from projects.suggest.learning.document_text import DocumentText
from projects.suggest.learning.learner import Learner
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.normalise.text_keys import text_key
from schema.schema_file import load_schema
from schema.words import PageWords, Word
from tests.projects.suggest.made_up_receipts import RECEIPTS

RECEIPT = load_schema("receipt")


def page(text):
    """Words where a till would put them. A line that starts with ^ is set twice as high."""
    words, top = [], 0.0
    for row, line in enumerate(text.strip("\n").splitlines()):
        height = 0.02 if line.startswith("^") else 0.01
        for word in re.finditer(r"\S+", line.removeprefix("^")):
            words.append(Word(word[0], Box(word.start() / 100, top, word.end() / 100, top + height), row, 0.99))
        top += height + 0.004
    return PageWords(1, tuple(words), source="ocr")


def offers(text, schema=RECEIPT, tag=None):
    return Learner(schema).suggest(1, DocumentText([page(text)], tag=tag))


def first(text, name, schema=RECEIPT):
    ranked = offers(text, schema)[name]
    return ranked[0] if ranked else None


@pytest.mark.parametrize("name", RECEIPTS)
def test_the_first_suggestions_are_right(name):
    heading, text = RECEIPTS[name].strip("\n").split("\n", 1)
    true = dict(zip(("vendor", "date", "currency", "total", "tax"), heading.split(" | "), strict=False))
    offered = offers(text)
    found = {field: offered[field][0].label.value if offered[field] else None for field in true}
    assert found | {"vendor": text_key(found["vendor"] or "")} == true | {"vendor": text_key(true["vendor"])}


def test_an_inferred_currency_has_its_evidence_as_places_and_as_a_reason():
    text = "Maple Diner\nHalifax NS B3H 4R2\nTotal    $9.00"
    suggestion = first(text, "currency")
    assert (suggestion.label.value, suggestion.label.state) == ("CAD", "inferred")
    assert suggestion.why == "Follows from the sign “$” and address “B3H 4R2”."
    tops = {word.text: word.box.top for word in page(text).words}
    assert [place.box.top for place in suggestion.label.places] == pytest.approx([tops["$9.00"], tops["B3H"]])


def test_a_printed_code_is_found_and_not_inferred():
    suggestion = first("Total    CHF 9.00", "currency")
    assert (suggestion.label.value, suggestion.label.state, suggestion.why) == ("CHF", "found", "")


@pytest.mark.parametrize("sign", ["$", "kr", "¥"])
def test_a_shared_sign_without_a_country_is_doubtful(sign):
    offered = offers(f"Moka    {sign} 300\nKaka    {sign} 500")["currency"]
    assert all(each.doubtful for each in offered)


def test_a_locale_that_a_person_set_gives_the_currency():
    assert offers("Kaffe    kr 30.00", tag="nb-NO")["currency"][0].label.value == "NOK"


def test_no_word_or_number_is_offered_as_a_currency():
    offered = offers("BREAKFAST\nRM 12\nALL DAY CUP    4.50\nPEN    1.50\nCurrency exchange 24")["currency"]
    assert [each.label.value for each in offered if each.label.value] == []


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        (FieldDef(name="payment.currencyCode"), "GBP"),
        (FieldDef(name="ccy", help="The currency, as a code."), "GBP"),
        (FieldDef(name="currency", kind="choice", choices=("€", "£")), "£"),
        (FieldDef(name="paid_in", kind="currency"), "GBP"),
    ],
)
def test_any_field_that_means_a_currency_gets_it(field, expected):
    assert first("Tea    £2.00\nTotal    £2.00", field.name, Schema(fields=(field,))).label.value == expected


def test_a_currency_that_only_the_schema_knows_is_found_by_its_alias():
    schema = Schema(fields=(FieldDef(name="currency", kind="code", aliases={"XOF": ("FCFA",)}),))
    assert first("Total    4.500 FCFA", "currency", schema).label.value == "XOF"


@pytest.mark.parametrize(
    ("letterhead", "expected"), [("Storgatan 4", "2024-04-03"), ("Server: Al\nTax    $1.00", "2024-03-04")]
)
def test_a_two_way_date_comes_in_its_likelier_reading_and_stays_doubtful(letterhead, expected):
    suggestion = first(f"{letterhead}\n03/04/2024 12:00", "date")
    assert (suggestion.label.value, suggestion.label.printed) == (expected, "03/04/2024")
    assert suggestion.doubtful


def test_a_tax_of_two_lines_is_inferred_with_both_boxes():
    suggestion = first("Subtotal    20.00\nGST 5%    1.00\nPST 7%    1.40\nTotal    22.40", "tax")
    assert (suggestion.label.value, suggestion.label.state, len(suggestion.label.places)) == ("2.40", "inferred", 2)
    assert suggestion.why == "The sum of 1.00 + 1.40."


@pytest.mark.parametrize("seed", range(15))
def test_the_sums_alone_tell_the_total(seed):
    chance = random.Random(seed)
    prices = [Decimal(chance.randrange(101, 3000)) / 100 for _ in range(chance.randint(2, 6))]
    total = sum(prices)
    cash = (total // 50 + 1) * 50
    lines = [*(("Xyz", price) for price in prices), ("Aaa", total), ("Bbb", cash), ("Ccc", cash - total)]
    text = "\n".join(f"{caption}        {amount:.2f}" for caption, amount in lines)
    assert first(text, "total").label.value == f"{total:.2f}"


@pytest.mark.parametrize(
    "printed", ["2018-10-1715:54", "10/17/20185:47 PM", "15:54/17.10.18", "17 0ct 18", "17.1O.2018", "2018,10.17"]
)
def test_a_date_is_found_through_the_slips_of_ocr(printed):
    assert first(f"Kiosk\n{printed}", "date").label.value == "2018-10-17"


def test_a_barcode_is_no_amount():
    assert first(f"Tea    300\nTotal    300\n{'9' * 32}\n{'8' * 32}\n{'1' * 32}", "total").label.value == "300.00"
