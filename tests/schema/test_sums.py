from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schema.errors import Refusal
from schema.schema_file import parse_schema, schema_toml
from schema.sums.checking import add_up_values

FIELDS = """
field = [
  { name = "shop" },
  { name = "net", kind = "money" },
  { name = "off", kind = "money" },
  { name = "V.A.T.", kind = "money" },
  { name = "total", kind = "money" },
]
table = [{ name = "items", column = [{ name = "what" }, { name = "amount", kind = "money" }] }]
"""


def summing(total, parts, more=""):
    return parse_schema(f"{FIELDS}\n[[sum]]\ntotal = {total!r}\nparts = {parts!r}\n{more}")


TOTAL, LINES = summing("total", ["net", "-off", "V.A.T."]), summing("net", ["items.amount"])
GOOD = {"net": "0.10", "off": None, "V.A.T.": "0,20 €", "total": "$0.30"}
cents = st.integers(0, 10**12).map(lambda number: Decimal(number).scaleb(-2))


@given(cents, cents, cents, cents, st.sampled_from(["", "-"]))
def test_the_difference_is_exact_however_a_discount_is_printed(net, off, tax, extra, sign):
    values = {"net": str(net), "off": f"{sign}{off}", "V.A.T.": str(tax), "total": str(net - off + tax + extra)}
    (balance,) = add_up_values(TOTAL, values, {})
    assert (balance.nearest.difference, balance.holds) == (extra, not extra)


def test_a_broken_sum_gives_its_figures():
    assert add_up_values(TOTAL, GOOD, {})[0].holds
    (balance,) = add_up_values(TOTAL, {**GOOD, "off": "0.05"}, {})
    assert str(balance) == "net 0.10 - off 0.05 + V.A.T. 0.20 = 0.25, but total is 0.30: 0.05 more."


@pytest.mark.parametrize(("total", "holds"), [("0.25", True), ("0.35", True), ("0.36", False)])
def test_tolerance(total, holds):
    schema = summing("Total", ["net", "- off", "v.a.t."], "tolerance = 0.05")
    assert parse_schema(schema_toml(schema)) == schema
    assert add_up_values(schema, {**GOOD, "total": total}, {})[0].holds == holds


@pytest.mark.parametrize(
    "values",
    [
        {"net": "1", "total": "2"},
        {**GOOD, "net": "l.OO"},
        {**GOOD, "total": None},
        {**GOOD, "net": None, "V.A.T.": None},
    ],
)
def test_what_is_unknown_leaves_a_sum_unjudged(values):
    assert not add_up_values(TOTAL, values, {})


def test_a_column_is_judged_only_when_it_has_values():
    for tables in ({}, {"items": []}, {"items": [{"what": "Tea"}]}):
        assert not add_up_values(LINES, GOOD, tables)
    rows = [{"amount": "0.30"}, {"what": "no ice"}, {"amount": "-0.20"}]
    assert add_up_values(LINES, GOOD, {"items": rows})[0].holds


@pytest.mark.parametrize(
    ("total", "parts", "more", "cause"),
    [
        ("total", ["tip"], "", "'tip' is neither"),
        ("total", ["items"], "", "table.column"),
        ("total", ["shop"], "", "only money and numbers"),
        ("total", ["net", "-net"], "", "used twice"),
        ("-total", ["net"], "", "not the total"),
        ("total", [], "", "at least 1"),
        ("total", ["net"], "or = [['tip']]", "'tip' is neither"),
        ("total", ["net"], "or = [['total']]", "used twice"),
        ("total", ["net"], "or = [[]]", "at least 1"),
        ("total", ["net"], "needs = ['off']", "none of its parts"),
        ("total", ["net"], "extras = ['-']", "needs a caption"),
        ("total", ["net"], "tolerance = -1", "tolerance"),
        ("total", ["net"], "tolerance = nan", "tolerance"),
    ],
)
def test_a_sum_must_fit_its_schema(total, parts, more, cause):
    with pytest.raises(Refusal, match=cause):
        summing(total, parts, more)


def test_a_sum_that_states_nothing_new_is_stored_as_it_always_was():
    assert TOTAL.sums[0].to_json() == '{"total":"total","parts":["net","-off","V.A.T."]}'


def test_an_unprinted_part_is_zero_unless_the_sum_needs_it():
    values = {**GOOD, "net": None}
    assert not add_up_values(TOTAL, values, {})[0].holds
    assert not add_up_values(summing("total", ["net", "V.A.T."], "needs = ['net']"), values, {})
