"""A schema's pattern that backtracks without end, in every part of the window that matches it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from evaluation.scoring.loading import score_run
from labeler.window.schema_editor.dialog import SchemaEditor
from schema import normalise, patterns
from schema.answers import Answer, Reading
from schema.fields import FieldDef, Schema
from schema.limits import PATTERN_SECONDS
from schema.runs import Setup
from tests.labeler.window.dialog_driver import retype
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = Schema(field=(FieldDef(name="order", kind="code", pattern=r"(1|11)+-A"),))
ENDLESS = "1" * 45 + "-C-A"


@pytest.fixture
def allowed(monkeypatch):
    """The seconds that each match which ran out of time was given, in this process."""
    for cached in (patterns.compiled, normalise.read, normalise._find_spans):
        cached.cache_clear()
    seconds, spans = [], patterns.Pattern._spans

    def watched(self, text, whole, limit):
        try:
            return spans(self, text, whole, limit)
        except TimeoutError:
            seconds.append(limit)
            raise

    monkeypatch.setattr(patterns.Pattern, "_spans", watched)
    return seconds


@pytest.fixture
def ada(person, tmp_path, allowed):
    lines = [*(f"{ENDLESS}{at}" for at in range(30)), "Order 111-A"]
    page = write_pdf(tmp_path / "order.pdf", lines, size=(400, 600), fontsize=10)
    return person.open(make_project(tmp_path / "project", [page], SCHEMA, suggestions="learned"))


def paid_once(allowed):
    return sum(seconds > PATTERN_SECONDS / 20 for seconds in allowed) <= 2 < len(allowed)  # a try may be repeated


def test_suggesting_typing_picking_and_scoring(ada, allowed):
    ada.wait(lambda: not ada.label_editor.awaits_suggestions and ada.view.seen.glance_is_over)
    assert ada.label_editor.labels.suggestion(ada.label_editor.slot).label.value == "111-A"
    ada.press("E", "Ctrl+A")
    ada.type(f"{ENDLESS}X")
    ada.press("Return")
    assert ada.saved("order").value == f"{ENDLESS}X"
    ada.press("1")
    ada.click("111-A")
    ada.press("1", "Return")
    assert ada.saved("order").value == "111-A"
    run = ada.project.runs.start("theirs", Setup(reader="imported"), [1])
    ada.project.runs.store(run.id, 1, Reading(fields={"order": Answer(value=f"9 {ENDLESS}")}))
    assert score_run(ada.project, "theirs").to_json()["totals"]["wrong"] == 1
    assert paid_once(allowed)


def test_the_schema_editor(qtbot, ada, allowed):
    qtbot.addWidget(editor := SchemaEditor(ada.window.session))
    editor.show()
    (item,) = editor.tree.findItems("Order", Qt.MatchFlag.MatchRecursive | Qt.MatchFlag.MatchExactly)
    qtbot.mouseClick(editor.tree.viewport(), Qt.MouseButton.LeftButton, pos=editor.tree.visualItemRect(item).center())
    retype(editor.trial, ENDLESS + "1234")
    assert "takes too long" in editor.outcome.text() and paid_once(allowed)
    retype(editor.form.controls["pattern"], "((1{999}){999}){999}")
    assert any("limit of 100,000 parts" in label.text() for label in editor.findChildren(QLabel))
    retype(editor.form.controls["pattern"], SCHEMA.fields[0].pattern)
