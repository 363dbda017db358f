"""One truth and one answer at a time. Each wrong case stands for a kind of difference that changes the meaning."""

import json
import struct
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schema.answers import Answer
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.locales import UNKNOWN, Locale, locale_named
from schema.normalise import normalise
from schema.values.stored import label_of
from schema.values.verdicts import FieldScorer, score_answer

CARD = {"choices": ("cash", "card"), "aliases": {"card": ("Visa",)}}
SHELL = {"aliases": {"Shell": ("Shell Oil",)}}


def answered(answer):
    return (
        Answer(value=answer) if answer is None or isinstance(answer, str) else Answer(value=repr(answer), number=True)
    )


def outcome(kind, truth, answer, **settings):
    field = FieldDef(name="value", kind=kind, **settings)
    label = Label.absent() if truth is None else label_of(normalise(Schema(), field, truth), printed=truth)
    return score_answer(Schema(), field, label, answered(answer)).outcome


@pytest.mark.parametrize(
    ("truth", "answer"),
    [
        *(("Ibuprofen 2.5 mg", "Ibuprofen 25 mg"), ("2,5 l", "25 l"), (".5 mg", "5 mg"), ("$.50", "$50")),
        *(("Flat 1, 23 High St", "Flat 12, 3 High St"), ("Weg 1-3", "Weg 13"), ("Weg 1-3", "Weg 1/3")),
        *(("1/2 in", "12 in"), ("1½ in", "11/2 in"), ("10²", "102"), ("10:30", "1030"), ("v1.10", "v11.0")),
        *(("1,234.50", "123,450"), ("1/11/2024", "11/1/2024"), ("١٢٫٥", "١٢٥"), ("5' pipe", '5" pipe')),
        *(("Temp -5", "Temp 5"), ("−5", "5"), ("-$5", "$5"), ("5.00-", "5.00"), ("Grade A-", "Grade A"), ("A+", "A")),
        *(
            ("10%", "10"),
            ("VAT 7 %", "VAT 7"),
            ("C#", "C"),
            ("C# book", "C book"),
            ("< 5", "5"),
            ("~5", "5"),
            ("(5.00)", "5.00"),
            ("[ ] paid", "paid"),
        ),
        *(("j.smith@example.com", "js.mith@example.com"), ("www.a-b.com", "www.ab.com")),
    ],
)
def test_text_keeps_what_changes_the_meaning(truth, answer):
    assert (outcome("text", truth, answer), outcome("text", answer, truth)) == ("wrong", "wrong")


@pytest.mark.parametrize(
    ("truth", "answer"),
    [
        *(("ACME, Inc.", "Acme Inc"), ("Straße", "STRASSE"), ("ALDI", "A L D I"), ("O'Neil's", "ONEILS")),
        *(("NO. 53, JALAN BESAR", "No 53 Jalan Besar"), ("No.5", "No 5"), ("Suite #12", "Suite 12")),
        *(("Lot 12,14", "Lot 12, 14"), ("53, 81100 Johor", "53 81100 Johor"), ("Weg 1 – 3", "Weg 1-3")),
        *(("Milk 1.5L", "Milk 1.5 L"), ("COVID-19", "Covid 19"), ("Item - 5", "Item 5"), ("10 %", "10%")),
        *(("WTVT (1234)", "WTVT 1234"), ('"Unit 5"', "Unit 5"), ("12 m²", "12 m2"), ("Main St. 5.", "Main St 5")),
        *(("J.Smith@Example.com", "j.smith@example.com."), ("Ｎｏ．１２", "No 12"), ("Coca-Cola", "Coca Cola")),
    ],
)
def test_text_forgives_case_spaces_and_the_punctuation_between_words(truth, answer):
    assert (outcome("text", truth, answer), outcome("text", answer, truth)) == ("correct", "correct")


@pytest.mark.parametrize(
    ("kind", "settings", "truth", "answer", "whole", "contains"),
    [
        ("choice", {"choices": ("paid", "due")}, "paid", "not paid", "wrong", "correct"),
        ("choice", {"choices": ("taxable", "exempt")}, "taxable", "non-taxable", "wrong", "correct"),
        ("choice", {"choices": ("invoice", "credit_note")}, "invoice", "proforma_invoice", "wrong", "correct"),
        ("choice", {"choices": ("invoice", "credit_note")}, "credit_note", "Credit Note.", "correct", "correct"),
        ("choice", {"choices": ("Net", "Gross")}, "Net", "Net 30", "wrong", "correct"),
        ("choice", CARD, "card", "gift card", "wrong", "correct"),
        ("choice", CARD, "card", "VISA ****1234", "correct", "correct"),
        ("choice", CARD, "card", "Visa (XXXX-XXXX-XXXX-1234)", "correct", "correct"),
        ("choice", CARD, "card", "•••• 1234 Visa", "correct", "correct"),
        ("choice", CARD, "card", "Visa ending in 1234", "correct", "correct"),
        ("choice", CARD, "card", "Visa 4111 11** **** 1111", "correct", "correct"),
        ("choice", CARD, "card", "VISA - 1234", "correct", "correct"),
        ("choice", CARD, "cash", "Cash 1000", "wrong", "correct"),
        ("choice", CARD, "card", "Visa ****1234 declined", "wrong", "correct"),
        ("text", SHELL, "Shell", "SHELL OIL", "correct", "correct"),
        ("text", SHELL, "Shell", "Shell Beach Cafe", "wrong", "correct"),
        ("text", SHELL, "Sea Shell Restaurant", "SEA SHELL RESTAURANT", "correct", "correct"),
        ("code", {"pattern": r"INV-\d+"}, "INV-2024", "INV-2024-999", "wrong", "correct"),
        ("code", {"pattern": r"\d{6}"}, "471102", "471102-A", "wrong", "correct"),
        ("code", {"pattern": r"\d{6}"}, "471102", "not 471102", "wrong", "correct"),
        ("code", {"pattern": r"LK-\d{6}"}, "LK-986875", "#LK-986875", "correct", "correct"),
        ("code", {"pattern": r"LK-\d{6}"}, "LK-986875", "No. LK- 986875.", "correct", "wrong"),
    ],
)
def test_a_name_or_pattern_is_the_whole_value_unless_the_field_says_contains(
    kind, settings, truth, answer, whole, contains
):
    assert outcome(kind, truth, answer, **settings) == whole
    assert contains == "wrong" or outcome(kind, truth, answer, match="contains", **settings) == contains


@pytest.mark.parametrize("match", ["whole", "contains"])
def test_an_alias_never_turns_another_true_value_into_its_own(match):
    field, label = FieldDef(name="shop", match=match, **SHELL), Label(value="Sea Shell Restaurant")
    outcomes = [
        score_answer(Schema(), field, label, Answer(value=each)).outcome for each in ("Shell", "sea shell restaurant")
    ]
    assert outcomes == ["wrong", "correct"]


@pytest.mark.parametrize(
    ("kind", "truth", "correct", "wrong"),
    [
        ("number", "5 kg", [5, "5", "5KG", "5 kilograms", "5 Kilo", "5 кг"], ["5 g", "5 lbs", "5%", "5 boxes"]),
        ("number", "30 days", ["30 Tage", "30 day"], ["30 months", "30 business days"]),
        ("number", "2 pcs", ["2 x", "2 Stück", "2 ea"], ["2 kg"]),
        (
            "number",
            "100",
            ["100 kg", "100%"],
            ["100 or more", "100+", "<100", "~100", "100 max", "about 100", "100k", "100²"],
        ),
        ("money", "100.00 EUR", ["€100", "100 euros", 100], ["100.00 USD", "$100", "£100", "CHF 100"]),
        (
            "money",
            "100.00 USD",
            ["$100", "US$ 100", "US $100", "$100 USD"],
            ["100¢", "CAD 100", "C$100", "$100 CAD", "R$ 100"],
        ),
        ("money", "100.00", ["EUR 100.00", "100.00 DR"], ["100.00 CR", "△100", "up to 100"]),
        ("money", "-76.20", ["76.20 CR", "$76.20cr", "▲76.20", "- 76,20 €"], ["76.20", "76.20 DR"]),
        ("money", "KWD 12.500", [12.5, "12.500", "12.5 KD"], [12500]),
        ("money", "¥12,500", [12500, "12500円"], [12.5]),
        ("money", "12.50", ["12€50"], ["1250", "50"]),
        ("money", "0.30", [0.1 + 0.2, "0.30000000000000004"], [0.3000001, 0.31]),
        ("money", "0.00", [0.3 - 0.1 - 0.2], [0.001]),
        ("code", "10²", ["10²"], ["102"]),
        ("date", "2018-03-05", ["05.03.2018"], ["Not before: 2018-03-05"]),
        ("date", "2025-03-14", ["R07-03-14", "114/3/14", "14 มี.ค. พ.ศ. 2568"], ["113/3/14"]),
        ("money", "529.87", [529.8699951171875], [529.869, 529.86999]),
        ("date", "2018-03-05", ["Mon 5 Mar 2018 at 10:30 am EST", "Date: 5 March 2018"], ["not before 2018-03-05"]),
        (
            "date",
            "2018-03-05",
            ["Montag, den 5. März 2018", "Berlin, den 5. März 2018"],
            ["until 5 March 2018", "2018-03-05 or 06", "<2018-03-05"],
        ),
        ("date", "2025-03-14", ["R7.3.14", "14 มี.ค. 68", "114/03/14", "民國114年3月14日"], ["H7.3.14"]),
    ],
)
def test_units_signs_noise_and_calendars(kind, truth, correct, wrong):
    expected = dict.fromkeys(correct, "correct") | dict.fromkeys(wrong, "wrong")
    assert {answer: outcome(kind, truth, answer) for answer in expected} == expected


@given(st.decimals(Decimal("0.01"), Decimal("99999.99"), places=2), st.decimals(0, 999, places=2))
def test_binary_float_noise_is_the_same_number(amount, other):
    single = struct.unpack("f", struct.pack("f", amount))[0]
    added = float(amount) + float(other)
    is_plain_number = single != amount and len(repr(single)) < 11  # such as 70000.0625
    assert outcome("money", str(amount), single) == "correct" or is_plain_number
    assert outcome("money", str(amount + other), added) == "correct"
    assert outcome("money", str(amount + Decimal("0.01")), single) == "wrong"


@pytest.mark.parametrize(
    "answer", ["N/A", "n.a.", "null", "None", "NaN", "not_printed", "Not found", "<UNKNOWN>", "—", " "]
)
@pytest.mark.parametrize("kind", ["text", "code", "money", "date", "checkbox"])
def test_words_for_nothing_are_no_answer(kind, answer):
    assert (outcome(kind, None, answer), outcome(kind, "1", answer)) == ("correct_absent", "missing")


def test_unless_they_are_the_truth_or_a_choice():
    assert outcome("text", "N/A", "n/a") == "correct"
    assert outcome("choice", None, "None", choices=("None", "Some")) == "invented"
    assert outcome("choice", "Some", "None", choices=("None", "Some")) == "wrong"
    assert outcome("money", None, 0) == "invented"


@pytest.mark.parametrize(
    ("kind", "value", "printed", "answer", "schema", "tag", "expected"),
    [
        ("date", "2019-05-12", None, "05/12/2019", {}, None, "undecided"),
        ("date", "2019-05-12", None, "06/12/2019", {}, None, "wrong"),
        ("date", "2019-05-12", "05/12/2019", "05/12/2019", {"date_order": "DMY"}, "de-DE", "correct"),
        ("date", "2019-05-12", "05/12/2019", "5-12-19", {}, None, "correct"),
        ("date", "2019-05-12", "05/12/2019", "12/05/2019", {}, None, "wrong"),
        ("date", "2019-05-12", "May 12, 2019", "05/12/2019", {}, "en-US", "correct"),
        ("date", "2019-05-12", None, "05/12/2019", {"date_order": "MDY"}, "de-DE", "wrong"),
        ("date", "2019-05-12", None, "05/12/2019", {"date_order": "MDY"}, None, "correct"),
        ("date", "2019-05-12", None, "05/12/2019", {"date_order": "DMY"}, None, "wrong"),
        ("date", "2025-03-14", "25/03/14", "25/03/14", {}, None, "correct"),
        ("date", "2025-03-14", None, "25/03/14", {}, None, "undecided"),
        ("date", "2025-03-14", None, "14/03/68", {}, "th-TH", "correct"),
        ("money", "1.459", None, "1.459", {"decimal_mark": ","}, None, "correct"),
        ("money", "1.459", "1,459", "1,459", {}, None, "correct"),
        ("money", "1.459", "1.459", "1,459", {}, None, "wrong"),
        ("money", "1.459", None, 1459, {}, None, "wrong"),
        ("money", "1459.00", None, "1.459", {}, None, "undecided"),
        ("money", "1459.00", None, "1.459", {}, "de-DE", "correct"),
        ("money", "1459.00", None, "1.459", {}, "en-US", "wrong"),
        ("money", "1459.00", "1.459", 1.459, {}, "de-DE", "wrong"),
        ("money", "1459.00", None, "1,459", {}, None, "correct"),
        ("money", "1.459", None, "1,459", {}, None, "undecided"),
        ("money", "1459.00", None, "$1,459", {}, None, "correct"),
        ("money", "60000.00", "60.000", "60,000", {}, "id-ID", "correct"),
    ],
)
def test_an_answer_is_read_by_the_print_then_the_locale_then_the_schema(
    kind, value, printed, answer, schema, tag, expected
):
    local = Schema(**schema).in_locale(locale_named(tag) if tag else UNKNOWN)
    label = Label(value=value, printed=printed)
    assert score_answer(local, FieldDef(name="value", kind=kind), label, answered(answer)).outcome == expected


@pytest.mark.parametrize(
    ("habit", "order", "page", "expected"),
    [
        ("MDY", None, None, "correct"),
        ("MDY", "DMY", None, "correct"),
        ("DMY", None, None, "undecided"),
        ("DMY", "MDY", None, "undecided"),
        ("DMY", "DMY", None, "wrong"),
        ("DMY", "DMY", "MDY", "correct"),
        ("DMY", None, "DMY", "wrong"),
        ("MDY", None, "DMY", "undecided"),
    ],
)
def test_a_readers_habit_settles_only_what_a_copy_of_the_print_would_too(habit, order, page, expected):
    own = FieldScorer(Schema(date_order=order), FieldDef(name="date", kind="date"), lambda: Locale(date_order=habit))
    verdict = own.of_label(Label(value="2019-05-12"), Answer(value="05/12/2019"), lambda: Locale(date_order=page))
    assert verdict.outcome == expected


def test_the_page_is_asked_only_where_it_matters():
    asked, own = [], FieldScorer(Schema(date_order="DMY"), FieldDef(name="date", kind="date"))

    def shown():
        asked.append(1)
        return locale_named("en-US")

    answers = ("2019-05-12", "12/05/2019", "01/01/2019", "05/12/2019")
    verdicts = [own.of_label(Label(value="2019-05-12"), Answer(value=each), shown) for each in answers]
    assert [each.outcome for each in verdicts] == ["correct", "correct", "wrong", "correct"]
    assert len(asked) == 1


@pytest.mark.parametrize(("kind", "printed", "one"), [("money", "1.459", 1.459), ("date", "05/12/2019", "2019-05-12")])
def test_a_label_that_reads_two_ways_is_settled_by_no_setting(kind, printed, one):
    field = FieldDef(name="value", kind=kind)
    label = label_of(normalise(Schema(), field, printed))
    schema = Schema(date_order="MDY", decimal_mark=".").in_locale(locale_named("en-US"))
    outcomes = [score_answer(schema, field, label, answered(each)).outcome for each in (printed, one, 7)]
    assert outcomes == ["correct", "undecided", "wrong"]


@given(st.dates(date(1990, 1, 1), date(2030, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%y.%m.%d", "%d.%m.%y"]))
def test_a_copy_of_the_print_is_correct_under_any_settings(day, shape):
    label = Label(value=day.isoformat(), printed=f"{day:{shape}}")
    for order in (None, "DMY", "MDY", "YMD"):
        verdict = score_answer(
            Schema(date_order=order), FieldDef(name="a", kind="date"), label, Answer(value=label.printed)
        )
        assert (verdict.outcome, verdict.exact) == ("correct", True)


def test_the_collected_faults(shared_data):
    lines = (shared_data.parent / "faults" / "verdicts.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    failing = [
        each
        for each in cases
        if outcome(truth=each["truth"], answer=each["answer"], **each["field"]) != each["outcome"]
    ]
    assert (len(cases), failing) == (55, [])
