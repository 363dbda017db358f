import pytest

from projects.formats.tabular.truth_table import read_truth_table
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from schema.schema_file import load_schema

SCHEMA = Schema(
    fields=[*(FieldDef(name=name) for name in ("order_number", "total", "tax")), FieldDef(name="date", kind="date")]
)


def read(tmp_path, text, schema=SCHEMA):
    path = tmp_path / "truth.csv"
    path.write_bytes(text.encode())
    rows = read_truth_table(path, schema)
    return [(name, type, {key: label.value for key, label in truth.fields.items()}) for name, type, truth, _ in rows]


@pytest.mark.parametrize(
    "text",
    [
        'document,type,order_number,total\nD1,scan_pdf,,"9,50"\n',
        "\ufeffReceipts, June\r\n\r\nDocument;Type;Order Number;TOTAL;note\r\n;;;;\r\nD1;Scan PDF; ;9,50;hi\r\n",
        "total\torder_number\ttype\tdocument\ttax\n9,50\t\tscan_pdf\tD1\t(unchecked)",
    ],
)
def test_an_empty_cell_is_absent_and_a_missing_column_unlabelled(tmp_path, text):
    assert read(tmp_path, text) == [("D1", "scan_pdf", {"order_number": None, "total": "9,50"})]


def test_a_field_may_be_named_type(tmp_path):
    schema = Schema(fields=[FieldDef(name="type")])
    assert read(tmp_path, "document,type,type\nD1,photo,refund\n", schema) == [("D1", "photo", {"type": "refund"})]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("document,total\nD1,9,50\n", "line 2: the row has 3 cells"),
        ("document,total,tax\nD1,9\n", "line 2: the row has 2 cells"),
        ("document,total\nD1,1\nD1,2\n", "line 3: D1 is already on line 2"),
        ("document,total,Total\nD1,1,2\n", "two columns"),
        ("document,total\nD1,#REF!\n", "line 2, total: #REF!"),
        ("document,date\nD1,46211\n", "number for a date"),
        ("a,b\n1,2\n", "no header row"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, text, cause):
    with pytest.raises(Refusal, match=cause):
        read(tmp_path, text)


def test_a_row_of_totals_is_no_document(tmp_path):
    with pytest.raises(Refusal, match="line 4: Total looks like"):
        read(tmp_path, "document,total\nD1,1\nD2,2\nTotal,3\n")


def test_an_empty_schema_file_is_refused(tmp_path):
    (path := tmp_path / "schema.toml").write_text("\n")
    with pytest.raises(Refusal, match="is empty"):
        load_schema(path)
