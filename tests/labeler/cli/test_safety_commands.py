import json

import pytest

from labeler import api
from projects import overview
from projects.safety.log import log_path
from projects.store.database.files import FORMAT_VERSION
from tests.labeler.cli.test_commands import truthdesk
from tests.projects.released.keeping import unpacked
from tests.projects.safety.harm import output, python, scribble, sql


@pytest.fixture
def folder(tmp_path):
    return unpacked(FORMAT_VERSION, tmp_path / "project")


def test_only_a_command_that_writes_backs_up(folder):
    for line in ("status", "doctor", "runs", "backups"):
        truthdesk(line, folder)
    assert api.backups(folder) == []
    truthdesk("setup", "delete", folder, "cheap")
    (backup,) = json.loads(truthdesk("backups", folder, "--json").stdout)
    assert backup["reason"] == "routine" and "3 documents, 12 labels" in truthdesk("backups", folder).stdout


def test_the_api_backs_up_too(folder, tmp_path):
    (tmp_path / "answers.jsonl").write_text('{"document": "invoice", "fields": {"total": "9"}}')
    first = api.back_up(folder)
    api.import_run(folder, tmp_path / "answers.jsonl", "mine")
    assert [each["runs"] for each in api.backups(folder)] == [3, 2]
    assert api.restore(folder, first)["restored"] == first and len(api.runs(folder)) == 2


def test_a_backup_that_fails_is_only_a_warning(folder):
    (folder / "project.db.backups").write_text("in the way")
    assert "No backup was made" in truthdesk("setup", "delete", folder, "cheap").stderr


def test_from_damage_to_a_sound_project(folder):
    labels = api.labels(folder)
    truthdesk("backups", folder, "--now")
    scribble(folder / "project.db", "labels")
    assert "truthdesk restore" in truthdesk("score", folder, "model", status=1).stderr
    assert "Fix: Restore a backup" in truthdesk("doctor", folder, status=1).stdout
    truthdesk("restore", folder, status=2)
    assert "-damaged" in truthdesk("restore", folder, "latest").stdout
    assert json.loads(truthdesk("doctor", folder, "--json").stdout)["sound"] and api.labels(folder) == labels


def test_repairing(folder):
    sql(folder, "DELETE FROM search")
    assert "--repair" in truthdesk("doctor", folder, status=1).stdout
    assert "Repaired 1 problem. The project is sound." in truthdesk("doctor", folder, "--repair").stdout
    assert "not a Truthdesk project" in truthdesk("doctor", folder / "documents", status=1).stderr


def test_an_unexpected_error_is_one_message_and_a_log_entry(folder, monkeypatch):
    monkeypatch.setattr(overview, "status_lines", lambda _: 1 / 0)
    result = truthdesk("status", folder, status=1)
    assert "ZeroDivisionError" in result.stderr and str(log_path()) in result.stderr
    assert "Traceback" not in result.stderr and "in truthdesk status" in log_path().read_text("utf-8")


def test_a_command_imports_only_its_own_module():
    code = "import sys; from labeler.cli import main; main.commands['open']; print(*sys.modules)"
    loaded = {name for name in output(python(code)).split() if name.startswith("labeler.cli.")}
    assert loaded == {"labeler.cli.opening", "labeler.cli.terminal"}
