import pymupdf
import pytest
from PIL import Image

from projects.adding import add_files
from projects.project import Project
from projects.system.progress import Cancelled, Monitor
from schema.schema_file import load_schema


def picture(path, shade):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (40, 60), shade).save(path)
    return path


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "in" / "project", load_schema("blank")) as project:
        yield project


def test_a_folder_goes_in_in_natural_order_and_bad_files_are_named(project, tmp_path):
    folder = tmp_path / "in"
    for name, shade in [("scan10", 1), ("scan2", 2), ("sub/scan2", 3), ("twin", 2), (".hidden", 4)]:
        picture(folder / f"{name}.png", shade)
    (folder / "empty.pdf").touch()
    (folder / "notes.txt").write_text("notes")

    report = add_files(project, [folder, tmp_path / "gone.pdf"], tags=["june"], type="scan_image")

    assert [document.name for document in report.added] == ["scan2", "scan10", "scan2-2"]
    assert {(document.tags, document.type) for document in project.documents} == {(("june",), "scan_image")}
    assert [(path.name, twin.name) for path, twin in report.duplicates] == [("twin.png", "scan2")]
    assert [path.name for path, _ in report.failed] == ["empty.pdf", "notes.txt", "gone.pdf"]
    assert "empty.pdf: The file is empty." in report.details()
    assert project.source(report.added[0]).path.read_bytes() == (folder / "scan2.png").read_bytes()
    assert len(list((project.folder / "documents").iterdir())) == 3


def test_a_locked_pdf_waits_for_its_password(project, tmp_path):
    path = tmp_path / "locked.pdf"
    with pymupdf.open() as pdf:
        pdf.new_page()
        pdf.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="right", owner_pw="owner")
    assert add_files(project, [path], passwords=["wrong"]).locked == [path]
    assert add_files(project, [path], passwords=["wrong", "right", "other"]).added[0].password == "right"


def test_cancelling_keeps_what_was_added(project, tmp_path):
    paths = [picture(tmp_path / f"{shade}.png", shade) for shade in range(6)]
    monitor = Monitor(lambda done, *_: done == 3 and monitor.cancel())
    with pytest.raises(Cancelled):
        add_files(project, paths, monitor=monitor)
    assert [document.name for document in project.documents] == ["0", "1", "2"]
