"""Leases whose values stand inside sentences, on any page."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.pages.words import page_words
from projects.project import Project
from projects.suggest.learning import service
from projects.suggest.prose.names import names_in
from projects.suggest.prose.text import Prose, is_prose
from schema.geometry import Box
from schema.labels import Label, Row, TableLabel
from schema.normalise.spelt_out import spelt_out
from schema.words import PageWords, Word
from tests.labeler.window.person import make_project
from tests.leases import FILLER, LEASE, LEASES, write_lease


def page_of(lines, number=1):
    words = []
    for row, line in enumerate(lines):
        left, top = 0.05, 0.05 + row * 0.02
        for text in line.split():
            words.append(Word(text, Box(left, top, left + 0.008 * len(text), top + 0.012), row))
            left += 0.008 * (len(text) + 0.5)
    return PageWords(number, tuple(words))


@pytest.fixture
def project(tmp_path):
    files = [write_lease(tmp_path, number) for number in range(len(LEASES))]
    with Project.open(make_project(tmp_path / "project", files, LEASE)) as project:
        for source in map(project.source, project.documents):
            for page in source.page_numbers:
                page_words(source, page)
        yield project


def suggested(project, number):
    while service.catch_up(project.folder).waiting:
        pass
    return service.suggest(project.folder, project.documents.named(str(number)).id)


def teach(project, name, entry_of):
    """Checks a label without a box on all leases but the last."""
    for number, lease in enumerate(LEASES[:-1]):
        entry = entry_of(lease).checked_by("Ana")
        project.labels.save(project.documents.named(str(number)).id, {name: entry}, "Ana")


def values(rows):
    return [row.cells["value"].value for row in rows]


def test_names_and_help_alone_find_values_on_any_page(project):
    found = suggested(project, 0)
    first = {name: ranked[0].label for name, ranked in found.fields.items() if ranked}
    assert [first[name].value for name in ("startDate", "duration", "governingLaw", "deposit")] == [
        "2021-05-20",
        "2 years",
        "New South Wales",
        "1500000.00",
    ]
    assert (first["duration"].printed, first["duration"].places[0].page) == ("two (2) years", 4)
    assert values(found.tables["parties"]) == ["Harbour Estates, Inc.", "Ada K. Reed"]


def test_checks_without_boxes_teach_a_field_that_the_text_never_names(project):
    teach(project, "x1", lambda lease: Label(value=lease.use))
    assert suggested(project, len(LEASES) - 1).fields["x1"][0].label.value == LEASES[-1].use


def test_checks_teach_whether_a_quantity_is_written_as_printed(project):
    teach(project, "duration", lambda lease: Label(value=lease.duration))
    assert suggested(project, len(LEASES) - 1).fields["duration"][0].label.value == LEASES[-1].duration


def test_checks_teach_which_names_a_list_holds(project):
    teach(project, "parties", lambda lease: TableLabel(rows=(Row(cells={"value": Label(value=lease.tenant)}),)))
    assert values(suggested(project, len(LEASES) - 1).tables["parties"]) == [LEASES[-1].tenant]


def test_a_name_runs_over_a_page_break_without_the_footer():
    lines = textwrap.wrap(FILLER, 70)[:3]
    first = page_of([*lines, "and all of the rent shall be paid each month to the order of Harbour", "- 1 -"])
    second = page_of(["Estates Ltd. at the office that it names for this purpose in writing.", *lines], 2)
    prose = Prose([first, second])
    (name,) = (each for sentence in prose.sentences for each in names_in(prose, sentence))
    assert [(part.text, part.place.page) for part in prose.parts(*name)] == [("Harbour", 1), ("Estates Ltd.", 2)]


def test_a_form_is_no_prose():
    assert not is_prose([page_of(["Corner Shop", "Tea 2 x 1.50 3.00", "Total 3.00", "Thank you for your visit"])])
    assert not is_prose([page_of([])])
    assert not is_prose([page_of(["Total 3.00"]), page_of(textwrap.wrap(FILLER, 70), 2)])
    assert is_prose([page_of(textwrap.wrap(FILLER, 70))])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("for twenty-four (24) months", "24 months"),
        ("a twelve month period", "12 months"),
        ("One Hundred and Twenty Days", "120 days"),
        ("until the third anniversary", "3 years"),
        ("within 5 business days", "5 business days"),
        ("für die Dauer von zwei Jahren", "2 Jahre"),
        ("pour trois ans", "3 ans"),
        ("some 1,200 shares", "1,200 shares"),
    ],
)
def test_a_quantity_is_written_in_digits(text, expected):
    assert [each.value.text for each in spelt_out(LEASE, LEASE.field("duration"), text)] == [expected]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(30, 90), st.integers(0, 200), st.integers(1, 12))
def test_any_run_of_words_leads_back_to_its_lines(width, first, count):
    prose = Prose([page_of(textwrap.wrap(FILLER, width, break_on_hyphens=False))])
    words = FILLER.split()
    first %= len(words)
    wanted = " ".join(words[first : first + count])
    start = sum(len(word) + 1 for word in words[:first])
    parts = prose.parts(start, start + len(wanted))
    assert " ".join(part.text for part in parts) == wanted
    assert prose.stretch(parts) == (start, start + len(wanted))
