from evaluation.scoring.loading import score_run
from labeler.window.evaluate import panel as panel_module
from labeler.window.evaluate import scorer_loader
from labeler.window.session import session
from projects.project import Project
from tests.benchmarks.support.big_project import RUN, SCHEMA, make_project


def test_a_big_project_is_scored_aside_and_keeps_the_place(person, tmp_path, monkeypatch):
    for module in (scorer_loader, panel_module, session):
        monkeypatch.setattr(module, "AT_ONCE", 5)
    make_project(tmp_path / "project", 20).close()
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    panel = person.window.evaluate
    person.wait(lambda: panel.scores)
    assert "95% interval" in panel.headline.buttons[0].toolTip()
    panel.step(1)
    item = panel.item
    with Project.open(tmp_path / "project") as project:
        project.schemas.change(SCHEMA.but(date_order="MDY"), "Ada")
        panel.refresh()
        assert panel.scores.schema.date_order == "DMY"
        person.wait(lambda: panel.scores.schema.date_order == "MDY")
        assert (panel.scores.counts(), panel.item) == (score_run(project, RUN).counts(), item)
