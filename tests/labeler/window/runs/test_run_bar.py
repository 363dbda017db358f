import json
import shlex
import sys

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

from labeler.window.kit.table import ReadOnlyTable
from labeler.window.runs.details import ExportRequestsDialog, RunDetails
from schema.answers import Reading
from schema.runs import Prices, Setup
from tests.evaluation.loopback import Loopback, completion, failure
from tests.labeler.window.dialog_driver import answering, choose, click, retype, shown
from tests.labeler.window.evaluate.driving import pick, running
from tests.labeler.window.person import LEFT, PLAIN


@pytest.fixture(autouse=True)
def own_key(monkeypatch):
    """So that no worker asks the system's keyring."""
    monkeypatch.setenv("TRUTHDESK_API_KEY", "for-the-tests")


def total(value, **how):
    return completion({"shop": None, "date": None, "total": value, "order": None}, **how)


def offer(person, bar, setup):
    person.project.setups.save("mine", setup)
    person.window.session.refresh()
    bar.reader = "mine"


def answer(person, caption, seen):
    def step(notice):
        person.wait(notice.agree.isEnabled)
        seen.extend([notice.reach.toPlainText(), notice.extent.text()])
        click(notice, caption)

    return step


def run(person, bar, caption, *answers):
    with answering(*answers):
        pick(bar.new_menu, caption) if caption.endswith(("now", "…")) else click(bar, caption)
    person.wait(lambda: bar.job is None)


def tab(details, title):
    details.tabs.setCurrentIndex([details.tabs.tabText(at) for at in range(details.tabs.count())].index(title))
    return details.tabs.currentWidget()


def rows(table):
    model = table.model()
    return [[model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())]


def click_row(table, row):
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, table.visualRect(table.model().index(row, 0)).center())


def open_details(person, bar):
    pick(bar.more_menu, "Details of the run")
    details = shown(person.qtbot, bar, RunDetails)
    person.wait(lambda: details.record)
    return details


def test_nothing_is_sent_before_approval_and_failures_run_again_alone(person, bar, tmp_path):
    with Loopback(failure(500, "<b>down</b>"), total("19.00")) as server:
        offer(person, bar, server.setup().but(prices=Prices(page=2)))
        run(person, bar, "Run mine now", answer(person, "Cancel", seen := []))
        assert server.url in seen[0]
        assert seen[1] == "3 pages of 2 documents will be sent."
        assert (server.requests, person.project.runs.names()) == ([], [])

        run(person, bar, "Run mine now", answer(person, "Approve and send", []))
        person.wait(lambda: "2.00 USD a page" in bar.facts.text())
        assert "1 error" in bar.facts.text()
        assert "s a page (95% within" in bar.facts.text()

        details = open_details(person, bar)
        assert "openai" in tab(details, "Setup and versions").toPlainText()
        assert '"total"' in tab(details, "Prompt").toPlainText()
        causes, documents = tab(details, "Errors (1)").findChildren(ReadOnlyTable)
        assert "500" in rows(causes)[0][1]
        click_row(documents, 0)
        person.wait(lambda: "<b>down</b>" in details.tabs.currentWidget().findChild(QPlainTextEdit).toPlainText())

        click(details, "Export requests…")
        export = shown(person.qtbot, person.window, ExportRequestsDialog)
        retype(export.out.line, out := tmp_path / "requests.jsonl")
        click(export, "Export")
        person.wait(out.exists)
        assert sorted(json.loads(line)["document"] for line in out.read_text().splitlines()) == ["r1", "r2"]
        person.wait(lambda: not person.window.findChildren(ExportRequestsDialog))
        click(details, "Close")

        run(person, bar, "Retry the failed")
        assert (len(server.requests), bar.run.errors, bar.retry_button.isVisible()) == (3, 0, False)


@pytest.mark.parametrize(("caption", "pages"), [("Finish", "2 pages"), ("Retry the failed", "1 page")])
def test_a_command_in_someone_elses_run_waits_for_approval(person, bar, tmp_path, caption, pages):
    program, mark = tmp_path / "reader.py", tmp_path / "ran"
    program.write_text(f"open({str(mark)!r}, 'w').close()\nprint('{{\"fields\": {{}}}}')")
    command = shlex.join([sys.executable, str(program)]) + " {}"
    theirs = person.project.runs.start("theirs", Setup(reader="command", options={"command": command}), [1, 2])
    person.project.runs.store(theirs.id, 1, Reading(error="timeout"))
    person.window.session.refresh()
    run(person, bar, caption, answer(person, "Cancel", seen := []))
    assert seen[0].endswith(command)
    assert seen[1].startswith(f"{pages} of 1 document")
    assert not mark.exists()
    run(person, bar, caption, answer(person, "Approve and run", []))
    assert mark.exists()


def test_repeats_show_in_the_matrix_and_a_change_leads_to_its_page(person, bar):
    def options(dialog):
        retype(dialog.name, "twice")
        click(dialog, "Repeats and timing")
        retype(dialog.repeats, 2)
        retype(dialog.concurrency, 1)
        click(dialog, "Run")

    with Loopback(total("19.00"), total("29.00"), total("19.00"), total("92.00")) as server:
        offer(person, bar, server.setup())
        run(person, bar, "Run a reader…", options, answer(person, "Approve and send", seen := []))
    panel = person.window.evaluate
    assert "each up to 2 times" in seen[1]
    assert (bar.run.name, panel.scores.counts().correct) == ("twice", 2)
    choose(bar.repeats, "Repeat 2")
    assert panel.scores.counts().correct == 1
    choose(bar.repeats, "Repeat 1")
    counts, changes = tab(open_details(person, bar), "Repeats").findChildren(ReadOnlyTable)
    assert [row[1] for row in rows(counts)] == ["2 of 2", "1 of 2"]
    assert rows(changes) == [["r2", "Total", "29.00", "92.00"]]
    click_row(changes, 0)
    assert (person.label_editor.document.name, panel.case.field) == ("r2", "total")


def test_measuring_sweeps_all_documents_at_the_chosen_levels(person, bar):
    def options(dialog):
        choose(dialog.readers, "text")
        click(dialog, "Repeats and timing")
        for box in (dialog.every, dialog.measure):
            QTest.keyClick(box, " ")
        retype(dialog.levels, "1, many")
        click(dialog, "Run")
        assert "whole numbers" in dialog.message.text()
        retype(dialog.levels, "1; 2")
        click(dialog, "Run")

    run(person, bar, "Run a reader…", options)
    sweeps = rows(tab(open_details(person, bar), "Sweeps").findChild(ReadOnlyTable))
    assert [(row[0], row[5]) for row in sweeps] == [("1", "3"), ("2", "3")]
    assert all(float(row[3].replace(",", "")) > 0 for row in sweeps)


def test_cached_work_is_named_and_not_timed(person, bar):
    run(person, bar, "Run a reader…", running("text"))
    run(person, bar, "Run text now")
    person.wait(lambda: "2 from the cache, not timed" in bar.facts.text())
    assert "s a page" not in bar.facts.text()


def test_cancel_keeps_what_was_read_and_finish_pays_only_for_the_rest(person, bar):
    with Loopback(total("19.00"), total("29.00", delay=600), total("29.00")) as server:
        offer(person, bar, server.setup())
        with answering(answer(person, "Approve and send", [])):
            pick(bar.new_menu, "Run mine now")
        person.wait(lambda: len(server.requests) == 2 and person.project.runs.get("mine").finished == 1)
        run(person, bar, "Cancel")
        assert "Incomplete: 1 of 2 read" in bar.facts.text()
        details = open_details(person, bar)
        assert len(rows(tab(details, "Unfinished (1)").findChild(ReadOnlyTable))) == 1
        click(details, "Close")
        run(person, bar, "Finish")
        assert (len(server.requests), bar.run.state) == (3, "complete")


def test_the_learned_reader_says_that_it_teaches_and_is_scored_in_folds(person, bar):
    said = set()
    with answering(running("learned")):
        click(person.window.evaluate, "Run a reader…")
    bar.job.progressed.connect(lambda: said.add(bar.doing.text().partition(":")[0]))
    person.wait(lambda: bar.job is None)
    assert {"Teaching the folds", "Reading with learned"} <= said
    person.wait(lambda: "scored in 5 folds" in bar.facts.text())
    assert "cache" not in bar.facts.text()
