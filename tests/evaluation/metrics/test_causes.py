import json
from dataclasses import replace

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from evaluation.metrics.causes import diagnosis
from evaluation.metrics.causes.cause import Failure
from evaluation.metrics.causes.diagnosis import diagnose
from evaluation.metrics.causes.difference import difference
from evaluation.metrics.causes.patterns import pattern_of
from labeler.cli import main
from schema.answers import Answer
from schema.geometry import Box
from schema.labels import Label, Place, Truth
from schema.page.at_place import text_at
from schema.page.flows import flow_of
from schema.page.picking import words_in
from schema.schema_file import parse_schema
from schema.text import clean
from schema.words import PageWords, Word

TOML = """
date_order = "DMY"
field = [
  { name = "shop" }, { name = "date", kind = "date" }, { name = "total", kind = "money" },
  { name = "cash", kind = "money" }, { name = "order", kind = "code" },
]
"""
SCHEMA = parse_schema(TOML)
LINES = ["Corner Bakery Ltd", "Date 03/04/2026", "Order A-1234", "Transaction 998877", "Total 19.50", "Cash 20.00"]
TRUE = {"shop": "Corner Bakery Ltd", "date": "2026-04-03", "order": "A-1234", "total": "19.50", "cash": "20.00"}


def page(source="ocr"):
    words = []
    for row, line in enumerate(LINES):
        for text in line.split():
            left, top = 0.1 + 0.02 * line.index(text), 0.1 + 0.1 * row
            words.append(Word(text, Box(left, top, left + 0.02 * len(text), top + 0.04), row, 1.0))
    return PageWords(1, tuple(words), 1.0, 0, source)


def at(text):
    return (Place(page=1, box=next(word.box for word in page().words if word.text == text)),)


def failure(name, value, places=(), label=None):
    labels = {field: Label(value=true).checked_by("Ada") for field, true in TRUE.items()}
    labels[name] = label or labels[name]
    return Failure(SCHEMA, SCHEMA.field(name), labels[name], Answer(value=value, places=places), Truth(fields=labels))


@pytest.mark.parametrize(
    ("name", "value", "cause", "without_words", "said"),
    [
        ("total", "19.58", "misread", "misread", "1 character differs"),
        ("shop", "Comer Bakery Ltd", "misread", "misread", "2 characters differ"),
        ("order", "998877", "elsewhere", "unknown", "“Transaction”"),
        ("total", "20.00", "elsewhere", "elsewhere", "true value of cash"),
        ("date", "2026-03-04", "swapped", "swapped", "day 4 of month 3"),
        ("total", "1950", "decimal_or_sign", "decimal_or_sign", "100 times too large"),
        ("total", "-19.50", "decimal_or_sign", "decimal_or_sign", "sign"),
        ("shop", "Corner Bakery", "cut_or_run_on", "cut_or_run_on", "lacks “Ltd”"),
        ("shop", "Corner Bakery Ltd Date", "cut_or_run_on", "cut_or_run_on", "adds “Date”"),
        ("order", "ZX-77", "nowhere", "unknown", "no such value"),
        ("total", None, "overlooked", "unknown", "after “Total”"),
    ],
)
def test_causes(name, value, cause, without_words, said):
    found = diagnose(failure(name, value), [page()])
    assert (found.cause, diagnose(failure(name, value)).cause) == (cause, without_words)
    assert said in found.why


def test_a_value_that_may_stand_in_unread_writing_is_not_called_made_up():
    line, beside = Box(0.1, 0.8, 0.9, 0.85), Box(0.1, 0.9, 0.9, 0.95)
    pages = [replace(page(), unread=(line,), notice="Install Thai.")]
    boxes = ((), (Place(page=1, box=line),), (Place(page=1, box=beside),))
    found = [diagnose(failure("order", "ZX-77", places), pages) for places in boxes]
    assert [each.cause for each in found] == ["unknown", "unknown", "nowhere"]
    missed = diagnose(failure("shop", None, label=Label(value="ร้าน", places=boxes[1])), pages)
    assert missed.cause == "illegible" and all("Install Thai." in each.why for each in (missed, *found[:2]))


def test_a_box_that_we_found_is_marked_as_ours():
    ours, own = (diagnose(failure("order", "998877", places), [page()]) for places in ((), at("998877")))
    assert (ours.ours, own.ours) == (True, False)
    assert ours.places[0].box.iou(own.places[0].box) > 0.9
    assert ours.pointers("run", "998877")[0].text == "run: 998877 (our box)"


def test_a_near_value_from_another_place_is_no_misreading():
    label = Label(value="20.50", places=at("19.50"))
    assert diagnose(failure("total", "20.00", at("20.00"), label), [page()]).cause == "elsewhere"


def test_only_a_text_layer_casts_doubt_on_the_label():
    mistyped = failure("total", "19.50", label=Label(value="19.60", places=at("19.50")))
    assert [diagnose(mistyped, [page(source)]).cause for source in ("text", "ocr")] == ["doubtful_label", "misread"]


def test_a_missing_value_that_ocr_lacks_too():
    assert diagnose(failure("total", None, label=Label(value="77.10")), [page()]).cause == "illegible"


@given(st.text(max_size=30), st.text(max_size=30), st.booleans())
def test_stretches_join_up_to_the_values(true, read, letters_only):
    sides = difference(true, read, letters_only=letters_only)
    assert ["".join(each.text for each in side) for side in sides] == [clean(true), clean(read)]


def test_only_what_makes_a_text_wrong_is_marked():
    marked = difference("NO. 53, JALAN", "No 58 Jalan", letters_only=True)
    assert [[each.text for each in side if each.changed] for side in marked] == [["3"], ["8"]]


def test_amounts_of_one_shape_share_a_pattern():
    pairs = [("9.00", "$9,00"), ("120.50", "$120,50")]
    titles = {pattern_of(SCHEMA.field("total"), Label(value=true), read, "total").title for true, read in pairs}
    assert titles == {"total: read $9,99, true 9.99"}


def test_causes_from_files(tmp_path):
    files = {
        "schema": TOML,
        "truth": "document,total\nA,19.50\n",
        "answers": '{"document":"A","fields":{"total":"1950"}}',
    }
    arguments = ["score", "--metric", "causes", "--json"]
    for (option, text), suffix in zip(files.items(), ("toml", "csv", "jsonl"), strict=True):
        (path := tmp_path / f"{option}.{suffix}").write_text(text)
        arguments += [f"--{option}", str(path)]
    assert [each["cause"] for each in json.loads(CliRunner().invoke(main, arguments).stdout)["cases"]] == [
        "decimal_or_sign"
    ]


def test_the_pages_are_not_searched_for_a_misreading_in_the_labels_place(monkeypatch):
    monkeypatch.setattr(diagnosis, "locate", lambda *_: pytest.fail("It searched."))
    label = Label(value="19.50", places=at("19.50")).checked_by("Ada")
    assert diagnose(failure("total", "19.58", at("19.50"), label), [page()]).cause == "misread"


@pytest.mark.parametrize("true", [*TRUE.values(), "Bakery", "Baker", "Ltd Date", "19.5", "9.50", "Grocer"])
@pytest.mark.parametrize("name", ["shop", "total", "order", "date"])
def test_a_missing_values_cause_is_the_same_without_its_evidence(name, true):
    missed = failure(name, None, label=Label(value=true).checked_by("Ada"))
    assert diagnosis.cause_of(missed, [page()]) == diagnose(missed, [page()]).cause


@given(st.lists(st.floats(0, 0.7), min_size=4, max_size=4))
def test_the_text_at_a_place_is_that_of_the_pages_flow(edges):
    box, words = Box.around([edges[:2], edges[2:]]), page()
    place = Place(page=1, box=box)
    assert text_at([words], [place]) == clean(flow_of(words, words_in(words, place.box)).text)
