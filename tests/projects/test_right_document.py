"""Files of one name, through every route by which a name finds a document."""

import json
import shutil

import pytest
from click.testing import CliRunner

from labeler import api
from labeler.api import Refusal
from labeler.cli import main
from projects.formats.tabular.matching import BesideAndBelow
from projects.names.beside import Beside
from projects.names.known import Catalogue, Known
from projects.names.matching import match_names
from projects.project import Project
from schema.labels import Label
from tests.labeler.window.person import write_pdf
from tests.projects.formats.answers.sample import expense, imported, saved, textract

UNCLEAR, NONE = "unclear", None


def put(folder, *names):
    """Files whose bytes are their names. Returns the documents that adding them in this order makes."""
    known, counts = [], {}
    for name in names:
        file = saved(folder, {name: name}) / name
        counts[file.stem] = number = counts.get(file.stem, 0) + 1
        own = file.stem if number == 1 else f"{file.stem}-{number}"
        counts.setdefault(own, 1)
        known.append(Known(own, Beside().hash_of(file), file.suffix, (str(file),)))
    return known


def meant(known, folder, *names, has_paths=True, beside=Beside):
    """For each name, the file of its document, a file that is none of them, or why there is neither."""
    catalogue = Catalogue(each if has_paths else each._replace(paths=()) for each in known)
    files = {each.hash: "/".join(each.paths[0].split("/")[-2:]) for each in known}
    found = []
    for match in match_names(names, catalogue, beside(folder)).values():
        if match.document:
            found.append(files[match.document.hash])
        else:
            found.append(f"new {match.file.read_text()}" if match.file else UNCLEAR if match.is_unclear else NONE)
    return found


JAN, FEB = "jan/scan1.pdf", "feb/scan1.pdf"
either_order = pytest.mark.parametrize("order", [(JAN, FEB), (FEB, JAN)])
any_format = pytest.mark.parametrize("has_paths", [True, False])


@either_order
@any_format
@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("", FEB),
        ("", "FEB\\Scan1.PDF"),
        ("", "./feb/scan1"),
        ("", "C:\\Users\\ada\\feb\\scan1.pdf"),
        ("", "/mnt/other/feb/scan1.pdf"),
        ("feb", "scan1.pdf"),
        ("feb", "scan1"),
        ("feb", FEB),
        ("feb", "D:\\scans\\scan1.pdf"),
    ],
)
def test_a_path_or_a_file_beside_decides(tmp_path, order, has_paths, folder, name):
    assert meant(put(tmp_path, *order), tmp_path / folder, name, has_paths=has_paths) == [FEB]


@either_order
@any_format
@pytest.mark.parametrize("name", ["scan1.pdf", "mar/scan1.pdf", "C:\\scans\\scan1.pdf"])
@pytest.mark.parametrize("folder", ["", "elsewhere"])
def test_what_nothing_decides_is_unclear(tmp_path, order, has_paths, name, folder):
    assert meant(put(tmp_path, *order), tmp_path / folder, name, has_paths=has_paths) == [UNCLEAR]


@either_order
def test_with_the_files_gone_only_stored_paths_decide(tmp_path, order):
    known = put(tmp_path / "scans", *order)
    shutil.rmtree(tmp_path / "scans")
    assert meant(known, tmp_path, FEB, "x:\\jan\\scan1.pdf") == [FEB, JAN]
    assert meant(known, tmp_path / "scans" / "feb", "scan1.pdf") == [FEB]
    assert meant(known, tmp_path, FEB, JAN, has_paths=False) == [UNCLEAR, UNCLEAR]


@either_order
def test_a_path_to_another_folder_is_not_the_file_beside(tmp_path, order):
    known = put(tmp_path, *order)
    assert meant(known, tmp_path / "feb", "../jan/scan1.pdf") == [JAN]
    assert meant(known, tmp_path / "feb", "../jan/scan1.pdf", has_paths=False) == [UNCLEAR]


@either_order
@any_format
@pytest.mark.parametrize("folder", ["", "jan", "feb", "mar", "elsewhere"])
def test_the_projects_own_names_hold_wherever_they_are_saved(tmp_path, order, has_paths, folder):
    known = put(tmp_path, *order)
    put(tmp_path, "mar/scan1.pdf")
    assert meant(known, tmp_path / folder, "scan1", "scan1-2", has_paths=has_paths) == list(order)


@any_format
def test_one_own_name_and_the_names_of_exported_copies(tmp_path, has_paths):
    known = put(tmp_path, JAN, FEB)
    assert meant(known, tmp_path, "scan1", has_paths=has_paths) == [JAN]
    copies = ("documents/scan1.pdf", "documents/scan1-2.pdf", f"p/documents/{known[1].hash}.pdf")
    assert meant(known, tmp_path / "elsewhere", *copies, has_paths=has_paths) == [JAN, FEB, FEB]


@any_format
def test_the_format_tells_two_files_in_a_folder_apart(tmp_path, has_paths):
    known = put(tmp_path, "in/scan1.jpg", "in/scan1.pdf")
    for folder in ("in", "elsewhere"):
        assert meant(known, tmp_path / folder, "x/scan1.pdf", has_paths=has_paths) == ["in/scan1.pdf"]
        assert meant(known, tmp_path / folder, "scan1.JPEG", has_paths=has_paths) == ["in/scan1.jpg"]
    assert meant(known[:1], tmp_path / "in", "scan1.pdf", has_paths=has_paths) == ["new in/scan1.pdf"]
    assert meant(known[:1], tmp_path / "elsewhere", "scan1.pdf") == [NONE]


@any_format
def test_a_real_file_with_a_numbered_name(tmp_path, has_paths):
    real = "feb/scan1-2.pdf"
    known = put(tmp_path, JAN, FEB, real)
    assert [each.name for each in known] == ["scan1", "scan1-2", "scan1-2-2"]
    for names in (("scan1.pdf", "scan1-2.pdf"), ("scan1", "scan1-2")):
        assert meant(known, tmp_path / "feb", *names, has_paths=has_paths) == [FEB, real]
    assert meant(known, tmp_path / "feb", "scan1", "scan1-2", "scan1-2-2", has_paths=has_paths) == [JAN, FEB, real]
    assert meant(known, tmp_path / "x", "scan1-2.pdf", has_paths=has_paths) == [real if has_paths else UNCLEAR]
    pair = put(tmp_path, FEB, real)
    assert meant(pair, tmp_path / "x", "scan1.pdf", "scan1-2.pdf", has_paths=has_paths) == [FEB, real]


@any_format
def test_a_file_that_was_never_added_is_not_its_namesake(tmp_path, has_paths):
    known = put(tmp_path, JAN, FEB)[:1]
    for folder, name in (("feb", "scan1.pdf"), ("feb", "scan1"), ("", FEB)):
        assert meant(known, tmp_path / folder, name, has_paths=has_paths) == [f"new {FEB}"]
    assert meant(known, tmp_path / "x", JAN, FEB, has_paths=has_paths) == ([JAN, NONE] if has_paths else [UNCLEAR] * 2)
    assert meant(known, tmp_path / "x", FEB) == [NONE]
    assert meant(known, tmp_path / "x", "/mnt/job-7/scan1.pdf", has_paths=has_paths) == [JAN]


def test_years_removed_documents_and_deep_files(tmp_path):
    known = put(tmp_path, f"2025/{JAN}", f"2026/{JAN}", f"2026/{FEB}")
    assert match_names([f"2026/{JAN}"], Catalogue(known), Beside())[f"2026/{JAN}"].document == known[1]
    assert meant([known[0], known[2]], tmp_path / "x", f"2026/{JAN}") == [NONE]
    assert meant([known[1]._replace(is_removed=True), known[2]], tmp_path / "x", JAN) == [NONE]
    assert meant([], tmp_path, FEB, beside=BesideAndBelow) == [f"new 2026/{FEB}"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-home")
    for month in ("jan", "feb"):
        (folder / month).mkdir()
        write_pdf(folder / month / "scan1.pdf", [f"Receipt of {month}", "Total 1.00 2.00"])
    api.init(folder / "project", "receipt")
    assert api.add(folder / "project", folder / "jan", folder / "feb")["added"] == ["scan1", "scan1-2"]
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "moved")


@pytest.fixture
def project(folder):
    with Project.open(folder / "project") as opened:
        yield opened


def totals(project):
    labels = (project.labels.get(document.id).fields.get("total") for document in project.documents)
    return [label and label.value for label in labels]


def check_totals(project):
    for key in (1, 2):
        project.labels.save(key, {"total": Label(value=f"{key}.00").checked_by("ada")}, "ada")


def answers(folder, file, given):
    lines = (json.dumps({"document": name, "fields": {"total": total}}) for name, total in given.items())
    return saved(folder, {file: "\n".join(lines)}) / file


def test_a_sheet_lands_on_its_own_page_and_its_export_comes_back(project, folder):
    saved(folder, {"feb/truth.csv": "file,total\nscan1.pdf,2.00\n", "both.csv": "file,total\nscan1.pdf,3.00\n"})
    assert api.import_set(project.folder, folder / "feb/truth.csv", "csv")["documents"] == 0
    assert totals(project) == [None, "2.00"]
    with pytest.raises(Refusal, match=r"could be scan1-2 \(feb/scan1.pdf\) or scan1 \(jan/scan1.pdf\)"):
        api.import_set(project.folder, folder / "both.csv", "csv")
    check_totals(project)
    api.export_set(project.folder, folder / "feb/export.csv", "csv")
    preview = api.preview_import(project.folder, folder / "feb/export.csv", "csv")
    assert (preview["conflicts"], preview["labels"]["unchanged"]) == ([], 2)


def test_a_sheet_adds_the_other_file_beside_it(project, folder):
    saved(folder, {"mar/truth.csv": "file,total\nscan1.pdf,3.00\n"})
    write_pdf(folder / "mar/scan1.pdf", ["Receipt of March", "Total 3.00"])
    api.import_set(project.folder, folder / "mar/truth.csv", "csv")
    assert totals(project) == [None, None, "3.00"]


@pytest.mark.parametrize(
    ("format", "files", "path"),
    [
        ("jsonl", {"out/a.jsonl": {"document": "C:\\x\\feb\\scan1.pdf", "fields": {"total": "2.00"}}}, "out/a.jsonl"),
        ("jsonl", {"feb/a.jsonl": {"document": "scan1", "fields": {"total": "2.00"}}}, "feb/a.jsonl"),
        ("csv", {"out/a.csv": "document,total\nfeb/scan1.pdf,2.00\n"}, "out/a.csv"),
        ("textract", {"out/feb/scan1.json": textract(expense("TOTAL", "2.00"))}, "out"),
        ("textract", {"out/feb/scan1.json": textract(expense("TOTAL", "2.00"))}, "out/feb"),
        ("textract", {"feb/scan1.pdf.json": textract(expense("TOTAL", "2.00"))}, "feb/scan1.pdf.json"),
    ],
)
def test_answers_land_on_their_own_page(project, folder, format, files, path):
    readings, _ = imported(project, saved(folder, files) / path, format)
    assert {name: reading.fields["total"].value for name, reading in readings.items()} == {"scan1-2": "2.00"}


def test_responses_of_one_name_in_two_folders_stay_apart(project, folder):
    files = {f"out/{month}/scan1.json": textract(expense("TOTAL", month)) for month in ("jan", "feb")}
    readings, _ = imported(project, saved(folder, files) / "out", "textract")
    assert {name: each.fields["total"].value for name, each in readings.items()} == {"scan1": "jan", "scan1-2": "feb"}


def test_unclear_answers_are_refused_until_an_old_project_learns_its_paths(project, folder):
    with project.database.transaction():
        project.database.execute("DELETE FROM origins")
    file = answers(folder, "out/a.jsonl", {FEB: "2.00"})
    with pytest.raises(Refusal, match="could be scan1 or scan1-2"):
        imported(project, file)
    assert project.runs.names() == []
    api.add(project.folder, folder / "jan", folder / "feb")
    assert list(imported(project, file)[0]) == ["scan1-2"]


def test_another_tools_labels_find_the_projects_document_by_its_path(project, folder):
    label = {"label": "total", "value": [{"page": 1, "text": "2.00", "boundingBoxes": [[0, 0, 1, 0, 1, 1, 0, 1]]}]}
    saved(folder, {"out/feb/scan1.pdf.labels.json": {"document": "scan1.pdf", "labels": [label]}})
    api.import_set(project.folder, folder / "out", "azure")
    assert totals(project) == [None, "2.00"]


def test_a_sets_own_file_is_not_passed_over_for_a_document_with_a_likelier_path(project, folder):
    saved(folder, {"set/feb/scan1.pdf.labels.json": {"labels": []}})
    write_pdf(folder / "set/scan1.pdf", ["Another February"])
    (reason,) = api.import_set(project.folder, folder / "set", "azure")["failed"].values()
    assert "could be scan1.pdf or scan1-2" in reason


def test_scoring_files(tmp_path):
    truth = saved(tmp_path, {"t.csv": f"document,total\n{JAN},1.00\n{FEB},2.00\n"}) / "t.csv"

    def outcomes(file, given):
        result = api.score_files("receipt", truth, answers(tmp_path, file, given))["per_document"]
        return [result[name]["fields"]["total"] for name in (JAN, FEB)]

    assert outcomes("a.jsonl", {"C:\\x\\feb\\scan1.pdf": "2.00", "jan\\scan1.pdf": "1.00"}) == ["correct", "correct"]
    assert outcomes("feb/a.jsonl", {"scan1.pdf": "2.00"}) == ["error", "correct"]
    with pytest.raises(Refusal, match="could be"):
        outcomes("a.jsonl", {"scan1": "2.00"})
    saved(tmp_path, {"t.csv": f"document,total\n{JAN},1.00\n"})
    result = api.score_files("receipt", truth, answers(tmp_path, "a.jsonl", {FEB: "1.00"}))
    assert result["per_document"][JAN]["fields"]["total"] == "error"


def test_scoring_against_a_frozen_set(project, folder):
    check_totals(project)
    api.freeze(project.folder, folder / "v1", "v1")

    def outcomes(file, given):
        result = api.score_against(folder / "v1", answers(folder, file, given))["per_document"]
        return [each["fields"]["total"] for each in result.values()]

    assert outcomes("a.jsonl", {FEB: "2.00", JAN: "1.00"}) == ["correct", "correct"]
    assert outcomes("feb/a.jsonl", {"scan1.pdf": "2.00"}) == ["error", "correct"]
    assert outcomes("out/a.jsonl", {"/x/v1/documents/scan1.pdf": "1.00"}) == ["correct", "error"]
    with pytest.raises(Refusal, match="could be scan1 or scan1-2"):
        outcomes("out/a.jsonl", {FEB: "2.00"})


def test_a_command_takes_a_files_path(project, folder):
    def printed(name):
        return CliRunner().invoke(main, ["words", str(project.folder), name])

    assert '"feb"' in printed(str(folder / FEB)).output
    assert '"jan"' in printed("scan1").output
    assert "could be" in printed("scan1.pdf").stderr


def test_no_path_leaves_the_project(project, folder):
    check_totals(project)
    out = folder / "out"
    out.mkdir()
    api.export_set(project.folder, out / "set", "native", everything=True)
    api.freeze(project.folder, out / "v1", "v1")
    api.split(project.folder, out / "packages", 1, everything=True)
    assert "private-home" in project.database.value("SELECT path FROM origins")
    assert [file for file in out.rglob("*") if file.is_file() and b"private-home" in file.read_bytes()] == []
