import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from projects.project import Project
from projects.store.labels import ChangedElsewhere
from schema.errors import Refusal
from schema.labels import Label, Place
from tests.projects.store.sample import checked, table, values


def query(project, sql):
    with closing(sqlite3.connect(project.folder / "project.db")) as connection:
        return connection.execute(sql).fetchall()


def test_another_handle_reads_a_saved_label_whole(project):
    place = Place(page=1, box=(0.1, 0.2, 0.3, 0.4))
    label = Label(value="東京", printed="東京 ", places=(place,), origin="accepted", source="ocr").checked_by("ann")
    changes = {"vendor": label, "tax": Label.absent("cut_off")}
    with Project.open(project.folder) as other:
        revision, mark = other.database.revision, other.labels.last_event
        project.labels.save(3, changes, "ann")
        assert other.labels.get(3).entries == changes
        assert other.database.revision == revision + 1
        assert other.labels.changed_since(mark) == [3]


@pytest.mark.parametrize("bad", [{"nothing": checked("1")}, {"items": checked("1")}, {"tax": table()}])
def test_a_save_is_all_or_nothing(project, bad):
    with pytest.raises(Refusal, match="the schema has no"):
        project.labels.save(3, {"vendor": checked("Kept?"), **bad}, "ann")
    assert values(project, 3) == {}
    assert project.labels.history(3) == []


def test_a_label_changed_elsewhere_is_not_overwritten(project):
    seen = project.labels.get(2).fields["total"]
    with Project.open(project.folder) as other:
        other.labels.save(2, {"total": checked("5.00")}, "bob")
    with pytest.raises(ChangedElsewhere):
        project.labels.save(2, {"total": checked("6.00")}, "ann", expected={"total": seen})
    assert values(project, 2) == {"total": "5.00"}


def test_of_racing_saves_exactly_one_wins(project):
    def save(who):
        try:
            return bool(project.labels.save(3, {"vendor": checked(who)}, who, expected={"vendor": None}))
        except ChangedElsewhere:
            return False
        finally:
            project.close()

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(save, "abcd")) == 1
    (event,) = project.labels.history(3)
    assert values(project, 3) == {"vendor": event.who}


def test_history_keeps_each_change_and_only_changes(project):
    for entry in (Label(value="5.00"), Label(value="5.00"), None):
        project.labels.save(2, {"total": entry}, "ann")
    steps = [(e.who, e.before and e.before.value, e.after and e.after.value) for e in project.labels.history(2)]
    assert steps == [("bob", None, "4.50"), ("ann", "4.50", "5.00"), ("ann", "5.00", None)]


@pytest.mark.parametrize("sql", ["DELETE FROM history", "UPDATE history SET who = 'x'"])
def test_history_is_append_only(project, sql):
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        query(project, sql)


def test_only_checked_labels_are_listed_as_checked(project):
    assert [owner for owner, _ in project.labels.all()] == [1, 2]
    assert [owner for owner, _ in project.labels.all(checked_only=True)] == [1]


def test_plain_views(project):
    assert query(project, "SELECT document, value, checked, checked_by FROM field_labels WHERE field = 'total'") == [
        ("first", "9.00", 1, "ann"),
        ("second", "4.50", 0, None),
    ]
    assert query(project, "SELECT row, column_name, value FROM table_cells") == [
        (1, "what", "Tea"),
        (1, "price", "8.00"),
        (2, "price", "1.00"),
    ]
    assert query(project, "SELECT who, value_after, origin FROM label_history WHERE document = 'second'") == [
        ("bob", "4.50", "typed")
    ]
