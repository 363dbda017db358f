"""The files are built here in the published layout. None is Hugging Face's own."""

import hashlib
import io
import json

import pyarrow
import pyarrow.parquet
import pytest
from PIL import Image

from projects.formats.registry import read_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal
from tests.projects.formats.test_cord import entry


def encoded(row, format="PNG", **settings):
    Image.new("RGB", (100, 200), (row * 9, 0, 0)).save(content := io.BytesIO(), format, **settings)
    return content.getvalue()


def receipt(row):
    meta = {"split": "test", "image_size": {"width": 100, "height": 200}}
    return json.dumps({"meta": meta, "valid_line": [entry("total.total_price", str(row), 10)]})


def parquet(path, rows):
    records = [{"image": {"bytes": image, "path": None}, "ground_truth": text} for image, text in rows]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), path, row_group_size=10)
    return path


def sha256(content):
    return hashlib.sha256(content).hexdigest()


@pytest.fixture
def file(tmp_path):
    return parquet(tmp_path / "test-00000.parquet", [(encoded(row), receipt(row)) for row in range(25)])


def read(path, **options):
    labelled = read_set(path.parent / "project", path, "cord", options=options)
    with labelled.scratch:
        return [item.file.path.name for item in labelled.items], labelled.failed


def test_the_project_and_the_report_say_which_rows_of_which_file(file, tmp_path):
    report = import_set(tmp_path / "project", file, "cord", options={"rows": "19-21"})
    digest = sha256(file.read_bytes())
    assert f"Rows 19-21 of the 25 in {file.name}, whose SHA-256 is {digest}" in report.details()
    with Project.open(tmp_path / "project") as project:
        for row, document in zip((19, 20, 21), project.documents, strict=True):
            assert (document.name, document.hash) == (f"00{row}", sha256(encoded(row)))
            assert set(document.tags) == {"test", f"rows 19-21 of sha256:{digest}"}
            assert project.labels.get(document.id).fields["total"].value == f"{row}.00"


@pytest.mark.parametrize(("rows", "wanted"), [("", range(25)), ("7", [7]), (" 9 – 10", [9, 10]), ("23-", [23, 24])])
def test_ranges(file, rows, wanted):
    assert read(file, rows=rows, prefix="a-")[0] == [f"a-{row:04d}.png" for row in wanted]


@pytest.mark.parametrize(("rows", "cause"), [("0-25", "rows 0-24"), ("5-2", "rows 0-24"), ("1,2", "no range")])
def test_a_bad_range_is_refused(file, rows, cause):
    with pytest.raises(Refusal, match=cause):
        read(file, rows=rows)


@pytest.mark.parametrize(
    "spell",
    [
        lambda hashes: "".join(f"{digest}  image/{name}\n" for name, digest in hashes.items()),
        lambda hashes: "\ufeff# made by us\r\n" + "".join(f"{d.upper()} *.\\{n}\r\n\r\n" for n, d in hashes.items()),
        lambda hashes: "".join(f"SHA256 ({name}) = {digest}\n" for name, digest in hashes.items()),
        json.dumps,
        lambda hashes: json.dumps({"images": [{"file": name, "sha256": digest} for name, digest in hashes.items()]}),
    ],
)
def test_jpegs_are_verified_and_one_that_differs_or_is_not_listed_stays_out(file, tmp_path, spell):
    hashes = {
        f"000{row}.jpg": sha256(encoded(row, "JPEG", quality=quality)) for row, quality in enumerate((60, 61, 60))
    }
    (manifest := tmp_path / "hashes").write_text(spell(hashes), encoding="utf-8", newline="")
    names, failed = read(file, rows="0-3", jpeg_quality="60", manifest=str(manifest))
    assert (names, [str(path) for path, _ in failed]) == (["0000.jpg", "0002.jpg"], ["0001", "0003"])
    assert hashes["0001.jpg"] in failed[0][1]
    assert "no hash for 0003.jpg" in failed[1][1]


@pytest.mark.parametrize("name", ["SHA256SUMS", "hashes.json"])
def test_a_written_manifest_verifies_and_is_never_replaced(file, tmp_path, name):
    options = {"rows": "0-2", "jpeg_quality": 75, "write_manifest": tmp_path / name}
    names, _ = read(file, **options)
    assert not (tmp_path / name).exists(), "a preview writes nothing"
    import_set(tmp_path / "project", file, "cord", options=options)
    with pytest.raises(Refusal, match="exists"):
        import_set(tmp_path / "other", file, "cord", options=options | {"rows": "0-3"})
    assert not (tmp_path / "other").exists()
    assert read(file, rows="0-2", jpeg_quality=75, manifest=tmp_path / name) == (names, [])
    with pytest.raises(Refusal, match=r"No row .* has the hash"):
        read(file, rows="0-2", jpeg_quality=90, manifest=tmp_path / name)


def test_a_bad_row_is_named_and_the_rest_go_in(tmp_path):
    rows = [(b"junk", receipt(0)), (None, receipt(1)), (encoded(2), "{"), (encoded(3), None), (encoded(4), receipt(4))]
    parquet(tmp_path / "only.parquet", rows)
    names, failed = read(tmp_path)
    assert (names, [str(path) for path, _ in failed]) == (["0004.png"], ["0000", "0001", "0002", "0003"])


def test_other_files_are_refused_before_a_project_is_made(file, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["a"]}), other := tmp_path / "other.parquet")
    file.write_bytes(file.read_bytes()[:-50])
    for path, cause in ((file, "can't be read as a Parquet"), (other, "no column image"), (tmp_path, "several")):
        with pytest.raises(Refusal, match=cause):
            import_set(tmp_path / "project", path, "cord")
    assert not (tmp_path / "project").exists()


def test_the_real_receipts_read_as_they_do_from_their_folder(shared_data, tmp_path):
    pairs = zip(*(sorted((shared_data / "cord" / part).iterdir()) for part in ("image", "json")), strict=True)
    file = parquet(tmp_path / "cord.parquet", [(image.read_bytes(), text.read_text("utf-8")) for image, text in pairs])
    ours, theirs = (read_set(tmp_path / "project", path, "cord") for path in (file, shared_data / "cord"))
    with ours.scratch:
        assert (ours.schema, len(ours.items)) == (theirs.schema, 45)
        for own, other in zip(ours.items, theirs.items, strict=True):
            assert (own.file.path.read_bytes(), own.truth.fields) == (other.file.path.read_bytes(), other.truth.fields)
            assert [row.cells for row in own.truth.tables["items"].rows] == [
                row.cells for row in other.truth.tables["items"].rows
            ]
