import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from labeler.window.schema_editor.dialog import SchemaEditor
from labeler.window.schema_editor.draft import SchemaDraft
from labeler.window.schema_editor.sums import SumsForm
from labeler.window.session.session import Session
from schema.fields import SumDef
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
    choose(box.total, "Total")
    choose(box.uses[part(editor.draft, "price")], "+ added")
    choose(box.uses[part(editor.draft, "tax")], "− taken off")
    retype(box.tolerance, "a bit")
    assert "tolerance" in editor.problem.text()
    retype(box.tolerance, "0,05")
    click(editor, "Save")
    (rule,) = session.schema.sums
    assert (str(rule), str(rule.tolerance)) == ("items.price - tax = total", "0.05")


def test_sums_follow_renames_and_removals():
    draft = SchemaDraft(load_schema("receipt"))
    for old, new in (("items", "lines"), ("line_total", "amount"), ("subtotal", "net")):
        part(draft, old).set("name", new)
    assert draft.remove(part(draft, "shipping")) == ["The sum Net + Shipping + Tax = Total is now Net + Tax = Total."]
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


def test_all_that_a_sum_can_state_is_edited(qtbot, editor, session):
    price, tax = part(editor.draft, "price"), part(editor.draft, "tax")
    click(editor, "Sums")
    click(editor, "Add sum")
    (box,) = editor.sums.boxes
    choose(box.total, "Total")
    choose(box.uses[price], "+ added")
    qtbot.waitUntil(box.isVisible)
    click(editor, "Add way")
    choose(box.uses[tax], "− taken off")
    click(editor, "Add way")
    choose(box.uses[tax], "+ added")
    choose(box.way, "Way 2")
    assert box.uses[tax].currentText() == "− taken off"
    click(editor, "Remove way")
    assert box.formula.text() == "Items › Price = Total\nor Items › Price + Tax = Total"
    QTest.keyClick(box.needs[tax], Qt.Key.Key_Space)
    QTest.keyClick(box.rounding, Qt.Key.Key_Space)
    QTest.keyClicks(box.extras, "tip")
    QTest.keyClick(box.extras, Qt.Key.Key_Return)
    QTest.keyClicks(box.extras, "-voucher")
    retype(box.tolerance, "0.05")
    click(editor, "Save")
    stated = {
        "total": "total",
        "parts": ["items.price"],
        "other_ways": [["items.price", "tax"]],
        "needs": ["tax"],
        "extras": ["tip", "-voucher"],
        "rounding": True,
        "tolerance": "0.05",
    }
    assert stated.keys() == SumDef.model_fields.keys()
    assert session.schema.sums == (SumDef(**stated),)


@pytest.mark.parametrize("name", ["receipt", "invoice"])
def test_showing_a_built_in_schemas_sums_changes_nothing(qtbot, name):
    draft = SchemaDraft(load_schema(name))
    qtbot.addWidget(form := SumsForm(draft))
    choose(form.boxes[0].way, "Way 4")
    assert draft.schema() == load_schema(name)


@pytest.mark.parametrize(
    ("removed", "ways"),
    [
        ("items", (("net", "tax"), ("net",))),
        ("net", (("items.line_total", "tax"), ("items.line_total",))),
        ("tax", (("net",), ("items.line_total",))),
    ],
)
def test_a_way_goes_with_what_it_cannot_do_without(removed, ways):
    draft = SchemaDraft(load_schema("invoice"))
    part(draft, "subtotal").set("name", "net")
    draft.remove(part(draft, removed))
    rule = draft.schema().sums[0]
    assert (rule.ways, rule.needs) == (ways, () if removed == "net" else ("net",))
