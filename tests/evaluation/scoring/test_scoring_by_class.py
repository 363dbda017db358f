import pytest

from evaluation.comparing.comparer import compare_runs
from evaluation.comparing.gates.gated_score import gated_score
from evaluation.comparing.gates.thresholds import Thresholds
from evaluation.runs.running import run_reader
from evaluation.scoring import verdict_cache
from evaluation.scoring.cases import Selection
from evaluation.scoring.field_cases import select
from evaluation.scoring.loading import LiveScorer, RunScorer, score_run
from evaluation.scoring.matrix import by_class
from evaluation.scoring.outcomes import score_document
from labeler import api
from projects.answer_locales import ScoredDocument
from schema.answers import Answer, Reading
from schema.fields import FieldDef
from schema.labels import Label, Truth
from schema.members import JsonForm
from schema.runs import Setup
from tests.projects.travel import CHARGES, label, labelled_travel, store_run
from tests.schema.nesting.samples import TRAVEL

HOTEL = {"total": "90.00", "nights": "1", "charges": CHARGES}
TRAIN = {"total": "12.00", "seat": "A2"}


@pytest.fixture
def project(tmp_path):
    with labelled_travel(tmp_path) as project:
        yield project


def outcomes(scores):
    return [{name: each.outcome for name, each in score.verdicts.items()} for score in scores.documents.values()]


@pytest.mark.parametrize("scorer", [LiveScorer, RunScorer])
def test_what_is_outside_the_class_is_in_no_count(project, scorer):
    store_run(project, "run", HOTEL | {"seat": "Q1", "colour": "red"}, TRAIN | {"nights": "7", "charges": CHARGES * 2})
    scores = scorer(project, "run").scores
    assert outcomes(scores) == [
        {"total": "correct", "nights": "correct"},
        {"total": "correct", "seat": "correct"},
        {"class": "unlabelled", "total": "unlabelled"},
    ]
    assert scores.document_counts().complete == 2
    assert scores.warnings == ["Not scored, as the schema has no such field: answers for colour."]
    assert (scores.tables().cells()["true"], scores.tables().cells()["extra"], scores.tables().warnings) == (2, 0, [])
    assert api.score(project.folder, "run", metric="tables")["left_out"] == {
        "unchecked": 0,
        "unlabelled": 0,
        "unread": 0,
    }


def test_only_a_reader_that_names_the_class_is_scored_on_it(project):
    store_run(project, "silent", HOTEL, TRAIN)
    store_run(project, "naming", HOTEL | {"Class": "Hotel"}, TRAIN | {"class": "hotel"})
    label(project, 3, "hotel")
    silent, naming = score_run(project, "silent"), score_run(project, "naming")
    assert [each.get("class") for each in outcomes(naming)] == ["correct", "wrong", None]
    assert (silent.document_counts().complete, naming.document_counts().complete) == (2, 1)
    assert (silent.document_counts().unread, silent.counts().unread, silent.warnings) == (0, 0, [])
    assert gated_score(project, "silent", Thresholds({"min_complete": "100%"})).gate.passed
    standings = compare_runs(project, ["silent", "naming"]).standings
    assert [(each.counts.complete, each.counts.printed, each.rank) for each in standings] == [(2, 4, 1)] * 2


def test_scores_follow_a_change_of_class_and_come_from_the_cache_alike(project, monkeypatch):
    monkeypatch.setattr(verdict_cache, "WORTH_CACHING", 1)
    store_run(project, "run", HOTEL, TRAIN | {"class": "train"})
    scorer = LiveScorer(project, "run")
    assert outcomes(LiveScorer(project, "run").scores) == outcomes(scorer.scores)
    label(project, 1, "train")
    assert scorer.refresh()
    assert outcomes(scorer.scores)[0] == {"total": "correct", "seat": "missing"}
    assert outcomes(LiveScorer(project, "run").scores) == outcomes(scorer.scores)


def test_a_reader_is_asked_for_the_class_and_not_blamed_when_that_changes(project):
    run = run_reader(project, Setup(reader="text"), name="text")
    assert [set(each.fields) for each in project.runs.readings(run.id).values()] == [
        {"total", "nights"},
        {"total", "seat"},
    ]
    label(project, 1, "train")
    for scorer in (LiveScorer, RunScorer):
        assert scorer(project, "text").scores.unasked == {"seat": 1}


def test_a_reader_that_is_to_name_the_class_gets_every_field(project):
    run = run_reader(project, Setup(reader="text", name_class=True), name="text")
    assert set(project.runs.reading(run.id, 1).fields) == {"class", "total", "nights", "seat"}
    assert all("class" in each for each in outcomes(score_run(project, "text")))


def test_a_field_that_two_classes_define_is_answered_under_its_name_in_json():
    fare = FieldDef(name="nights (train)", classes=("train",), form=JsonForm(path=("nights",)))
    labels = {"class": Label(value="train"), "nights (train)": Label(value="sleeper")}
    truth = Truth(fields={name: each.checked_by("ann") for name, each in labels.items()})
    reading = Reading(fields={"nights": Answer(value="Sleeper")})
    score = score_document(TRAVEL.but(fields=(*TRAVEL.fields, fare)), ScoredDocument(1, "a", "photo"), truth, reading)
    assert score.verdicts["nights (train)"].outcome == "correct"


def test_the_matrix_slices_by_class_and_each_figure_leads_to_its_own_cases(project):
    store_run(project, "run", HOTEL | {"nights": "2"}, TRAIN | {"seat": "B7"})
    scores = score_run(project, "run")
    assert select(scores, Selection(verdicts=("wrong",))) == [(1, "nights"), (2, "seat")]
    hotel, train = by_class(scores.by_class(), scores.tables()).rows
    assert [cell[0].text for cell in hotel.cells] == ["1/2", "1/2", "0/1", "2/2"]
    assert select(scores, train.cells[0][1].selection) == [(2, "seat")]
    classes = scores.to_json()["classes"]
    assert [(each["slice"], each["totals"]["wrong"], each["cells"]["true"]) for each in classes] == [
        ("hotel", 1, 2),
        ("train", 1, 0),
    ]
    sliced = api.score(project.folder, "run", metric="slices", options={"by": "class"})
    assert [(each["slice"], each["field"]) for each in sliced["cells"]] == [
        ("hotel", "total"),
        ("train", "total"),
        ("hotel", "nights"),
        ("train", "seat"),
    ]
    alone = api.score(project.folder, "run", metric="slices", options={"class": "TRAIN"})
    assert [each["field"] for each in alone["cells"]] == ["total", "seat"]
    assert api.score(project.folder, "run", metric="tables", options={"class": "train"})["cells"]["true"] == 0
