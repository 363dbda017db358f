from projects.copies import CopyRule, fingerprint, group_copies
from schema.fields import FieldDef, Schema
from schema.geometry import Box
from schema.labels import Label, Truth
from schema.words import Word

SCHEMA = Schema(
    fields=(FieldDef(name="shop"), FieldDef(name="date", kind="date"), FieldDef(name="total", kind="money"))
)
RECEIPT = "Corner Bakery 12 Mill Road Leeds bread 2.50 cake 4.00 total 6.50"
LABELS = {"shop": "Corner Bakery", "date": "2026-03-14", "total": "6.50"}


def groups(rule, *documents):
    fingerprints = {}
    for number, (text, values) in enumerate(documents, 1):
        words = [Word(each, Box(0, 0, 1, 1), 0) for each in text.split()]
        truth = Truth(fields={name: Label(value=value) for name, value in values.items()})
        fingerprints[number] = fingerprint(SCHEMA, words, truth, rule)
    return group_copies(fingerprints, rule)


def test_copies_are_known_by_their_words_or_by_their_values():
    misread = RECEIPT.replace("Leeds", "Lceds")
    assert groups(CopyRule(), (RECEIPT, LABELS), ("Other", {}), (misread, {}), ("", LABELS)) == [{1, 3, 4}, {2}]


def test_few_words_make_a_copy_only_where_the_rule_allows_it():
    twice = [("Corner Bakery", {})] * 2
    assert groups(CopyRule(), *twice) == [{1}, {2}]
    assert groups(CopyRule(least_words=0), *twice) == [{1, 2}]


def test_values_of_a_partly_labelled_document_can_be_left_out_of_account():
    documents = (RECEIPT, LABELS), (f"{RECEIPT} thanks", {"date": "2026-03-15", "total": "8.50"})
    assert groups(CopyRule(), *documents) == [{1}, {2}]
    assert groups(CopyRule(needs_like_labels=True), *documents) == [{1, 2}]
