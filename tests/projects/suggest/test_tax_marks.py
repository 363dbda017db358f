"""Suggesting tax numbers, rates and IBANs."""

import pytest

from projects.document_words import read_words
from projects.project import Project
from projects.suggest.items import TableModels
from projects.suggest.learning import service
from projects.suggest.rules import read_fields
from projects.system.progress import Monitor
from schema.fields import FieldDef, Schema
from schema.schema_file import load_schema
from tests.labeler.window.person import make_project, write_pdf
from tests.projects.suggest.test_rules import page

INVOICE = load_schema("full-invoice")


def answers(text, schema=INVOICE):
    return read_fields(schema, [page(text)]).fields


@pytest.mark.parametrize(
    ("text", "vendors", "customers"),
    [
        ("USt-IdNr.: DE 136 695 976 HRB 1234", "DE 136 695 976", None),
        ("Ihre USt-IdNr.: ATU13585627\nMuster GmbH - DE136695976", "DE136695976", "ATU13585627"),
        ("TVA FR 40 303 265 045\nTVA client: BE0403019261", "FR 40 303 265 045", "BE0403019261"),
        ("VAT: 980780684", "980780684", None),
        ("Order DE136695977\nVAT 1234567.00", None, None),
    ],
)
def test_a_tax_number_is_told_by_its_check_digits_or_the_name_of_the_tax(text, vendors, customers):
    found = answers(text)
    assert (found["vendor.tax_id"].value, found["customer.tax_id"].value) == (vendors, customers)


def test_a_rate_is_the_percentage_beside_the_name_of_the_tax():
    schema = Schema(field=(FieldDef(name="vatRate", kind="percent"),))
    assert answers("Rabatt 10%   2,00\nMwSt 19 %   3,42", schema)["vatRate"].value == "19"


def test_an_iban_that_fails_its_check_is_doubtful():
    right, wrong = (answers(f"IBAN: DE89 3704 0044 0532 0130 0{last}")["vendor.iban"] for last in "01")
    assert (right.value, wrong.value) == ("DE89370400440532013000", "DE89370400440532013001")
    assert right.confidence > 0.8 > 0.3 >= wrong.confidence


def test_a_rate_after_its_tax_letter_makes_a_row():
    text = "Seife            11,90\nSumme            11,90\nMwSt-Satz   Netto   MwSt\nA=19,00%    10,00   1,90"
    (row,) = TableModels(INVOICE).propose([page(text)])["taxes"]
    assert [cell.value for cell in row.cells.values()] == ["19", "10.00", "1.90"]


def test_an_address_starts_after_a_name_with_its_branch_number():
    found = answers("Corner Diner #6873\n12 Quay Street\nDover CT16 1AA\nTotal 9.00")
    assert found["vendor.address"].value == "12 Quay Street Dover CT16 1AA"


def test_a_wrong_iban_stays_doubtful_however_often_it_is_printed(tmp_path):
    file = write_pdf(tmp_path / "a.pdf", ["IBAN: DE89 3704 0044 0532 0130 01"] * 4)
    folder = make_project(tmp_path / "project", [file], Schema(field=(FieldDef(name="account", kind="iban"),)))
    with Project.open(folder) as project:
        read_words(project, list(project.documents), Monitor())
    offered = {each.label.value: each.confidence for each in service.suggest(folder, 1).fields["account"]}
    assert offered["DE89370400440532013001"] <= 0.3
