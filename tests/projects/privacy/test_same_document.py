"""A clean copy is its original, for importing, merging, scoring and verifying."""

import json
import shutil
import zipfile

import pytest

from evaluation.testsets.freezing import freeze
from labeler import api
from projects.formats.exporting import export_set
from projects.pages.copy_mark import marked
from projects.pages.render import page_image
from projects.project import Project
from projects.system.hashing import file_hash
from projects.teams.packages.splitting import split
from tests.projects.privacy import planted
from tests.projects.released.keeping import HERE
from tests.projects.teams.team import label, put


def pictures(project):
    return {each.name: page_image(project.source(each), 1, 72).tobytes() for each in project.documents}


@pytest.mark.parametrize("format", ["native", "label-studio"])
def test_an_export_comes_back_to_the_same_documents(format, project, tmp_path):
    export_set(project, out := tmp_path / "out", format)
    path = next(out.glob("tasks*.json")) if format == "label-studio" else out
    report = api.import_set(project.folder, path, format)
    assert not report["failed"] and report["documents"] == 0 and len(list(project.documents)) == 8


def test_the_originals_are_known_in_a_project_of_their_copies(project, planted_folder, tmp_path):
    export_set(project, tmp_path / "out", "native")
    api.import_set(tmp_path / "new", tmp_path / "out", "native")
    api.add(tmp_path / "new", planted_folder.parent / "files", passwords=[planted.PASSWORD])
    with Project.open(tmp_path / "new") as new:
        assert [each.hash for each in new.documents] == [each.hash for each in project.documents]
        assert pictures(new) == pictures(project)
    assert api.doctor(tmp_path / "new")["findings"] == []


def test_a_package_of_copies_opens_and_merges(project, tmp_path):
    split(project, tmp_path / "out", ["ann"], everything=True)
    with Project.open(tmp_path / "out" / "ann") as package:
        assert pictures(package) == pictures(project)
        for document in package.documents:
            put(package, "ann", document.id, vendor="Larkfield")
    assert api.doctor(tmp_path / "out" / "ann")["findings"] == []
    assert not api.merge(project.folder, tmp_path / "out")["conflicts"]
    assert [label(project, "vendor", each.id) for each in project.documents] == [("Larkfield", ["ann"])] * 8
    assert project.documents.locked() == ["statement"]


def test_a_set_of_copies_verifies_and_is_scored_against(project, tmp_path):
    version = freeze(project, tmp_path / "v1", "v1").version
    assert api.verify(tmp_path / "v1", hash=version.hash)["intact"]
    api.run(project.folder, lambda path: {"fields": {"total": "12.50"}}, name="right")
    assert api.score(project.folder, "right", against="v1")["totals"]["correct"] == 8
    assert api.report(project.folder, tmp_path / "report.html", against="v1", read_pages=False)["runs"] == ["right"]


def test_the_hash_is_the_same_whoever_is_named_and_wherever_it_is_frozen(project, tmp_path):
    first = freeze(project, tmp_path / "v1", "v1").version.hash
    assert freeze(project, tmp_path / "v2", "v2", checkers="numbers", history=True).version.hash == first
    api.import_set(tmp_path / "new", tmp_path / "v1", "native")
    assert api.freeze(tmp_path / "new", tmp_path / "v3", "v3")["hash"] == first


def test_another_picture_marked_as_the_copy_does_not_verify(project, tmp_path):
    version = freeze(project, out := tmp_path / "v1", "v1").version
    original = next(each.hash for each in project.documents if each.name == "screen")
    (file := out / "documents" / "screen.png").write_bytes(marked(planted.png("TOTAL 99"), ".png", original))
    assert not api.verify(out)["intact"]
    manifest = json.loads((out / "manifest.json").read_bytes())
    manifest["files"]["documents/screen.png"] = file_hash(file)
    (out / "manifest.json").write_text(json.dumps(manifest))
    assert not api.verify(out, hash=version.hash)["intact"]


def test_a_set_that_format_2_froze_with_its_originals_still_works(tmp_path):
    with zipfile.ZipFile(HERE / "frozen-2.zip") as kept:
        kept.extractall(old := tmp_path / "old")
    recorded = json.loads((old / "manifest.json").read_bytes())["hash"]
    assert api.verify(old, hash=recorded)["intact"] and {"labels.jsonl", "photo.jpg"} < set(planted.leaks(old))

    assert api.import_set(tmp_path / "new", old, "native")["documents"] == 2
    api.run(tmp_path / "new", lambda path: {"fields": {"total": "12.50"}}, name="right")
    assert api.score(tmp_path / "new", "right", against=old)["totals"]["correct"] == 2
    api.freeze(tmp_path / "new", tmp_path / "v2", "v2")
    difference = api.diff(old, tmp_path / "v2")
    assert difference["same"] and sorted(difference["recopied"]) == ["photo", "statement"]
    shutil.rmtree(old)
    assert not planted.leaks(tmp_path / "v2")
