import pytest

from tests.labeler.window.person import make_project, receipt_lines, write_pdf


@pytest.fixture
def originals(tmp_path):
    return [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number)) for number in (1, 2)]


@pytest.fixture
def folder(tmp_path, originals):
    return make_project(tmp_path / "project", originals)
