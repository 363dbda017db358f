import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.editing.batch_editor import BatchEditor
from projects.editing.editor import Editor, restored
from projects.project import Project
from projects.store.labels import ChangedElsewhere
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label, Row, TableLabel
from tests.projects.store.sample import checked, labelled_project, table, values


@pytest.fixture
def project(tmp_path):
    with labelled_project(tmp_path) as project:
        yield project


def edit(editor, project, name, value):
    editor.apply(1, project.labels.get(1), {name: value and checked(value)}, "ann", "type")


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from(["total", "tax"]), st.sampled_from(["1", "2", None])), max_size=5))
def test_undo_and_redo_retrace_every_state(tmp_path_factory, edits):
    with labelled_project(tmp_path_factory.mktemp("project")) as project:
        editor, states = Editor(project), [project.labels.get(1)]
        for name, value in edits:
            edit(editor, project, name, value)
            if (state := project.labels.get(1)) != states[-1]:
                states.append(state)
        for state in reversed(states[:-1]):
            editor.undo("ann")
            assert project.labels.get(1) == state
        assert not editor.can_undo
        for state in states[1:]:
            editor.redo("ann")
            assert project.labels.get(1) == state
        assert not editor.can_redo


def test_history_keeps_what_was_undone_and_a_new_edit_ends_redo(project):
    editor = Editor(project)
    edit(editor, project, "total", "5.00")
    editor.undo("bob")
    undone = project.labels.history(1)[-1]
    assert (undone.who, undone.action, undone.before.value) == ("bob", "undo type", "5.00")
    edit(editor, project, "tax", "2.00")
    assert not editor.can_redo


def test_undo_spares_another_person_s_edit_and_goes_on(project):
    editor = Editor(project)
    edit(editor, project, "tax", "2.00")
    edit(editor, project, "total", "5.00")
    project.labels.save(1, {"total": checked("7.00")}, "bob")
    with pytest.raises(ChangedElsewhere):
        editor.undo("ann")
    editor.undo("ann")
    assert (values(project)["total"], values(project)["tax"]) == ("7.00", "1.00")


def test_one_label_changed_elsewhere_does_not_hold_up_the_rest_of_a_batch(project):
    editor = BatchEditor(project)
    with editor.batch():
        for document in (1, 2, 3):
            editor.apply(document, project.labels.get(document), {"tax": checked("2.00")}, "ann", "check")
    project.labels.save(2, {"tax": checked("7.00")}, "bob")
    with pytest.raises(ChangedElsewhere, match="The rest was undone"):
        editor.undo("ann")
    assert [values(project, document).get("tax") for document in (1, 2, 3)] == ["1.00", "7.00", None]
    editor.redo("ann")
    assert [values(project, document).get("tax") for document in (1, 2, 3)] == ["2.00", "7.00", "2.00"]


def test_a_cell_is_not_stored_under_a_column_that_has_just_gone(project):
    editor, seen, (items,) = Editor(project), project.labels.get(3), project.schema.tables
    with Project.open(project.folder) as other:
        narrower = other.schema.but(tables=(items.but(columns=items.columns[1:]),))
        other.schemas.change(narrower, "bob", accept_losses=True)
    with pytest.raises(ChangedElsewhere, match="items has no column what"):
        editor.apply(3, seen, {"items": table({"what": "Tea"})}, "ann", "type")
    assert not project.labels.get(3).entries


def test_a_restored_label_means_what_it_did_under_its_own_schema():
    what, price = FieldDef(name="what"), FieldDef(name="price", kind="money")
    then = Schema(fields=(FieldDef(name="total"),), tables=(TableDef(name="items", columns=(what,)),))
    now = Schema(
        fields=(FieldDef(name="total", kind="money"),), tables=(TableDef(name="items", columns=(what, price)),)
    )
    assert restored(now, "total", Label(value="12.500"), then).two_ways
    table = TableLabel(rows=(Row(cells={"what": Label(value="Tea")}),))
    assert restored(now, "items", table, then).rows[0].unlabelled == ("price",)
