import pytest

from evaluation.scoring.loading import score_run
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label
from schema.runs import Setup
from tests.labeler.window.dialog_driver import answering, click
from tests.labeler.window.evaluate.driving import click_cell, pick, running
from tests.labeler.window.person import make_project, receipt_lines, write_pdf


@pytest.fixture
def panel(person, tmp_path):
    """Totals: r1 correct, r2 missing, r3 wrong, and r4 not read."""
    files = [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number)) for number in range(1, 5)]
    with Project.open(make_project(tmp_path / "project", files)) as project:
        run = project.runs.start("text", Setup(reader="text"), [1, 2, 3, 4])
        for number in range(1, 5):
            project.labels.save(number, {"total": Label(value=f"{number}9.00").checked_by("Ada")}, "Ada")
        for number, total in enumerate(("19.00", None, "4.50"), 1):
            project.runs.store(run.id, number, Reading(fields={"total": Answer(value=total)}))
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.scores)
    return person.window.evaluate


def click_total(panel, column="Correct"):
    click_cell(panel.matrix, "Total", column)


def test_a_cell_opens_its_failures_first_and_keys_step_through(person, panel):
    click_total(panel)
    seen = []
    for key in ("J", "F3", "J", "K", "K"):
        seen.append((person.label_editor.document.name, panel.case.outcome))
        person.press(key)
    assert seen == [("r3", "wrong"), ("r2", "missing"), ("r1", "correct"), ("r1", "correct"), ("r2", "missing")]
    assert (panel.card.true.text(), panel.card.read.text()) == ("39.00", "4.50")


def test_a_kind_of_failure_is_reached_by_click_and_by_keys(person, panel):
    click_total(panel, "Missing")
    assert (panel.case.outcome, panel.position.text()) == ("missing", "1 of 1")
    person.press("M", "Right", "Return")
    assert (panel.case.outcome, panel.position.text()) == ("wrong", "1 of 1")


def test_mending_a_label_updates_the_numbers_and_keeps_the_place(person, panel):
    click_total(panel, "Wrong")
    person.wait_for_words()
    person.click("4.50")
    if not person.saved("total").checked:
        person.press("Return")
    assert panel.headline.buttons[0].text() == "2/3 printed values correct"
    assert (panel.case.document, panel.case.outcome, panel.position.text()) == ("r3", "correct", "1 of 1")


def test_finishing_and_running_again_overwrite_nothing(person, panel):
    bar = panel.run_bar
    assert panel.left_out.buttons[-1].text() == "1 checked document not read"
    click(bar, "Finish")
    person.wait(lambda: bar.job is None)
    with answering(running("text")):
        pick(bar.new_menu, "Run a reader…")
    person.wait(lambda: bar.job is None)
    assert [(run.name, run.state) for run in person.project.runs] == [("text", "complete"), ("text-2", "complete")]
    assert score_run(person.project, "text").counts().wrong == 1
    assert (bar.run.name, panel.scores.counts().printed) == ("text-2", 4)


def test_delete_asks_first_and_leaves_the_labels(person, panel):
    with answering("Cancel"):
        pick(panel.run_bar.more_menu, "Delete run…")
    assert person.project.runs.names() == ["text"]
    with answering("Delete"):
        pick(panel.run_bar.more_menu, "Delete run…")
    assert not person.project.runs.names() and panel.no_run.isVisible() and not panel.run_bar.isVisible()
    assert person.saved("total", "r1").checked


def test_a_case_opens_in_the_label_tab_at_its_field(person, panel):
    click_total(panel, "Missing")
    click(panel, "Open in Label tab")
    assert person.tab.isVisible()
    assert (person.label_editor.document.name, person.label_editor.slot.name) == ("r2", "total")
