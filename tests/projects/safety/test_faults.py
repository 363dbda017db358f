"""A full disk, a read-only folder, a lock, a newer version."""

import json
import os
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest

from projects.project import Project
from projects.store.database import connections
from projects.store.database.files import FORMAT_VERSION
from schema.errors import Refusal
from tests.projects.released.keeping import recorded, unpacked
from tests.projects.safety.harm import contents, edit, output, python, vendor

LONG = "x" * 200_000


def fill_disk(project):
    project.database.execute(f"PRAGMA max_page_count = {project.database.value('PRAGMA page_count') + 5}")


def test_a_full_disk_refuses_the_edit_until_there_is_room(project, folder):
    fill_disk(project)
    with pytest.raises(Refusal, match=r"^Not saved\. The disk .* is full\. Free some space"):
        edit(project, LONG)
    assert project.labels.get(2).fields["vendor"].value == "Kiosque"
    project.database.execute("PRAGMA max_page_count = 1000000")
    edit(project, LONG)
    assert vendor(folder) == LONG


def test_work_that_carries_on_past_a_full_disk_is_not_saved_in_part(project, folder):
    fill_disk(project)
    with pytest.raises(Refusal, match="is full"), project.database.transaction():
        edit(project, "first")
        for value in (LONG, "third"):
            with suppress(Refusal):
                edit(project, value)
    assert vendor(folder) == "Kiosque"


def test_a_failed_inner_transaction_leaves_the_outer_one(project, folder):
    with project.database.transaction():
        edit(project, "outer")
        with suppress(KeyError), project.database.transaction():
            edit(project, "inner")
            raise KeyError
    assert vendor(folder) == "outer"


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
@pytest.mark.parametrize("room", [0, 300_000])
def test_writes_that_the_system_refuses_lose_no_saved_edit(folder, room):
    code = """
import json, resource, sys
from projects.project import Project
from schema.errors import Refusal
from schema.labels import Label
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]), -1))
project = Project.open(sys.argv[1])
saved = project.labels.get(2).fields["vendor"].value
try:
    for number in range(1000):
        project.labels.save(2, {"vendor": Label(value=str(number))}, "one")
        saved = str(number)
except Refusal as refusal:
    print(json.dumps([saved, str(refusal)]))
"""
    saved, message = json.loads(output(python(code, folder, room)))
    assert message.startswith("Not saved.") and "is full" in message
    assert vendor(folder) == saved and (saved == "Kiosque") == (room == 0)


def test_a_locked_project_is_read_and_says_why_it_saves_nothing(folder, monkeypatch):
    monkeypatch.setattr(connections, "BUSY_SECONDS", 0.01)
    with closing(sqlite3.connect(folder / "project.db")) as other, Project.open(folder) as project:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Refusal, match=r"Not saved.*another window, command or program"):
            edit(project, "refused")
        assert vendor(folder) == "Kiosque"
        other.rollback()
        edit(project, "saved")
    assert vendor(folder) == "saved"


@pytest.mark.skipif(os.name != "posix", reason="an open file can't be deleted here")
def test_an_edit_is_not_saved_into_a_deleted_database(project, folder):
    (folder / "project.db").unlink()
    with pytest.raises(Refusal, match=r"Not saved.*moved"):
        edit(project, "into the void")


def test_a_newer_project_stays_byte_identical_even_with_a_log(project, folder, tmp_path):
    project.database.execute("PRAGMA user_version = 999")
    with pytest.raises(Refusal, match=r"Not saved.*upgraded"):
        edit(project, "by the older program")
    killed = shutil.copytree(folder, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm"))
    before = contents(killed)
    with pytest.raises(Refusal, match="newer Truthdesk"):
        Project.open(killed)
    assert {path: data for path, data in contents(killed).items() if path.name != "project.db-shm"} == before


def set_writable(folder, writable):
    for path in (folder, *folder.rglob("*")):
        path.chmod((0o555 if path.is_dir() else 0o444) | (0o200 if writable else 0))


LOOKING = """
import json, sys
from labeler import api
from projects.project import Project
from tests.projects.released.keeping import content
from tests.projects.safety.harm import edit
folder, refusals = sys.argv[1], []
project = Project.open(folder)
for write in (lambda: edit(project, "no"), lambda: api.back_up(folder), lambda: api.restore(folder, "latest")):
    try:
        write()
    except api.Refusal as refusal:
        refusals.append(str(refusal))
print(json.dumps([project.read_only, refusals, api.doctor(folder)["sound"], content(folder)]))
"""


@pytest.mark.parametrize("state", ["closed", "older", "killed"])
def test_a_read_only_project_is_looked_at_scored_and_exported(tmp_path, state):
    version = 1 if state == "older" else FORMAT_VERSION
    folder = unpacked(version, tmp_path / "project")
    if state == "killed":
        with Project.open(folder) as project:
            project.prompts.save("last", "Only in the log.")
            folder = shutil.copytree(folder, tmp_path / "killed", ignore=shutil.ignore_patterns("*-shm"))
    set_writable(folder, False)
    before = contents(folder)
    read_only, refusals, sound, found = json.loads(output(python(LOOKING, folder, obeying_permissions=True)))
    assert contents(folder) == before
    set_writable(folder, True)
    assert read_only and sound and len(refusals) == 3
    assert refusals[0].startswith("Not saved.") and all("is read-only" in each for each in refusals[:2])
    assert ("last" in found["prompts"]) == (state == "killed")
    for part in ("labels", "score", "csv export", "native export"):
        assert found[part] == recorded(version)[part]


def test_someone_who_may_only_read_sees_the_owners_edits(folder):
    code = """
import sys
from projects.project import Project
project = Project.open(sys.argv[1])
for _ in sys.stdin:
    print(project.read_only, project.labels.get(2).fields["vendor"].value, flush=True)
"""
    set_writable(folder, False)
    reader = python(code, folder, obeying_permissions=True)

    def seen():
        print(file=reader.stdin, flush=True)
        return reader.stdout.readline().split()

    assert seen() == ["True", "Kiosque"]
    set_writable(folder, True)
    with Project.open(folder) as project:
        edit(project, "closed")
    assert seen() == ["True", "closed"]
    with Project.open(folder) as project:
        edit(project, "open")
        assert seen() == ["True", "open"]
    output(reader)


def test_an_edit_imports_nothing_heavy(folder):
    code = """
import sys
from projects.project import Project
Project.open(sys.argv[1]).prompts.save("new", "text")
print(*sys.modules)
"""
    assert not {"numpy", "sqlite_utils", "logging", "filelock"} & set(output(python(code, folder)).split())
