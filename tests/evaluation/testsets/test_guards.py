"""No `--force` destroys a frozen set, or writes in one."""

import pytest

from evaluation.testsets import freezing, versions
from labeler import api
from projects.formats.registry import EXPORTS
from projects.system.progress import Cancelled
from schema.errors import Refusal
from schema.labels import Label
from tests.labeler.cli.test_commands import truthdesk
from tests.projects.safety.harm import contents


@pytest.fixture
def changed(project):
    project.labels.save(1, {"total": Label(value="18.00").checked_by("Bo")}, "Bo")
    return project


def test_freezing_over_another_version_names_and_keeps_it(changed, folder):
    out = folder / "latest"
    freezing.freeze(changed, out, "v2")
    before = contents(out)
    changed.labels.save(1, {"total": Label(value="17.00").checked_by("Bo")}, "Bo")
    with pytest.raises(Refusal, match=r"holds .*v2"):
        freezing.freeze(changed, out, "v3")
    said = truthdesk("freeze", changed.folder, out, "--name", "v3", "--force").output
    aside = folder / "latest-v2"
    assert f"which is now in {aside}" in said and contents(aside) == before
    assert versions.named(changed, "v2").folder(changed) == aside
    assert versions.named(changed, "v3").folder(changed) == out


def test_freezing_the_same_version_again_leaves_one_folder(changed, folder):
    for _ in range(2):
        freezing.freeze(changed, folder / "v2", "v2", force=True)
    assert [path.name for path in folder.glob("v2*")] == ["v2"]


def test_a_freeze_that_is_stopped_puts_the_other_version_back(changed, folder, monkeypatch):
    def stopped(*_, **__):
        raise Cancelled

    monkeypatch.setattr(freezing, "write_export", stopped)
    before = contents(folder / "v1")
    with pytest.raises(Cancelled):
        freezing.freeze(changed, folder / "v1", "v2", force=True)
    assert contents(folder / "v1") == before and not (folder / "v1-v1").exists()


@pytest.mark.parametrize("place", ["", "documents", "manifest.json", "new/deeper.csv"])
def test_nothing_is_written_in_or_over_a_set(folder, place):
    project, out, before = folder / "project", folder / "v1" / place, contents(folder / "v1")
    writers = [lambda name=name: api.export_set(project, out, name, force=True) for name in EXPORTS]
    writers += [
        lambda: api.report(project, out, format="html", force=True),
        lambda: api.split(project, out, 1, everything=True),
        lambda: api.init(out, "receipt"),
    ]
    for write in writers:
        with pytest.raises(Refusal, match="test set"):
            write()
    assert contents(folder / "v1") == before
