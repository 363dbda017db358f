"""Invoices and other letters, and fields that have only a name and help. All documents and truth are generated."""

import pytest

from projects.suggest.rules import read_fields
from schema.fields import FieldDef, Schema
from schema.locale.localising import for_document
from tests.benchmarks.support.generated_invoices import invoices
from tests.projects.suggest.test_rules import INVOICE, page, values

GENERATED = list(invoices("studied", [7]))


def read(schema, invoice):
    pages = invoice.pages()
    return {name: answer.value for name, answer in read_fields(for_document(schema, pages), pages).fields.items()}


@pytest.mark.parametrize("invoice", GENERATED, ids=lambda invoice: invoice.name)
def test_an_invoice_is_read_with_nothing_taught(invoice):
    assert read(INVOICE, invoice) == invoice.truth


def test_a_json_schemas_texts_and_numbers_are_read_as_what_their_names_mean():
    fields = {
        "vendor": FieldDef(name="supplier.name"),
        "customer": FieldDef(name="billTo"),
        "invoice_number": FieldDef(name="invoiceId"),
        "due_date": FieldDef(name="dueDate", help="As YYYY-MM-DD."),
        "total": FieldDef(name="grossAmount", kind="number"),
    }
    invoice = GENERATED[0]
    found = read(Schema(fields=tuple(fields.values())), invoice)
    expected = {field.name: invoice.truth[name] for name, field in fields.items()}
    assert float(found.pop("grossAmount")) == float(expected.pop("grossAmount"))
    assert found == expected


def test_each_party_gets_its_own_address():
    text = "Kranich KG" + " " * 60 + "Rechnung\nAm Markt 3\n89073 Ulm\n\n\n\n\nTafelwerk AG\nRingweg 8\n04109   Leipzig"
    schema = Schema(fields=(FieldDef(name="vendor_address"), FieldDef(name="customer_address")))
    assert values(text, schema) == {
        "vendor_address": "Am Markt 3 89073 Ulm",
        "customer_address": "Ringweg 8 04109 Leipzig",
    }


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Mietrechnung Nr. 88-12 vom 15.03.2024", "88-12"),
        ("Gutschrift (eigene Rechnung) (389) Nr. 4711 vom 15.03.2024", "4711"),
        ("Facture n° FA 20417 du 15 mars 2024", "FA 20417"),
    ],
)
def test_a_title_gives_the_number_and_the_date(text, number):
    found = values(f"Stand 14.01.2024\n{text}", INVOICE)
    assert (found["invoice_number"], found["date"]) == (number, "2024-03-15")


def test_the_last_day_for_a_discount_is_no_due_date():
    assert values("Datum: 15.03.2024\nBei Zahlung bis 25.03.2024 2 % Skonto", INVOICE)["due_date"] is None


def test_captions_are_likened_to_a_name_and_its_help():
    schema = Schema(
        fields=(
            FieldDef(name="policyNumber"),
            FieldDef(name="stay_from", kind="date"),
            FieldDef(name="stay_to", kind="date"),
            FieldDef(name="totalCredits", kind="number", help="All deposits."),
            FieldDef(name="pay", kind="number", help="What is paid out (Auszahlung)."),
            FieldDef(name="employerName"),
        )
    )
    text = """\
Policy # 254H08 of 2021
Season         2024-03-01 - 2024-10-31
Stay dates     2024-05-02 - 2024-05-09
Deposits/credits     180.50
Auszahlung     99.10
Employee: Ana Roth"""
    assert values(text, schema) == {
        "policyNumber": "254H08",
        "stay_from": "2024-05-02",
        "stay_to": "2024-05-09",
        "totalCredits": "180.5",
        "pay": "99.1",
        "employerName": None,
    }


def test_a_text_ends_at_the_row_of_the_next_caption():
    schema = Schema(field=(FieldDef(name="site", kind="text", captions=("Site",), lines=4),))
    rows = [("Site:", "12 Quay Street"), ("", "Dover"), ("Agent:", "Mara Quinn"), ("Terms:", "On delivery")]
    text = "\n".join(f"{caption:<16}{value}" for caption, value in rows)
    assert read_fields(schema, [page(text)]).fields["site"].value == "12 Quay Street Dover"
