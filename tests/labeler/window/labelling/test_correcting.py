from dataclasses import replace

import pytest

from projects.editing.correcting import mends_misreading
from projects.editing.suggestions import Suggestion, Suggestions
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.words import PageWords
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = Schema(
    fields=(
        FieldDef(name="shop"),
        FieldDef(name="number", kind="code"),
        FieldDef(name="payment", kind="choice", choices=("cash", "card")),
    )
)
LINES = ["Taste Of The Wor ld Ltd", "SPEED MART (519537-X)", "Till 4 - Sam Kumar Jr", "C800035863", "Visa", "Gift card"]


@pytest.fixture
def ada(person, tmp_path):
    return person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", LINES)], SCHEMA))


def typed(ada, number, text, key="Return"):
    ada.press(number, "E")
    ada.type(text)
    ada.press(key)


def is_on(ada, label, word):
    return label.places[0].box.contains(*ada.word(word).box.centre)


@pytest.mark.parametrize("text", ["Taste of the World Ltd", "SPEED MART", "sam kumar"])
def test_enter_stores_the_text_as_typed_with_a_box(ada, text):
    typed(ada, "1", text)
    assert (ada.saved("shop").value, len(ada.saved("shop").places), ada.label_editor.warnings) == (text, 1, {})


def test_text_kept_as_typed_gets_the_box_of_those_words(ada):
    typed(ada, "1", "Speed Mart", "Shift+Return")
    label = ada.saved("shop")
    assert (label.value, is_on(ada, label, "MART"), is_on(ada, label, "519537")) == ("Speed Mart", True, False)


def test_typing_the_choice_for_a_picked_word_keeps_its_box(ada):
    ada.press("3")
    ada.click("Visa")
    assert "the box stays" in ada.view.card.note.text()
    typed(ada, "3", "card")
    assert (ada.saved("payment").value, is_on(ada, ada.saved("payment"), "Visa")) == ("card", True)
    assert ada.saved("payment").printed == "Visa"


def test_retyping_a_misread_suggestion_keeps_its_box_and_another_value_does_not(ada):
    ada.press("2")
    ada.click("C800")
    picked = ada.saved("number")
    for text, places in (("CS00035863", picked.places), ("ZX-77", ())):
        ada.press("Ctrl+Z")
        suggest(ada, "number", picked)
        typed(ada, "2", text)
        assert (ada.saved("number").value, ada.saved("number").places) == (text, places)


def suggest(ada, name, label, confidence=None):
    suggestions = Suggestions(fields={name: (Suggestion(label=label, confidence=confidence),)})
    ada.label_editor.show_labels(replace(ada.label_editor.labels, suggestions=suggestions))


def test_a_wild_guess_is_shown_only_to_a_person_who_asks(ada):
    ada.press("2")
    ada.click("C800")
    picked = ada.saved("number")
    ada.press("Ctrl+Z")
    suggest(ada, "number", picked, confidence=0.04)
    ada.press("1", "2")
    assert (ada.label_editor.shown, ada.label_editor.shown_places) == (None, ())
    assert ada.view.card.note.text() == "Nothing is likely enough to suggest. S shows the one guess."
    ada.press("S")
    assert "4% sure" in ada.view.card.note.text()
    ada.press("Return")
    assert (ada.saved("number").value, ada.saved("number").checked) == ("C800035863", True)


def test_a_letter_typed_without_e_never_turns_a_checked_value_into_a_checked_absence(ada):
    typed(ada, "3", "card")
    ada.press("3", "C")
    assert (ada.saved("payment").reason, ada.saved("payment").checked) == ("cut_off", False)
    ada.press("Ctrl+Z")
    assert (ada.saved("payment").value, ada.saved("payment").checked) == ("card", True)


def test_mending_what_ocr_misread_keeps_the_box_though_the_text_is_printed_elsewhere(person, tmp_path, monkeypatch):
    lines = ["Old Nauy", "Thank you", "Visit Old Navy online"]
    ada = person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", lines)], SCHEMA))
    monkeypatch.setattr(PageWords, "is_scanned", True)
    ada.drag_over("Old", "Nauy")
    picked = ada.saved("shop")
    ada.press("Ctrl+Z")
    suggest(ada, "shop", picked)
    typed(ada, "1", "Old Navy")
    assert (ada.saved("shop").value, ada.saved("shop").places) == ("Old Navy", picked.places)
    assert not ada.label_editor.warnings


@pytest.mark.parametrize(
    ("kind", "read", "text", "mends"),
    [
        ("money", "10,501", "10,50", True),
        ("money", "13.50", "13.80", False),
        ("text", "Old Nauy", "Old Mill", False),
        ("text", "Db1-Db1", "Dbl-Dbl", True),
    ],
)
def test_a_like_amount_is_another_amount(kind, read, text, mends):
    assert mends_misreading(text, FieldDef(name="a", kind=kind), Label(value=read)) == mends
