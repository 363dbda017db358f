from itertools import permutations

import pytest

from projects.project import Project
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.runs import Setup
from schema.values.renames import Renames
from tests.projects.store.sample import SCHEMA, cells, values

NAMES = ("vendor", "total", "tax")


def schema(fields=NAMES, table="items", columns=("what", "price")):
    tables = [TableDef(name=table, columns=[FieldDef(name=name) for name in columns])] if table else []
    return Schema(fields=[FieldDef(name=name) for name in fields], tables=tables)


@pytest.mark.parametrize("new", [*permutations(NAMES), ("shop", "vendor", "Tax")])
def test_labels_history_and_answers_follow_any_renaming(project, new):
    truth = project.labels.get(1)
    run = project.runs.start("ocr", Setup(reader="ocr"), [1])
    project.runs.store(run.id, 1, Reading(fields={name: Answer(value=name) for name in NAMES}))
    names = dict(zip(NAMES, new, strict=True))
    project.schemas.change(schema(new), "ann", Renames(names))
    assert project.labels.get(1).fields == {names[old]: label for old, label in truth.fields.items()}
    assert [event.name for event in project.labels.history(2)] == [names["total"]]
    assert project.runs.reading(run.id, 1).fields == {names[old]: Answer(value=old) for old in NAMES}


def test_a_table_is_renamed_while_its_columns_swap(project):
    renames = Renames({"items": "lines"}, {"items": {"what": "price", "price": "what"}})
    project.schemas.change(schema(table="lines"), "ann", renames)
    assert cells(project, "lines") == [{"price": "Tea", "what": "8.00"}, {"what": "1.00"}]
    assert project.labels.get(1).tables["lines"].checked


@pytest.mark.parametrize(
    ("new", "renames", "losses"),
    [
        (schema(("vendor", "tax")), Renames(), [("total", 2, 1)]),
        (schema(table=None), Renames(), [("items", 1, 1)]),
        (schema(columns=("what",)), Renames(), [("items · price", 2, 2)]),
        (schema(("vendor", "total")), Renames({"tax": "total"}), [("total", 2, 1)]),
        (schema(columns=("what",)), Renames(columns={"items": {"price": "what"}}), [("items · what", 1, 1)]),
        (schema((*NAMES, "items"), table=None), Renames(), [("items", 1, 1)]),
    ],
)
def test_a_loss_is_counted_and_refused_unless_accepted(project, new, renames, losses):
    truth = project.labels.get(1)
    assert project.schemas.losses(new, renames) == losses
    with pytest.raises(Refusal, match="would remove labels"):
        project.schemas.change(new, "ann", renames)
    assert (project.schema, project.labels.get(1)) == (SCHEMA, truth)
    project.schemas.change(new, "ann", renames, accept_losses=True)
    assert project.schema == new


def test_removed_labels_stay_in_the_history_and_do_not_return(project):
    project.schemas.change(schema(("vendor", "total")), "bob", accept_losses=True)
    last = project.database.execute("SELECT field, who, value_before FROM label_history ORDER BY id DESC").fetchone()
    assert last == ("tax", "bob", "1.00")
    project.schemas.change(schema(), "bob")
    assert "tax" not in values(project)
    assert project.documents.get(1).progress.status == "started"


def test_removing_a_column_drops_the_rows_that_it_empties(project):
    project.schemas.change(schema(columns=("what",)), "ann", accept_losses=True)
    assert cells(project) == [{"what": "Tea"}]


def test_a_new_field_may_take_a_renamed_one_s_old_name(project):
    project.schemas.change(schema((*NAMES, "vat")), "ann", Renames({"tax": "vat"}))
    assert values(project) == {"vendor": "Café Müller", "total": "9.00", "vat": "1.00"}


def test_another_handle_sees_the_new_schema(project):
    with Project.open(project.folder) as other:
        assert other.schema == SCHEMA
        project.schemas.change(schema(), "ann")
        assert other.schema == schema()
