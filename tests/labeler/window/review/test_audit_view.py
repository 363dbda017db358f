import pytest

from projects.project import Project
from schema.labels import Label
from schema.schema_file import parse_schema
from tests.labeler.window.dialog_driver import click
from tests.labeler.window.person import make_project, receipt_lines, write_pdf


@pytest.fixture
def suspects(person, tmp_path):
    """Opens the view over receipts d1, d2… whose totals are 19.00, 29.00… and are labelled as given."""

    def opened(*totals):
        files = [write_pdf(tmp_path / f"d{at}.pdf", receipt_lines(at)) for at in range(1, len(totals) + 1)]
        with Project.open(make_project(tmp_path / "project", files)) as project:
            for at, total in enumerate(totals, 1):
                project.labels.save(project.documents.named(f"d{at}").id, {"total": Label(value=total)}, "importer")
        person.open(tmp_path / "project").window.workspace.show_tab("Review")
        view = person.window.workspace.tab("Review").show_view("Suspects")
        person.wait(lambda: view.result and not person.window.session.jobs)
        return view

    return opened


def look(person, view):
    person.wait(lambda: view.list.card and view.list.card.seen)
    return view.list.card


def audit_again(person, view):
    before = view.result
    person.press("F5")
    person.wait(lambda: view.result is not before and not person.window.session.jobs)
    return [each.document.name for each in view.list.suspects]


def test_keeping_mending_undoing_and_opening(person, suspects):
    view = suspects("18.00", "29.00", "38.00", "48.00")
    assert [each.document.name for each in view.list.suspects] == ["d1", "d3", "d4"]
    card = look(person, view)
    assert "“19.00”" in card.reasons.text()
    assert card.proposal.text() == "Suggested instead: 19.00"
    person.press("M")
    mended = person.saved("total", "d1")
    assert (mended.value, mended.checked, bool(mended.places)) == ("19.00", True, True)
    look(person, view)
    person.press("K")
    assert view.list.cards[1].state.text() == "✓ kept"
    person.press("Ctrl+Z")
    assert (view.list.card.state.text(), person.saved("total", "d1")) == ("⚠ suspect", mended)
    person.press("Ctrl+Z")
    assert (view.list.index, person.saved("total", "d1").value) == (0, "18.00")
    look(person, view)
    person.press("K")
    look(person, view)
    person.press("E")
    person.type("39,5 kmn")
    person.press("Esc")
    assert person.saved("total", "d3").value == "38.00"
    person.press("E")
    person.type("39.5")
    person.press("Return")
    assert person.saved("total", "d3").value == "39.50"
    look(person, view)
    person.press("N")
    assert person.saved("total", "d4").value == "48.00"
    assert audit_again(person, view) == ["d4"]
    person.press("O")
    assert person.tab.isVisible()
    assert person.label_editor.document.name == "d4"


def test_an_empty_list_says_so(person, suspects):
    view = suspects("19.00")
    assert view.empty.isVisible()
    assert view.empty.title.text() == "No label looks wrong"
    person.press("K", "M", "O")
    assert view.isVisible()


def test_in_a_big_project_the_audit_waits_to_be_asked_for(person, tmp_path, monkeypatch):
    monkeypatch.setattr("labeler.window.review.audit._MOST_UNASKED", 0)
    folder = make_project(tmp_path / "project", [write_pdf(tmp_path / "d1.pdf", receipt_lines(1))])
    with Project.open(folder) as project:
        project.labels.save(1, {"total": Label(value="18.00")}, "importer")
    person.open(folder).press("Ctrl+3")
    view = person.window.workspace.tab("Review").show_view("Suspects")
    assert not person.window.session.jobs and "F5" in view.empty.title.text()
    assert audit_again(person, view) == ["d1"]


def test_a_reading_too_unsure_to_suggest_is_offered_to_type_over(person, suspects):
    view = suspects("18.00")
    view.list.suspects[0] = view.list.suspects[0]._replace(proposed=None, may_be_correction=True)
    view.list.select(0)
    assert look(person, view).excuse.text().startswith("May be a correction")
    click(view, "Use the reading…")
    assert (view.box.text(), person.saved("total", "d1").value) == ("19.00", "18.00")
    person.press("Return")
    assert person.saved("total", "d1").value == "19.00"


def test_a_typo_against_a_text_layer_is_not_excused_as_a_correction(person, suspects):
    view = suspects("19.00")
    person.project.labels.save(1, {"total": Label(value="18.00", origin="typed").checked_by("Ada")}, "Ada")
    assert audit_again(person, view) == ["d1"]
    assert not look(person, view).excuse.text()


def test_a_date_that_reads_two_ways_is_mended_only_to_one_reading(person, tmp_path):
    schema = parse_schema('field = [{ name = "date", kind = "date" }]')
    folder = make_project(tmp_path / "project", [write_pdf(tmp_path / "d1.pdf", ["Date: 05/12/2019"])], schema)
    with Project.open(folder) as project:
        project.labels.save(1, {"date": Label(value="05/12/2019", two_ways=True)}, "importer")
    person.open(folder).window.workspace.show_tab("Review")
    view = person.window.workspace.tab("Review").show_view("Suspects")
    person.wait(lambda: view.result and not person.window.session.jobs)
    assert "2019-05-12" in look(person, view).reasons.text()
    person.press("M", "Return")
    assert not person.saved("date", "d1").checked
    person.type("2019-05-12")
    person.press("Return")
    assert (person.saved("date", "d1").value, person.saved("date", "d1").checked) == ("2019-05-12", True)


def test_the_bar_says_when_every_suspect_is_settled_until_one_is_undone(person, suspects):
    view = suspects("18.00", "28.00")
    for caption in ("Keep it", "Take the suggestion"):
        look(person, view)
        click(view, caption)
    assert view.bar.question.text() == "You have been through them all"
    person.press("Ctrl+Z")
    assert view.bar.question.text() == "Is this label right?"
