import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QComboBox, QFileDialog, QLabel

from labeler.window.kit.forms import ReportDialog
from labeler.window.schema_editor.dialog import SchemaEditor
from labeler.window.session.session import Session
from projects.safety.restoring import latest
from schema.fields import FieldDef
from schema.nesting.titles import title_of
from schema.nesting.tree import tree_of
from schema.schema_file import load_schema, schema_toml
from tests.labeler.window.dialog_driver import answering, choose, click, retype
from tests.projects.store.sample import SCHEMA, cells, labelled_project, values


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


@pytest.fixture
def select(qtbot, editor):
    def select(name):
        (item,) = editor.tree.findItems(title_of(name), Qt.MatchFlag.MatchRecursive | Qt.MatchFlag.MatchExactly)
        at = editor.tree.visualItemRect(item).center()
        qtbot.mouseClick(editor.tree.viewport(), Qt.MouseButton.LeftButton, pos=at)
        return editor.form.controls

    return select


@pytest.fixture
def toml(tmp_path, monkeypatch):
    path = tmp_path / "schema.toml"
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
    return path


def test_every_member_of_a_field_has_a_control(select):
    only_with_nesting_or_classes = {"within", "classes", "in_class", "form"}
    assert set(select("total")) == set(FieldDef.model_fields) - only_with_nesting_or_classes


def test_a_group_a_list_and_a_list_in_rows_are_added_and_the_labels_stay(qtbot, editor, session, select):
    select("vendor")
    click(editor, "Add group")
    qtbot.keyClicks(editor.form.controls["name"], "seller")
    retype(select("field_1")["name"], "city")
    choose(select("vendor")["within"], "Seller (group)")
    click(editor, "Add list")
    qtbot.keyClicks(editor.form.controls["name"], "phones")
    select("price")
    click(editor, "Add list")
    qtbot.keyClicks(editor.form.controls["name"], "taxes")
    click(editor, "Add column")
    qtbot.keyClicks(editor.form.controls["name"], "rate")
    retype(select("seller")["name"], "shop")
    before = values(session.project)["vendor"], cells(session.project)
    click(editor, "Save")
    shape = tree_of(session.schema).members
    assert list(shape["shop"].members) == ["vendor", "city", "phones"]
    assert shape["shop"].members["phones"].definition.plain
    assert list(shape["items"].item.members["taxes"].item.members) == ["value", "rate"]
    assert (values(session.project)["shop.vendor"], cells(session.project)) == before


def test_classes_are_added_and_a_field_is_given_to_one(qtbot, editor, session, select):
    click(editor, "Classes")
    for name in ("hotel", "train"):
        click(editor, "Add class")
        qtbot.keyClicks(editor.classes.names[-1], name)
    ticks = select("tax")["classes"]
    (hotel, _) = ticks.ticks.values()
    qtbot.keyClick(hotel, Qt.Key.Key_Space)
    assert not ticks.every.isChecked()
    click(editor, "Classes")
    retype(editor.classes.names[0], "inn")
    click(editor, "Save")
    assert session.schema.classes == ("inn", "train")
    assert "tax" in session.schema.of_class("inn").names
    assert "tax" not in session.schema.of_class("train").names


def test_a_looser_rule_is_typed_with_either_decimal_mark_and_emptied_again(editor, session, select):
    controls = select("total")
    assert not controls["likeness"].isVisible()
    retype(controls["tolerance"], "0,05")
    retype(controls["tolerance_percent"], "2")
    retype(controls["tolerance_percent"], "")
    click(editor, "Save")
    total = session.schema.field("total")
    assert (str(total.tolerance), total.tolerance_percent) == ("0.05", 0)


def test_renaming_and_reordering_keep_the_labels(editor, session, select):
    retype(select("total")["name"], "amount due")
    click(editor, "Move up")
    retype(select("price")["name"], "cost")
    click(editor, "Save")
    assert session.schema.names == ["amount due", "vendor", "tax", "items"]
    assert values(session.project)["amount due"] == "9.00"
    assert cells(session.project)[0] == {"what": "Tea", "cost": "8.00"}


def test_a_new_choice_with_an_alias_is_tried_and_saved(qtbot, editor, session):
    click(editor, "Add field")
    controls = editor.form.controls
    qtbot.keyClicks(controls["name"], "paid")
    qtbot.keyClick(controls["name"], Qt.Key.Key_Return)
    assert not editor.message.text()
    assert not controls["choices"].isVisible()
    choose(controls["kind"], "choice")
    assert "needs choices" in editor.problem.text()
    qtbot.keyClicks(controls["choices"], "card")
    for column, text in enumerate(("card", "Visa")):
        controls["aliases"].setCurrentCell(0, column)
        qtbot.keyClick(controls["aliases"], Qt.Key.Key_F2)
        qtbot.keyClicks(cell := controls["aliases"].focusWidget(), text)
        qtbot.keyClick(cell, Qt.Key.Key_Return)
        QApplication.processEvents()
    retype(editor.trial, "VISA 1234")
    assert editor.outcome.text() == "Stored as card"
    click(editor, "Save")
    assert session.schema.fields[1] == FieldDef(
        name="paid", kind="choice", choices=["card"], aliases={"card": ["Visa"]}
    )


def test_the_trial_follows_the_schema_s_unsaved_settings(editor, select):
    choose(select("vendor")["kind"], "date")
    retype(editor.trial, "03/04/2026")
    assert editor.outcome.text() == "⚠ It could mean 2026-04-03 or 2026-03-04"
    choose(select("sample")["date_order"], "month, day, year")
    select("vendor")
    assert editor.outcome.text() == "Stored as 2026-03-04"


@pytest.mark.parametrize(
    ("member", "text", "words"),
    [("name", "TOTAL", "Another field"), ("name", " ", "needs a name"), ("pattern", "(", "no regular expression")],
)
def test_a_mistake_is_shown_and_nothing_typed_is_lost(editor, session, select, member, text, words):
    retype(select("vendor")[member], text)
    select("items")
    click(editor, "Save")
    assert words in editor.problem.text()
    assert editor.form.controls[member].text() == text
    assert editor.isVisible()
    assert session.project.schema == SCHEMA


def test_removing_says_its_cost_first(editor, session, select):
    select("total")
    with answering("Cancel", "Remove") as asked:
        click(editor, "Remove")
        assert not editor.draft.changed
        click(editor, "Remove")
    assert "2 labels (1 checked)" in asked[0]
    assert "total" in values(session.project)
    with answering():
        click(editor, "Save")
    assert "total" not in values(session.project)
    assert latest(session.project.folder).reason == "before-schema-change"


def test_cancel_asks_before_discarding(editor, session, select):
    retype(select("tax")["name"], "vat")
    with answering("Cancel", "Discard"):
        click(editor, "Cancel")
        assert editor.isVisible()
        click(editor, "Cancel")
    assert not editor.isVisible()
    assert session.project.schema == SCHEMA


def test_what_a_loaded_file_lacks_can_be_called_renamed(editor, session, toml):
    def all_renamed(dialog):
        for box in dialog.findChildren(QComboBox):
            choose(box, box.itemText(1))
        click(dialog, "Keep labels")

    toml.write_text(schema_toml(SCHEMA).replace('"tax"', '"vat"').replace("items", "lines").replace("price", "cost"))
    click(editor, "Load file…")
    with answering(all_renamed, all_renamed) as asked:
        click(editor, "Save")
    assert "items · price" in asked[1]
    assert values(session.project)["vat"] == "1.00"
    assert cells(session.project, "lines")[0] == {"what": "Tea", "cost": "8.00"}


def test_toml_goes_out_and_a_broken_file_leaves_the_draft(editor, toml):
    click(editor, "Add table")
    click(editor, "Add column")
    click(editor, "Export file…")
    exported = load_schema(toml)
    assert len(exported.tables[1].columns) == 2
    toml.write_text("[[field")
    click(editor, "Load file…")
    assert "not valid TOML" in editor.message.text()
    assert editor.draft.schema() == exported


def test_a_json_schema_goes_out_and_comes_in_with_its_notes(editor, tmp_path, monkeypatch):
    path = tmp_path / "schema.json"
    for name in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
    click(editor, "Export file…")
    written = json.loads(path.read_text())
    written["properties"] |= {"paid": {"type": "boolean"}, "extras": {"type": "object"}}
    path.write_text(json.dumps(written))
    click(editor, "Load file…")
    *others, paid = editor.draft.schema().fields
    assert (tuple(others), paid.kind) == (SCHEMA.fields, "checkbox")
    assert editor.findChild(ReportDialog).details.toPlainText() == "Left out, as it is a map with free keys: extras."


def test_a_change_made_elsewhere_is_not_replaced_unasked(editor, session, select):
    retype(select("tax")["name"], "vat")
    session.project.schemas.change(SCHEMA.but(name="theirs"), "bob")
    with answering("Cancel"):
        click(editor, "Save")
    assert session.project.schema.name == "theirs"


def test_a_fold_names_what_is_set_in_it_and_stays_open_from_field_to_field(editor, select):
    controls = select("total")
    assert controls["kind"].isVisible() and not controls["tolerance"].isVisible()
    click(editor, "Scoring an answer")
    retype(controls["tolerance"], "0.05")
    assert "Set: tolerance" in [label.text() for label in editor.form.findChildren(QLabel)]
    assert select("vendor")["likeness"].isVisible()
    assert not editor.form.controls["tolerance"].isVisible()
