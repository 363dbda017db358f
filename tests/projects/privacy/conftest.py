import shutil

import pytest

from projects.project import Project
from tests.projects.privacy import planted


@pytest.fixture(scope="package")
def planted_folder(tmp_path_factory):
    return planted.project(tmp_path_factory.mktemp("planted"))


@pytest.fixture
def project(planted_folder, tmp_path):
    with Project.open(shutil.copytree(planted_folder, tmp_path / "project")) as project:
        yield project
