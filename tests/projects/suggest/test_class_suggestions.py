import pytest

from evaluation.runs.running import run_reader
from evaluation.scoring.loading import score_run
from projects.pages.words import page_words
from projects.suggest.learning import service
from schema.runs import Setup
from tests.projects.travel import label, store_run, travel_project


@pytest.fixture
def project(tmp_path):
    with travel_project(tmp_path, "hotel", "train", "hotel", "train", "menu") as project:
        for document in project.documents:
            page_words(project.source(document), 1)
        yield project


def suggested(project, document_id, source=""):
    while service.catch_up(project.folder).waiting:
        pass
    return service.suggest(project.folder, document_id, source).fields


def first_class(project, document_id):
    return next(((each.label.value, each.doubtful) for each in suggested(project, document_id)["class"]), None)


def test_only_checked_classes_teach_and_a_stranger_gets_none(project):
    label(project, 1, "hotel")
    label(project, 2, "train", checked=False)
    assert first_class(project, 3) is None
    label(project, 2, "train")
    assert [first_class(project, key) for key in (3, 4, 5)] == [("hotel", False), ("train", False), None]
    assert project.labels.get(3).entries == {}


def test_a_mended_class_is_learnt_anew_and_an_untaught_one_leaves_doubt(project):
    label(project, 1, "hotel")
    label(project, 2, "train")
    assert first_class(project, 3) == ("hotel", False)
    label(project, 1, "train")
    assert first_class(project, 3) == ("train", True)


def test_other_suggestions_follow_the_class(project):
    store_run(project, "run", {"class": "TRAIN", "total": "1", "nights": "1", "seat": "A1"})
    assert set(suggested(project, 1)) == {"class", "total"}
    assert suggested(project, 1, "run:run")["class"][0].label.value == "train"
    label(project, 1, "hotel")
    assert set(suggested(project, 1)) == set(suggested(project, 1, "run:run")) == {"class", "total", "nights"}


def test_the_learned_reader_names_the_class_only_when_it_is_to(project):
    for key, name in enumerate(("hotel", "train") * 2, 1):
        label(project, key, name, total=f"{key}.00")
    plain = run_reader(project, Setup(reader="learned"), "plain")
    assert set(project.runs.reading(plain.id, 2).fields) == {"total", "seat"}
    run_reader(project, Setup(reader="learned", name_class=True), "naming")
    counts = score_run(project, "naming").counts("class")
    assert (counts.correct, counts.printed) == (4, 4)
