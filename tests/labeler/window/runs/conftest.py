import pytest

from projects.project import Project
from schema.labels import Label
from tests.labeler.window.person import make_project, receipt_lines, write_pdf


@pytest.fixture
def bar(person, tmp_path):
    """The Evaluate tab's run bar. r1 (one page) and r2 (two) have checked totals, and r3 has no label."""
    files = [
        write_pdf(tmp_path / f"r{number}.pdf", *[receipt_lines(number)] * pages)
        for number, pages in ((1, 1), (2, 2), (3, 1))
    ]
    with Project.open(make_project(tmp_path / "project", files)) as project:
        for number in (1, 2):
            project.labels.save(number, {"total": Label(value=f"{number}9.00").checked_by("Ada")}, "Ada")
    person.open(tmp_path / "project").window.show_tab("Evaluate")
    return person.window.evaluate.run_bar
