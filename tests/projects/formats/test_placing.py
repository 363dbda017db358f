"""Which printing an imported value's box goes to."""

import pytest

from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.schema_file import parse_schema
from tests.labeler.window.person import write_pdf

SCHEMA = parse_schema("""
field = [
  { name = "date", kind = "date" }, { name = "due_date", kind = "date" },
  { name = "subtotal", kind = "money" }, { name = "total", kind = "money" },
]
""")


@pytest.fixture
def imported(tmp_path):
    """Imports documents, each its lines and values. Gives the line of each of the first one's boxes, and the notes."""

    def run(*documents):
        folder = tmp_path / f"set{len(list(tmp_path.iterdir()))}"
        folder.mkdir()
        names = list(documents[0][1])
        rows = [",".join(["document", *names])]
        for at, (lines, values) in enumerate(documents):
            file = write_pdf(folder / f"{folder.name}-{at}.pdf", lines)
            rows.append(",".join([file.name, *(values[name] for name in names)]))
        (folder / "truth.csv").write_text("\n".join(rows), encoding="utf-8")
        known = {each.id for each in project.documents}
        report = import_set(project, folder / "truth.csv", "csv")
        labels = project.labels.get(min({each.id for each in project.documents} - known)).fields
        lines = {name: [round((each.box.bottom * 400 - 40) / 20.4) for each in labels[name].places] for name in names}
        return lines, " ".join(report.notes)

    with Project.create(tmp_path / "project", SCHEMA) as project:
        run.project = project
        yield run


DAY = "2026-03-14"


@pytest.mark.parametrize("own", [f"Date: {DAY}", f"Invoice date: {DAY}", f"Rechnung vom {DAY}", DAY])
@pytest.mark.parametrize("stamp", ["Print date:", "Gedruckt am"])
def test_a_print_date_loses(imported, own, stamp):
    assert imported(([f"{stamp} {DAY}", "No 17", own], {"date": DAY}))[0] == {"date": [2]}


def test_fields_with_equal_values_take_their_own_printings(imported):
    lines = [f"Due date {DAY}", f"Date {DAY}", "Tea 9.00", "Sub total 9.00", "Total EUR 9.00", "Cash 9.00"]
    values = {"date": DAY, "due_date": DAY, "subtotal": "9.00", "total": "9.00"}
    assert imported((lines, values))[0] == {"date": [1], "due_date": [0], "subtotal": [3], "total": [4]}


EQUAL = (["Kahvi 9.00", "Välisumma 9.00", "Yhteensä 9.00", "Käteinen 9.00"], {"subtotal": "9.00", "total": "9.00"})
APART = (["Pulla 3.00", "Tee 4.00", "Välisumma 7.00", "Yhteensä 8.00"], {"subtotal": "7.00", "total": "8.00"})


def test_nothing_is_guessed(imported):
    lines, notes = imported(EQUAL)
    assert lines == {"subtotal": [], "total": []} and "No place was chosen for 2 values" in notes


def test_later_documents_of_the_import_teach_the_captions(imported):
    assert imported(EQUAL, APART)[0] == {"subtotal": [1], "total": [2]}


def test_so_do_the_projects_own(imported):
    imported(APART)
    assert imported(EQUAL)[0] == {"subtotal": [1], "total": [2]}


def test_a_checked_place_teaches_where_the_value_is_printed_twice(imported):
    imported(APART)
    project = imported.project
    places = project.labels.get(1).fields["total"].places
    project.documents.remove(1)
    imported((["Tee 8.00", "a 1", "b 2", "Yhteensä 8.00"], {"total": "8.00"}))
    key = next(iter(project.documents)).id
    project.labels.save(key, {"total": project.labels.get(key).fields["total"].moved(places).checked_by("Ada")}, "Ada")
    assert imported((EQUAL[0], {"total": "9.00"}))[0] == {"total": [2]}


def test_without_any_words_the_usual_spot_decides(imported):
    twice, once = [DAY, "1", "2", "3", DAY], ["2026-01-20", "1", "2", "3", "2026-02-21"]
    assert imported((twice, {"date": DAY}), (once, {"date": "2026-02-21"}))[0] == {"date": [4]}
