"""Tests added to one document count like any field."""

import json

import pytest

from evaluation.runs.running import run_reader
from evaluation.scoring.cases import Selection
from evaluation.scoring.field_cases import case, select
from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import by_type
from evaluation.scoring.outcomes import EXTRA_FIELDS
from projects.adding import add_files
from projects.editing.extra_fields import changes_for
from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal
from schema.fields import FieldDef, Schema, TableDef
from schema.labels import Label
from schema.runs import Setup
from schema.values.renames import Renames
from tests.projects.structure.closing import at, write_form

SCHEMA = Schema(fields=(FieldDef(name="lender"),))
FEE = "Appraisal fee · Borrower-Paid · At Closing"


def add(project, name, text, kind="text", document=1, **more):
    truth = project.labels.get(document)
    changes = changes_for(project.schema, truth, "Ada", name=name, kind=kind, text=text, **more)
    project.labels.save(document, changes, "Ada")


@pytest.fixture
def project(tmp_path):
    with Project.create(tmp_path / "project", SCHEMA) as made:
        add_files(made, [write_form(tmp_path / "a.pdf"), write_form(tmp_path / "b.pdf", ruled=False)])
        made.labels.save(1, {"lender": Label.absent().checked_by("Ada")}, "Ada")
        add(made, "Borrower", "Ines Okafor")
        add(made, FEE, "$405", "money", places=(at(240, 316, 280, 328),), cell=at(225, 314, 305, 330))
        add(made, "Co-borrower", None)
        yield made


def test_they_share_one_row_and_each_case_is_named(project, tmp_path):
    line = {"document": "a", "fields": {"borrower": "Ines Okafor", FEE: "450.00"}}
    (tmp_path / "answers.jsonl").write_text(json.dumps(line))
    assert not import_run(project, tmp_path / "answers.jsonl", "run").unknown_fields
    scores = score_run(project, "run")
    assert [row.title for row in by_type(scores).rows][:2] == ["lender", EXTRA_FIELDS]
    cases = [case(scores, key) for key in select(scores, Selection(field=EXTRA_FIELDS))]
    standings = [(FEE, "wrong"), ("Borrower", "correct"), ("Co-borrower", "correct_absent")]
    assert [(each.field, each.outcome) for each in cases] == standings
    result = scores.to_json()
    assert sum(cell["printed"] for cell in result["cells"]) == result["totals"]["printed"] == 2
    assert result["per_document"]["a"]["tests"] == ["Borrower", FEE, "Co-borrower"]
    assert result["per_document"]["a"]["complete"] is False
    assert ["1 extra field" in warning for warning in scores.warnings] == [True]


def test_a_reader_is_asked_for_each_documents_own(project):
    run = run_reader(project, Setup(reader="text"), "text", all_documents=True)
    assert project.runs.reading(run.id, 1).fields["Borrower"].value == "Ines Okafor"
    assert list(project.runs.reading(run.id, 2).fields) == ["lender"]


def test_progress_counts_them(project):
    project.labels.save(1, {FEE: project.labels.get(1).fields[FEE].but(checks=())}, "Ada")
    assert project.database.execute("SELECT checked, total FROM documents WHERE id = 1").fetchone() == (3, 4)


def test_native_keeps_them_and_csv_says_that_it_does_not(project, tmp_path):
    add(project, "Second borrower", None, existing="Co-borrower")
    export_set(project, tmp_path / "set", "native", everything=True)
    import_set(tmp_path / "copy", tmp_path / "set", "native")
    with Project.open(tmp_path / "copy") as copy:
        assert copy.labels.get(1) == project.labels.get(1)
        assert "Co-borrower" in [event.name for event in copy.labels.history(1)]
    assert any("3 extra fields" in note for note in export_set(project, tmp_path / "truth.csv", "csv").notes)


@pytest.mark.parametrize("name", ["Lender", "BORROWER", " ", "x" * 301])
def test_a_name_is_unique_and_no_schemas(project, name):
    with pytest.raises(Refusal):
        add(project, name, "1")


def test_a_new_field_adopts_them_in_any_case(project):
    add(project, "BORROWER", "Someone", document=2)
    project.schemas.change(SCHEMA.but(fields=(*SCHEMA.fields, FieldDef(name="borrower"))), "Ada")
    labels = [project.labels.get(each).fields["borrower"] for each in (1, 2)]
    assert [(label.value, label.checked) for label in labels] == [("Ines Okafor", True), ("Someone", True)]
    assert [field.name for field in project.labels.get(1).field_defs(project.schema)][1:3] == ["borrower", FEE]


def test_a_change_that_would_lose_one_is_refused(project):
    before = project.labels.get(1)
    with pytest.raises(Refusal, match="two labels"):
        project.schemas.change(Schema(fields=(FieldDef(name="Borrower"),)), "Ada", Renames({"lender": "Borrower"}))
    with pytest.raises(Refusal, match="another name"):
        project.schemas.change(SCHEMA.but(tables=(TableDef(name="Borrower", columns=SCHEMA.fields),)), "Ada")
    assert (project.schema, project.labels.get(1)) == (SCHEMA, before)
