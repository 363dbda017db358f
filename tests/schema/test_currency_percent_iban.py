"""The kinds currency, percent and iban: reading, finding and scoring."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import iban

from schema.answers import Answer
from schema.fields import FieldDef, Schema
from schema.json_schema.notes import SchemaNotes
from schema.json_schema.reading import schema_from_json
from schema.json_schema.writing import json_schema_of
from schema.labels import Label
from schema.locales import locale_named
from schema.normalise import find_spans, normalise
from schema.values.carrying import with_kind
from schema.values.stored import value_of
from schema.values.verdicts import FieldScorer

CURRENCY, PERCENT, IBAN = (FieldDef(name=kind, kind=kind) for kind in ("currency", "percent", "iban"))
SCHEMA = Schema(field=(CURRENCY, PERCENT, IBAN))
GERMAN = "DE89370400440532013000"


def outcome(field, true, answer, tag=None, shown=None):
    scorer = FieldScorer(SCHEMA.in_locale_named(tag), field)
    locale = locale_named(shown) if shown else SCHEMA.locale
    return scorer.of_label(Label(value=true), Answer(value=answer), lambda: locale).outcome


def found(field, line):
    return [(line[start:end], value.text, value.fits) for start, end, value in find_spans(SCHEMA, field, line)]


@pytest.mark.parametrize(
    ("field", "stored", "spellings"),
    [
        (CURRENCY, "EUR", ["€", "Euro", "eur", "EUROS", "EUR (€)", "Euro / EUR"]),
        (CURRENCY, "USD", ["US$", "US $", "$ USD", "US Dollar", "US-Dollar", "US dollars"]),
        (CURRENCY, "CHF", ["SFr.", "Swiss francs", "Schweizer Franken"]),
        (PERCENT, "19", ["19 %", "19,00%", "19", "19.0", "%19", "(19%)", "19 percent", "１９％"]),
        (PERCENT, "5.5", ["5,5 %", "5.50%"]),
        (IBAN, GERMAN, ["DE89 3704 0044 0532 0130 00", GERMAN.lower(), "IBAN: DE89-3704-0044-0532-0130-00"]),
    ],
)
def test_every_spelling_is_stored_alike_and_scores_as_right(field, stored, spellings):
    for spelling in spellings:
        value = normalise(SCHEMA, field, spelling)
        assert (value.text, value.fits) == (stored, True), spelling
        assert outcome(field, stored, spelling) == "correct", spelling


@pytest.mark.parametrize(
    ("field", "true", "answers"),
    [
        (CURRENCY, "EUR", ["USD", "$", "€ USD", "€5", "12 EUR", "not EUR", "Europe"]),
        (PERCENT, "19", ["0.19", "0,19 %", "19 kg", "€19", "19‰", "-19%", "up to 19%"]),
        (IBAN, GERMAN, ["DE89 37O4 0044 0532 0130 00", GERMAN[:-1], GERMAN[2:], "é"]),
    ],
)
def test_another_value_is_wrong(field, true, answers):
    assert {answer: outcome(field, true, answer) for answer in answers} == dict.fromkeys(answers, "wrong")


def test_a_shared_sign_reads_by_the_locale_and_is_never_right_by_luck():
    assert outcome(CURRENCY, "USD", "$") == "undecided"
    assert outcome(CURRENCY, "USD", "$", tag="de-DE") == "undecided"
    assert outcome(CURRENCY, "USD", "$", tag="en-US") == "correct"
    assert outcome(CURRENCY, "USD", "$", shown="en-US") == "correct"
    assert outcome(CURRENCY, "USD", "$", shown="en-CA") == "wrong"
    assert outcome(CURRENCY, "$", "USD", tag="en-US") == "undecided"
    assert outcome(CURRENCY.but(aliases={"USD": ("$",)}), "USD", "$") == "correct"
    assert normalise(SCHEMA.in_locale_named("nb-NO"), CURRENCY, "kr").text == "NOK"
    unsettled = normalise(SCHEMA, CURRENCY, "kr")
    assert (unsettled.text, unsettled.fits) == ("kr", False)
    assert unsettled.note == "“kr” can be SEK, NOK, DKK or ISK. Type the code."


def test_a_tolerance_is_in_percentage_points():
    field = FieldDef(name="rate", kind="percent", tolerance="0.5")
    assert [outcome(field, "19", answer) for answer in ("19,5 %", "19.6")] == ["correct", "wrong"]


def test_a_line_yields_its_currencies_and_rates():
    assert found(CURRENCY, "ALL items try 5 RM9.00 or 2,10€") == [("RM", "MYR", True), ("€", "EUR", True)]
    assert found(PERCENT, "A=19,00% 38,00 VAT7 % 2.10") == [("19,00%", "19", True), ("7 %", "7", True)]
    assert found(PERCENT, "A 19,00 238,00 €45,22") == [("19,00", "19", True)]


def test_an_iban_is_mended_only_where_its_check_digits_then_hold():
    assert found(IBAN, "IBANDE89 37O4 0044 O532 0l30 00 BIC X") == [("DE89 37O4 0044 O532 0l30 00", GERMAN, True)]
    assert found(IBAN, "GB82 WE5T 1234 5698 7654 32")[0][1:] == ("GB82WEST12345698765432", True)
    assert found(IBAN, "DE89 37O4 0044 0532 0130 01 BIC")[0][1:] == ("DE8937O400440532013001", False)
    assert found(IBAN, "DE89 3704 0044 0532 013 00 BIC")[0][1:] == ("DE8937040044053201300", False)
    assert found(IBAN, "USt-IdNr. DE123456789 Tel 030 1234 NL123456789B01") == []


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.text("0123456789", min_size=18, max_size=18), st.integers(2, 21), st.integers(1, 9))
def test_one_wrong_digit_never_fits(account, at, by):
    number = f"DE{iban.calc_check_digits(f'DE00{account}')}{account}"
    wrong = f"{number[:at]}{(int(number[at]) + by) % 10}{number[at + 1 :]}"
    assert found(IBAN, f"Pay to {iban.format(number)}.") == [(iban.format(number), number, True)]
    assert found(IBAN, f"Pay to {iban.format(wrong)}.") == [(iban.format(wrong), wrong, False)]
    assert normalise(SCHEMA, IBAN, wrong).note == "Its check digits don't hold, so a character is wrong."


def test_labels_keep_their_meaning_under_a_new_kind():
    assert value_of(PERCENT, with_kind(Label(value="8.875"), "number", PERCENT)).text == "8.875"
    assert value_of(PERCENT, with_kind(Label(value="19,00 %"), "text", PERCENT)).text == "19"
    assert value_of(CURRENCY, with_kind(Label(value="€"), "code", CURRENCY)).text == "EUR"


def test_json_schema_carries_the_kinds_both_ways():
    written = json_schema_of(SCHEMA)
    assert written["properties"]["percent"]["type"] == ["number", "null"]
    assert schema_from_json(written, SchemaNotes()) == SCHEMA
    formats = {"a": ("string", "iso-4217"), "b": ("number", "percent"), "c": ("string", "iban")}
    members = {name: {"type": type, "format": format} for name, (type, format) in formats.items()}
    read = schema_from_json({"type": "object", "properties": members}, SchemaNotes())
    assert [field.kind for field in read.fields] == ["currency", "percent", "iban"]
    assert schema_from_json(json_schema_of(read), SchemaNotes()) == read
