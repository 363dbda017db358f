from threading import Event

import pytest
from PySide6.QtTest import QTest

from labeler.window.evaluate.views.text_view import TextView
from tests.evaluation.loopback import Loopback, completion
from tests.evaluation.metrics.text.conftest import no_real_key  # noqa: F401
from tests.evaluation.metrics.text.transcribed import label, make_project, saying
from tests.labeler.window.dialog_driver import answering, choose, click, retype
from tests.labeler.window.person import LEFT


@pytest.fixture
def server():
    with Loopback(saying("correct")) as server:
        yield server


@pytest.fixture
def view(person, tmp_path, server):
    documents = (({"total": label("9.00")}, ["Total 9.00"]), ({"total": label("4.00")}, ["<b>Total</b> 4.80"]))
    with make_project(tmp_path, *documents) as project:
        project.setups.save("model", server.setup())
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.scores)
    person.window.evaluate.views.show_tab("Text")
    view = person.window.findChild(TextView)
    person.wait(lambda: figures(view))
    return view


def figures(view):
    return [each.text() for row in (view.accuracy, view.others) for each in row.buttons if each.isVisible()]


def agree(dialog):
    while not dialog.agree.isEnabled():
        QTest.qWait(5)
    click(dialog, "Approve and send")


def test_a_figure_opens_its_page_with_the_text_as_it_came(person, view):
    assert figures(view)[:2] == ["1/2 graded values correct", "1 wrong"]
    assert "0.500 numeric recall (diagnostic)" in figures(view)
    QTest.mouseClick(view.accuracy.buttons[1], LEFT)
    person.wait(lambda: view.reading.toPlainText() == "<b>Total</b> 4.80")


def test_a_model_grades_only_after_the_notice(person, view, server):
    person.choose(view.graders, "model")
    person.wait(lambda: "2 not graded" in figures(view))
    assert server.url in view.note.text()
    with answering("Cancel"):
        click(view, "Grade")
    assert not server.requests
    with answering(agree):
        click(view, "Grade")
    person.wait(lambda: "0/2 changed on regrading" in figures(view))
    assert (figures(view)[0], len(server.requests)) == ("2/2 graded values correct", 4)


def test_the_judge_takes_the_edited_rubric_and_can_be_stopped(person, view, server):
    stopped = Event()
    server.responses = [lambda _: stopped.wait(60) and completion({"score": 4})]
    with answering(lambda dialog: (retype(dialog.rubric, "5 if tidy"), click(dialog, "Save"))):
        click(view, "Rubric…")
    choose(view.judges, "model")
    with answering(agree):
        click(view, "Judge")
    person.wait(lambda: server.requests)
    click(view, "Stop")
    stopped.set()
    person.wait(lambda: "4.00/5 judge, 1 of 2 (advisory)" in figures(view))
    assert "5 if tidy" in server.requests[0].body["messages"][0]["content"]
