import pytest

from labeler.window.schema_editor.dialog import SchemaEditor
from labeler.window.schema_editor.draft import Draft
from labeler.window.session import Session
from schema.schema_file import load_schema
from tests.labeler.window.dialog_driver import choose, click, retype
from tests.projects.store.sample import labelled_project


@pytest.fixture
def session(qapp, tmp_path):
    session = Session(labelled_project(tmp_path / "project"), lambda: "ann")
    yield session
    session.close()


@pytest.fixture
def editor(session):
    editor = SchemaEditor(session)
    editor.show()
    yield editor
    editor.done(0)
    editor.deleteLater()


def part(draft, name):
    return next(each for each in draft.parts() if each.name == name)


def test_a_sum_is_added_and_saved(editor, session):
    click(editor, "Sums")
    click(editor, "Add sum")
    assert "needs at least one part" in editor.problem.text()
    (box,) = editor.sums.boxes
    choose(box.total, "total")
    choose(box.uses[part(editor.draft, "price")], "+ added")
    choose(box.uses[part(editor.draft, "tax")], "− taken off")
    retype(box.tolerance, "a bit")
    assert "tolerance" in editor.problem.text()
    retype(box.tolerance, "0,05")
    click(editor, "Save")
    (rule,) = session.schema.sums
    assert (str(rule), str(rule.tolerance)) == ("items.price - tax = total", "0.05")


def test_sums_follow_renames_and_removals():
    draft = Draft(load_schema("receipt"))
    for old, new in (("items", "lines"), ("line_total", "amount"), ("subtotal", "net")):
        part(draft, old).set("name", new)
    assert draft.remove(part(draft, "shipping")) == ["The sum net + shipping + tax = total is now net + tax = total."]
    assert list(map(str, draft.schema().sums)) == ["net + tax = total", "lines.amount = net"]
    part(draft, "tax").set("kind", "text")
    assert "'tax' is text" in draft.problems()[draft.root]
    draft.remove(part(draft, "total"))
    draft.remove(part(draft, "lines"))
    assert not draft.schema().sums


def test_a_new_kind_says_which_labels_would_not_fit(editor):
    assert not editor.misfits.isVisible()
    retype(editor.form.controls["name"], "shop")
    choose(editor.form.controls["kind"], "money")
    assert "1 of its 1 values would not fit as money, such as “Café Müller”" in editor.misfits.text()
    choose(editor.form.controls["kind"], "code")
    assert not editor.misfits.isVisible()
