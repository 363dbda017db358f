from dataclasses import replace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from evaluation.metrics.causes.unguided import unguided_note
from evaluation.scoring.cases import Case
from labeler.window.evaluate.case_list import CaseListing
from labeler.window.schema_editor.dialog import SchemaEditor
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label, Slot
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.dialog_driver import click, shown
from tests.labeler.window.evaluate.driving import click_cell
from tests.labeler.window.person import LEFT, PLAIN, make_project, receipt_lines, write_pdf

ANSWERS = [
    {"shop": "<b>Corner</b> Bakery", "total": "19.00", "order": "X1"},
    {"shop": "Corner Bakery", "total": "4.50"},
]


@pytest.fixture
def panel(person, tmp_path):
    files = [write_pdf(tmp_path / f"r{n}.pdf", *[receipt_lines(n)] * n) for n in (1, 2)]
    with Project.open(make_project(tmp_path / "project", files)) as project:
        run = project.runs.start("text", Setup(reader="text"), [1, 2])
        for number, answers in enumerate(ANSWERS, 1):
            order = Label.absent("cut_off" if number == 1 else "not_printed")
            labels = {"shop": Label(value="Corner Bakery"), "total": Label(value=f"{number}9.00"), "order": order}
            project.labels.save(number, {name: each.checked_by("Ada") for name, each in labels.items()}, "Ada")
            project.runs.store(run.id, number, Reading(fields={n: Answer(value=v) for n, v in answers.items()}))
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.scores)
    return person.window.evaluate


def test_a_cause_leads_to_its_page_and_the_label_is_mended_there(person, panel):
    panel.document_view.setFocus()
    person.press("F6")
    view = panel.views.view
    person.wait(lambda: view.causes)
    if view.causes.without_words:
        click(view, "Read their pages")
    person.wait(lambda: not view.causes.without_words)
    QTest.mouseClick(
        view.tree.viewport(), LEFT, PLAIN, view.tree.visualItemRect(view.tree.item_of("elsewhere")).center()
    )
    person.wait(lambda: "“Bread”" in panel.card.why.text())
    assert [remark.ours for remark in person.label_editor.remarks] == [True]
    click(panel, "Take the reader's value")
    label = person.saved("total", "r2")
    assert (label.value, label.checked, label.place_checked) == ("4.50", True, False)
    person.wait(lambda: view.tree.item_of("elsewhere") is None)
    assert (panel.case.document, panel.case.outcome) == ("r2", "correct")


def test_markup_stays_text_and_an_alias_scores_again(person, panel):
    assert panel.card.read.text() == "<b>Corner</b> Bakery"
    click(panel, "Add as alias")
    assert person.project.schema.field("shop").aliases == {"Corner Bakery": ("<b>Corner</b> Bakery",)}
    assert (panel.case.field, panel.case.outcome) == ("shop", "correct")


def test_slices_list_only_their_own_cases(person, panel):
    listed = {}
    for title, row, column in (("By pages", "Total", "2 pages"), ("By reason for absence", "Order", "Cut off")):
        panel.views.matrix_pane.across.setCurrentText(title)
        click_cell(panel.matrix, row, column)
        listed[panel.list_title.text()] = (panel.case.document, panel.case.outcome, panel.position.text())
    assert listed == {"Total · 2 pages": ("r2", "wrong", "1 of 1"), "Order · Cut off": ("r1", "invented", "1 of 1")}
    cases = [Case(number, f"r{number}", Slot("date"), "wrong", True) for number in (1, 2)]
    panel.views.view.listed.emit("cases", cases)
    person.press("J")
    assert (panel.item, person.label_editor.document.name, person.label_editor.slot.name) == (cases[1], "r2", "date")


def test_a_case_that_has_gone_keeps_its_row():
    cases = [Case(number, "", Slot("total"), "wrong", True) for number in range(3)]
    listing = CaseListing("", cases, 1, seen=cases[1])
    listing.catch_up([cases[0], cases[2]])
    assert (listing.row, [(each.document_id, each.failed) for each in listing.items]) == (
        1,
        [(0, True), (1, False), (2, True)],
    )


def test_a_field_that_the_rules_have_nothing_to_go_by_for_leads_to_the_schema(qtbot, person, panel):
    def unguide(project):
        fields = tuple(each.but(captions=(), position=None) for each in project.schema.fields)
        project.schemas.change(project.schema.but(fields=fields), "Ada")

    view = panel.views.show_tab("Why")
    person.wait(lambda: view.causes)
    if view.causes.without_words:
        click(view, "Read their pages")
    person.window.session.write(unguide)
    person.wait(view.unguided.isVisible)
    assert "total has no captions or position" in view.unguided.text()
    assert not unguided_note(panel.run_bar.run.but(setup=Setup(reader="vision")), view.causes)
    click(view, "Edit schema…")
    editor = shown(qtbot, person.window, SchemaEditor)
    assert any("by its captions" in each.text() for each in editor.form.findChildren(QLabel))
    click(editor, "Cancel")


def test_an_answer_that_reads_two_ways_is_not_taken(person, tmp_path):
    schema = parse_schema('field = [{ name = "date", kind = "date" }]')
    folder = make_project(tmp_path / "project", [write_pdf(tmp_path / "r1.pdf", ["Date: 05/12/2019"])], schema)
    with Project.open(folder) as project:
        run = project.runs.start("text", Setup(reader="text"), [1])
        project.labels.save(1, {"date": Label(value="2020-01-20").checked_by("Ada")}, "Ada")
        project.runs.store(run.id, 1, Reading(fields={"date": Answer(value="05/12/2019")}))
    person.open(folder).window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.scores)
    refusals = []
    person.window.session.refused.disconnect()
    person.window.session.refused.connect(refusals.append)
    click(person.window.evaluate, "Take the reader's value")
    assert person.saved("date", "r1").value == "2020-01-20" and "2019-05-12" in refusals[0]


def test_a_turned_page_is_shown_upright_and_stays_as_it_is_stored(person, panel):
    editor, canvas = person.label_editor, panel.document_view.canvas
    person.wait(lambda: editor.words)
    canvas.show_page(editor.document, editor.page, replace(editor.words, turn=180))
    assert (canvas.shape.turn, person.project.documents.get(editor.document.id).pages[0].turn) == (180, 0)
