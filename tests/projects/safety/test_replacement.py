"""A sync tool puts another copy in the database's place."""

import os
import shutil

import pytest

from labeler import api
from projects.project import Project
from projects.safety import recent_edits
from projects.safety.doctor import examine
from projects.safety.recent_edits import RecentEdits
from projects.safety.replacement import keep_overwritten, news
from projects.safety.restoring import restore
from projects.store.database import backups
from schema.errors import Refusal
from schema.labels import Label
from tests.labeler.cli.test_commands import truthdesk
from tests.projects.safety.harm import SWAPS, by_rename, edit, other_copy, vendor

THEIRS = {"older": [], "as many edits": ["theirs"], "more edits": ["a", "b", "theirs"]}


def set_apart(folder):
    return [backup for backup in backups.listed(folder) if backup.reason == "replaced"]


def work(folder, value):
    with Project.open(folder) as project:
        edit(project, value)
    return backups.back_up(folder)


@pytest.mark.parametrize("theirs", THEIRS)
@pytest.mark.parametrize("swap", SWAPS)
def test_a_swap_under_an_open_project_harms_neither_copy(folder, swap, theirs):
    other = other_copy(folder, *THEIRS[theirs])
    with Project.open(folder) as project:
        recent = RecentEdits(project)
        edit(project, "mine")
        recent.catch_up()
        SWAPS[swap](other, folder / "project.db")
        with pytest.raises(Refusal, match=r"Not saved.*replaced by another copy"):
            edit(project, "too late")
        assert project.database.is_replaced and recent.catch_up()
        if not project.database.is_moved:
            assert keep_overwritten(project.database, recent.edits) == 0
    assert (folder / "project.db").read_bytes() == other.read_bytes()
    (kept,), (told,) = set_apart(folder), news(folder)
    assert kept.name in told and news(folder) == []
    restore(folder, kept)
    assert vendor(folder) == "mine" and examine(folder).is_sound and news(folder) == []


@pytest.mark.parametrize("swap", SWAPS)
def test_a_swap_in_the_middle_of_an_edit_refuses_it(project, folder, swap):
    other = other_copy(folder, "theirs")
    with pytest.raises(Refusal, match="Not saved"), project.database.transaction():
        edit(project, "mine")
        SWAPS[swap](other, folder / "project.db")
    assert vendor(folder) == "theirs" and examine(folder).is_sound


@pytest.mark.parametrize("swap", SWAPS)
def test_a_copy_that_has_all_the_work_raises_no_alarm(folder, swap):
    work(folder, "mine")
    with Project.open(folder) as project:
        SWAPS[swap](other_copy(folder, "theirs, on top"), folder / "project.db")
        assert project.labels.get(2)
    assert news(folder) == [] and vendor(folder) == "theirs, on top"


def test_a_swap_while_closed_is_told_by_the_next_command_and_the_work_outlasts_thinning(folder):
    other = other_copy(folder, "theirs")
    work(folder, "mine")
    by_rename(other, folder / "project.db")
    assert "was replaced by a copy that lacks some of its work" in truthdesk("status", folder).stderr
    assert "replaced" not in truthdesk("status", folder).stderr
    for number in range(8):
        work(folder, str(number))
    (kept,) = set_apart(folder)
    assert kept.name in examine(folder).details()
    restore(folder, kept)
    assert vendor(folder) == "mine"


def test_the_other_copys_newer_backups_hide_nothing(folder):
    other = other_copy(folder)
    work(folder, "mine")
    shutil.copy(work(other.parent, "theirs").path, folder / "project.db.backups")
    by_rename(other, folder / "project.db")
    assert len(news(folder)) == 1
    restore(folder, set_apart(folder)[0])
    assert vendor(folder) == "mine"


def test_work_that_was_given_up_is_not_brought_up_again(folder):
    other = other_copy(folder)
    for value in ("first", "second"):
        work(folder, value)
    by_rename(other, folder / "project.db")
    assert len(news(folder)) == 1
    set_apart(folder)[0].path.unlink()
    assert news(folder) == []


def test_a_conflicted_copy_is_named_once_if_it_has_other_work(folder):
    shutil.copyfile(folder / "project.db", folder / "project-same.db")
    (folder / "project notes.db").write_text("no database")
    rival = shutil.copyfile(other_copy(folder, "theirs"), folder / "project (Bo's conflicted copy).db")
    work(folder, "mine")
    (told,) = news(folder)
    assert rival.name in told and news(folder) == [] and rival.exists()
    restore(folder, set_apart(folder)[0])
    assert vendor(folder) == "theirs"


@pytest.mark.skipif(os.name != "posix", reason="an open file can't be replaced here")
def test_the_labels_of_both_copies_are_joined_as_the_manual_says(folder, tmp_path):
    other = other_copy(folder, "theirs")
    with Project.open(folder) as project:
        project.labels.save(4, {"vendor": Label(value="mine").checked_by("me")}, "me")
        by_rename(other, folder / "project.db")
    present = api.restore(folder, set_apart(folder)[0].name)["kept"]
    api.export_set(folder, tmp_path / "mine", "native", everything=True)
    api.restore(folder, present)
    with pytest.warns(UserWarning, match="lacks some of its work"):
        api.import_set(folder, tmp_path / "mine", "native")
    with Project.open(folder) as project:
        assert [project.labels.get(key).fields["vendor"].value for key in (2, 4)] == ["theirs", "mine"]


def test_too_many_edits_at_once_leave_no_outdated_one_in_memory(project, monkeypatch):
    monkeypatch.setattr(recent_edits, "MOST_AT_ONCE", 1)
    recent = RecentEdits(project)
    edit(project, "first")
    assert recent.catch_up() and recent.edits
    edit(project, "second")
    edit(project, "third")
    assert not recent.catch_up() and not recent.edits
