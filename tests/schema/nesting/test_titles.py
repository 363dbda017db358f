import pytest

from schema.nesting.titles import title_of


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("order_number", "Order number"),
        ("orderNumber", "Order number"),
        ("InvoiceTotal", "Invoice total"),
        ("INVOICE_DATE", "Invoice date"),
        ("supplier.vat_id", "Supplier › VAT ID"),
        ("HSCode", "HS code"),
        ("digital_pdf", "Digital PDF"),
        ("größe_netto", "Größe netto"),
        ("金額", "金額"),
        ("addressLine2", "Address line2"),
        ("nESapyAA", "nESapyAA"),
        ("B0nA2c30", "B0nA2c30"),
        ("lineItems (hotel).sku", "Line items (hotel) › SKU"),
        ("_", "_"),
        ("Escrow? · yes_or_no", "Escrow? · yes_or_no"),
        ("", ""),
    ],
)
def test_a_name_becomes_a_title(name, title):
    assert title_of(name) == title
