import pytest

from tests.evaluation.reports.sample import make_sample


@pytest.fixture
def project(tmp_path):
    with make_sample(tmp_path) as made:
        yield made
