"""Matching that a schema chooses, and what stays strict without it."""

import random
from decimal import Decimal

import pytest
from pydantic import ValidationError

from projects.review.likeness import likeness
from projects.teams.versions.labels import labels_agree
from schema.answers import Answer
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.limits import STORED
from schema.locales import Locale
from schema.normalise import normalise
from schema.values.carrying import carried
from schema.values.compare import labels_match
from schema.values.loose import NearKeys, loose_rule
from schema.values.verdicts import FieldScorer


def fared(label, answer, shown=Locale, **settings):
    """Returns the rule that let the answer pass, or else its outcome."""
    field = FieldDef(name="f", **settings)
    label = Label(value=label) if isinstance(label, str) else label
    answer = Answer(value=answer) if isinstance(answer, str) else answer
    verdict = FieldScorer(Schema(fields=(field,)), field).of_label(label, answer, shown)
    assert not verdict.loose or (verdict.outcome == "correct" and not verdict.exact)
    return verdict.loose or verdict.outcome


def number(text):
    return Answer(value=text, number=True)


@pytest.mark.parametrize(
    ("true", "read", "settings", "expected"),
    [
        ("10.00", "10.05", {"kind": "money"}, "wrong"),
        ("10.00", "10", {"kind": "money", "tolerance": "0.05"}, "correct"),
        ("10.00", "10.05", {"kind": "money", "tolerance": "0.05"}, "tolerance"),
        ("10.00", "9,95", {"kind": "money", "tolerance": "0.05"}, "tolerance"),
        ("10.00", "10.06", {"kind": "money", "tolerance": "0.05"}, "wrong"),
        ("10.00", "ten", {"kind": "money", "tolerance": "50"}, "wrong"),
        ("0.00", "N/A", {"kind": "money", "tolerance": "50"}, "missing"),
        ("5 kg", "5.1 g", {"kind": "number", "tolerance": "1"}, "wrong"),
        ("-200", "-202", {"kind": "number", "tolerance_percent": "1"}, "tolerance_percent"),
        ("200", "197.99", {"kind": "number", "tolerance_percent": "1"}, "wrong"),
        ("0", "0.01", {"kind": "number", "tolerance_percent": "100"}, "wrong"),
        ("2", "2.5", {"kind": "number", "tolerance_percent": "1", "tolerance": "1"}, "tolerance"),
        ("2024-02-28", "1 March 2024", {"kind": "date", "tolerance": 2}, "tolerance"),
        ("2024-02-28", "2 March 2024", {"kind": "date", "tolerance": 2}, "wrong"),
        ("Smith", "Smyth", {"likeness": 0.8}, "likeness"),
        ("Smith", "SMYTH.", {"likeness": 0.8}, "likeness"),
        ("Smith", "Smythe", {"likeness": 0.8}, "wrong"),
        ("NAB", "N/A", {"likeness": 0.5}, "missing"),
        ("Smith", "SMITH", {"likeness": 0.8, "case_counts": True}, "wrong"),
        ("Smith", "smith", {"likeness": 0.8, "case_counts": True}, "likeness"),
        ("Acme Inc", "ACME INC", {"case_counts": True}, "wrong"),
        ("Acme Inc", "Acme, Inc.", {"case_counts": True}, "correct"),
        ("aB3", "Ab3", {"kind": "code", "case_counts": True}, "wrong"),
        ("Paid", "paid", {"kind": "choice", "choices": ("Paid",), "case_counts": True}, "wrong"),
        (
            "Paid",
            "OK",
            {"kind": "choice", "choices": ("Paid",), "aliases": {"Paid": ["OK"]}, "case_counts": True},
            "correct",
        ),
        ("m", "M", {"kind": "choice", "choices": ("m", "M")}, "wrong"),
    ],
)
def test_a_setting_lets_pass_just_what_it_says(true, read, settings, expected):
    assert fared(true, read, **settings) == expected


def test_an_answer_that_reads_two_ways_is_near_only_by_the_reading_that_is_meant():
    day = {"kind": "date", "tolerance": 1}
    assert fared("2019-05-11", "05/12/2019", **day) == "undecided"
    assert fared("2019-05-11", "05/12/2019", lambda: Locale(date_order="MDY"), **day) == "tolerance"
    assert fared("2019-05-11", "05/12/2019", lambda: Locale(date_order="DMY"), **day) == "wrong"
    assert fared(Label(value="2019-05-11", printed="05/11/2019"), "05/12/2019", **day) == "tolerance"
    against_the_print = Label(value="2019-05-12", printed="05/12/2019"), "12/05/2019"
    assert fared(*against_the_print, date_order="DMY", **day) == "wrong"
    assert fared("2019-03-20", "03/04/2019", kind="date", tolerance=30) == "tolerance"
    assert fared(Label(value="05/11/2019", two_ways=True), "2019-05-12", **day) == "undecided"


def test_accepted_values_are_read_as_the_labels_own_is():
    name = Label(value="IBM", also=("Big Blue", "None"))
    assert [fared(name, each) for each in ("ibm", "BIG BLUE", "none", "Blue", "")] == [
        *("correct", "also", "also", "wrong", "missing")
    ]
    assert fared(name, "Big Blur", likeness=0.8) == "likeness"
    weight = Label(value="5", printed="5 kg", also=("5.125", "5000 g"))
    answers = (number("5.125"), "5.1250 kg", "5.1250 g", "5000 g", "5000 kg")
    assert [fared(weight, each, kind="number") for each in answers] == ["also", "also", "wrong", "also", "wrong"]


def test_a_wrong_shape_matches_nothing():
    listed = Answer(value='["Acme"]', wrong_shape=True)
    assert fared(Label(value="Acme", also=('["Acme"]',)), listed, likeness=0.1) == "wrong"
    assert fared(Label.absent(), Answer(value="[null]", wrong_shape=True)) == "invented"


@pytest.mark.parametrize(
    "settings",
    [
        {"tolerance": 1},
        {"kind": "date", "tolerance_percent": 1},
        {"kind": "date", "tolerance": "0.5"},
        {"kind": "money", "likeness": 0.5},
        {"kind": "checkbox", "case_counts": True},
    ],
)
def test_a_setting_that_does_not_fit_is_refused_unless_it_is_stored(settings):
    with pytest.raises(ValidationError, match="'f' is"):
        FieldDef(name="f", **settings)
    stored = FieldDef.model_validate({"name": "f", **settings}, context=STORED)
    verdict = FieldScorer(Schema(), stored).of_label(Label(value="2020-01-11"), Answer(value="2020-01-12"))
    assert verdict.outcome == "wrong"


def test_looser_rules_hide_no_difference_between_people_and_case_holds_there():
    total, name = (
        FieldDef(name="total", kind="money", tolerance=1),
        FieldDef(name="name", kind="code", case_counts=True),
    )
    schema = Schema(fields=(total, name))
    assert not likeness(schema, "total", Label(value="1.00", also=("1.50",)), Label(value="1.50")).value
    assert not labels_agree(total, Label(value="1.00"), Label(value="1.50"))
    assert not labels_agree(total, Label(value="1.00"), Label(value="1.00", also=("1.50",)))
    assert not labels_match(name, Label(value="ab"), Label(value="AB"))


def test_accepted_values_keep_their_meaning_through_a_change_of_kind():
    text, amount = FieldDef(name="f"), FieldDef(name="f", kind="number")
    label = Label(value="7", also=("1.459", "8"))
    there_and_back = carried(carried(label, amount, text), text, amount)
    assert [fared(there_and_back, number(each), kind="number") for each in ("1.459", "1459", "8")] == [
        *("also", "wrong", "also")
    ]
    assert fared(carried(label, text, amount), number("1.459"), kind="number") == "undecided"


@pytest.mark.parametrize("seed", range(20))
def test_near_keys_has_every_key_that_is_near_enough(seed):
    pick = random.Random(seed)
    if seed % 2:
        field = FieldDef(name="f", likeness=pick.choice([0.5, 0.6, 0.75, 0.8]))
        texts = ["".join(pick.choices("ab", k=pick.randint(1, 6))) for _ in range(30)]
    else:
        margins = {"tolerance": pick.choice([0, 3]), "tolerance_percent": pick.choice([10, 50, 100])}
        field = FieldDef(name="f", kind="number", **margins)
        texts = [str(Decimal(pick.randint(-60, 60)) / 2) for _ in range(30)]
    values = [normalise(Schema(), field, text) for text in texts]
    near = NearKeys(field, {value.key for value in values})
    for given in values:
        assert near.around({given.key}) == {true.key for true in values if loose_rule(field, true, given)}


@pytest.mark.parametrize("kind", ["text", "number"])
@pytest.mark.parametrize(
    ("true", "read", "expected"),
    [
        ("5 mW", "5 MW", "wrong"),
        ("5 MΩ", "5mΩ", "wrong"),
        ("16 GB", "16 Gb", "wrong"),
        ("5 mW", "5 mw", "correct"),
        ("500 ml", "500 ML", "correct"),
        ("10 mm", "10 MM", "correct"),
    ],
)
def test_a_units_case_counts_where_it_makes_another_unit(kind, true, read, expected):
    assert fared(true, read, kind=kind) == expected


@pytest.mark.parametrize(
    ("true", "read", "expected"),
    [
        ("NA", "NA", "correct"),
        ("N/A", "n/a", "correct"),
        ("None", "none.", "correct"),
        ("-", "–", "correct"),
        ("None", "", "missing"),
        ("None", "N/A", "missing"),
        ("BBB-", "BBB", "wrong"),
        ("2026-03-04T10:00:00Z", "2026-03-04T10:00:00.000+00:00", "correct"),
        ("2026-03-04T10:00:00Z", "2026-03-04T10:00:00-05:00", "wrong"),
        ("A- (stable)", "A (stable)", "wrong"),
        ("A-/A-2", "A/A-2", "wrong"),
        ("(1,234)", "1,234", "wrong"),
        ("(2.5%)", "2.5%", "wrong"),
        ("x != 0", "x = 0", "wrong"),
        ("<5", "5", "wrong"),
        ("(1)", "1", "correct"),
        ("VAT (5%)", "VAT 5%", "correct"),
        ("1", number("1.0"), "correct"),
        ("1.0", number("1"), "correct"),
        ("1000", number("1e3"), "correct"),
        ("1", "1.0", "wrong"),
        ("10", number("1.0"), "wrong"),
        ("007", number("7"), "wrong"),
        ("1.10", number("1.1"), "wrong"),
        ("1.000", number("1"), "wrong"),
        ("Pay 12 to 14. " * 500 + "co-operate", "Pay 12\r\nto\u202814.\n" * 500 + "co-\noperate", "correct"),
        ("Pay 12 to 14. " * 500 + "1.5", "Pay 12\r\nto 14.\n" * 500 + "15", "wrong"),
    ],
    ids=lambda each: str(each)[:20],
)
def test_text_forgives_only_what_cannot_change_the_meaning(true, read, expected):
    assert fared(true, read) == expected


def test_false_is_a_value_and_true_is_no_number():
    answers = ("false", number("0.0"), "true", Answer())
    assert [fared("no", each, kind="checkbox") for each in answers] == ["correct", "correct", "wrong", "missing"]
    assert fared(Label.absent(), "false", kind="checkbox") == "invented"
    assert fared("1", "true", kind="number") == "wrong"
