from PySide6.QtTest import QTest

from evaluation.scoring.outcomes import score_document
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.views.tables_grid import GridView
from projects.answer_locales import ScoredDocument
from projects.project import Project
from schema.answers import Answer, Reading
from schema.labels import Label, Row, TableLabel, Truth
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.person import LEFT, SCHEMA, make_project, receipt_lines, write_pdf


def test_pages_are_read_to_settle_what_they_can_and_the_rest_is_one_click_away(person, tmp_path):
    pages = [receipt_lines(1), ["Corner Bakery", "Date 12 May 2019"], ["Austin, TX 78701", "Date 05/12/2019"]]
    files = [write_pdf(tmp_path / f"r{number}.pdf", lines) for number, lines in enumerate(pages, 1)]
    with Project.open(make_project(tmp_path / "project", files, SCHEMA.but(date_order=None))) as project:
        run = project.runs.start("copy", Setup(reader="text"), [2, 3])
        for number in (2, 3):
            project.labels.save(number, {"date": Label(value="2019-05-12").checked_by("Ada")}, "Ada")
            project.runs.store(run.id, number, Reading(fields={"date": Answer(value="05/12/2019")}))
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    panel = person.window.evaluate
    person.wait(lambda: panel.scores and panel.scores.counts().correct == 1 and not person.window.session.jobs)
    assert panel.left_out.buttons[0].text() == "1 undecided value"
    QTest.mouseClick(panel.left_out.buttons[0], LEFT)
    assert (panel.case.document, panel.case.outcome) == ("r2", "undecided")
    assert "can be 2019-12-05 or 2019-05-12" in panel.case.why


def test_a_table_with_an_undecided_cell_is_shown(qtbot):
    schema = parse_schema('table = [{ name = "items", column = [{ name = "due", kind = "date" }] }]')
    true = TableLabel(rows=(Row(id="a", cells={"due": Label(value="2019-05-12")}),)).checked_by("Ada")
    reading = Reading(tables={"items": ({"due": Answer(value="05/12/2019")},)})
    scored = score_document(schema, ScoredDocument("r1", "r1", "photo"), Truth(tables={"items": true}), reading)
    qtbot.addWidget(grid := GridView())
    grid.show_table(Scores(schema, [scored]).tables().compared_in(scored.subject.key)[0])
    assert grid.cells.index(0, 0).data() == "2019-05-12\n○ 05/12/2019"
