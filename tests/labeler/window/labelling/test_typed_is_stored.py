import pytest

from schema.fields import FieldDef, Schema
from schema.values.stored import value_of
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = Schema(
    fields=(
        FieldDef(name="city"),
        FieldDef(name="total", kind="money", not_captions=("subtotal",)),
        FieldDef(name="payment", kind="choice", choices=("Visa", "Debit"), aliases={"Debit": ("Visa Debit",)}),
        FieldDef(name="weight", kind="number"),
    )
)
LINES = [
    "Fremont Hardware",
    "City: Fremont CA 94538",
    "Sand 5 kg",
    "Nails 7 boxes",
    "Cash 476.00",
    "Total 6476.00",
    "Visa Debit",
]


@pytest.fixture
def ada(person, tmp_path):
    return person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", LINES)], SCHEMA))


def typed(ada, number, text, *keys):
    ada.press(number, "E")
    ada.type(text)
    ada.press(*keys)


def words_under(ada, name):
    (place,) = ada.saved(name).places
    return [word.text for word in ada.label_editor.words.words if place.box.contains(*word.box.centre)]


def is_in_line_with(ada, name, word):
    box = ada.saved(name).places[0].box
    return box.top < ada.word(word).box.centre[1] < box.bottom


@pytest.mark.parametrize("key", ["Return", "Shift+Return", "Tab", "Ctrl+Return"])
def test_a_word_of_a_line_is_stored_alone_at_its_captioned_printing(ada, key):
    typed(ada, "1", "Fremont", key)
    assert (ada.saved("city").value, ada.saved("city").checked) == ("Fremont", True)
    assert words_under(ada, "city") == ["Fremont"] and is_in_line_with(ada, "city", "94538")


def test_down_moves_the_box_and_leaves_the_value(ada):
    typed(ada, "1", "Fremont", "Down", "Return")
    assert (ada.saved("city").value, words_under(ada, "city")) == ("Fremont", ["Fremont"])
    assert is_in_line_with(ada, "city", "Hardware")


def test_an_amount_whose_sign_was_read_as_a_digit_gets_the_rest_of_the_word(ada):
    typed(ada, "2", "476.00", "Return")
    label, word = ada.saved("total"), ada.word("6476.00").box
    assert (label.value, label.printed, ada.label_editor.warnings) == ("476.00", "476.00", {})
    assert label.places[0].box == pytest.approx((word.left + word.width / 7, *word[1:]), abs=1e-4)


def test_only_the_right_arrow_completes(ada):
    typed(ada, "1", "Fremont")
    assert "→ completes it to Fremont CA 94538" in ada.view.card.note.text()
    assert "→" in ada.view.key_hints
    ada.press("Left", "Right")
    assert ada.view.card.value.text() == "Fremont"
    ada.press("Right", "Return")
    assert (ada.saved("city").value, words_under(ada, "city")) == ("Fremont CA 94538", ["Fremont", "CA", "94538"])


def test_cutting_a_value_down_cuts_its_box_down(ada):
    typed(ada, "1", "Fremont", "Right", "Return", "1", "E", "End", *["Backspace"] * 9, "Return")
    assert (ada.saved("city").value, words_under(ada, "city"), ada.label_editor.warnings) == (
        "Fremont",
        ["Fremont"],
        {},
    )


def test_the_beginning_of_a_choice_stores_no_other_choice(ada):
    typed(ada, "3", "vi", "Return", "Tab")
    assert (ada.saved("payment"), ada.label_editor.slot.name) == (None, "payment")
    ada.type("sa")
    ada.press("Return")
    assert ada.saved("payment").value == "Visa"
    typed(ada, "3", "vi", "Shift+Return")
    assert ada.saved("payment").value == "vi"


@pytest.mark.parametrize(("word", "unit"), [("5", "kg"), ("7", "")])
def test_a_click_keeps_a_known_unit_and_the_card_shows_it(ada, word, unit):
    ada.press("4")
    ada.click_at(ada.point(*next(each for each in ada.label_editor.words.words if each.text == word).box.centre))
    ada.press("4")
    assert (ada.saved("weight").value, value_of(SCHEMA.field("weight"), ada.saved("weight")).unit) == (word, unit)
    assert ada.view.card.unit.text() == unit
    assert f"Weight: {word} {unit}".strip() + " (" in ada.view.fields.describe(3)
