"""A package that goes out and comes back as one file."""

import shutil
import zipfile

import pytest
from PIL import Image

from labeler import api
from projects.project import Project
from projects.teams.packages.travelling import unpack_beside
from schema.errors import Refusal
from tests.projects.teams.team import label, put


@pytest.fixture
def home(tmp_path):
    Image.new("L", (40, 40), 200).save(tmp_path / "bill.png")
    api.init(tmp_path / "home", "receipt")
    api.add(tmp_path / "home", tmp_path / "bill.png")
    api.split(tmp_path / "home", tmp_path / "out", ["Zoë"], zipped=True)
    return tmp_path / "home"


@pytest.fixture
def worked(home, tmp_path):
    (tmp_path / "theirs").mkdir()
    folder = unpack_beside(shutil.copy(tmp_path / "out" / "Zoë.zip", tmp_path / "theirs" / "Zoë (1).zip"))
    with Project.open(folder) as package:
        put(package, "Zoë", total="5.00")
    return folder


def total(home):
    with Project.open(home) as project:
        return label(project)


def test_it_comes_back_as_one_file(home, worked, tmp_path):
    assert [each.name for each in (tmp_path / "out").iterdir()] == ["Zoë.zip"]
    api.pack(worked, done := tmp_path / "DONE.ZIP")
    before = done.read_bytes()
    api.merge(home, done)
    assert total(home) == ("5.00", ["Zoë"]) and done.read_bytes() == before
    with pytest.raises(Refusal, match="exists"):
        api.pack(worked, done)
    with pytest.raises(Refusal, match="no work package"):
        api.pack(home, tmp_path / "home.zip")


def test_opening_the_file_again_leads_to_the_work_and_another_file_replaces_none(home, worked, tmp_path):
    assert unpack_beside(worked.parent / "Zoë (1).zip") == worked
    api.split(home, tmp_path / "again", ["Zoë"], zipped=True)
    second = unpack_beside(shutil.copy(tmp_path / "again" / "Zoë.zip", worked.parent / "Zoë (1).zip"))
    assert (worked.name, second.name, total(worked)) == ("Zoë", "Zoë-2", ("5.00", ["Zoë"]))


@pytest.mark.parametrize("name", ["{}", "Zoë/{}", "sent/back/Zoë/{}", "Zoë\\{}"])
def test_a_file_managers_zip_merges_too(name, home, worked, tmp_path):
    with zipfile.ZipFile(tmp_path / "out" / "back.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in filter(type(worked).is_file, worked.rglob("*")):
            archive.writestr(name.format(file.relative_to(worked).as_posix()), file.read_bytes())
        archive.writestr("__MACOSX/Zoë/._project.db", b"litter")
        archive.writestr("../note.txt", b"thanks")
    api.merge(home, tmp_path / "out")  # with the untouched one that was sent
    assert total(home) == ("5.00", ["Zoë"]) and not list(tmp_path.rglob("note.txt"))


def test_a_cut_file_is_named_and_changes_nothing(home, worked, tmp_path):
    api.pack(worked, done := tmp_path / "out" / "done.zip")
    done.write_bytes(done.read_bytes()[:-500])
    for step in (lambda: api.merge(home, done), lambda: api.merge(home, done.parent), lambda: unpack_beside(done)):
        with pytest.raises(Refusal, match=r"done\.zip.*Get a new copy"):
            step()
    assert total(home) is None


def test_a_zip_of_something_else_is_no_package(home, tmp_path):
    with zipfile.ZipFile(photos := tmp_path / "photos.zip", "w") as archive:
        archive.write(tmp_path / "bill.png", "bill.png")
    with pytest.raises(Refusal, match="not a work package"):
        api.merge(home, photos)
