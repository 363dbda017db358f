import shutil
import sqlite3
from collections import namedtuple
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projects.project import Project
from projects.safety import restoring
from projects.safety.restoring import find, restore
from projects.store.database import backups, connections
from projects.store.database.backups import Backup, back_up, back_up_if_due, listed
from projects.store.database.copying import RESTARTS
from projects.store.database.faults import Damaged
from projects.store.database.files import FORMAT_VERSION
from projects.store.database.thinning import FEWEST, surplus
from projects.system.progress import Cancelled, Monitor
from schema.errors import Refusal
from tests.projects.released.keeping import content, recorded, unpacked
from tests.projects.safety.harm import DAMAGE, contents, edit, output, python, scribble, sql, vendor

GIGABYTE = 1024**3


def test_a_backup_holds_an_open_projects_edits_and_is_skipped_when_nothing_changed(project, folder):
    edit(project, "just saved")
    backup = back_up_if_due(folder)
    assert back_up_if_due(folder) is None
    assert backup.to_json().items() >= {"documents": 3, "labels": 12, "runs": 2, "reason": "routine"}.items()
    with closing(sqlite3.connect(backup.path)) as copy:
        assert ("just saved",) in copy.execute("SELECT value FROM field_labels").fetchall()
    edit(project, "later")
    assert [back_up_if_due(folder), backup] == listed(folder)
    assert [path.name for path in backup.path.parent.iterdir() if path.suffix != ".db"] in ([], [".lock"])


def test_edits_go_on_during_a_backup_which_holds_one_state(project, folder):
    project.database.set_setting("ballast", "x" * 10_000_000)
    steps = []
    backup = back_up(folder, Monitor(lambda *_: steps.append(edit(project, f"edit {len(steps)}"))))
    assert len(steps) == RESTARTS + 1  # the last one while the copy was being checked
    restore(folder, backup)
    assert vendor(folder) == f"edit {RESTARTS - 1}"


def test_a_big_project_is_not_copied_again_at_once(project, folder):
    project.database.set_setting("ballast", "x" * 30_000_000)
    assert back_up_if_due(folder)
    edit(project, "later")
    assert back_up_if_due(folder) is None


def test_a_stopped_backup_leaves_nothing(folder):
    monitor = Monitor()
    monitor.cancel()
    with pytest.raises(Cancelled):
        back_up(folder, monitor)
    assert not any(contents(folder / "project.db.backups").values())


def test_a_routine_backup_leaves_room_for_edits(folder, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(5_000_000))
    warnings = []
    backups.back_up_or_warn(folder, warnings.append)
    assert "too full for a backup" in warnings[0] and not listed(folder)


def test_backups_are_thinned_but_never_by_a_damaged_database(folder):
    with Project.open(folder) as project:
        for number in range(8):
            edit(project, f"edit {number}")
            back_up_if_due(folder)
        edit(project, "last")
    good = listed(folder)
    assert len(good) in (5, 6)  # an hour may have ended meanwhile
    scribble(folder / "project.db", "labels")
    for take in (back_up_if_due, back_up):
        with pytest.raises(Damaged):
            take(folder)
    assert listed(folder) == good


def rolled(minutes, size):
    kept, at = [], datetime(2026, 1, 5, 9, tzinfo=UTC)
    for step in minutes:
        at += timedelta(minutes=step)
        kept.insert(0, Backup(None, at, "routine", size))
        gone = surplus(kept)
        kept = [each for each in kept if each not in gone]
    return kept, at


@given(st.lists(st.sampled_from([5, 60, 1440, 40_000]), min_size=1), st.sampled_from([1, GIGABYTE // 4, GIGABYTE]))
def test_thinning_keeps_the_newest_and_stays_within_bounds(minutes, size):
    kept, last = rolled(minutes, size)
    assert kept[0].at == last
    assert min(FEWEST, len(minutes)) <= len(kept) <= min(28, max(FEWEST, 2 * GIGABYTE // size))


@pytest.mark.parametrize(("size", "oldest_days"), [(1, 45), (GIGABYTE, 2)])
def test_old_backups_outlast_weeks_of_work(size, oldest_days):
    kept, last = rolled([*[20] * 12, 1200] * 60 + [5] * 12, size)
    ages = [last - each.at for each in kept]
    assert any(timedelta(hours=12) < age < timedelta(days=2) for age in ages)
    assert ages[-1] > timedelta(days=oldest_days)


def test_restoring_brings_back_everything_and_can_be_taken_back(folder):
    before, backup = content(folder), back_up(folder)
    with Project.open(folder) as project:
        edit(project, "later")
        project.runs.delete("model")
        revision, lineage = project.database.revision, project.database.lineage
    for name in ("verdicts/1-1.json", "learning/lessons.db", "words/ab/page.json"):
        (file := folder / "cache" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("stale")
    restored = restore(folder, backup)
    assert [path.name for path in (folder / "cache").iterdir()] == ["words"]
    assert content(folder) == before
    with Project.open(folder) as project:
        assert project.database.revision > revision and project.database.lineage != lineage
        assert project.database.value("PRAGMA journal_mode") == "delete"
    restore(folder, find(folder, restored.kept.name))
    assert vendor(folder) == "later"


def test_whoever_has_the_project_open_saves_nothing_after_a_restore(project, folder):
    backup = back_up(folder)
    edit(project, "later")
    restore(folder, backup)
    assert project.database.is_replaced
    with pytest.raises(Refusal, match=r"Not saved.*restored"):
        edit(project, "by an id that may now mean another document")
    assert vendor(folder) == "Kiosque"


def test_an_edit_made_while_restoring_stops_the_restore(project, folder):
    backup = back_up(folder)
    late = Monitor(lambda done, total, doing: (total, doing) == (0, "Restoring") and edit(project, "just in time"))
    with pytest.raises(Refusal, match="Nothing was restored"):
        restore(folder, backup, late)
    assert vendor(folder) == "just in time" and not project.database.is_replaced


def test_a_restore_that_is_locked_out_or_stopped_changes_nothing(project, folder, monkeypatch):
    monkeypatch.setattr(connections, "BUSY_SECONDS", 0)
    backup = back_up(folder)
    with project.database.transaction(), pytest.raises(Refusal, match="Nothing was restored"):
        edit(project, "later")
        restore(folder, backup)
    monitor = Monitor(lambda done, total, doing: doing == "Restoring" and done > 20 and monitor.cancel())
    with pytest.raises(Cancelled):
        restore(folder, backup, monitor)
    assert vendor(folder) == "later"


def test_a_kill_in_the_middle_of_a_restore_changes_nothing(folder):
    back_up(folder)
    with Project.open(folder) as project:
        edit(project, "later")
    code = """
import os, pathlib, sys
from projects.system.progress import Monitor
from projects.safety.restoring import find, restore
folder = pathlib.Path(sys.argv[1])
killing = Monitor(lambda done, _, doing: doing == "Restoring" and done > 20 and os._exit(9))
restore(folder, find(folder, "latest"), killing)
"""
    output(python(code, folder), 9)
    assert vendor(folder) == "later"
    back_up(folder)
    assert not list(folder.glob("*/.draft*"))


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_named_kept_and_restored(folder, damage):
    back_up(folder)
    DAMAGE[damage](folder / "project.db")
    with pytest.raises(Damaged, match="truthdesk restore"):
        vendor(folder)
    with pytest.raises(Refusal):
        Project.create(folder, None)
    restored = restore(folder, find(folder, "latest"))
    assert vendor(folder) == "Kiosque"
    assert restored.kept is None if damage == "deleted" else restored.kept.is_file()
    assert [backup.reason for backup in listed(folder)] == ["manual"]


def test_a_damaged_backup_is_refused(project, folder):
    backup = back_up(folder)
    edit(project, "later")
    scribble(backup.path, "labels")
    with pytest.raises(Refusal, match=r"backup of .* is damaged"):
        restore(folder, backup)
    assert vendor(folder) == "later"


def test_a_newer_project_is_not_restored_over(folder):
    backup = back_up(folder)
    sql(folder, "PRAGMA user_version = 999")
    with pytest.raises(Refusal, match="newer"):
        restore(folder, backup)


def test_finding_a_backup(folder):
    with pytest.raises(Refusal, match="no backups"):
        find(folder, restoring.LATEST)
    first, second = back_up(folder), back_up(folder)
    assert [find(folder, name) for name in ("Latest", first.name[:25], str(first.path))] == [second, first, first]
    for name, cause in (("2", "More than one"), ("yesterday", "No backup"), ("", "No backup")):
        with pytest.raises(Refusal, match=cause):
            find(folder, name)


def version(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


def test_processes_that_open_an_old_project_at_once_upgrade_it_once_after_a_backup(tmp_path):
    folder = unpacked(1, tmp_path)
    code = """
import sys, filelock, projects.store.upgrades.migrations
from projects.project import Project
print(flush=True), input()
print(len(Project.open(sys.argv[1]).labels.history(2)))
"""
    processes = [python(code, folder) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert {int(output(process)) for process in processes} == {len(recorded(1)["history"]["2"])}
    (backup,) = listed(folder)
    assert (backup.reason, version(backup.path)) == ("before-upgrade", 1)
    restore(folder, backup)
    assert (version(folder / "project.db"), vendor(folder)) == (FORMAT_VERSION, "Kiosque")


def test_an_upgrade_that_fails_or_has_no_backup_changes_nothing(tmp_path):
    folder = unpacked(1, tmp_path)
    sql(folder, "PRAGMA journal_mode = DELETE; CREATE TABLE run_sizes (in_the_way)")
    before = (folder / "project.db").read_bytes()
    (folder / "project.db.backups").write_text("not a folder")
    with pytest.raises(Refusal, match="needs a backup"):
        Project.open(folder)
    (folder / "project.db.backups").unlink()
    for _ in range(2):
        with pytest.raises(Refusal, match="run_sizes"):
            Project.open(folder)
    assert (folder / "project.db").read_bytes() == before
    assert len(listed(folder)) == 1


def test_trying_one_backup_after_another_keeps_the_work_that_came_before_the_first():
    at = datetime(2026, 1, 5, 9, tzinfo=UTC)
    reasons = ["routine", "before-restore"] * 8
    made = [Backup(None, at - timedelta(minutes=age), reason, GIGABYTE) for age, reason in enumerate(reasons)]
    assert {each.reason for each in surplus(made)} == {"routine"}
    assert made[-1] in surplus([Backup(None, at + timedelta(days=31), "routine", GIGABYTE), *made])
