import shutil

import pytest

from evaluation.testsets.freezing import freeze
from projects.project import Project
from tests.evaluation.reports.sample import HOSTILE, make_sample


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frozen")
    with make_sample(folder) as project:
        freeze(project, folder / "v1", "v1", split="train=2%,test=98%", description=HOSTILE, licence=HOSTILE)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    """Holds a copy of the project, and of its version v1."""
    return shutil.copytree(original, tmp_path / "copy")


@pytest.fixture
def project(folder):
    with Project.open(folder / "project") as opened:
        yield opened
