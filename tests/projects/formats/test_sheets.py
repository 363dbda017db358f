import datetime
import itertools
import zipfile

import openpyxl
import pymupdf
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from projects.formats.exporting import export_set
from projects.formats.registry import read_set
from projects.formats.storing.importing import import_set
from projects.formats.storing.previewing import preview_set
from projects.formats.tabular.truth_table import read_truth_table
from projects.project import Project
from schema.documents import Page
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.labels import Label
from schema.normalise import normalise
from schema.text import clean

KINDS = {"shop": "text", "order": "code", "date": "date", "total": "money", "weight": "number"}
SCHEMA = Schema(fields=[FieldDef(name=name, kind=kind) for name, kind in KINDS.items()])


def make_project(folder, schema=SCHEMA):
    project = Project.create(folder, schema)
    for digit, name in enumerate(("a", "007")):
        project.documents.insert(name, str(digit) * 64, ".pdf", "digital_pdf", (Page(1, 1),), None)
    return project


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "project") as project:
        yield project


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def read(project, path, text=None, **options):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    items = read_set(project, path, path.suffix[1:], options=options).items
    return {item.file.name: {name: label.value for name, label in item.truth.fields.items()} for item in items}


AWKWARD = ["=1+1", "'=A1", "00123", "'007", "1E5", "#N/A", "NA", "(unchecked)", "3-4", "46211", "@x", "-", "9" * 20]
TEXTS = st.sampled_from(AWKWARD) | st.text("0123456789'\"=+-.,;eé漢 ", min_size=1, max_size=8).map(clean).filter(bool)
AMOUNTS = st.decimals(-(10**17), 10**17, places=3).map(str) | st.decimals(-99, 9999, places=2).map(str)
VALUES = st.fixed_dictionaries(
    {"shop": TEXTS},
    optional={
        "order": st.none() | TEXTS,
        "date": st.none() | st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 1, 1)).map(str),
        "total": st.none() | AMOUNTS,
        "weight": st.none() | AMOUNTS,
    },
)


@pytest.mark.parametrize("format", ["csv", "xlsx"])
@pytest.mark.parametrize("mark", [None, ","])
def test_values_come_back_unchanged(tmp_path, format, mark):
    schema, out, numbers = SCHEMA.but(decimal_mark=mark), tmp_path / f"truth.{format}", itertools.count()

    @settings(max_examples=25, deadline=None)
    @given(VALUES)
    def holds(raw):
        values = {
            name: text and normalise(schema, schema.field(name), text, number=True).text for name, text in raw.items()
        }
        labels = {name: Label(value=value) if value else Label.absent("cut_off") for name, value in values.items()}
        unchecked = {name: Label(value=str(next(numbers))) for name in KINDS}
        source.labels.save(2, unchecked | {name: label.checked_by("ann") for name, label in labels.items()}, "ann")
        export_set(source, out, format, force=True)
        assert read(empty, out) == {"007": values}
        (row,) = read_truth_table(out, schema)
        assert {name: label.value for name, label in row.truth.fields.items()} == values
        assert preview_set(source, out, format).labels == {"unchanged": len(values)}

    for shop, order in zip(AWKWARD, reversed(AWKWARD), strict=True):
        holds = example({"shop": shop, "order": order})(holds)
    with make_project(tmp_path / "source", schema) as source, make_project(tmp_path / "empty", schema) as empty:
        holds()


def test_formulas_and_codes_stay_text_and_dates_and_amounts_are_real(project, tmp_path):
    values = {"shop": "=1+1", "order": "00123", "date": "2026-07-08", "total": "-9.50"}
    project.labels.save(1, {name: Label(value=value).checked_by("ann") for name, value in values.items()}, "ann")
    export_set(project, tmp_path / "t.csv", "csv")
    assert "'=1+1,'00123,2026-07-08,-9.50" in (tmp_path / "t.csv").read_text()
    export_set(project, tmp_path / "t.xlsx", "xlsx", options={"columns": {"Amount": "total"}})
    header, row = openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows
    assert header[5].value == "Amount"
    wanted = [("s", "=1+1"), ("s", "00123"), ("d", datetime.datetime(2026, 7, 8)), ("n", -9.5)]
    assert [(cell.data_type, cell.value) for cell in row[2:6]] == wanted


def test_a_workbook_as_people_keep_it(project, tmp_path):
    header = ["File", "Order", "Date", "Total"]
    book = workbook(
        path := tmp_path / "t.xlsx",
        Notes=[["Ask Ann", "today"]],
        June=[["Receipts"], [], header, ["scans\\A.pdf", 42, datetime.date(2026, 6, 1), 0.1 + 0.2]],
        July=[header, [7, None, "13/07/2026", 1.234]],
    )
    book["June"]["B4"].number_format = "00000"
    book["July"].row_dimensions[2].hidden = True
    book.save(path)
    june = {"a": {"order": "00042", "date": "2026-06-01", "total": "0.30"}}
    assert read(project, path) == june | {"007": {"order": None, "date": "2026-07-13", "total": "1.234"}}
    assert read(project, path, sheet="june") == read(project, path, hidden_rows="skipped") == june


def test_a_formula_gives_its_saved_result_or_is_refused(project, tmp_path):
    workbook(path := tmp_path / "t.xlsx", One=[["document", "total"], ["a", "=4+5"]])
    with pytest.raises(Refusal, match="line 2, total: the formula"):
        read(project, path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(saved := tmp_path / "saved.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", b"<v>9</v>").replace(b"<v></v>", b"<v>9</v>"))
    assert read(project, saved) == {"a": {"total": "9.00"}}


def test_a_merged_cell_speaks_for_its_rows(project, tmp_path):
    book = workbook(path := tmp_path / "t.xlsx", One=[["document", "shop"], ["a", "Corner"], ["007"]])
    book["One"].merge_cells("B2:B3")
    book.save(path)
    assert read(project, path)["007"] == {"shop": "Corner"}


def test_a_zip_bomb_is_refused_unopened(project, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "t.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 8_000_000)
    with pytest.raises(Refusal, match="unpacks to 8 MB"):
        read(project, path)


def test_columns_are_mapped_and_conventions_chosen(project, tmp_path):
    text = "Beleg;Betrag;Total;Date;Order;PO\na;1.234,50;9;01/02/2026;;X-1\n"
    options = {"columns": {"betrag": "total", "PO": "+"}, "date_order": "DMY", "empty": "unlabelled"}
    assert read(project, tmp_path / "t.csv", text, **options) == {
        "a": {"total": "1234.50", "date": "2026-02-01", "PO": "X-1"}
    }


@pytest.mark.parametrize(
    ("text", "columns", "cause"),
    [
        ("document,date\na,01/02/2026\n", {}, "two ways"),
        ("document,total\na,1\nA.pdf,2\n", {}, "the same document"),
        ("document,total\nb,1\n", {}, "No row"),
        ("document,total,Total\na,1,2\n", {}, "both fill"),
        ("what,total\nb,1\n", {}, "which column names"),
        ("document,total\na,1\n", {"sum": "total"}, "no column named sum"),
        ("document,sum\na,1\n", {"sum": "totl"}, "schema lacks"),
    ],
)
def test_an_unclear_sheet_is_refused(project, tmp_path, text, columns, cause):
    with pytest.raises(Refusal, match=cause):
        read(project, tmp_path / "t.csv", text, columns=columns)


def test_the_preview_tells_what_the_import_then_does(tmp_path):
    with pymupdf.open() as document:
        document.new_page().insert_text((50, 80), "Receipt from the Corner Shop, order 00123\nTotal 9.00")
        document.save(tmp_path / "a.pdf")
    path, folder = tmp_path / "t.csv", tmp_path / "new"
    path.write_text("file,Shop,Order,Total\na.pdf,Corner Shop,00123,9.00\nlost.pdf,Inn,00124,8.00\n")
    preview = preview_set(folder, path, "csv")
    assert not folder.exists()
    assert preview.added_fields == ["Shop (text)", "Order (code)", "Total (money)"]
    assert (preview.documents, preview.labels) == ({"new": 1}, {"new": 3})
    report = import_set(folder, path, "csv")
    assert (report.added, report.labels, report.unmatched) == (1, 3, preview.unmatched)
    assert report.unmatched[0].startswith("lost.pdf (line 3")
    with Project.open(folder) as project:
        total = project.labels.get(1).fields["Total"]
        assert total.places and not total.checks
        project.labels.save(1, {"Total": total.checked_by("ann")}, "ann")
        path.write_text("file,Shop,Order,Total\na.pdf,Corner Shop,00124,7.00\n")
        preview = preview_set(project, path, "csv")
        assert (preview.documents, preview.labels) == ({"known": 1}, {"unchanged": 1, "updated": 1})
        assert preview.conflicts == [("a", "Total", "9.00", "7.00")]
        report = import_set(project, path, "csv")
        assert (report.labels, report.unchanged, report.kept) == (1, 1, [("a", "Total")])
        assert project.labels.get(1).fields["Total"].value == "9.00"
