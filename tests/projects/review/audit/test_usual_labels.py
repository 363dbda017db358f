"""The audit holds a label against what is usual for its field in the project."""

from dataclasses import replace
from itertools import groupby

import pytest

from projects.pages.words import page_words
from projects.project import Project
from projects.review.audit import mending
from projects.review.audit.evidence.clues import Clue, Doubt, Rival, audited_labels
from projects.review.audit.evidence.oddness import Oddness
from projects.review.audit.evidence.orderings import Orderings
from projects.review.audit.evidence.page import NO_EVIDENCE, examine_words
from projects.review.audit.evidence.slips import slip_clues
from projects.review.audit.proposals import backed_rivals, proposal
from projects.review.audit.ranking import audit_project
from schema.json_schema.notes import SchemaNotes
from schema.json_schema.reading import schema_from_json
from schema.labels import Label, Row, Slot, TableLabel, Truth
from schema.normalise import normalise
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema("""
field = [
  { name = "brand" }, { name = "agent" }, { name = "currency", kind = "code" },
  { name = "stay.alpha", kind = "date" }, { name = "stay.omega", kind = "date" }, { name = "due", kind = "money" },
]
""")
COUNT = 9


def lines(at):
    """No caption is one that the rules know. The dates read two ways, and the brand is only a logo."""
    stay = f"Zork: 0{at}/10/2026 - 0{at}/11/2026"
    return [f"Booking {at}{at}0{at}", stay, f"Quux {at}4.76", f"Blip £ {at}1.20"]


def values(at):
    dates = {"stay.alpha": f"2026-10-0{at}", "stay.omega": f"2026-11-0{at}"}
    return {"brand": f"Logo {'ABCDEFGHIJ'[at]}", "currency": "GBP", "due": f"{at}4.76", **dates}


@pytest.fixture(scope="module")
def right(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usual")
    files = [write_pdf(folder / f"d{at}.pdf", lines(at)) for at in range(1, COUNT + 1)]
    with Project.open(make_project(folder / "project", files, SCHEMA)) as project:
        for at in range(1, COUNT + 1):
            project.labels.save(at, labels(values(at)), "Ada")
        yield project


@pytest.fixture
def listed_with(right):
    """Gives the suspects with these values in the sixth document."""
    project = right

    def listed(changes):
        project.labels.save(6, labels(values(6) | changes), "Ada")
        return {each.title: each for each in audit_project(project).suspects()}

    return listed


def labels(given):
    return {name: Label(value=value, origin="imported") for name, value in given.items()}


def test_values_that_are_seldom_printed_as_such_are_not_suspect(listed_with):
    assert listed_with({}) == {}


@pytest.mark.parametrize(
    ("name", "wrong", "words"),
    [
        ("due", "6476.00", "The decimal mark is in another place."),
        ("due", "46.76", "Two digits have changed places."),
        ("due", "64.79", "One digit differs."),
        ("due", "61.20", "In 8 other documents this field stands beside “Quux”. Here that is “64.76”."),
        ("stay.alpha", "2025-10-06", "Only the year differs."),
        ("stay.alpha", "2026-06-10", "The label takes “06/10/2026” with the month first"),
    ],
)
def test_a_slip_is_the_only_suspect_and_is_named(listed_with, name, wrong, words):
    found = listed_with({name: wrong})
    assert list(found) == [name]
    assert words in " ".join(found[name].reasons)
    assert found[name].proposed is None or found[name].proposed.value == values(6)[name]


def test_a_lost_decimal_mark_is_proposed(listed_with):
    assert listed_with({"due": "6476.00"})["due"].proposed.value == "64.76"


def test_a_typed_value_takes_the_box_of_a_rival_that_was_not_proposed(listed_with):
    suspect = listed_with({"due": "61.20"})["due"]
    (rival,) = suspect.rivals
    assert suspect.proposed is None and rival.places != suspect.places
    assert mending.mended(SCHEMA, suspect, "64.76").places == rival.places


def test_swapped_dates_break_their_usual_order(listed_with):
    found = listed_with({"stay.alpha": "2026-11-06", "stay.omega": "2026-10-06"})
    assert set(found) == {"stay.alpha", "stay.omega"}
    assert (
        "It is after stay.omega (2026-10-06). In 8 other documents it is the other way round."
        in found["stay.alpha"].reasons
    )


def test_a_currency_that_does_not_follow_from_the_page_is_mended_to_an_inferred_one(listed_with, tmp_path):
    suspect = listed_with({"currency": "USD"})["currency"]
    file = write_pdf(tmp_path / "d.pdf", ["Tea £1.20", "Bun £2.00", "Total £3.20"])
    with Project.open(make_project(tmp_path / "project", [file], SCHEMA)) as project:
        page = page_words(project.source(project.documents.get(1)), 1)
    answer = examine_words(SCHEMA, [page], audited(SCHEMA, [{"currency": "USD"}]))[suspect.slot].answer
    label = mending.mended(SCHEMA, suspect._replace(proposed=answer), answer.value)
    assert (label.value, label.state, bool(label.places)) == ("GBP", "inferred", True)


def audited(schema, documents):
    truths = (Truth(fields=labels(each)) for each in documents)
    return [label for at, truth in enumerate(truths) for label in audited_labels(schema, at, truth)]


def clues_by(usual, subjects):
    """Each clue by its document and slot, once all documents are counted."""
    documents = {key: list(own) for key, own in groupby(subjects, lambda each: each.document_id)}
    for own in documents.values():
        usual.count(own)
    return [((key, slot), clue) for key, own in documents.items() for slot, clue in usual.clues(own, {})]


def test_a_text_that_is_usual_in_another_field_is_swapped_with_it():
    documents = [{"brand": "Us", "agent": f"Client {at}"} for at in range(6)] + [{"brand": "Other", "agent": "Us"}]
    found = {key: clue.rival.value for key, clue in clues_by(Oddness(), audited(SCHEMA, documents)) if clue.rival}
    assert found == {(6, Slot("brand")): "Us", (6, Slot("agent")): "Other"}


def test_each_class_has_its_own_orders():
    schema = parse_schema("""
    class_field = "sort"
    field = [
      { name = "sort", kind = "choice", choices = ["bill", "refund"] },
      { name = "net", kind = "money" }, { name = "paid", kind = "money" },
    ]
    """)
    bills = [{"sort": "bill", "net": "5.00", "paid": "6.00"}] * 9
    odd = {"net": "6.00", "paid": "5.00"}
    found = clues_by(Orderings(), audited(schema, [*bills, odd | {"sort": "refund"}, odd | {"sort": "bill"}]))
    assert {key for key, _ in found} == {(10, Slot("net")), (10, Slot("paid"))}


@pytest.mark.parametrize(("is_second_look", "proposed"), [(False, None), (True, "64.76")])
def test_a_digit_that_ocr_may_have_misread_is_proposed_only_after_a_second_look(is_second_look, proposed):
    rival = Rival("64.76", normalise(SCHEMA, SCHEMA.field("due"), "64.76"))
    clues = [Clue(4.0, "", rival, is_second_look=is_second_look), Clue(1.0, "", rival, Doubt.OTHER_DIGIT)]
    found = proposal(backed_rivals(clues), 8.0, NO_EVIDENCE)
    assert (found and found.value) == proposed


def test_a_slip_that_a_whole_import_made_is_still_listed(right):
    project = right
    page = replace(page_words(project.source(project.documents.get(6)), 1), source="ocr")
    (subject,) = audited(SCHEMA, [{"due": "6476.00"}])
    slips = examine_words(SCHEMA, [page], [subject])[subject.slot].slips
    ((_, clue),) = slip_clues({subject.slot: slips}, {})
    assert (clue.rival.value, clue.doubt) == ("64.76", None)


def test_rows_are_numbered_as_in_the_label_tab(tmp_path):
    def listing(items):
        return {"type": "array", "items": items}

    def record(**members):
        return {"type": "object", "properties": members}

    text = {"type": "string"}
    shape = record(tags=listing(text), rooms=listing(record(name=text, nights=listing(record(rate=text)))))
    schema = schema_from_json(shape, SchemaNotes())
    title, rate = (column.name for column in schema.table("rooms").columns)
    cells = [{title: "Attic"}, {rate: "Low"}, {title: "Cellar"}, {rate: "High"}, {rate: "Unprinted"}]
    tag = schema.table("tags").columns[0].name
    tables = {"rooms": cells, "tags": [{tag: "Attic"}, {tag: "Missing"}]}
    file = write_pdf(tmp_path / "d.pdf", ["Attic", "Low", "Cellar", "High"])
    with Project.open(make_project(tmp_path / "project", [file], schema)) as project:
        rows = {name: tuple(Row(cells=labels(each)) for each in own) for name, own in tables.items()}
        project.labels.save(1, {name: TableLabel(rows=own) for name, own in rows.items()}, "Ada")
        found = {each.title: each.to_json() for each in audit_project(project).suspects()}
    numbers = {name: (each["row"], each.get("item")) for name, each in found.items()}
    assert numbers == {f"rooms row 2.2 {rate}": (5, "2.2"), "tags row 2": (2, None)}
