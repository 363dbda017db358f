import shutil

import pytest

from projects.project import Project
from tests.limits.samples import make_samples, without_workers


@pytest.fixture(scope="session")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    with pytest.MonkeyPatch.context() as patch:
        without_workers(patch.setattr)
        return folder, make_samples(folder)


@pytest.fixture
def sample(made, tmp_path, monkeypatch):
    """Gives a sample by its name, and a copy of its folder to change."""
    without_workers(monkeypatch.setattr)
    return lambda name: (made[1][name], shutil.copytree(made[0] / name, tmp_path / "given"))


@pytest.fixture
def project(made, tmp_path):
    with Project.open(shutil.copytree(made[0] / "project", tmp_path / "project")) as opened:
        yield opened
