"""What the upgrade writes down for a project of format 2."""

import json
import sqlite3
from contextlib import closing

import pytest

from evaluation.scoring.loading import score_run
from evaluation.testsets.content import said, schema_essence
from labeler import api
from projects.project import Project
from schema.fields import FieldDef, Schema, SumDef
from schema.labels import Label
from schema.schema_file import built_in_schema
from schema.sums.built_in import with_todays_sums
from schema.values.carrying import canonical
from tests.projects.released.keeping import unpacked

LATER = "2100-01-01T00:00:00.000+00:00"


def old_project(folder, change, *statements):
    """The kept project of format 2, after one more change of its schema."""
    with closing(sqlite3.connect(unpacked(2, folder) / "project.db")) as database, database:
        schema = json.loads(database.execute("SELECT body FROM schemas ORDER BY id DESC").fetchone()[0])
        change(schema)
        database.execute("INSERT INTO schemas (who, at, body) VALUES ('one', ?, ?)", [LATER, json.dumps(schema)])
        for statement in statements:
            database.execute(statement)
    return Project.open(folder)


def test_a_column_added_after_the_rows_were_checked_is_unlabelled(tmp_path):
    with old_project(tmp_path, lambda schema: schema["tables"][0]["columns"].append({"name": "code"})) as project:
        table = project.labels.get(1).tables["items"]
        assert (table.checked, [row.unlabelled for row in table.rows]) == (True, [("code",), ("code",)])
        assert project.documents.get(1).progress.status == "started"


def test_a_field_added_after_a_run_was_not_asked_and_a_renamed_one_was(tmp_path):
    def change(schema):
        schema["fields"][3]["name"] = "money"
        schema["fields"].insert(0, {"name": "tip"})

    renamed = "UPDATE fields SET name = 'money' WHERE name = 'currency'"
    with old_project(tmp_path, change, renamed, "INSERT INTO fields (name, role) VALUES ('tip', 'field')") as project:
        project.labels.save(1, {"tip": Label.absent().checked_by("one")}, "one")
        verdicts = score_run(project, "model").documents[1].verdicts
        assert (verdicts["tip"].outcome, verdicts["money"].outcome) == ("unread", "missing")


def test_a_date_stored_as_printed_keeps_the_order_that_read_it(tmp_path):
    as_printed = (
        "UPDATE labels SET body = json_remove(json_set(body, '$.value', '03/04/2026'), '$.printed')"
        " WHERE field_id = (SELECT id FROM fields WHERE name = 'date')"
    )
    with old_project(tmp_path, lambda schema: schema.update(date_order="MDY"), as_printed) as project:
        label, last = project.labels.get(1).fields["date"], project.labels.history(1)[-1]
        assert (label.value, label.printed, label.checked) == ("2026-03-04", "03/04/2026", True)
        assert (last.action, last.before.value, last.after) == ("upgrade", "03/04/2026", label)


def test_the_old_built_in_sums_become_todays_and_keep_a_sets_hash():
    new = built_in_schema("receipt")
    old = new.but(sums=tuple(SumDef(total=each.total, parts=each.parts) for each in new.sums))
    assert with_todays_sums(old) == new
    assert schema_essence(old) == schema_essence(new)
    own = old.but(sums=old.sums[:1])
    assert with_todays_sums(own) == own


@pytest.mark.parametrize(
    ("value", "mark", "meant"),
    [("12.500", ",", ("12500.00", False)), ("12.500", None, ("12.500", True)), ("41.375", ",", ("41.375", False))],
)
def test_an_amount_stored_as_printed_is_read_as_it_was_and_one_of_ours_as_it_stands(tmp_path, value, mark, meant):
    as_printed = (
        f"UPDATE labels SET body = json_remove(json_set(body, '$.value', '{value}'), '$.printed')"
        " WHERE field_id = (SELECT id FROM fields WHERE name = 'total')"
    )
    with old_project(tmp_path, lambda schema: schema.update(decimal_mark=mark), as_printed) as project:
        label = project.labels.get(1).fields["total"]
        assert ((label.value, label.two_ways), label.checked) == (meant, True)
    assert ("total" in next(iter(api.labels(tmp_path).values()))) != label.two_ways


def test_a_date_that_nothing_settled_is_not_settled_by_a_later_order():
    schema = Schema(fields=(FieldDef(name="date", kind="date"),))
    upgraded = canonical(schema, "date", Label(value="03/04/2026"))
    assert canonical(schema.but(date_order="MDY"), "date", upgraded) == Label(value="03/04/2026", two_ways=True)
    assert said(upgraded) == said(Label(value="03/04/2026"))


def test_what_was_text_once_may_be_as_printed():
    schema = Schema(decimal_mark=",", fields=(FieldDef(name="total", kind="money"),))
    assert canonical(schema, "total", Label(value="12.345"), was_text={"total"}).value == "12345.00"
