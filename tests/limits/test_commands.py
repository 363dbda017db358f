"""Input past each limit, given to the real commands under a cap on memory and processor time."""

import io
import json
import os
import shutil
import sqlite3
import struct
import sys
import zipfile
import zlib
from contextlib import closing

import pymupdf
import pytest

from projects import limits
from schema.limits import MAX_PATTERN_CHARACTERS, MAX_SCHEMA_BYTES
from tests.limits.capped import refusal, truthdesk
from tests.limits.samples import contents, write

sparse = pytest.mark.skipif(sys.platform == "win32", reason="a file of gigabytes is not made sparse there")
DEEP = "[" * 100_000 + "]" * 100_000


@pytest.fixture
def refused(project):
    """Runs a command on the project, which must stay as it is, and gives what it said."""

    def run(command, *arguments):
        before = contents(project)
        said = refusal(command, project.folder, *arguments)
        assert contents(project) == before
        return said

    return run


def grown(path, size):
    path.touch()
    os.truncate(path, size + 1)
    return path


def png(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1000))) + chunk(b"IEND", b"")


def tiff(frames, side):
    """Its frames all share one strip."""
    tags = {256: side, 257: side, 258: 8, 259: 1, 262: 1, 273: 0, 278: side, 279: 1}
    frame = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", tag, 4, 1, each) for tag, each in tags.items())
    nexts = [*(8 + (len(frame) + 4) * at for at in range(1, frames)), 0]
    return b"II*\0\x08\0\0\0" + b"".join(frame + struct.pack("<I", each) for each in nexts)


def pdf(path, *, page=(), count=1):
    with pymupdf.open() as document:
        xref = document.new_page().xref
        for key, value in page:
            document.xref_set_key(xref, key, value)
        for _ in range(count):  # MuPDF doubts a file with more pages than objects
            document.update_object(document.get_new_xref(), "0")
        tree = int(document.xref_get_key(xref, "Parent")[1].split()[0])
        document.xref_set_key(tree, "Kids", f"[{f'{xref} 0 R ' * count}]")
        document.xref_set_key(tree, "Count", str(count))
        document.save(path)


def vast_picture(path):
    with pymupdf.open() as document:
        xref = document.new_page().insert_image((0, 0, 9, 9), pixmap=pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 2, 2)))
        for key in ("Width", "Height"):
            document.xref_set_key(xref, key, "60000")
        document.save(path)


def test_documents(refused, tmp_path):
    (folder := tmp_path / "scans").mkdir()
    (folder / "pixels.png").write_bytes(png(60_000, 60_000))
    (folder / "frames.tif").write_bytes(tiff(300_000, 1))
    (folder / "together.tif").write_bytes(tiff(1000, 15_000))
    pdf(folder / "pages.pdf", count=limits.MAX_PAGES + 1)
    pdf(folder / "wide.pdf", page=[("MediaBox", "[0 0 900000000 900000000]")])
    pdf(folder / "units.pdf", page=[("UserUnit", "75000")])
    vast_picture(folder / "picture.pdf")
    causes = dict(each.split(": ", 1) for each in refused("add", folder).split(f"{folder}{os.sep}")[1:])
    wanted = {
        "pixels.png": "limit is 250 megapixels",
        "frames.tif": "5,000 pages",
        "together.tif": "limit of 50,000 megapixels",
        "pages.pdf": "5,000 pages",
        "wide.pdf": "limit is 100,000 points",
        "units.pdf": "limit is 100,000 points",
        "picture.pdf": "limit of 1,000 megapixels",
    }
    assert {name: causes[name] for name, cause in wanted.items() if cause not in causes[name]} == {}


def test_a_sets_image(refused, sample):
    about, folder = sample("set-ppocrlabel")
    (folder / "c.png").write_bytes(png(60_000, 60_000))
    assert "limit is 250 megapixels" in refused(*command_for(about, folder))


@sparse
def test_a_documents_size(refused, tmp_path):
    assert "limit is 1,000 MB" in refused("add", grown(tmp_path / "big.pdf", limits.MAX_FILE_BYTES))


@sparse
@pytest.mark.parametrize(
    ("name", "file", "size", "said"),
    [
        ("set-native", "labels.jsonl", limits.MAX_TEXT_BYTES, "4 GB"),
        ("set-csv", "truth.csv", limits.MAX_TEXT_BYTES, "4 GB"),
        ("set-cord", "c.json", limits.MAX_ANNOTATION_BYTES, "200 MB"),
        ("run-jsonl", "answers.jsonl", limits.MAX_TEXT_BYTES, "4 GB"),
        ("run-azure", "a.json", limits.MAX_FILE_BYTES, "1 GB"),
        ("package", "project.db", limits.MAX_PACKAGE_BYTES, "50 GB"),
    ],
)
def test_the_size_of_labels_and_answers(refused, sample, name, file, size, said):
    about, folder = sample(name)
    grown(folder / file, size)
    assert f"limit of {said}" in refused(*command_for(about, folder))


def command_for(about, folder):
    if about.kind == "package":
        return "merge", folder
    command = ("import",) if about.kind == "set" else ("import-run", "--name", "theirs")
    return *command, folder / about.entry, "--format", about.format


@pytest.mark.parametrize(
    ("name", "file", "text"),
    [
        ("run-jsonl", "answers.jsonl", f'{{"document": "a", "error": {DEEP}}}'),
        ("set-foreign-studio", "tasks.json", '[{"data": {"a": ' + "[" * 300 + "]" * 300 + "}}]"),
        ("set-cord", "c.json", f'{{"a": {DEEP}}}'),
    ],
    ids=["answers", "tasks", "receipt"],
)
def test_nested_json(refused, sample, name, file, text):
    about, folder = sample(name)
    write(folder / file, text)
    assert "limit is 200 levels" in refused(*command_for(about, folder))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("#" * (MAX_SCHEMA_BYTES + 1), "limit of 10 MB"),
        (f"name = {DEEP}", "limit is 200 levels"),
        ("a" + ".a" * 100_000 + " = 1", "limit is 200 levels"),
        (f"field = [{{name = 'a', pattern = '{'a' * (MAX_PATTERN_CHARACTERS + 1)}'}}]", "limit is 20,000 characters"),
        ("field = [{name = 'a', pattern = '((a{1000}){1000}){1000}'}]", "limit of 100,000 parts"),
    ],
    ids=["size", "arrays", "keys", "long pattern", "repeats"],
)
def test_schemas(tmp_path, text, said):
    assert said in refusal("init", tmp_path / "new", "--schema", write(tmp_path / "schema.toml", text))
    assert not (tmp_path / "new").exists()


@pytest.mark.skipif(not os.path.exists("/dev/zero"), reason="there is no endless file here")  # noqa: PTH110
def test_a_file_that_never_ends(tmp_path):
    assert "limit of 10 MB" in refusal("init", tmp_path / "new", "--schema", "/dev/zero")


@pytest.mark.skipif(sys.platform == "win32", reason="paths this long need a setting there")
@pytest.mark.parametrize("name", ["set-sroie", "run-azure", "frozen"])
def test_nested_folders(refused, sample, name):
    about, folder = sample(name)
    folder.joinpath(*"d" * (limits.MAX_FOLDER_DEPTH + 1)).mkdir(parents=True)
    said = refusal("verify", folder) if name == "frozen" else refused(*command_for(about, folder))
    assert "deeper than the limit of 100" in said


def test_fields_without_end(refused, sample):
    about, folder = sample("set-labelme")
    shapes = [{"label": f"n{at}", "description": "x", "points": [[1, 1], [9, 9]]} for at in range(5000)]
    write(folder / "c.json", {"shapes": shapes, "imagePath": "c.png"})
    assert "more fields than the limit of 2,000" in refused(*command_for(about, folder))


@pytest.mark.parametrize(
    ("columns", "rows", "said"), [(20_000, 1, "16,384 columns"), (10_000, 10_000, "50,000,000 cells")]
)
def test_a_csv_files_span(refused, tmp_path, columns, rows, said):
    path = write(tmp_path / "truth.csv", "document,total" + "," * columns + "\na,1" * rows)
    assert f"limit of {said}" in refused("import", path, "--format", "csv")


def with_sheet(path, change):
    with zipfile.ZipFile(path) as book:
        members = {name: book.read(name).decode() for name in book.namelist()}
    members["xl/worksheets/sheet1.xml"] = change(members["xl/worksheets/sheet1.xml"])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name, text in members.items():
            book.writestr(name, text)
    return path


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ('<row r="99999999999"><c><v>1</v></c></row>', "limit of 1,048,576 rows"),
        ('<row r="1000000"><c r="XFD1000000"><v>1</v></c></row>', "limit of 50,000,000 cells"),
        ("<row/>" * 2_000_000, "limit for a file of its size is 5 MB"),
    ],
    ids=["row", "far cell", "ratio"],
)
def test_a_workbook(refused, sample, more, said):
    path = with_sheet(sample("set-xlsx")[1] / "truth.xlsx", lambda xml: xml.replace("</sheetD", f"{more}</sheetD"))
    assert said in refused("import", path, "--format", "xlsx")


def test_a_workbook_that_only_declares_a_vast_size_is_read(project, sample):
    def declared(xml):
        assert "</sheetPr>" in xml
        return xml.replace("</sheetPr>", '</sheetPr><dimension ref="A1:XFD1048576"/>')

    path = with_sheet(sample("set-xlsx")[1] / "truth.xlsx", declared)
    assert (
        "Documents: 0 new, 2 known" in truthdesk("import", project.folder, path, "--format", "xlsx", "--dry-run").stdout
    )


def test_a_zips_ratio(refused, sample):
    about, folder = sample("set-docile-zip")
    with (
        zipfile.ZipFile(folder / "set.zip", "a", zipfile.ZIP_DEFLATED) as archive,
        archive.open("pdfs/z.pdf", "w") as file,
    ):
        for _ in range(101):
            file.write(bytes(1_000_000))
    assert "limit for a file of its size is 100 MB" in refused(*command_for(about, folder))


def test_a_zips_members(refused, tmp_path):
    with zipfile.ZipFile(one := io.BytesIO(), "w") as archive:
        archive.writestr("pdfs/a.pdf", "")
    data, count = one.getvalue(), limits.MAX_ARCHIVE_MEMBERS + 1
    start = data.index(b"PK\x01\x02")
    listing = data[start:-22] * count
    end = struct.pack("<4sQHHIIQQQQ", b"PK\x06\x06", 44, 45, 45, 0, 0, count, count, len(listing), start)
    end += struct.pack("<4sIQI", b"PK\x06\x07", 0, start + len(listing), 1) + data[-22:]
    (path := tmp_path / "set.zip").write_bytes(data[:start] + listing + end)
    assert "more entries than the limit of 1,000,000" in refused("import", path, "--format", "docile")


@pytest.mark.parametrize(
    ("rows", "size", "said"),
    [
        (limits.MAX_ARCHIVE_MEMBERS + 1, 1, "limit of 1,000,000"),
        (1, 101_000_000, "limit for a file of its size is 100 MB"),
        (1000, 500_000, "limit for a file of its size is 100 MB"),
    ],
    ids=["rows", "ratio", "one value in every row"],
)
def test_parquet(refused, tmp_path, rows, size, said):
    import pyarrow.parquet

    def repeated(value):
        return pyarrow.DictionaryArray.from_arrays(pyarrow.repeat(0, rows), [value])

    table = pyarrow.table({"image": repeated(bytes(size)), "ground_truth": repeated("{}")})
    pyarrow.parquet.write_table(table, path := tmp_path / "set.parquet", compression="zstd", store_schema=False)
    assert said in refused("import", path, "--format", "cord")


def test_a_package_whose_table_is_an_endless_query(refused, sample):
    _, folder = sample("package")
    with closing(sqlite3.connect(folder / "project.db")) as database:
        endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT n AS key, n AS value FROM r"
        database.executescript(f"DROP TABLE settings; CREATE VIEW settings AS {endless}")
    assert "replaced by a view" in refused("merge", folder)


def test_numbers_with_vast_exponents_are_scored_as_text(made, tmp_path):
    answers = write(tmp_path / "a.jsonl", '{"document": "a", "fields": {"total": 1e999999999}}')
    schema = shutil.copy(made[0] / "set-native" / "schema.toml", tmp_path)
    truth = write(tmp_path / "truth.csv", "document,total\na,1.00\n")
    result = truthdesk("score", "--schema", schema, "--truth", truth, "--answers", answers, "--json")
    assert json.loads(result.stdout)["per_document"]["a"]["fields"] == {"total": "wrong"}
