"""Currencies, percentages and IBANs on their way in and out."""

import openpyxl
import pytest

from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.formats.tabular.truth_table import read_truth_table
from schema.labels import Label, Place
from schema.schema_file import parse_schema
from tests.projects.formats.answers import sample
from tests.projects.formats.tools.tool_sets import picture, project_with, save

SCHEMA = parse_schema("""
field = [
    { name = "currency", kind = "currency" }, { name = "rate", kind = "percent" }, { name = "fine", kind = "percent" },
    { name = "iban", kind = "iban" },
]
""")
IBAN = "DE89370400440532013000"
VALUES = {"currency": "EUR", "rate": "19", "fine": "8.875", "iban": IBAN}
PRINTED = {"currency": "€", "rate": "19,00 %", "fine": "8,875 %", "iban": "DE89 3704 0044 0532 0130 00"}


@pytest.mark.parametrize("format", ["native", "csv", "xlsx", "json", "label-studio", "azure", "docile"])
def test_the_values_come_back_from_an_export(tmp_path, format):
    file = picture(tmp_path / "a.png")
    labels = {
        name: Label(value=value, printed=PRINTED[name], places=(Place(page=1, box=(0.1, at / 5, 0.5, at / 5 + 0.1)),))
        for at, (name, value) in enumerate(VALUES.items())
    }
    out = tmp_path / (f"out.{format}" if format in ("csv", "xlsx") else "out")
    with project_with(tmp_path / "old", file, schema=SCHEMA) as project:
        save(project, "a", **labels)
        export_set(project, out, format)
    with project_with(tmp_path / "new", file, schema=SCHEMA) as project:
        import_set(project, out, format)
        _, truth = list(project.labels.all())[-1]
    assert {name: label.value for name, label in truth.fields.items()} == VALUES
    if format == "xlsx":
        cells = openpyxl.load_workbook(out).worksheets[0][2]
        assert (0.19, "0%") in [(cell.value, cell.number_format) for cell in cells]


@pytest.mark.parametrize(
    ("number", "shown", "meant"),
    [(0.19, "0%", "19"), (0.055, "0.00%_)", "5.5"), (19, r"0\%", "19"), (19, '0" %"', "19"), (0.19, "0.00", "0.19")],
)
def test_a_workbooks_percentage_is_what_it_shows(tmp_path, number, shown, meant):
    book = openpyxl.Workbook()
    book.active.append(["document", "rate"])
    book.active.append(["a", number])
    book.active["B2"].number_format = shown
    book.save(tmp_path / "truth.xlsx")
    (row,) = read_truth_table(tmp_path / "truth.xlsx", SCHEMA)
    assert row.truth.fields["rate"].value == meant


def test_a_sheets_shared_sign_reads_by_its_rows_locale(tmp_path):
    (tmp_path / "truth.csv").write_text("document,locale,currency\na,en-CA,$\nb,,$\nc,,euro\n", encoding="utf-8")
    rows = read_truth_table(tmp_path / "truth.csv", SCHEMA)
    assert [row.truth.fields["currency"].value for row in rows] == ["CAD", "$", "EUR"]


def test_a_new_columns_kind_shows_in_its_cells(tmp_path):
    (tmp_path / "truth.csv").write_text(f"document,vat,account\na,19 %,{IBAN}\n", encoding="utf-8")
    with project_with(tmp_path / "new", picture(tmp_path / "a.png"), schema=parse_schema("")) as project:
        import_set(project, tmp_path / "truth.csv", "csv")
        assert [field.kind for field in project.schema.fields] == ["percent", "iban"]


def azure():
    def text(content):
        return {"type": "string", "content": content, "valueString": content}

    def rows(**members):
        return {"type": "array", "valueArray": [{"type": "object", "valueObject": members}]}

    rate = {"type": "number", "content": "19%", "valueNumber": 0.19}
    fields = {
        "VendorTaxId": text("DE1"),
        "CustomerTaxId": text("FR2"),
        "PaymentDetails": rows(IBAN=text(IBAN)),
        "TaxDetails": rows(Rate=rate, NetAmount=text("10.00"), Amount=text("1.90")),
    }
    return {"status": "succeeded", "analyzeResult": {"documents": [{"fields": fields}]}}


def google():
    def entities(**texts):
        return [{"type": type, "mentionText": text} for type, text in texts.items()]

    vat = {"type": "vat", "properties": entities(tax_rate="19%", amount="10.00", tax_amount="1.90")}
    return {"entities": [*entities(supplier_tax_id="DE1", receiver_tax_id="FR2", supplier_iban=IBAN), vat]}


def textract():
    iban = sample.expense("OTHER", IBAN, LabelDetection={"Text": "IBAN:"})
    return sample.textract(
        sample.expense("VENDOR_VAT_NUMBER", "DE1"), sample.expense("RECEIVER_VAT_NUMBER", "FR2"), iban
    )


@pytest.mark.parametrize("service", [azure, google, textract])
def test_the_services_names_reach_a_full_invoice(tmp_path, service):
    with sample.project_of(tmp_path / "project", "full-invoice") as project:
        readings, _ = sample.imported(project, sample.saved(tmp_path / "in", {"a.json": service()}), service.__name__)
    assert sample.values(readings["a"].fields) == {
        "vendor.tax_id": "DE1",
        "customer.tax_id": "FR2",
        "vendor.iban": IBAN,
    }
    taxes = [] if service is textract else [{"tax_rate": "19%", "taxable_amount": "10.00", "tax_amount": "1.90"}]
    assert list(map(sample.values, readings["a"].tables.get("taxes", ()))) == taxes
