import pytest

from projects.project import Project
from projects.store.database.files import FORMAT_VERSION
from tests.projects.released.keeping import unpacked


@pytest.fixture
def folder(tmp_path):
    """A closed project that uses every table."""
    return unpacked(FORMAT_VERSION, tmp_path / "project")


@pytest.fixture
def project(folder):
    with Project.open(folder) as project:
        yield project
