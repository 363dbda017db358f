from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from projects.editing.document_labels import DocumentLabels
from projects.editing.suggestions import Suggestion, Suggestions
from projects.pace.measuring import pace_of
from projects.pace.offers import Offers
from projects.pace.record import PaceRecord, Tally
from projects.project import Project
from projects.store.queries.packages import remove_private
from schema.documents import Page
from schema.labels import Label, Row, TableLabel, Truth
from schema.schema_file import parse_schema

SCHEMA = parse_schema("""
field = [{ name = "shop" }, { name = "total" }]
table = [{ name = "items", column = [{ name = "what" }] }]
""")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project", SCHEMA) as made:
        for number in range(100):
            made.documents.insert(f"d{number}", f"{number:064}", ".pdf", "digital_pdf", [Page(1, 1)])
        yield made


@pytest.fixture
def work(project, monkeypatch):
    """Labels documents, with so many seconds before each of their two fields."""
    clock = [datetime(2020, 1, 1, tzinfo=UTC)]
    monkeypatch.setattr("projects.store.labels.now", lambda: clock[0].isoformat(timespec="milliseconds"))

    def label(ids, seconds, who="Ada", action="type", value="a"):
        for document_id in ids:
            for name in ("shop", "total"):
                clock[0] += timedelta(seconds=seconds)
                project.labels.save(document_id, {name: Label(value=value).checked_by(who)}, who, action)

    return label


def test_it_says_nothing_until_there_is_enough(project, work):
    work([1, 2], 30)
    pace = pace_of(project, "Ada")
    assert (pace.per_hour, pace.share_accepted, pace.hours_left) == (None, None, None)


def test_breaks_imports_corrections_and_other_people_do_not_count(project, work):
    work([1], 3600)
    work(range(2, 6), 30)
    work([6], 3600)
    work(range(7, 30), 1, action="import")
    work(range(30, 35), 1, who="Bob")
    work(range(35, 37), 1, action="second check")
    work(range(37, 41), 30, who=" ada")
    pace = pace_of(project, "ADA")
    assert (pace.documents, pace.per_hour, pace.documents_left, pace.hours_left) == (8, 60, 60, 1)
    work(range(7, 30), 1, value="b")
    assert pace_of(project, "Ada").documents == 8


def test_it_follows_the_latest_documents(project, work):
    work(range(1, 21), 200)
    work(range(21, 71), 15)
    assert pace_of(project, "Ada").per_hour == 120


def test_off_records_nothing_and_on_starts_anew(project, work):
    record = PaceRecord(project, "Ada")
    record.note("a", Tally(3, 4))
    record.turn_off()
    record.note("b", Tally(3, 4))
    work(range(1, 9), 30)
    assert pace_of(project, "Ada") is None
    assert pace_of(project, "Bob") is not None
    assert not list(project.cache.rglob("*.json"))
    record.turn_on()
    assert pace_of(project, "Ada")[:3] == (0, 0, (0, 0))


def test_a_sent_package_does_not_say_who_turned_it_off(project):
    PaceRecord(project, "Ada").turn_off()
    remove_private(project.database)
    assert PaceRecord(project, "Ada").is_on


def test_a_damaged_record_is_begun_again(project):
    record = PaceRecord(project, "Ada")
    record.note("a", Tally(3, 4))
    next(project.cache.rglob("*.json")).write_text("[1")
    record.note("b", Tally(1, 2))
    record.note("b", Tally(2, 3))
    assert record.tally() == (2, 3)


def suggesting(**values):
    return Suggestions(fields={name: (Suggestion(label=Label(value=value)),) for name, value in values.items()})


def test_an_overruled_suggestion_counts_against_and_an_undone_one_not_at_all():
    offers, labels = Offers(), DocumentLabels(SCHEMA, Truth(), suggesting(shop="a", total="1"))
    assert offers.follow(labels) == (0, 0)
    truth = Truth(fields={"shop": Label(value="a"), "total": Label(value="2")})
    assert offers.follow(replace(labels, truth=truth)) == (1, 2)
    assert offers.follow(replace(labels, truth=truth, suggestions=suggesting(total="2"))) == (1, 2)
    assert offers.follow(replace(labels, suggestions=Suggestions())) == (0, 0)


def test_rows_count_when_they_are_stored_changed_or_dismissed():
    rows = tuple(Row(cells={"what": Label(value=value)}) for value in "abcd")
    offers, labels = Offers(), DocumentLabels(SCHEMA, Truth(), Suggestions(tables={"items": rows}))
    offers.follow(labels)
    kept, changed, dismissed, _ = labels.tables["items"].proposed.values()
    truth = Truth(tables={"items": TableLabel(rows=(kept, changed.but(cells={"what": Label(value="x")})))})
    labels = replace(labels, truth=truth, dismissed=frozenset([dismissed.id]))
    assert offers.follow(labels) == (1, 3)
    assert offers.follow(replace(labels, suggestions=Suggestions())) == (1, 3)
