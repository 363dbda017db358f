from dataclasses import replace

from PySide6.QtTest import QTest

from labeler.window.documents.pace_line import PaceLine, PacePopup, duration
from projects.editing.suggestions import Suggestion, Suggestions
from projects.pace.record import PaceRecord, Tally
from schema.labels import Label
from tests.labeler.window.dialog_driver import click
from tests.labeler.window.person import LEFT, make_project, receipt_lines, write_pdf


def open_one(person, tmp_path):
    person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "a.pdf", receipt_lines(1))]))
    return PaceRecord(person.project, "Ada")


def test_accepting_and_overruling_are_counted(person, tmp_path):
    record, editor = open_one(person, tmp_path), person.label_editor
    offered = {"shop": "Corner Bakery", "date": "2020-01-01"}
    fields = {name: (Suggestion(label=Label(value=value, origin="accepted")),) for name, value in offered.items()}
    editor.show_labels(replace(editor.labels, suggestions=Suggestions(fields=fields)))
    person.press("Return")
    person.click("March")
    person.wait(lambda: record.tally() == (1, 2))


def test_the_popup_turns_it_off_and_the_action_on_again(person, tmp_path):
    record = open_one(person, tmp_path)
    record.note("visit", Tally(9, 12))
    line = person.window.findChild(PaceLine)
    person.window.session.documents_changed.emit()
    person.wait(line.isVisible)
    assert line.text() == "75% accepted"
    QTest.mouseClick(line, LEFT)
    click(line.findChild(PacePopup), "Turn off")
    assert not (line.isVisible() or record.is_on)
    person.window.trigger("switch_pace")
    assert record.is_on


def test_times_are_no_more_exact_than_an_estimate():
    hours = (0.001, 0.2, 0.72, 0.99, 2.52, 1234.4)
    assert list(map(duration, hours)) == ["1 min", "12 min", "45 min", "1 h", "2 h 30 min", "1,234 h"]
