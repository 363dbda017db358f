"""Adding up printed amounts, whatever their signs, units and marks."""

import pytest

from projects.editing.gestures import picked
from projects.editing.summing import summed
from schema.page.picking import pick
from schema.schema_file import parse_schema
from tests.schema.receipts import pages_of

SCHEMA = parse_schema("""
field = [
  { name = "tax", kind = "money" },
  { name = "discount", kind = "money", unsigned = true },
  { name = "weight", kind = "number", add_up = true },
]
""")


@pytest.mark.parametrize(
    ("name", "first", "second", "outcome", "value"),
    [
        ("tax", "1.20", "-0.20", "added", "1.00"),
        ("tax", "1.20", "(0.20)", "added", "1.00"),
        ("tax", "1.20", "0.20 CR", "added", "1.00"),
        ("tax", "1.200,50", "0,20", "added", "1200.70"),
        ("tax", "1.20", "3,000", "two_ways", "1.20"),
        ("tax", "€1.20", "$0.20", "other_unit", "1.20"),
        ("tax", "€1.20", "$1.20", "other_unit", "1.20"),
        ("discount", "-1.20", "-0.20", "added", "1.40"),
        ("weight", "5 kg", "3 kg", "added", "8"),
        ("weight", "5 kg", "300 g", "other_unit", "5"),
        ("weight", "5kg", "2g", "other_unit", "5"),
    ],
)
def test_only_like_amounts_are_added(name, first, second, outcome, value):
    (page,), field = pages_of(f"One {first}|Two {second}"), SCHEMA.field(name)
    label = picked(SCHEMA, field, None, pick(SCHEMA, field, page, [1]))
    result = summed(SCHEMA, field, label, page, [len(first.split()) + 2])
    assert (result.outcome, result.label.value) == (outcome, value)
