"""What each strictness forgives in a value, and what each degree of forgiving does in a caption."""

import pytest

from schema.fields import FieldDef, Schema
from schema.normalise import normalise
from schema.page.captions import find_captions
from schema.page.finding import RunningText, Strictness, WantedValue, find_value


@pytest.mark.parametrize(
    ("kind", "value", "text", "found_by"),
    [
        ("code", "INV-1024", "No INV-1024", "GENEROUS TRANSCRIPT BOX"),
        ("code", "INV-1024", "No INV1024", "GENEROUS"),
        ("code", "INV-1024", "No INV-1O24", "GENEROUS"),
        ("code", "INV-1024", "No INV-1025", ""),
        ("text", "Corner Bakery", "Welcome to CORNER BAKERY!", "GENEROUS TRANSCRIPT BOX"),
        ("text", "Corner Bakery", "Corner Bakery12 High Street", "GENEROUS TRANSCRIPT"),
        ("text", "Corner Bakery", "WelcomeCornerBakeryLtd", "GENEROUS"),
        ("text", "Corner Bakery", "Comer Bakery", "GENEROUS"),
        ("money", "5.00", "Total 5,00", "GENEROUS TRANSCRIPT BOX"),
        ("money", "5.00", "Discount -5.00", "GENEROUS"),
        ("money", "5.00", "Total 15.00", ""),
        ("money", "5.00 USD", "Grand total to pay 5.00 EUR", "GENEROUS"),
    ],
)
def test_finding_is_generous_and_grading_is_strict(kind, value, text, found_by):
    schema, field = Schema(), FieldDef(name="field", kind=kind)
    wanted = WantedValue(schema, field, normalise(schema, field, value), (value,))
    assert [each.name for each in Strictness if find_value([RunningText(text)], wanted, each)] == found_by.split()


@pytest.mark.parametrize(
    ("text", "found_by"),
    [
        ("SUB-TOTAL 5.00", "punctuation lookalikes slips"),
        ("Subt0tal 5.00", "lookalikes slips"),
        ("Subtotal5.00", "lookalikes slips"),
        ("Subtotai", "lookalikes slips"),
        ("Subtotel 5.00", "slips"),
        ("Total 5.00", ""),
    ],
)
def test_a_caption_is_found_through_what_is_forgiven(text, found_by):
    ways = ("punctuation", "lookalikes", "slips")
    assert [each for each in ways if find_captions(text, ["subtotal"], each)] == found_by.split()
