import pytest

from projects.system.paths import is_within
from projects.system.writing import scratch_folder
from projects.teams.packages.splitting import split
from schema.errors import Refusal
from tests.projects.teams.team import make


def test_within_goes_by_the_disk(tmp_path):
    (tmp_path / "Project").mkdir()
    assert is_within(tmp_path / "Project" / "new" / "file", tmp_path / "Project")
    assert not is_within(tmp_path / "Project-2", tmp_path / "Project")
    assert is_within(tmp_path / "project" / "file", tmp_path / "Project") == (tmp_path / "project").exists()


def test_a_draft_folder_is_as_open_as_any_and_goes_after_a_failure(tmp_path):
    (tmp_path / "plain").mkdir()
    with pytest.raises(Refusal), scratch_folder(tmp_path, ".draft-") as draft:
        assert draft.stat().st_mode == (tmp_path / "plain").stat().st_mode
        (draft / "file").touch()
        raise Refusal("stopped")
    assert not draft.exists()


def test_packages_go_into_a_folder_that_finder_has_looked_at(tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / ".DS_Store").touch()
    with make(tmp_path, documents=2) as project:
        split(project, out, ["Aux", "Jo: Jr."])
    assert sorted(path.name for path in out.iterdir()) == ["Jo_ Jr_", "_Aux"]
