import pytest

from labeler.demo import making
from labeler.demo.generator import make_receipt
from labeler.demo.making import add_receipts, finish_demo, make_demo
from projects.adding import add_files
from projects.project import Project
from projects.system.progress import Cancelled, Monitor
from schema.errors import Refusal
from schema.labels import Label
from schema.schema_file import load_schema


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A demo of four receipts, the last of them left to label."""
    monkeypatch.setattr(making, "PLANS", making.PLANS[:4])
    with make_demo(tmp_path / "demo") as project:
        yield project


def test_another_project_is_refused(tmp_path):
    Project.create(tmp_path, load_schema("receipt")).close()
    with pytest.raises(Refusal, match="not the demo"):
        make_demo(tmp_path)


def test_a_cancelled_demo_is_finished_later_and_then_left_alone(project):
    assert project.documents.counts() == (0, 0)
    monitor = Monitor(lambda done, total, doing: monitor.cancel() if done else None)
    with pytest.raises(Cancelled):
        finish_demo(project, monitor)
    assert project.documents.counts() == (1, 1)
    first = next(iter(project.documents))
    generated = project.labels.get(first.id).fields["total"]
    assert (first.type, generated.origin, generated.checks[0].by) == ("digital_pdf", "generated", "generator")
    project.labels.save(first.id, {"total": Label(value="1.00"), "tax": None}, "annotator")
    edited = project.labels.get(first.id)

    with make_demo(project.folder) as reopened:
        finish_demo(reopened)
    assert project.labels.get(first.id) == edited
    assert [each.progress.status for each in project.documents] == ["started", "checked", "checked", "unlabelled"]
    assert [(run.name, run.finished, run.errors) for run in project.runs] == [("text", 4, 0), ("ocr", 4, 0)]

    project.documents.remove(first.id)
    revision = project.database.revision
    finish_demo(project)
    assert project.database.revision == revision


def test_a_label_made_before_the_generated_ones_arrive_is_kept(project, tmp_path):
    (document,) = add_files(project, [make_receipt(0, tmp_path).file]).added
    project.labels.save(document.id, {"total": Label(value="1.00")}, "annotator")
    add_receipts(project)
    fields = project.labels.get(document.id).fields
    assert fields["total"] == Label(value="1.00")
    assert fields["vendor"].checked
