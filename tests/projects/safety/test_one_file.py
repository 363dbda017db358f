"""`project.db` alone is the project, and reading it keeps no edit waiting."""

import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from evaluation.reports.writing import write_report
from labeler import api
from projects.formats.exporting import export_set
from projects.project import Project
from projects.safety.doctor import examine
from projects.store.database import connections
from projects.store.database.backups import back_up
from projects.store.database.files import FORMAT_VERSION, require_sqlite
from projects.system.progress import Monitor
from projects.teams.merging import merge
from schema.errors import Refusal
from tests.projects.released.keeping import unpacked
from tests.projects.safety.harm import contents, die_in_wal_mode, edit, other_copy, output, python, sql, vendor
from tests.projects.teams import team

RENAME = """UPDATE labels SET body = json_set(body, '$.value', 'In the log')
WHERE document_id = 2 AND field_id = (SELECT id FROM fields WHERE name = 'vendor')"""


def beside(folder):
    return {path.name for path in folder.glob("project.db-*")}


def test_the_file_alone_has_every_saved_edit(project, folder, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    for value in ("one", "two", "three"):
        edit(project, value)
        shutil.copyfile(folder / "project.db", copy / "project.db")
        assert vendor(copy) == value and not beside(folder)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_an_earlier_versions_log_is_folded_in(tmp_path, version):
    folder = unpacked(version, tmp_path / "project")
    die_in_wal_mode(folder, RENAME)
    assert vendor(folder) == "In the log" and not beside(folder)
    assert (folder / "project.db").read_bytes()[18:20] == b"\1\1"


def test_another_copys_log_is_set_aside_and_not_played(project, folder):
    other = other_copy(folder)
    die_in_wal_mode(other.parent, RENAME)
    edit(project, "mine")
    shutil.copyfile(f"{other}-wal", folder / "project.db-wal")
    edit(project, "still mine")
    assert vendor(folder) == "still mine" and examine(folder).is_sound
    assert [name.partition(".stray")[0] for name in beside(folder)] == ["project.db-wal"]


READERS = {
    "report": lambda project, out, monitor: write_report(project, [], out / "report.html", monitor=monitor),
    "csv": lambda project, out, monitor: export_set(project, out / "set.csv", "csv", monitor=monitor),
    "native": lambda project, out, monitor: export_set(project, out / "set", "native", monitor=monitor),
    "doctor": lambda project, out, monitor: examine(project.folder, monitor=monitor),
    "backup": lambda project, out, monitor: back_up(project.folder, monitor),
}


@pytest.mark.parametrize("reader", READERS)
def test_an_edit_is_saved_without_waiting_at_every_step_of_long_work(project, folder, tmp_path, monkeypatch, reader):
    monkeypatch.setattr(connections, "BUSY_SECONDS", 0)
    saved = []
    with Project.open(folder) as annotator, ThreadPoolExecutor(1) as thread:

        def save(*_):
            saved.append(f"edit {len(saved)}")
            thread.submit(edit, annotator, saved[-1]).result()

        READERS[reader](project, tmp_path, Monitor(save))
    assert vendor(folder) == saved[-1]


def test_a_half_read_result_keeps_no_edit_waiting(project, folder, monkeypatch):
    monkeypatch.setattr(connections, "BUSY_SECONDS", 0)
    whole = [key for key, _ in project.labels.all()]
    monkeypatch.setattr(connections, "BLOCK", 1)
    labelled, rows = project.labels.all(), iter(project.database.execute("SELECT * FROM history"))
    first, _ = next(labelled), next(rows)
    with Project.open(folder) as annotator:
        edit(annotator, "meanwhile")
    assert [first[0], *(key for key, _ in labelled)] == whole and vendor(folder) == "meanwhile"


@pytest.fixture
def handed_out(tmp_path):
    with team.make(tmp_path) as project:
        (package,) = team.hand_out(project, "ann")
        with package:
            yield project, package


def test_a_package_copied_while_it_is_open_merges_whole(handed_out, tmp_path):
    project, package = handed_out
    team.put(package, "ann", total="9.00")
    copy = shutil.copytree(package.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("project.db-*"))
    assert merge(project, [copy]).packages[0].notes == []
    assert team.label(project) == ("9.00", ["ann"])


def test_an_earlier_package_merges_with_its_log_and_is_named_without_it(handed_out, tmp_path):
    project, package = handed_out
    package.close()
    sql(package.folder, "PRAGMA journal_mode = WAL")
    code = """
import os, sys
from projects.project import Project
from projects.store.database.connections import Database
from tests.projects.teams.team import put
Database._make_one_file, Database._follow = lambda _: None, lambda _: True  # as an earlier version
put(Project.open(sys.argv[1]), "ann", total="9.00")
os._exit(0)
"""
    output(python(code, package.folder))
    copy = shutil.copytree(package.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("project.db-*"))
    (note,) = merge(project, [copy]).packages[0].notes
    assert "project.db-wal" in note and "no edit at all" in note and team.label(project) is None
    before = contents(package.folder)
    assert merge(project, [package.folder]).packages[0].notes == []
    assert team.label(project) == ("9.00", ["ann"]) and contents(package.folder) == before


def test_merging_says_how_far_an_earlier_package_goes_and_names_a_conflicted_copy(handed_out):
    project, package = handed_out
    team.put(package, "ann", total="9.00")
    package.close()
    sql(package.folder, "PRAGMA journal_mode = WAL")
    shutil.copyfile(package.folder / "project.db", package.folder / "project (conflicted copy).db")
    log, rival = merge(project, [package.folder]).packages[0].notes
    assert "It holds 1 edit, the last made on 20" in log and "project (conflicted copy).db" in rival


def test_an_old_sqlite_is_named_and_nothing_is_touched(folder, tmp_path, monkeypatch):
    backup = back_up(folder)
    before = contents(folder)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    require_sqlite.cache_clear()
    for work in (
        lambda: Project.open(folder),
        lambda: api.init(tmp_path / "new", "receipt"),
        lambda: api.doctor(folder),
        lambda: api.back_up(folder),
        lambda: api.restore(folder, backup.name),
        lambda: api.restore(folder, "latest"),
    ):
        with pytest.raises(Refusal, match=r"^Truthdesk needs SQLite 3\.35 or later.* has 3\.31\.1\."):
            work()
    assert contents(folder) == before and not (tmp_path / "new").exists()
