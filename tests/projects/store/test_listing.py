"""The paged list, and the counts that triggers keep, against the same worked out plainly."""

import random
import sqlite3
from contextlib import closing

import pytest
import sqlite_utils

from projects.project import Project
from projects.store import summaries
from projects.store.documents import Filter
from projects.store.finding import BLOCK
from projects.store.upgrades.migrations import migrations
from schema.documents import Page
from schema.labels import Label
from schema.runs import Setup
from schema.schema_file import parse_schema

SCHEMA = parse_schema('field = [{ name = "shop", kind = "text" }]')
TO_DO = ("unlabelled", "started")
FILTERS = [
    Filter(),
    Filter(statuses=TO_DO),
    Filter(statuses=("checked",), type="photo"),
    Filter(tag="odd"),
    Filter(tag="rare", statuses=TO_DO),
    Filter(tag="nobody's"),
    Filter(text="doc"),
    Filter(text="doc", statuses=("checked",)),
    Filter(text="c300"),
    Filter(text="77"),
    Filter(text="zz"),
    Filter(with_checked_labels=True),
]
INSERT = (
    "INSERT INTO documents (id, name, hash, suffix, type, page_count, pages, added) VALUES (?, ?, ?, '', ?, 1, ?, '')"
)


def fill(database, size):
    for key in range(1, size + 1):
        database.execute(INSERT, [key, f"doc{key}", str(key), ("photo", "scan_image")[key % 3 == 0], "[[9, 9]]"])
        for tag in ["odd"] * (key % 2) + ["rare"] * (key % 1000 == 0):
            database.execute("INSERT INTO tags VALUES (?, ?)", [key, tag])


def many_documents(folder, size, schema=SCHEMA):
    project = Project.create(folder, schema)
    with project.database.transaction():
        fill(project.database, size)
        summaries.refresh(project.database)
        project.runs.start("run", Setup(reader="imported"), [])
    return project


def check(project, key, who="ann"):
    project.labels.save(key, {"shop": Label(value="Tea house").checked_by(who)}, who)


def passes(document, wanted):
    return (
        wanted.text in document.name
        and document.progress.status in (wanted.statuses or [document.progress.status])
        and wanted.type in (None, document.type)
        and wanted.tag in (None, *document.tags)
        and document.progress.checked >= wanted.with_checked_labels
    )


@pytest.fixture(scope="module")
def worked_on(tmp_path_factory):
    chance = random.Random(1)
    with many_documents(tmp_path_factory.mktemp("many"), 3 * BLOCK + 50) as project, project.database.transaction():
        documents = project.documents
        for key in chance.choices(range(1, 3 * BLOCK + 51, 17), k=500):
            [
                lambda key: check(project, key),
                lambda key: project.labels.save(key, {"shop": chance.choice([None, Label(value="Inn")])}, "ann"),
                lambda key: documents.set_type(key, chance.choice(["photo", "scan_image"])),
                lambda key: documents.set_tags(key, chance.sample(["odd", "rare", "new"], chance.randrange(3))),
                documents.remove,
                lambda key: documents.insert("again", str(key), "", "photo", [Page(9, 9)]),
            ][chance.randrange(6)](key)
        yield project, list(documents)


def test_counts_follow_every_kind_of_change(worked_on):
    project, documents = worked_on
    assert project.documents.counts() == (len(documents), sum(each.progress.status == "checked" for each in documents))
    assert project.documents.page_count() == len(documents)
    assert project.documents.tags() == ["new", "odd", "rare"] and project.documents.tags(1) == ["new"]


@pytest.mark.parametrize("first", [[], [3001, 7, 2000, 7, 99_999, 1077]])
@pytest.mark.parametrize("wanted", FILTERS)
def test_a_listing_is_the_plain_list_however_it_is_read(worked_on, wanted, first):
    project, documents = worked_on
    plain = [each.id for each in documents if passes(each, wanted)]
    assert project.documents.ids(wanted) == plain
    expected = [*dict.fromkeys([*filter(plain.__contains__, first), *plain])]
    assert [*project.documents.listing(wanted, first)] == expected
    listing = project.documents.listing(wanted, first)
    while not listing.is_counted:
        listing.count_more()
    assert (len(listing), bool(listing), listing.row_of(99_999)) == (len(expected), bool(expected), None)
    for row in range(len(expected) - 1, -1, -401):
        assert (listing[row], listing.row_of(expected[row])) == (expected[row], row)
        assert [*project.documents.listing(wanted, first).after(expected[row])] == expected[row + 1 :]
        assert [*project.documents.listing(wanted, first).before(expected[row])] == expected[:row][::-1]


def test_edits_leave_what_was_looked_at_and_correct_the_rest(tmp_path):
    with many_documents(tmp_path, BLOCK + 1) as project:
        listing = project.documents.listing(Filter(statuses=TO_DO))
        assert listing[0] == 1
        check(project, 1), check(project, BLOCK + 1)
        with pytest.raises(IndexError):
            listing[BLOCK]
        assert [*listing] == [*range(1, BLOCK + 1)] and len(listing) == BLOCK


def steps(project, work):
    taken = []
    connection = project.database.connection
    connection.set_progress_handler(lambda: taken.append(1), 10)
    work(project)
    connection.set_progress_handler(None, 0)
    return len(taken)


@pytest.fixture(scope="module")
def two_sizes(tmp_path_factory):
    with (
        many_documents(tmp_path_factory.mktemp("small"), 4 * BLOCK) as small,
        many_documents(tmp_path_factory.mktemp("big"), 12 * BLOCK) as big,
    ):
        yield small, big


@pytest.mark.parametrize("wanted", [each for each in FILTERS if each.tag != "rare" and each.text != "c300"])
def test_three_times_the_documents_take_no_more_work_to_list(two_sizes, wanted):
    def work(project):
        listing = project.documents.listing(wanted)
        listing.row_of(project.documents.counts().documents - 9), project.documents.tags()

    small, big = (steps(project, work) for project in two_sizes)
    assert big <= 1.1 * small + 50


def test_three_times_the_documents_take_no_more_work_to_count(two_sizes):
    for project in two_sizes:
        with project.database.transaction():
            project.runs.plan(project.runs.get("run"), project.documents.ids())
            project.database.execute("UPDATE readings SET body = '{}'")

    def work(project):
        assert project.runs.get("run").planned == project.documents.counts().documents == project.documents.page_count()

    small, big = (steps(project, work) for project in two_sizes)
    assert big <= small + 1


def test_version_1_gains_its_counts(tmp_path):
    once = Label(value="Inn").checked_by("ann").to_json()
    with closing(sqlite3.connect(tmp_path / "project.db")) as old, old:
        migrations.apply(sqlite_utils.Database(old), stop_before="version_2")
        old.execute("INSERT INTO schemas VALUES (1, '', '', ?)", [SCHEMA.but(checks_needed=2).to_json()])
        old.execute("INSERT INTO fields VALUES (1, 'shop', 'field')")
        fill(old, BLOCK + 6)
        old.execute("UPDATE documents SET total = 1, status = iif(id = 1, 'removed', iif(id < 5, 'started', status))")
        old.executemany("INSERT INTO labels VALUES (?, 1, 0, ?)", [(2, once), (3, once), (4, '{"value":"Inn"}')])
        old.execute("INSERT INTO runs (name, setup, started) VALUES ('run', '{\"reader\":\"imported\"}', '')")
        old.execute("INSERT INTO readings (run_id, document_id) VALUES (1, 1), (1, 2), (1, 3)")
    with Project.open(tmp_path) as project:
        assert project.documents.counts() == (BLOCK + 5, 0)
        assert len(project.documents.listing(Filter(tag="odd"))) == BLOCK // 2 + 2
        assert project.labels.documents_with_a_check() == [2, 3]
        assert project.documents.listing(Filter(lacking_first_checks=True)).first == 4
        assert project.runs.get("run").planned == 2
        project.runs.delete("run")
