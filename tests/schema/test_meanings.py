import pytest

from schema.fields import FieldDef
from schema.page.captions import captions_of, not_captions_of, stated_captions
from schema.values.meanings import meaning_of


@pytest.mark.parametrize(
    ("name", "kind", "help_text", "meant"),
    [
        ("gross_amount", "money", "", "total"),
        ("amount_total_net", "number", "", "subtotal"),
        ("invoiceDate", "date", "", "date"),
        ("payment.dueDate", "text", "", "due_date"),
        ("supplier.name", "text", "", "seller"),
        ("vendorVATNumber", "text", "", "tax_id"),
        ("Rechnungsnummer", "code", "", "invoice_number"),
        ("date_d_echeance", "date", "", "due_date"),
        ("f7", "text", "The seller's name as printed, without its address.", "seller"),
        ("totalCredits", "number", "Total deposits and credits.", None),
        ("patient.name", "text", "", None),
        ("customer.tax_id", "code", "", "buyer_tax_id"),
        ("total", "checkbox", "", None),
    ],
)
def test_a_field_means_what_its_name_or_help_says(name, kind, help_text, meant):
    meaning = meaning_of(FieldDef(name=name, kind=kind, help=help_text))
    assert (meaning and meaning.name) == meant


def test_a_total_in_a_row_is_a_line_total():
    assert meaning_of(FieldDef(name="total", kind="money"), column=True).name == "line_total"


def test_a_schemas_own_captions_go_first_and_overrule_the_meaning():
    field = FieldDef(name="total", kind="money", captions=("netto", "total"), not_captions=("summe",))
    assert captions_of(field)[:2] == stated_captions(field) == ("netto", "total")
    assert "razem" in captions_of(field)
    assert "summe" not in captions_of(field)
    assert "netto" not in not_captions_of(field)
