import pytest
from hypothesis import given
from hypothesis import strategies as st

from projects.editing.warnings import sum_warnings
from schema.labels import Label
from schema.locales import locale_named
from schema.schema_file import built_in_schema, parse_schema, schema_toml
from schema.sums.checking import add_up_truth
from tests.schema.receipts import labelled, pages_of

RECEIPT, INVOICE = built_in_schema("receipt"), built_in_schema("invoice")
both = pytest.mark.parametrize("schema", [RECEIPT, INVOICE], ids=["receipt", "invoice"])

RIGHT = {
    "tax on top": ("10.00 0.80 10.80", "4.00 6.00", ""),
    "tax in the prices": ("11.90 1.90 11.90", "4.90 7.00", "Summe 11,90|MwSt 19% 1,90|Bar 20,00"),
    "tax in the lines but not the subtotal": ("10.00 1.90 11.90", "4.90 7.00", ""),
    "no subtotal, tax in the prices": ("- 1.90 11.90", "4.90 7.00", ""),
    "no subtotal, tax on top": ("- 0.80 10.80", "4.00 6.00", ""),
    "a tip": ("10.00 0.80 12.80", "4.00 6.00", "Tip $2.00|Suggested tip 18% 1.80"),
    "a tip in German": ("- 1.90 13.00", "4.90 7.00", "Trinkgeld 1,10"),
    "a service charge in Chinese": ("216.00 - 237.60", "68.00 148.00", "10%服務費 21.60"),
    "cash rounded down": ("10.00 0.82 10.80", "", "Rounding -0.02"),
    "cash rounded up": ("10.00 0.63 11.00", "", "Öresavrundning 0,37"),
    "three extras": ("50.00 3.02 48.00", "", "Discount (10.00)|Service 10% 5.00|Rounding 0.02"),
    "a discount after the subtotal": ("10.00 0.72 9.72", "4.00 6.00", "Coupon 1.00-"),
    "a discount in the subtotal": ("9.00 0.72 9.72", "4.00 6.00", "Remise -1,00"),
    "a discount on each item": ("9.00 - 9.00", "4.00 6.00", "Disc 0.10|Disc 0.20|Disc 0.30|Disc 0.40"),
    "a cent of rounding": ("10.00 0.83 10.82", "4.00 6.00", "Subtotal 10.00|Tax 0.83|Total 10.82"),
    "a cent of rounding, unread": ("10.00 0.83 10.82", "", ""),
    "rounded lines": ("10.02 - 10.02", "1.00 2.00 3.00 4.00", "A 1.00|B 2.00|C 3.00|D 4.00|Total 10.02"),
    "no cents": ("46636 4665 51300", "", ""),
    "a refund": ("-10.00 -0.80 -10.80", "-4.00 -6.00", ""),
}

WRONG = {
    "a tip that is only suggested": ("20.00 1.70 25.70", "", "Total 21.70|Suggested tip 20% 4.00|Cash 25.70"),
    "a saving that is only mentioned": ("20.00 1.70 18.70", "", "Total 21.70|You saved 3.00"),
    "a changed digit": ("10.00 0.80 10.30", "4.00 6.00", ""),
    "a changed cent": ("10.00 0.80 10.81", "", "Subtotal 10.00|Tax 0.80|Total 10.80"),
    "a changed cent in a line": ("10.00 - 10.00", "4.01 6.00", "Tea 4.00|Bun 6.00|Total 10.00"),
    "two cents": ("10.00 0.80 10.82", "4.00 6.00", ""),
    "a whole unit of a small bill": ("10.00 2.00 13.00", "", ""),
    "the subtotal as the total": ("10.00 0.80 10.00", "4.00 6.00", "Subtotal 10.00|Tax 0.80|Total 10.80"),
    "the subtotal as a total with a tip": ("10.00 0.80 10.00", "", "Tax 0.80|Tip 2.00|Total 12.80"),
    "the total as the subtotal": ("10.80 0.80 10.80", "4.00 6.00", ""),
    "the total as the included tax": ("- 11.90 11.90", "4.90 7.00", ""),
    "the tax as the total": ("- 1.90 1.90", "4.90 7.00", ""),
    "the cash as the total": ("10.00 0.80 20.00", "", "Total 10.80|Cash 20.00|Change 9.20"),
    "a rate is no amount": ("10.00 0.80 20.80", "", "Service 10% 1.00"),
    "a discount is never added": ("10.00 0.80 11.80", "", "Discount 1.00"),
    "a caption inside a word": ("10.00 0.80 12.80", "", "Tulip multipack 2.00"),
    "a missing line": ("10.00 0.80 10.80", "4.00", ""),
}


@both
@pytest.mark.parametrize("case", RIGHT)
def test_right_labels_hold(schema, case):
    amounts, items, page = RIGHT[case]
    assert {judged.holds for judged in add_up_truth(schema, labelled(amounts, items), pages_of(page))} == {True}


@both
@pytest.mark.parametrize("case", WRONG)
def test_wrong_labels_warn(schema, case):
    amounts, items, page = WRONG[case]
    assert sum_warnings(schema, labelled(amounts, items), pages_of(page))


@both
def test_the_sums_survive_the_file(schema):
    assert parse_schema(schema_toml(schema)) == schema


@both
def test_an_unprinted_subtotal_is_not_zero(schema):
    assert not add_up_truth(schema, labelled("- 1.90 11.90"))


def test_an_invoices_shipping_is_found_on_the_page():
    assert not sum_warnings(INVOICE, labelled("10.00 0.80 15.75"), pages_of("Frais de port 4,95"))


@pytest.mark.parametrize("tax", [None, Label.absent("cut_off")])
def test_no_way_warns_while_another_might_hold(tax):
    assert not sum_warnings(RECEIPT, labelled("10.00 1.90 11.90", "4.90 7.00").changed({"tax": tax}), [])


@pytest.mark.parametrize(
    ("tag", "amounts", "holds"),
    [
        ("ja-JP", "500 41 540", True),
        ("en-US", "5000 401 5400", False),
        ("en-US", "5.00 0.41 5.40", True),
    ],
)
def test_rounding_is_to_the_coin_of_the_documents_currency(tag, amounts, holds):
    (judged,) = add_up_truth(RECEIPT.in_locale(locale_named(tag)), labelled(amounts))
    assert judged.holds == holds


def test_the_warning_names_the_nearest_way():
    found = sum_warnings(RECEIPT, labelled("10.00 0.80 12.90"), pages_of("Tip 2.00"))
    assert {each.text for each in found} == {
        "The amounts don't add up. Subtotal 10.00 + Tax 0.80 + “Tip” 2.00 = 12.80, but Total is 12.90: 0.10 more."
    }


def test_a_part_is_marked_even_if_the_nearest_way_lacks_it():
    found = {each.name: each.text for each in sum_warnings(RECEIPT, labelled("10.00 8.80 10.80"), [])}
    assert found["tax"] == "The amounts don't add up. Subtotal 10.00, but Total is 10.80: 0.80 more."


@given(st.integers(500, 99_999), st.integers(2, 499), st.integers(1, 99_999))
def test_any_other_total_than_the_printed_one_warns(subtotal, tax, typed):
    written = [f"{cents // 100}.{cents % 100:02}" for cents in (subtotal, tax, subtotal + tax, typed)]
    pages = pages_of("Subtotal {}|Tax {}|Total {}".format(*written))
    found = sum_warnings(RECEIPT, labelled("{0} {1} {3}".format(*written)), pages)
    assert bool(found) == (typed != subtotal + tax)
