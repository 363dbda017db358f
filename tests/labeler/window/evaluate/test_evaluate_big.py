from threading import current_thread, main_thread

import pytest

from evaluation.metrics.slices import Slicing
from evaluation.scoring import field_cases
from evaluation.scoring.cases import Case, CasesOnDemand
from evaluation.scoring.loading import score_run
from labeler.window.evaluate import matrix_pane, scorer_loader
from labeler.window.evaluate import panel as panel_module
from labeler.window.evaluate.case_list import CaseListing
from labeler.window.evaluate.views import compare_view
from labeler.window.session import session
from projects.project import Project
from schema.labels import Label
from tests.benchmarks.support.big_project import RUN, SCHEMA, make_project
from tests.labeler.window.evaluate.driving import cell_at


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


@pytest.fixture
def panel(person, tmp_path, monkeypatch):
    """The Evaluate tab of a project that counts as big."""
    for module in (scorer_loader, panel_module, session, matrix_pane):
        monkeypatch.setattr(module, "AT_ONCE", 5)
    make_project(tmp_path / "project", 60).close()
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.item)
    return person.window.evaluate


def spoil(person, document_id):
    person.project.labels.save(document_id, {"vendor": Label(value="Nobody").checked_by("Ada")}, "Ada")
    person.window.session.refresh()


def test_an_edit_appends_its_cases_without_a_look_at_the_other_documents(person, panel, monkeypatch):
    before, looked_at = list(panel.listing.items), []
    key = next(key for key in range(1, 61) if (key, "vendor") not in before)

    def select_among(documents, selection):
        looked_at.extend(each.subject.key for each in documents)
        return field_cases.select_among(documents, selection)

    monkeypatch.setattr(matrix_pane, "select_among", select_among)
    spoil(person, key)
    assert (panel.listing.items, looked_at) == ([*before, (key, "vendor")], [key])


def test_slices_are_made_aside_once_and_follow_edits_and_tags(person, panel, monkeypatch):
    pane, threads, make = panel.views.matrix_pane, [], Slicing.__init__
    monkeypatch.setattr(Slicing, "__init__", lambda *given: (threads.append(current_thread()), make(*given))[1])
    person.choose(pane.across, "By tag")
    person.wait(lambda: pane.only.text() == "All documents: (no tag)")
    person.project.documents.set_tags(3, ["torn"])
    person.window.session.refresh()
    person.wait(lambda: "torn" in pane.matrix.cells.matrix.columns and not pane.is_working)
    assert main_thread() not in threads
    person.choose(pane.across, "By reason for absence")
    person.wait(lambda: pane.legend.ratio.text() == "rightly empty/absent" and not pane.is_working)
    threads.clear()
    person.project.labels.save(3, {"vendor": Label.absent("cut_off").checked_by("Ada")}, "Ada")
    person.window.session.refresh()
    assert pane.matrix.cells.figures(cell_at(pane.matrix, "All fields", "Cut off"))[0].text.endswith("/1")
    assert not threads


def test_a_view_that_is_left_stops_its_work_and_begins_again(person, panel):
    view = panel.views.show_tab("Boxes")
    panel.views.show_tab("Matrix")
    assert not view.is_working and view.result is None
    panel.views.show_tab("Boxes")
    person.wait(lambda: view.result)
    assert view.result.to_json()["left_out"]["unread"] == 0


@pytest.mark.parametrize(("most", "is_kept"), [(60, True), (59, False)])
def test_a_large_comparison_is_let_go_when_it_is_left_and_made_again(person, panel, monkeypatch, most, is_kept):
    monkeypatch.setattr(compare_view, "MOST_KEPT", most)
    view = panel.views.show_tab("Compare")
    person.wait(lambda: view.comparison and not view.is_working)
    title, cases = panel.listing.title, list(panel.listing.items)
    panel.views.show_tab("Matrix")
    assert (view.comparison is not None) == is_kept and panel.item
    panel.views.show_tab("Compare")
    person.wait(lambda: view.comparison and not view.is_working)
    assert cases and (panel.listing.title, list(panel.listing.items)) == (title, cases)


def test_a_large_comparison_can_be_left_for_a_view_that_was_never_open(person, panel, monkeypatch):
    monkeypatch.setattr(compare_view, "MOST_KEPT", 1)
    view = panel.views.show_tab("Compare")
    person.wait(lambda: view.comparison and not view.is_working)
    why = panel.views.show_tab("Why")
    person.wait(lambda: not why.is_working and panel.item)
    assert view.comparison is None


def test_a_long_list_keeps_the_place_and_makes_only_the_cases_of_its_document():
    made = []

    def cases(documents):
        def at(index):
            made.append(documents[index])
            return Case(documents[index], "", None, "wrong", True)

        return CasesOnDemand(len(documents), at, documents.__getitem__)

    listing = CaseListing("", cases(range(10**6)), 500)
    listing.seen = listing.items[500]
    listing.catch_up(cases(range(7, 10**6)))
    assert (listing.row, set(made)) == (493, {500})
    listing.catch_up(cases(range(501, 10**6)))
    assert [(each.document_id, each.verdict) for each in listing.items[492:495]] == [
        (993, "wrong"),
        (500, "was listed"),
        (994, "wrong"),
    ]
