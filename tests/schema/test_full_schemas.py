"""The built-in `full-receipt` and `full-invoice`."""

import pytest

from schema.answers import Answer
from schema.labels import Label, Row, TableLabel, Truth
from schema.normalise import normalise
from schema.schema_file import built_in_schema
from schema.sums.checking import add_up_truth
from schema.values.meanings import meaning_of
from schema.values.verdicts import score_answer
from tests.schema.receipts import pages_of

RECEIPT, INVOICE = built_in_schema("full-receipt"), built_in_schema("full-invoice")
AMOUNTS = ("subtotal", "discount", "shipping", "tax", "tip", "total")

# The amounts above, the items, the taxes and the page.
RIGHT = {
    "a tip": ("10.00 - - 0.80 2.00 12.80", "4.00 6.00", "0.80", ""),
    "a discount after the subtotal": ("10.00 1.00 - 0.72 - 9.72", "4.00 6.00", "", ""),
    "a discount with its minus": ("10.00 -1.00 - 0.72 - 9.72", "4.00 6.00", "", ""),
    "a discount in the subtotal": ("9.00 1.00 - 0.72 - 9.72", "4.00 6.00", "", ""),
    "a discount as a row": ("9.00 1.00 - 0.72 - 9.72", "4.00 6.00 -1.00", "", ""),
    "two rates in the prices, and a tip": ("- - - 2.60 1.40 24.00", "11.90 10.70", "1.90 0.70", ""),
    "two rates, with a net subtotal": ("20.00 - - 2.60 - 22.60", "11.90 10.70", "1.90 0.70", ""),
    "all at once": ("20.00 2.00 3.00 2.53 3.00 26.55", "10.00 10.00", "1.90 0.63", "Rounding 0.02"),
    "cash rounded down": ("10.00 - - 0.82 - 10.80", "", "", "Rounding -0.02"),
    "a service charge": ("10.00 - - 0.66 - 11.66", "", "", "Service 10% 1.00"),
    "shipping in the subtotal": ("15.00 - 5.00 2.85 - 17.85", "10.00", "2.85", ""),
}
WRONG = {
    "a tip that was left out": ("10.00 - - 0.80 - 12.80", "", "", "Tip 2.00"),
    "a total without its tip": ("10.00 - - 0.80 2.00 10.80", "", "", "Tip 2.00|Total 12.80"),
    "a discount that was left out": ("10.00 - - 0.72 - 9.72", "", "", "Discount 1.00"),
    "a wrong discount": ("10.00 7.00 - 0.72 - 9.72", "", "", "Discount 1.00"),
    "the total before its discount": ("10.00 1.00 - - - 10.00", "", "", "Discount 1.00|Total 9.00"),
    "one rate's tax as the whole": ("- - - 1.90 - 22.60", "11.90 10.70", "1.90 0.70", ""),
}


def holds(schema, amounts, items, taxes, page):
    values = dict(zip(AMOUNTS, amounts.split(), strict=True))
    fields = {name: Label.absent() if value == "-" else Label(value=value) for name, value in values.items()}
    columns = {("items", "line_total"): items, ("taxes", "tax_amount"): taxes}
    tables = {
        table: TableLabel(rows=tuple(Row(cells={column: Label(value=each)}) for each in cells.split()))
        for (table, column), cells in columns.items()
    }
    return {result.holds for result in add_up_truth(schema, Truth(fields=fields, tables=tables), pages_of(page))}


@pytest.mark.parametrize("case", RIGHT)
def test_right_labels_hold(case):
    assert holds(RECEIPT, *RIGHT[case]) == {True}
    if RIGHT[case][0].split()[AMOUNTS.index("tip")] == "-":
        assert holds(INVOICE, *RIGHT[case]) == {True}


@pytest.mark.parametrize("case", WRONG)
def test_wrong_labels_warn(case):
    assert False in holds(RECEIPT, *WRONG[case])


@pytest.mark.parametrize("schema", [RECEIPT, INVOICE], ids=["receipt", "invoice"])
def test_every_field_and_column_has_a_meaning(schema):
    assert [term.title for term in schema.all_terms if not meaning_of(term.field, column=bool(term.table))] == []


@pytest.mark.parametrize(
    ("printed", "meant"),
    [("VISA DEBIT ****1234", "card"), ("EC-Cash", "card"), ("Bar", "cash"), ("SEPA Direct Debit", "direct debit")],
)
def test_any_card_is_a_card(printed, meant):
    assert normalise(INVOICE, INVOICE.field("payment_method"), printed).text == meant


def test_a_discount_is_the_same_with_or_without_its_minus():
    discount, total = RECEIPT.field("discount"), RECEIPT.field("total")
    for written in ("-1.50", "1,50-", "(1.50)", "1.50"):
        assert normalise(RECEIPT, discount, written).text == "1.50"
        for label in (Label(value="1.50"), Label(value="-1.50")):
            assert score_answer(RECEIPT, discount, label, Answer(value=written)).outcome == "correct"
    assert score_answer(RECEIPT, total, Label(value="1.50"), Answer(value="-1.50")).outcome == "wrong"
