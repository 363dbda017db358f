"""No name in a set, a run or a package leads out of it, and no name in a project steers an export."""

import hashlib
import json
import os
import re
import shutil
import unicodedata
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.testsets.freezing import freeze
from evaluation.testsets.verifying import verify
from projects.adding import add_files
from projects.formats import registry
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.formats.storing.previewing import preview_set
from projects.project import Project
from projects.store.set_words import GivenWords
from projects.system.paths import free_stem, inside, portable
from schema.errors import Refusal
from schema.fields import FieldDef, Schema
from tests.limits.samples import RUNS, SETS, take, without_workers, write
from tests.projects.formats.datasets.sample import label, picture, save

NAMES = [
    "../up",
    "/root",
    "C:\\drive",
    "a/b",
    "CON",
    "nul .txt",
    "COM¹",
    "dot.",
    "..",
    "a:b",
    "Ärger",
    "ärger",
    "é",
    "e\u0301",
]


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        pytest.skip("links can't be made here")


@pytest.fixture
def blank(tmp_path):
    with Project.create(tmp_path / "blank", Schema()) as project:
        yield project


def said(about, folder, project):
    try:
        report = take(about, folder, project)
    except Refusal as refusal:
        return str(refusal)
    return report.details()


def suits_windows(name):
    is_reserved = re.match(r"(?i)(con|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$)", name)
    return not (is_reserved or re.search(r'[\x00-\x1f<>:"/\\|?*]|[. ]$|^$', name)) and len(name.encode()) < 256


@given(st.lists(st.sampled_from(NAMES) | st.text(), max_size=8))
def test_every_name_becomes_one_portable_and_distinct_part(names):
    taken = set()
    files = [f"{free_stem(name, taken, str(at))}.pdf" for at, name in enumerate(names)]
    assert all(
        suits_windows(name) and len(PureWindowsPath(name).parts) == 1 for name in (*files, *map(portable, names))
    )
    assert len({unicodedata.normalize("NFC", file).casefold() for file in files}) == len(files)


@pytest.mark.parametrize(
    "name", ["../x", "a/../../x", "..\\x", "/x", "\\x", "C:x", "C:\\x", "\\\\host\\share\\x", "a\0"]
)
def test_a_name_that_leads_out_on_any_system_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="outside its folder"):
        inside(tmp_path.resolve(), name)


@pytest.mark.parametrize("spelling", ["../{name}", "..\\{name}", "{path}", "{address}", "C:\\{name}"])
@pytest.mark.parametrize(
    ("name", "file", "old"),
    [
        ("set-native", "labels.jsonl", r"documents/a\.png"),
        ("set-csv", "truth.csv", r"(?m)^a(?=,)"),
        ("set-docile", "train.json", r'(?<=")a(?=")'),
        ("set-label-studio", "tasks.json", r"documents/a\.png"),
        ("set-foreign-studio", "tasks.json", r"/data/upload/1/c\.png"),
        ("set-ppocrlabel", "Label.txt", r"set/c\.png"),
        ("set-labelme", "c.json", r"c\.png"),
    ],
)
def test_a_set_cannot_name_a_file_outside_it(sample, blank, tmp_path, name, file, old, spelling):
    about, folder = sample(name)
    secret = picture(tmp_path / "secret.png", shade=99)
    spelt = spelling.format(name=secret.name, path=secret, address=secret.as_uri())
    spelt = json.dumps(spelt)[1:-1] if "json" in file else spelt
    text, count = re.subn(old, lambda _: spelt, (folder / file).read_text(encoding="utf-8"))
    digest = hashlib.sha256(secret.read_bytes()).hexdigest()
    write(folder / file, re.sub("[0-9a-f]{64}", digest, text, count=1))
    said(about, folder, blank)
    assert count and not blank.documents.with_hash(digest)


@pytest.mark.parametrize("name", [*(f"set-{format}" for format in SETS), "package"])
def test_a_document_that_is_a_link_to_outside_is_not_read(sample, blank, project, made, tmp_path, name):
    about, folder = sample(name)
    if about.format in ("csv", "xlsx"):
        shutil.copy(made[0] / "a.png", folder)
    (outside := tmp_path / "outside").mkdir()
    for at, file in enumerate([file for file in folder.rglob("*") if file.suffix in (".png", ".pdf")]):
        link(file, file.rename(outside / f"{at}{file.suffix}"))
    if name == "set-labelme":
        write(folder / "c.json", json.loads((folder / "c.json").read_text(encoding="utf-8")) | {"imageData": None})
    assert "outside" in said(about, folder, project if name == "package" else blank)
    assert not list(blank.documents)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        *(("set-native", file) for file in ("labels.jsonl", "history.jsonl", "schema.toml")),
        *((f"set-{format}", "c.json") for format in ("sroie", "cord", "funsd", "labelme")),
        ("set-docile", "annotations/a.json"),
        ("set-label-studio", "tasks.json"),
        ("set-azure", "fields.json"),
        ("set-ppocrlabel", "Label.txt"),
        ("set-ppocrlabel", "fileState.txt"),
        *((f"run-{format}", "a.json") for format in RUNS[2:5]),
        ("run-docile", "kile.json"),
        ("package", "project.db"),
    ],
)
def test_labels_that_are_a_link_to_outside_are_not_read(sample, project, tmp_path, name, file):
    about, folder = sample(name)
    link(folder / file, (folder / file).rename(tmp_path / "elsewhere"))
    assert "outside" in said(about, folder, project)


def test_a_frozen_set_with_a_link_has_changed(sample, tmp_path):
    _, folder = sample("frozen")
    link(folder / "documents", (folder / "documents").rename(tmp_path / "elsewhere"))
    assert verify(folder).missing == ["documents/a.png", "documents/b.pdf"]


def test_links_that_stay_inside_are_followed_and_loops_end(sample, blank, tmp_path):
    about, folder = sample("set-funsd")
    (folder / ".store").mkdir()
    link(folder / "c.png", (folder / "c.png").rename(folder / ".store" / "blob"))
    for name, target in (("again", folder), ("up", tmp_path), ("self.json", folder / "self.json")):
        link(folder / name, target)
    report = take(about, folder, blank)
    assert (report.added, [path.name for path, _ in report.failed]) == (1, ["self.json", "up"])


@pytest.mark.parametrize("odd", ["loop", "pipe"])
@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("set-funsd", "c.json"),
        ("set-labelme", "c.json"),
        ("package", "project.db-wal"),
        ("set-native", "history.jsonl"),
    ],
)
def test_a_loop_or_a_pipe_in_a_files_place_is_refused(sample, project, name, file, odd):
    about, folder = sample(name)
    (path := folder / file).unlink(missing_ok=True)
    if odd == "loop":
        link(path, path)
    else:
        getattr(os, "mkfifo", lambda _: pytest.skip("there are no named pipes here"))(path)
    with pytest.raises(Refusal):
        take(about, folder, project)


def test_labelmes_images_beside_its_folder_need_that_folder_or_the_one_above(sample, blank):
    _, folder = sample("set-labelme")
    content = json.loads((folder / "c.json").read_text(encoding="utf-8"))
    (folder / "c.json").unlink()
    write(folder / "json" / "c.json", content | {"imageData": None, "imagePath": "..\\images\\c.png"})
    (folder / "images").mkdir()
    (folder / "c.png").rename(folder / "images" / "c.png")
    assert "--set images=FOLDER" in import_set(blank, folder / "json", "labelme").details()
    for path, options in ((folder / "json", {"images": folder / "images"}), (folder, {})):
        assert preview_set(blank, path, "labelme", options=options).documents["new"] == 1


@pytest.fixture(scope="module")
def badly_named(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    schema = Schema(name="../schema", field=(FieldDef(name="../../field"),))
    with pytest.MonkeyPatch.context() as patch, Project.create(folder / "project", schema) as project:
        without_workers(patch.setattr)
        files = [picture(folder / f"{at}.png", shade=255 - at) for at in range(len(NAMES))]
        for document, name in zip(add_files(project, files).added, NAMES, strict=True):
            with project.database.transaction():
                project.database.execute("UPDATE documents SET name = ? WHERE id = ?", [name, document.id])
            project.set_words.save(document.id, GivenWords(pages=((),)))
            save(project, name, {"../../field": label("x")}, ["../tag", "con", "com¹"])
        yield project


@pytest.mark.parametrize("format", [*registry.EXPORTS, "frozen"])
def test_no_name_steers_an_export_or_makes_a_file_that_windows_rejects(badly_named, tmp_path, format):
    out = tmp_path / "a" / "b" / "out"
    if format == "frozen":
        freeze(badly_named, out, "../v1")
    else:
        assert export_set(badly_named, out, format).documents == len(NAMES)
    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert written and all(path.is_relative_to(out) for path in written)
    assert [path.name for path in written if not suits_windows(path.name)] == []
    assert len({unicodedata.normalize("NFC", str(path)).casefold() for path in written}) == len(written)
