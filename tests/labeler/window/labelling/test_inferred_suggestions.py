import pytest

from schema.schema_file import load_schema
from tests.labeler.window.labelling.test_suggestions_and_rows import suggested
from tests.labeler.window.person import make_project, write_pdf

LINES = ["Harbour Deli", "Storgatan 4", "03/04/2024 12:10", "Soup 95.00", "Total 95.00 kr"]


@pytest.fixture
def ada(person, tmp_path):
    files = [write_pdf(tmp_path / "deli.pdf", LINES)]
    return person.open(make_project(tmp_path / "project", files, load_schema("receipt"), "learned"))


def test_an_inferred_currency_says_why_and_is_stored_with_its_evidence(ada):
    ada.press("4")
    suggested(ada)
    assert "Follows from the sign “kr” and street “Storgatan 4”." in ada.view.card.note.text()
    ada.press("Return")
    label = ada.saved("currency")
    assert (label.value, label.state, len(label.places), label.checked) == ("SEK", "inferred", 2, True)


def test_a_two_way_date_is_still_asked_about_with_its_likelier_reading_first(ada):
    ada.press("3")
    suggested(ada)
    ada.press("Return")
    assert ada.saved("date") is None
    ada.press("L")
    assert ada.saved("date").value == "2024-04-03"
