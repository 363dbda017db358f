import pytest

from tests.projects.store.sample import labelled_project


@pytest.fixture
def project(tmp_path):
    with labelled_project(tmp_path / "project") as project:
        yield project
