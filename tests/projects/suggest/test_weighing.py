"""Stored runs in suggestions. Every answer here is made up by the test, and is no model's."""

import random
from itertools import permutations

import pytest

from projects.adding import add_files
from projects.editing.document_labels import DocumentLabels
from projects.pages.words import page_words
from projects.project import Project
from projects.suggest.learning import service
from projects.suggest.weighing.ballot import Vote, cast, weigh
from projects.suggest.weighing.record import MissRates
from projects.suggest.weighing.voters import Voter
from schema.answers import Answer, Reading
from schema.fields import FieldDef, ListDef, Schema, TableDef
from schema.labels import Label, Slot, Truth
from schema.runs import Setup
from tests.labeler.window.person import write_pdf

ORDERS = TableDef(
    name="orders",
    lists=(ListDef(name="parts"),),
    columns=(
        FieldDef(name="order"),
        FieldDef(name="part", within="parts"),
        FieldDef(name="price", kind="money", within="parts"),
    ),
)
SCHEMA = Schema(decimal_mark=".", fields=[FieldDef(name="zork", kind="code"), FieldDef(name="blip")], tables=[ORDERS])
LINES = ["Kilo AB123 Lima CD456", "Garden", "Spade 12.00", "Rake 8.50", "Kitchen", "Ladle 3.25"]
ROWS = [
    {"order": "Garden"},
    {"part": "Spade", "price": "12.00"},
    {"part": "Rake", "price": "8.50"},
    {"order": "Kitchen"},
    {"part": "Ladle", "price": "3.25"},
]


@pytest.fixture
def project(tmp_path):
    files = [write_pdf(tmp_path / f"{number}.pdf", [*LINES, f"Sheet {number}"]) for number in range(1, 8)]
    with Project.create(tmp_path / "project", SCHEMA) as project:
        add_files(project, files)
        for document in project.documents:
            page_words(project.source(document), 1)
        yield project


def store(project, name, rows=None, setup=None, **values):
    run = project.runs.start(name, setup or Setup(reader="imported", options={"file": name}), range(1, 8))
    tables = {"orders": tuple({key: Answer(value=text) for key, text in row.items()} for row in rows)} if rows else {}
    reading = Reading(fields={key: Answer(value=text) for key, text in values.items()}, tables=tables)
    for key in range(1, 8):
        project.runs.store(run.id, key, reading)


def check(project, keys, **members):
    for key in keys:
        project.labels.save(key, {"zork": Label(**members).checked_by("Ana")}, "Ana")


def suggested(project, source=service.ALL, covered=()):
    while service.catch_up(project.folder, covered, source).waiting:
        pass
    return service.suggest(project.folder, 1, source, covered)


def first(project, *source):
    return suggested(project, *source).fields["zork"][0]


def model(name, **options):
    return Setup(reader="vision", options={"model": name, **options})


def test_agreement_and_the_page_are_all_there_is_before_any_check(project):
    store(project, "a", zork="CD456", blip="Nowhere printed")
    alone = first(project)
    assert (alone.label.value, alone.label.state, len(alone.label.places)) == ("CD456", "found", 1)
    unseen = suggested(project).fields["blip"][0]
    assert (unseen.label.value, unseen.label.state, unseen.doubtful) == ("Nowhere printed", "inferred", True)
    store(project, "b", zork="cd456")
    assert (first(project).label.sources[:2], first(project).confidence > alone.confidence) == (("a", "b"), True)
    assert "a" not in first(project, service.LEARNED).label.sources


def test_a_witness_counts_once_and_every_run_of_it_is_recorded(project):
    store(project, "a", setup=model("m"), zork="CD456")
    alone = first(project).confidence
    store(project, "again", setup=model("m", prompt="other"), zork="CD456")
    store(project, "ours", setup=Setup(reader="ocr"), zork="CD456")
    store(project, "both", setup=Setup(reader="combined"), zork="CD456")
    assert (first(project).confidence, first(project).label.sources[:2]) == (alone, ("a", "again"))


def test_one_file_that_is_imported_twice_counts_once(project):
    store(project, "a", zork="CD456")
    alone = first(project).confidence
    store(project, "b", setup=Setup(reader="imported", options={"file": "a"}), zork="CD456")
    assert first(project).confidence == alone


def test_the_checks_overrule_a_majority_and_only_other_documents_count(project):
    for name, value in {"a": "AB123", "b": "AB123", "c": "CD456"}.items():
        store(project, name, zork=value)
    before = suggested(project).fields["zork"]
    assert [(each.label.value, each.doubtful, each.disputed) for each in before[:2]] == [
        ("AB123", True, True),
        ("CD456", True, True),
    ]
    check(project, [1], value="CD456")
    assert suggested(project).fields["zork"] == before
    check(project, range(2, 8), value="CD456")
    assert (first(project).label.value, first(project).doubtful) == ("CD456", False)
    assert first(project, service.ALL, range(2, 8)).label.value == "AB123"
    assert "a" not in first(project, service.ALL, [1]).label.sources


def test_accepted_labels_vouch_less_for_their_reader(project):
    store(project, "a", zork="CD456")
    start = first(project, "run:a").confidence
    check(project, range(2, 8), value="CD456", origin="accepted", source="other", backers=("a",))
    accepted = first(project, "run:a").confidence
    check(project, range(2, 8), value="CD456")
    assert start == 0.85 < accepted < first(project, "run:a").confidence


def test_readers_that_were_all_wrong_together_are_not_believed(project):
    for name in "abcd":
        store(project, name, zork="AB123")
    assert first(project).confidence >= 0.95
    check(project, range(2, 8), value="CD456")
    assert first(project).label.value == "CD456"


def values(rows):
    return [{name: cell.value for name, cell in row.cells.items()} for row in rows if row.cells]


def test_an_outline_is_voted_on_cell_by_cell_and_keeps_its_parents_in_any_order_of_checking(project):
    store(project, "a", [*ROWS[:2], {"part": "Rake", "price": "3.50"}, *ROWS[3:]])
    store(project, "b", [ROWS[0], *ROWS[2:], {"part": "Invented", "price": "1.00"}])
    store(project, "c", [*ROWS[3:], *ROWS[:3]])
    suggestions = suggested(project)
    rows = suggestions.tables["orders"]
    assert values(rows) == ROWS
    assert all(cell.places for row in rows for cell in row.cells.values())
    price = DocumentLabels(SCHEMA, Truth(), suggestions).suggestion(Slot("orders", rows[2].id, "price"))
    assert (price.label.sources, price.doubtful) == (("b", "c"), True)
    assert 0.9 < suggestions.weighed["orders"].cells[rows[0].id]["order"][0].confidence < 0.95
    for order in random.Random(1).sample(list(permutations(rows)), 12):
        truth = Truth()
        for row in order:
            table = DocumentLabels(SCHEMA, truth, suggestions).tables["orders"]
            assert values(table.rows) == ROWS
            truth = Truth(tables={"orders": table.with_row_checked(row.id, "Ana")})
        assert values(truth.rows("orders")) == ROWS


@pytest.mark.parametrize("seed", range(30))
def test_chances_add_up_to_under_one_and_a_further_vote_never_harms_its_value(seed):
    chance, field, sides = random.Random(seed), FieldDef(name="zork"), []
    before = {}
    for name in "abcdef":
        value = chance.choice("xyz")
        cast(field, Vote(Voter(name, name, name), Label(value=value), chance.uniform(0.1, 0.9)), sides)
        weigh(sides, MissRates({}), ("zork", ""))
        after = {side.label.value: side.chance for side in sides}
        assert sum(after.values()) < 1
        assert after[value] > before.get(value, 0)
        before = after


def test_a_row_that_one_of_two_readers_lacks_is_proposed_as_doubtful(project):
    store(project, "a", ROWS)
    store(project, "b", [ROWS[0], *ROWS[2:]])
    suggestions = suggested(project)
    rows, cells = suggestions.tables["orders"], suggestions.weighed["orders"].cells
    assert values(rows) == ROWS
    assert [cells[row.id]["part"][0].doubtful for row in rows[1:3]] == [True, False]
