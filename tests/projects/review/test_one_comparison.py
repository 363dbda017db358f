"""Review, merging, the audit, repeats and causes say what scoring says."""

import pytest

from evaluation.metrics.causes import mending as case_mending
from evaluation.metrics.causes.diagnosis import diagnose, failure_of
from evaluation.metrics.causes.groups import marks
from evaluation.runs.repeats import changes
from evaluation.scoring.loading import score_run
from projects.pages.words import page_words
from projects.project import Project
from projects.review.audit import mending
from projects.review.audit.ranking import audit_project
from projects.review.likeness import differing_cells, likeness
from projects.teams.versions.labels import LabelVersion, VersionComparer
from schema.answers import Answer, Reading
from schema.errors import Refusal
from schema.labels import Label, Row, TableLabel
from schema.runs import FIRST, Setup
from schema.schema_file import parse_schema
from tests.labeler.window.person import make_project, write_pdf

SCHEMA = parse_schema("""
field = [
  { name = "date", kind = "date" }, { name = "total", kind = "money" }, { name = "weight", kind = "number" },
  { name = "dose" }, { name = "order", kind = "code", required = true },
]
table = [{ name = "items", column = [{ name = "name" }, { name = "weight", kind = "number" }] }]
""")
AMERICAN = ["Corner Store", "1 Market St, San Francisco, CA 94105", "Date: 05/12/2019", "Return by 06/25/2019"]
DIFFERENT = [
    ("weight", Label(value="5", printed="5 kg"), Label(value="5", printed="5 g")),
    ("dose", Label(value="2.5 mg"), Label(value="25 mg")),
    ("total", Label(value="100.00", printed="100 USD"), Label(value="100.00", printed="100 EUR")),
    ("weight", Label(value="1.459", two_ways=True), Label(value="1.459")),
]


@pytest.mark.parametrize(("name", "one", "other"), DIFFERENT)
def test_different_values_are_disagreements_and_conflicts(name, one, other):
    assert not likeness(SCHEMA, name, one, other).value and not VersionComparer(SCHEMA, name).agree(one, other)
    assert likeness(SCHEMA, name, one, one).value and VersionComparer(SCHEMA, name).agree(one, one)


def test_an_amount_with_no_currency_does_not_join_two_currencies():
    labels = [Label(value="100.00", printed=printed) for printed in (None, "100 USD", "100 EUR")]
    versions = [LabelVersion(uid=str(at), who="Ada", at=str(at), entry=label) for at, label in enumerate(labels)]
    assert len(VersionComparer(SCHEMA, "total").sides(versions)) == 2


def rice(*weights):
    cells = ({"name": Label(value="Rice"), "weight": Label(value=each.split()[0], printed=each)} for each in weights)
    return TableLabel(rows=tuple(Row(id=str(at), cells=each) for at, each in enumerate(cells)))


def test_rows_are_paired_with_their_units():
    assert likeness(SCHEMA, "items", rice("5 kg", "5 g"), rice("5 g", "5 kg")).value
    assert likeness(SCHEMA, "items", rice("5", "5 kg"), rice("5 kg", "5 g")).value
    assert not likeness(SCHEMA, "items", rice("5 kg", "7 kg"), rice("7 kg", "5 g")).value
    assert differing_cells(SCHEMA, "items", rice("5 kg", "7 kg"), rice("7 kg", "5 g")) == {("0", "weight")}


@pytest.fixture
def opened(tmp_path):
    """Makes a project of documents, each given as its lines, its labels, and a run's answers in each repeat."""

    def make(*documents, schema=SCHEMA):
        files = [write_pdf(tmp_path / f"d{at}.pdf", each[0], fontsize=9) for at, each in enumerate(documents)]
        projects.append(project := Project.open(make_project(tmp_path / "project", files, schema)))
        keys = range(1, len(documents) + 1)
        run = project.runs.start("model", Setup(reader="command"), keys, repeats=len(documents[0]) - 2)
        for key, (_, labels, *repeats) in zip(keys, documents, strict=True):
            project.labels.save(key, {name: label.checked_by("Ada") for name, label in labels.items()}, "Ada")
            page_words(project.source(project.documents.get(key)), 1)
            for repeat, answers in enumerate(repeats, 1):
                reading = Reading(fields={name: Answer(value=value) for name, value in answers.items()})
                project.runs.store(run.id, key, reading, FIRST._replace(repeat=repeat))
        return project

    projects = []
    yield make
    for project in projects:
        project.close()


def audited(project):
    return {each.slot.name: each for each in audit_project(project, everything=True).ranked}


def test_the_audit_reads_page_and_answers_in_the_documents_locale(opened):
    labels = {"date": Label(value="2019-05-12"), "order": Label.absent(), "dose": Label.absent()}
    project = opened((AMERICAN, labels, {"date": "05/12/2019", "dose": "N/A"}), schema=SCHEMA.but(date_order="DMY"))
    assert all(each.score <= 0 and not each.reasons for each in audited(project).values())


def test_the_audit_proposes_another_currency_and_stores_it(opened):
    labels = {"total": Label(value="100.00", printed="100.00 USD")}
    suspect = audited(opened((["Total: 100.00 EUR"], labels, {"total": "100.00 EUR"})))["total"]
    assert suspect.proposed.value == "100.00 EUR"
    assert mending.mended(SCHEMA, suspect, suspect.proposed.value).printed == "100.00 EUR"


def test_a_label_that_reads_two_ways_is_listed_and_never_mended_to_one(opened):
    labels = {"date": Label(value="05/12/2019", two_ways=True)}
    project = opened((["Date: 05/12/2019"], labels, {"date": "05/12/2019"}))
    (suspect,) = audit_project(project).suspects()
    assert suspect.proposed is None and "2019-12-05" in suspect.reasons[0]
    with pytest.raises(Refusal, match="two ways"):
        mending.mended(SCHEMA, suspect, "05/12/2019")
    project.documents.set_locale([1], "en-US")
    assert audited(project)["date"].proposed.value == "2019-05-12"


def failed(project, name, key=1):
    scores = score_run(project, "model")
    failure = failure_of(scores.schema, scores.documents[key], name)
    return failure, diagnose(failure, [page_words(project.source(project.documents.get(key)), 1)]), scores


def test_an_answer_that_reads_two_ways_is_neither_proposed_nor_taken(opened):
    project = opened((["Date: 05/12/2019"], {"date": Label(value="2020-01-20")}, {"date": "05/12/2019"}))
    assert audited(project)["date"].proposed is None
    with pytest.raises(Refusal, match="2019-05-12"):
        case_mending.taken_label(*failed(project, "date")[:2], "model", "Ada")


def test_an_answer_is_taken_as_its_document_reads_it_and_with_its_unit(opened):
    labels = {
        "date": Label(value="2020-01-20"),
        "weight": Label(value="5", printed="5 kg"),
        "dose": Label(value="2.5 mg"),
    }
    answers = {"date": "05/12/2019", "weight": "5 g", "dose": "25 mg"}
    project = opened((AMERICAN, labels, answers), schema=SCHEMA.but(date_order="DMY"))
    assert case_mending.taken_label(*failed(project, "date")[:2], "model", "Ada").value == "2019-05-12"
    failure, diagnosis, scores = failed(project, "weight")
    assert diagnosis.cause == "unit"
    assert case_mending.taken_label(failure, diagnosis, "model", "Ada").printed == "5 g"
    assert [each.text for each in marks(SCHEMA, scores.documents[1], "dose").true if each.changed] == ["."]


def test_no_answer_is_missed_and_another_true_value_is_no_alias(opened):
    first = (["Dose: low"], {"dose": Label(value="low"), "order": Label(value="A1")}, {"dose": "high", "order": "N/A"})
    project = opened(first, (["Dose: high"], {"dose": Label(value="high")}, {"dose": "high"}))
    assert not failed(project, "order")[0].given.text
    failure, _, scores = failed(project, "dose")
    with pytest.raises(Refusal, match="true dose of d1"):
        case_mending.alias(failure, scores, 1)


def test_repeats_differ_as_scoring_sees_them(opened):
    first = {"date": "05/12/2019", "weight": "5 kg", "dose": "N/A"}
    project = opened((AMERICAN, {}, first, {"date": "2019-05-12", "weight": "5 g"}))
    assert [each.field for each in changes(project, next(iter(project.runs)))] == ["weight"]
