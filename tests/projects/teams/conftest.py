import pytest

from tests.projects.teams.team import make


@pytest.fixture
def project(tmp_path):
    with make(tmp_path, 2) as made:
        yield made
