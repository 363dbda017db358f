"""Runs in the Label tab. The answers and the loopback's replies are scripted, and are no model's."""

import threading
from decimal import Decimal

import pytest

from evaluation.runs import approval
from labeler.window.labelling.dialogs.ahead_dialog import AheadDialog
from projects.project import Project
from schema.answers import Answer, Reading
from schema.runs import Prices, Setup
from tests.evaluation.loopback import Loopback, completion, failure
from tests.labeler.window.dialog_driver import answering, click, shown
from tests.labeler.window.person import make_project, receipt_lines, write_pdf

PRICES = Prices(page=Decimal("0.02"))
REPLY = {"shop": "Thank you", "date": "2026-03-13", "total": "19.00", "order": "Bread"}


@pytest.fixture
def folder(tmp_path):
    files = [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number + 1)) for number in range(6)]
    return make_project(tmp_path / "project", files, suggestions="all")


def settled(ada):
    ada.wait(lambda: ada.label_editor.labels.suggestions.fields and not ada.label_editor.awaits_suggestions)
    ada.wait(lambda: ada.view.seen.glance_is_over)


def test_a_dispute_comes_first_says_who_said_what_and_is_settled_by_keys(person, folder):
    with Project.open(folder) as project:
        for name, total, order in (("a", "4.50", "Bread"), ("b", "19.00", "Bakery"), ("c", "19.00", "Bread")):
            run = project.runs.start(name, Setup(reader="imported", options={"file": name}), [1])
            answers = {"shop": "Corner Bakery", "date": "2026-03-13", "total": total, "order": order}
            project.runs.store(run.id, 1, Reading(fields={key: Answer(value=text) for key, text in answers.items()}))
    ada = person.open(folder)
    settled(ada)
    card = ada.view.card
    assert (ada.label_editor.slot.name, card.state.text()) == ("total", "? doubtful")
    assert card.dispute.text() == "19.00 ← b, c, Truthdesk\n4.50 ← a"
    ada.press("Return")
    assert (ada.saved("total").sources, ada.label_editor.slot.name) == (("b", "c", "rules"), "order")
    ada.press("S", "Return")
    assert (ada.saved("order").value, ada.saved("order").sources) == ("Bakery", ("b",))
    assert (ada.label_editor.slot.name, card.dispute.isVisible()) == ("shop", False)
    ada.pick_from(ada.tab.header.sources, "Without the runs")
    settled(ada)
    assert "a" not in ada.label_editor.shown.sources


def opened(person, folder, setup):
    with Project.open(folder) as project:
        project.setups.save("model", setup)
    ada = person.open(folder)
    settled(ada)
    return ada


def dialog_of(ada):
    ada.pick_from(ada.tab.header.sources, "Have a model read ahead…")
    return shown(ada.qtbot, ada.window, AheadDialog)


def turn_on(ada, cost=1):
    dialog = dialog_of(ada)
    dialog.cost.setValue(cost)
    click(dialog, "Read ahead")


def says(ada, text):
    ada.wait(lambda: ada.tab.header.sources.spending.text() == text)


def test_nothing_is_sent_without_approval(person, folder):
    with Loopback(completion(REPLY)) as server:
        ada = opened(person, folder, server.setup())
        dialog = dialog_of(ada)
        with answering("Cancel") as asked:
            click(dialog, "Read ahead")
        assert "sends your documents' pages" in asked[0]
        assert (ada.window.session.read_ahead.is_on, server.requests, ada.project.runs.names()) == (False, [], [])
        click(dialog, "Cancel")


def test_a_setup_reads_ahead_without_moving_the_person_and_keeps_to_its_limit(person, folder):
    go = threading.Event()
    with Loopback(lambda _: go.wait(60) and completion(REPLY)) as server:
        approval.approve(server.setup())
        ada = opened(person, folder, server.setup().but(prices=PRICES))
        editor, before = ada.label_editor, ada.label_editor.shown
        assert (before.value, server.requests) == ("Corner Bakery", [])
        turn_on(ada, cost=0.1)
        ada.return_to_window()
        go.set()
        says(ada, "model has read ahead. 4 documents read: 0.0800 USD so far, 0.0200 each.")
        ada.wait(ada.view.card.dispute.isVisible)
        assert (editor.slot.name, editor.shown) == ("shop", before)
        assert ada.view.card.dispute.text() == "Corner Bakery ← Truthdesk\nThank you ← model-ahead"
        assert editor.labels.suggestions.first("order").label.value == "Bread"
        ada.press("D", "D")
        ada.wait(lambda: not ada.window.session.read_ahead.is_on)
        assert ada.tab.header.sources.spending.text().endswith("Reading r5 would pass the limit of 0.10 USD.")
        run = ada.project.runs.get("model-ahead")
        assert (len(server.requests), run.finished, run.state) == (5, 5, "complete")


def test_an_error_stops_it_and_it_can_be_turned_on_again(person, folder):
    with Loopback(failure(400, "No such model."), completion(REPLY)) as server:
        approval.approve(server.setup())
        ada = opened(person, folder, server.setup())
        turn_on(ada)
        ada.wait(lambda: "has stopped" in ada.tab.header.sources.spending.text())
        assert "r0 could not be read" in ada.tab.header.sources.spending.text()
        assert (len(server.requests), "No such model." in ada.tab.header.sources.spending.text()) == (1, True)
        turn_on(ada)
        says(ada, "model has read ahead. 4 documents read, cost unknown.")
        ada.pick_from(ada.tab.header.sources, "Stop reading ahead")
        assert (ada.project.runs.names(), ada.project.runs.get("model-ahead").errors) == (["model-ahead"], 0)
        assert not ada.window.session.read_ahead.is_on
