"""What a person corrects on one receipt is suggested for the next one from that shop."""

import pytest

from schema.fields import Schema
from schema.schema_file import load_schema
from tests.labeler.window.person import make_project, write_pdf

RECEIPT = load_schema("receipt")
SCHEMA = Schema(fields=(RECEIPT.field("vendor"), RECEIPT.field("total")))


def receipt(number):
    return [
        "Harbour Holdings Ltd",
        "Pier Kiosk",
        "12 Quay Street, Leith",
        f"Bread {number + 1}4.02",
        f"Total {number + 1}4.02",
        "Served by Ann",
        f"Settled {number + 1}3.50",
        "Thank you, call again",
    ]


@pytest.fixture
def ada(person, tmp_path):
    other = ["Moss Garden Centre Ltd", "Compost 7.50", "Total 7.50", "Goods remain ours until paid for"]
    pages = [*map(receipt, range(5)), other]
    files = [write_pdf(tmp_path / f"{number}.pdf", lines) for number, lines in enumerate(pages)]
    return person.open(make_project(tmp_path / "project", files, SCHEMA, suggestions="learned"))


def go_to(ada, name):
    while ada.label_editor.document.name != name:
        ada.press("D")
    ada.wait(lambda: ada.label_editor.labels.suggestions.fields and not ada.label_editor.awaits_suggestions)
    ada.wait_for_words()
    return {field: ranked[0] for field, ranked in ada.label_editor.labels.suggestions.fields.items()}


def accept_all(ada, count):
    for number in range(count):
        assert go_to(ada, str(number))["vendor"].label.value == "Harbour Holdings Ltd"
        for field in "12":
            ada.press(field)
            ada.wait_for_words()
            ada.press("Return")
        assert ada.saved("total").checked


@pytest.mark.parametrize(
    ("accepted", "name"),
    [(0, "Blue Gull"), (3, "Blue Gull"), (3, "Harbor Holding Co"), (3, "Pier Kiosk")],
    ids=["in a logo", "in a logo, after three accepted", "unlike the print", "on another line"],
)
def test_one_correction_of_a_vendor_holds_for_that_shop_alone(ada, accepted, name):
    accept_all(ada, accepted)
    go_to(ada, str(accepted))
    ada.press("1", "E")
    ada.type(name)
    ada.wait_for_words()
    ada.press("Return")
    assert ada.saved("vendor").value == name
    following = go_to(ada, str(accepted + 1))["vendor"]
    assert (following.label.value, following.from_memory) == (name, name != "Pier Kiosk")
    assert following.confidence < 0.95
    assert go_to(ada, "5")["vendor"].label.value == "Moss Garden Centre Ltd"


@pytest.mark.parametrize("accepted", [0, 3])
def test_one_correction_to_a_total_that_the_shop_rounds_down_holds(ada, accepted):
    accept_all(ada, accepted)
    assert go_to(ada, str(accepted))["total"].label.value == f"{accepted + 1}4.02"
    ada.press("2")
    ada.click(f"{accepted + 1}3.50")
    ada.press("2")
    ada.wait_for_words()
    ada.press("Return")
    assert (ada.saved("total").value, ada.saved("total").checked) == (f"{accepted + 1}3.50", True)
    assert go_to(ada, str(accepted + 1))["total"].label.value == f"{accepted + 2}3.50"
