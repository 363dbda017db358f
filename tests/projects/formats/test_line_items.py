import pytest

from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.registry import read_set
from projects.formats.storing.importing import import_set
from projects.formats.tabular.truth_table import read_truth_table
from schema.errors import Refusal
from schema.fields import Schema
from schema.labels import Label, Row, TableLabel
from schema.nesting.nested import nested
from schema.nesting.tree import tree_of
from tests.projects.formats.test_sheets import make_project, workbook
from tests.projects.store.sample import SCHEMA, checked, table
from tests.schema.nesting.samples import MEET

TEA = [{"what": "Tea", "price": "8.00"}, {"what": "=007", "price": "1.459"}]


@pytest.fixture
def project(tmp_path):
    with make_project(tmp_path / "project", SCHEMA) as project:
        yield project


def rows(truth, name="items"):
    return [{column: cell.value for column, cell in row.cells.items()} for row in truth.tables[name].rows]


def both_ways(project, path, text=None, **options):
    """Returns each document's truth, which an import and scoring must agree on."""
    if text is not None:
        path.write_text(text, encoding="utf-8")
    imported = {item.file.name: item.truth for item in read_set(project, path, path.suffix[1:], options=options).items}
    for row in read_truth_table(path, project.schema):
        assert row.truth.tables.keys() == imported[row.name].tables.keys()
        assert all(rows(row.truth, name) == rows(imported[row.name], name) for name in row.truth.tables)
    return imported


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_line_items_come_back_and_no_rows_is_not_unlabelled(project, tmp_path, format):
    project.labels.save(1, {"total": checked("9.00"), "items": table(*TEA)}, "ann")
    project.labels.save(2, {"items": table()}, "ann")
    path = tmp_path / f"truth.{format}"
    export_set(project, path, format)
    with make_project(tmp_path / "other", SCHEMA) as other:
        back = both_ways(other, path)
    assert (rows(back["a"]), back["a"].fields["total"].value) == (TEA, "9.00")
    assert (rows(back["007"]), back["007"].fields) == ([], {})
    report = import_set(project, path, format)
    assert (report.labels, report.kept, report.unchanged) == (0, [], 3)
    with make_project(tmp_path / "empty", Schema()) as empty:
        labelled = read_set(empty, path, format)
    assert [column.name for column in labelled.schema.table("items").columns] == ["what", "price"]
    assert rows(labelled.items[0].truth) == TEA
    assert labelled.items[0].truth.fields["total"].value == "9.00"


def test_the_file_of_rows_is_not_replaced_unasked_and_never_left_stale(project, tmp_path):
    project.labels.save(1, {"total": checked("9.00"), "items": table(*TEA)}, "ann")
    beside = tmp_path / "truth.items.csv"
    beside.write_text("mine")
    with pytest.raises(Refusal, match=r"truth\.items\.csv exists"):
        export_set(project, tmp_path / "truth.csv", "csv")
    assert (beside.read_text(), (tmp_path / "truth.csv").exists()) == ("mine", False)
    export_set(project, tmp_path / "truth.csv", "csv", force=True)
    project.labels.save(1, {"items": None}, "ann")
    export_set(project, tmp_path / "truth.csv", "csv", force=True)
    assert both_ways(project, tmp_path / "truth.csv")["a"].tables == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "document,total,items.what,items.price\na,9.00,Tea,8.00\na,9.00,Bun,1.00\n"),
        ("t.csv", 'Orders\n\nFile;TOTAL;What;Price\na;9,00;Tea;8,00\n;;;\na;;Bun;"1,00"\n'),
        ("items.csv", "document,row,what,price\na,2,Bun,1.00\na,1,Tea,8.00\n"),
    ],
)
def test_people_s_own_layouts_give_the_same_rows(project, tmp_path, name, text):
    truth = both_ways(project, tmp_path / name, text)["a"]
    assert rows(truth) == [{"what": "Tea", "price": "8.00"}, {"what": "Bun", "price": "1.00"}]


def test_a_stray_column_of_a_plain_sheet_makes_no_table(project, tmp_path):
    assert both_ways(project, tmp_path / "t.csv", "document,total,what\na,9.00,lunch\n")["a"].tables == {}


def test_a_field_that_differs_between_a_document_s_rows_is_refused(project, tmp_path):
    with pytest.raises(Refusal, match=r"line 3: total of a is 1\.00 here and 8\.00"):
        both_ways(project, tmp_path / "t.csv", "document,what,total\na,Tea,8.00\na,Bun,1.00\n")
    (item,) = read_set(project, tmp_path / "t.csv", "csv", options={"columns": {"total": "items.price"}}).items
    assert [row["price"] for row in rows(item.truth)] == ["8.00", "1.00"]


def test_a_column_that_the_sheet_lacks_is_unlabelled(project, tmp_path):
    truth = both_ways(project, tmp_path / "t.csv", "document,items.what\na,Tea\n")["a"]
    assert truth.tables["items"].unlabelled == {"price"}


def heats(truth):
    return nested(tree_of(MEET), truth, lambda _, label: label.value)["heats"]


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_outline_comes_back(tmp_path, format):
    rank = {"results.rank": Label(value="1"), "results.records": Label(value="WR")}
    outline = [
        Row(cells={"age_group": Label(value="25-29")}),
        Row(cells=rank),
        Row(cells=rank),
        Row(cells=rank, starts=[""]),
    ]
    with make_project(tmp_path / "project", MEET) as project, make_project(tmp_path / "other", MEET) as other:
        project.labels.save(1, {"heats": TableLabel(rows=outline).checked_by("ann")}, "ann")
        export_set(project, tmp_path / f"t.{format}", format)
        back = heats(both_ways(other, tmp_path / f"t.{format}")["a"])
        assert back == heats(project.labels.get(1))
    assert [len(heat["results"]) for heat in back] == [2, 1]


def test_a_parent_that_is_repeated_beside_its_items_is_one(tmp_path):
    text = "document,heats.age_group,heats.results.rank\na,young,1\na,young,2\na,old,1\n"
    with make_project(tmp_path / "project", MEET) as project:
        back = heats(both_ways(project, tmp_path / "t.csv", text)["a"])
    assert [[each["rank"] for each in heat["results"]] for heat in back] == [["1", "2"], ["1"]]


def test_answers_in_a_workbook_have_their_line_items(project, tmp_path):
    lines = [["document", "What", "Price", "Colour"], ["a", "Tea", 1.459, "red"], ["a", "Bun", 1, "blue"]]
    workbook(tmp_path / "answers.xlsx", Fields=[["document", "total"], ["a", 9]], Lines=lines)
    report = import_run(project, tmp_path / "answers.xlsx", "theirs")
    reading = project.runs.reading(report.run.id, 1)
    assert reading.fields["total"].value == "9"
    assert [(row["what"].value, row["price"].value, row["price"].number) for row in reading.tables["items"]] == [
        ("Tea", "1.459", True),
        ("Bun", "1", True),
    ]
    assert "left out: items.Colour" in report.details()
