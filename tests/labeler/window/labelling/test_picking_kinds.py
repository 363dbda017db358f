"""Labelling a currency, a percentage and an IBAN."""

from projects.editing.warnings import warnings
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema("""
field = [
  { name = "currency", kind = "currency" }, { name = "rate", kind = "percent" },
  { name = "misread", kind = "iban" }, { name = "wrong", kind = "iban" },
]
""")
LINES = ["Summe 11,90 Euro", "MwSt A=19,00% 1,90", "DE89 37O4 0044 0532 0130 00", "AT61 1904 3002 3457 3202"]


def test_one_click_takes_each_and_a_wrong_iban_warns(person, tmp_path):
    person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", LINES)], SCHEMA))
    for word in ("Euro", "19,00%", "0532", "3457"):
        person.click(word)
        person.press("Return")
    labels = [person.saved(field.name, "a") for field in SCHEMA.fields]
    assert [label.value for label in labels] == ["EUR", "19", "DE89370400440532013000", "AT611904300234573202"]
    assert labels[2].printed == LINES[2]
    found = warnings(SCHEMA, person.project.labels.get(1), [person.label_editor.words])
    assert [(each.name, each.text) for each in found] == [
        ("wrong", "Its check digits don't hold, so a character is wrong.")
    ]
