"""`restore latest` takes back a step that changed labels in bulk."""

import pytest

from labeler import api
from projects.project import Project
from projects.store.database import backups
from projects.teams.merging import merge
from tests.labeler.cli.test_commands import truthdesk
from tests.projects.safety.harm import edit, scribble, vendor
from tests.projects.teams import team


@pytest.fixture
def mistake(folder, tmp_path):
    """The arguments of an import that overwrites an edit which no backup has yet."""
    api.export_set(folder, tmp_path / "old", "native", everything=True)
    backups.back_up(folder)
    with Project.open(folder) as project:
        edit(project, "mended")
    return "import", folder, tmp_path / "old", "--format", "native", "--force"


@pytest.mark.parametrize("times", [1, 2])
def test_restore_latest_takes_back_a_forced_import(folder, mistake, times):
    said = [truthdesk(*mistake).stderr for _ in range(times)]
    assert vendor(folder) == "Kiosque" and "-before-import" in said[0]
    truthdesk("restore", folder, "latest")
    assert vendor(folder) == "mended"


def test_restore_latest_keeps_the_work_done_since(folder, mistake):
    truthdesk(*mistake)
    with Project.open(folder) as project:
        edit(project, "a day's work")
    backups.back_up_on_leaving(folder)
    truthdesk("restore", folder, "latest")
    assert vendor(folder) == "a day's work"


def test_a_damaged_project_gets_the_import_back_too(folder, mistake):
    truthdesk(*mistake)
    backups.back_up_on_leaving(folder)
    scribble(folder / "project.db", "labels")
    truthdesk("restore", folder, "latest")
    assert vendor(folder) == "Kiosque"


def test_nothing_is_overwritten_without_a_backup(folder, mistake):
    (folder / "project.db.backups").rename(folder / "aside")
    (folder / "project.db.backups").write_text("in the way")
    with pytest.raises(api.Refusal, match=r"project\.db\.backups"):
        api.import_set(folder, mistake[2], "native", force=True)
    assert vendor(folder) == "mended"


def test_restore_latest_takes_back_a_merge(tmp_path):
    with team.make(tmp_path) as project:
        with team.hand_out(project, "ann")[0] as package:
            team.put(package, "ann", total="9.00")
        assert merge(project, [package.folder], dry_run=True).notes == []
    assert "-before-merge" in truthdesk("merge", project.folder, package.folder).output
    truthdesk("restore", project.folder, "latest")
    with Project.open(project.folder) as restored:
        assert team.label(restored) is None
