import pytest
from PySide6.QtTest import QTest

from labeler.window.labelling.dialogs.accepted_dialog import AcceptedDialog
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label, Row, TableLabel
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.dialog_driver import click, shown
from tests.labeler.window.evaluate.driving import click_cell
from tests.labeler.window.person import LEFT, PLAIN, make_project, receipt_lines, write_pdf

SCHEMA = parse_schema("""
field = [{ name = "shop" }, { name = "total", kind = "money", tolerance = 0.05 }, { name = "note" }]
table = [{ name = "items", column = [{ name = "name" }, { name = "price", kind = "money" }] }]
""")


@pytest.fixture
def ada(person, tmp_path):
    """Ada has opened a receipt that Bo checked, and that a reader has read nearly right."""
    files = [write_pdf(tmp_path / "r1.pdf", receipt_lines(1))]
    with Project.open(make_project(tmp_path / "project", files, SCHEMA)) as project:
        row = Row(cells={"name": Label(value="Bread"), "price": Label(value="4.50")})
        labels = {"shop": Label(value="Corner Bakery"), "total": Label(value="19.00"), "note": Label(value="Thank you")}
        entries = labels | {"items": TableLabel(rows=(row,))}
        project.labels.save(1, {name: each.checked_by("Bo") for name, each in entries.items()}, "Bo")
        fields = {
            "shop": Answer(value="<b>The Bakery"),
            "total": Answer(value="19.03"),
            "note": Answer(value='["Thank you"]', wrong_shape=True),
        }
        rows = ({"name": Answer(value="Loaf"), "price": Answer(value="4.50")},)
        run = project.runs.start("theirs", Setup(reader="imported"), [1])
        project.runs.store(run.id, 1, Reading(fields=fields, tables={"items": rows}))
    return person.open(tmp_path / "project")


@pytest.fixture
def panel(ada):
    ada.window.show_tab("Evaluate")
    ada.wait(lambda: ada.window.evaluate.scores)
    return ada.window.evaluate


def test_a_loose_match_is_counted_apart_and_its_card_names_the_rule(panel):
    assert [each.text() for each in panel.headline.buttons[:2]] == ["1/3 printed values correct", "1 loose match"]
    click_cell(panel.matrix, "Total", "Loose")
    assert (panel.list_title.text(), panel.position.text()) == ("Total · Loose matches", "1 of 1")
    assert panel.card.why.text() == "It counts as correct only because it is within the tolerance of 0.05."
    assert not panel.card.accept_button.isVisible()


def test_a_wrong_answer_is_accepted_too_and_that_is_undone(ada, panel):
    click(panel, "Accept it too")
    label = ada.saved("shop", "r1")
    assert (label.value, label.also) == ("Corner Bakery", ("<b>The Bakery",))
    assert [check.by for check in label.checks] == ["Ada"]
    assert (panel.case.outcome, panel.case.loose) == ("correct", "also")
    ada.press("Ctrl+Z")
    assert [check.by for check in ada.saved("shop", "r1").checks] == ["Bo"]
    assert panel.case.outcome == "wrong"


def test_a_wrong_shape_says_so_and_cannot_be_accepted(ada, panel):
    panel.document_view.setFocus()
    ada.press("J")
    assert (panel.case.field, panel.case.outcome, panel.card.cause.text()) == ("note", "wrong", "In the wrong shape")
    assert not (panel.card.accept_button.isVisible() or panel.card.take_button.isVisible())


def test_a_cell_accepts_an_answer_from_the_tables_view(ada, panel):
    panel.document_view.setFocus()
    while type(panel.views.view).__name__ != "TablesView":
        ada.press("F6")
    view = panel.views.view
    ada.wait(lambda: view.result and panel.card.read.text() == "Loaf")
    click(panel, "Accept it too")
    ada.wait(lambda: view.result.cells().get("loose") == 1)
    click_cell(view.matrix, "All cells", "Loose")
    assert panel.card.why.text() == "Row 1. It counts as correct only because it is one of the label's accepted values."
    assert ada.saved("items", "r1").checked


def test_accepted_values_are_added_removed_shown_and_end_with_the_value(qtbot, ada):
    def opened():
        ada.press("Shift+A")
        dialog = shown(qtbot, ada.window, AcceptedDialog)
        dialog.activateWindow()
        ada.wait(dialog.typed.hasFocus)
        return dialog

    ada.view.setFocus()
    ada.press("2")
    dialog = opened()
    ada.type("19")
    ada.press("Return")
    assert "already accepted" in dialog.problem.text()
    ada.type(",5")
    click(dialog, "Add")
    dialog.typed.setFocus()
    ada.type("20")
    ada.press("Return")
    ada.return_to_window()
    assert ada.saved("total").also == ("19.50", "20.00")
    assert ada.view.card.accepted.text() == "Also accepted: “19.50”, “20.00”"

    dialog = opened()
    QTest.mouseClick(
        dialog.values.viewport(), LEFT, PLAIN, dialog.values.visualItemRect(dialog.values.item(0)).center()
    )
    ada.press("Del", "Return")
    ada.return_to_window()
    ada.click("19.00")
    assert (ada.saved("total").also, len(ada.saved("total").places)) == (("20.00",), 1)

    said = []
    ada.window.session.said.connect(said.append)
    ada.press("2")
    ada.click("4.50")
    assert (ada.saved("total").value, ada.saved("total").also) == ("4.50", ())
    assert any("no longer accepts “20.00”" in each for each in said)
