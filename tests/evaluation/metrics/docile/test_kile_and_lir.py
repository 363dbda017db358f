import json

import pytest

from evaluation.metrics.docile.counts import tie_key
from evaluation.metrics.registry import measure
from projects.formats.answers.importing import import_run
from projects.formats.answers_json import answers_line
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal
from tests.evaluation.metrics.docile.sample import LABELS, PREDICTIONS, docile_project, field
from tests.projects.formats.answers.sample import saved


def scored(project, answers, format="docile", **options):
    file = saved(project.folder.parent, {"answers.json": answers}) / "answers.json"
    import_run(project, file, "run", format=format, replace=True)
    return measure(project, "run", "docile", options)


def kile(scores, *names):
    return tuple(scores.to_json()["kile"][name] for name in names)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with docile_project(tmp_path_factory.mktemp("docile")) as project:
        yield project


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (0.75, 2 / 3, 2, 1, 1)),
        ({"text": "true"}, (1 / 3, 1 / 3, 1, 2, 2)),
        ({"matching": "IoU"}, (0.5, 1 / 3, 1, 2, 2)),
    ],
)
def test_the_worked_example(project, options, expected):
    scores = scored(project, {"doc-a": PREDICTIONS}, **options)
    assert kile(scores, "AP", "f1", "TP", "FP", "FN") == pytest.approx(expected)


def test_each_count_has_as_many_findings_and_they_say_why(project):
    counts = scored(project, {"doc-a": PREDICTIONS}).counts["kile"]
    assert [len(counts.cases(name)) for name in ("TP", "FP", "FN", "precision", "recall")] == [2, 1, 1, 3, 3]
    assert "leaves out 1 of the label's 4 characters" in counts.cases("FP")[0].why
    assert "for AP alone" in counts.cases("FN")[0].why


def test_equal_scores_are_ranked_by_the_hash_of_document_and_position(tmp_path):
    keys = [tie_key(name, position) for name in ("doc-a", "doc-b") for position in (0, 1)]
    assert keys == [0xB3EB955B57F0AEE9, 0xA0A6463D4A738DB9, 0x1BFF61B93C20251B, 0x561E2BC9477A4EC7]
    right, wrong = [LABELS[0] | {"score": 0.5}], [PREDICTIONS[0] | {"score": 0.5}]
    with docile_project(tmp_path, names=("doc-a", "doc-b"), labels=LABELS[:1]) as project:
        assert kile(scored(project, {"doc-a": right, "doc-b": wrong}), "AP") == (0.25,)
        assert kile(scored(project, {"doc-a": wrong, "doc-b": right}), "AP") == (0.5,)
        omitted = scored(project, {"doc-a": right})
    assert kile(omitted, "recall") == (0.5,)
    assert "failed on 1 document" in omitted.text()


def test_nothing_is_lost_through_a_native_export_and_printed_answers(project, tmp_path):
    before = scored(project, {"doc-a": [*PREDICTIONS, PREDICTIONS[1]]}).to_json()
    reading = project.runs.reading(project.runs.get("run").id, 1)
    assert (reading.fields["document_id"].value, reading.fields["amount_paid"].value) == ("ABC", None)
    export_set(project, tmp_path / "native", "native")
    import_set(tmp_path / "copy", tmp_path / "native", "native")
    with Project.open(tmp_path / "copy") as copy:
        assert copy.set_words.get(1) == project.set_words.get(1)
        assert copy.labels.get(1) == project.labels.get(1)
        assert scored(copy, answers_line("doc-a", reading), "jsonl").to_json() == before


def test_any_run_is_scored_on_our_own_words_and_an_answer_without_a_box_is_false(tmp_path):
    boxed = {"value": "ABCD", "box": [0.35, 0.1, 0.55, 0.2]}
    with docile_project(tmp_path, ocr=False) as project:
        scores = scored(project, {"document": "doc-a", "fields": {"document_id": boxed, "amount_due": "12"}}, "jsonl")
    assert kile(scores, "TP", "FP", "FN") == (1, 1, 2)
    assert "Truthdesk's own words" in scores.text()
    assert "1 answer without a box" in scores.text()


def test_unchecked_labels_are_left_out_with_their_predictions(tmp_path):
    with docile_project(tmp_path, checked_by=None) as project:
        scores = scored(project, {"doc-a": PREDICTIONS})
        assert "37 unchecked" in scores.text()
        assert "--checked-by" in scores.text()
        fields = project.labels.get(1).fields
        due, number = fields["amount_due"].checked_by("ann"), fields["document_id"].checked_by("ann", place=False)
        project.labels.save(1, {"amount_due": due, "document_id": number}, "ann")
        scores = measure(project, "run", "docile")
    assert kile(scores, "TP", "FP", "FN") == (1, 0, 0)
    assert scores.left_out == {"unchecked": 35, "place_unchecked": 1}


def test_a_cell_in_the_wrong_line_item_is_false(tmp_path):
    cells = [field("line_item_code", each["bbox"], each["text"], line_item_id=n // 2) for n, each in enumerate(LABELS)]
    with docile_project(tmp_path, labels=[], cells=cells) as project:
        counts = scored(project, {"doc-a": [each | {"line_item_id": 7} for each in cells]}).counts["lir"]
    assert (counts.figures["TP"], counts.figures["FP"], counts.figures["FN"]) == (2, 1, 1)
    assert "another line item" in counts.cases("FP")[0].why


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ({"doc-a": [PREDICTIONS[0], LABELS[0]]}, "some don't"),
        ({"doc-a": [field("iban", [10, 10, 90, 20])]}, "0..1"),
        ({"doc-a": [field("iban", [0.5, 0, 0.1, 1])]}, "left, top"),
        ({"doc-a": [{"page": 0, "bbox": [0, 0, 1, 1]}]}, "fieldtype"),
        ({"doc-a": LABELS[:1] * 1001}, "limit"),
        ({"doc-a": []}, "no predictions"),
        ({"other": LABELS}, "no document"),
        (json.dumps({"doc-a": LABELS})[:-9], "not a DocILE predictions file"),
    ],
)
def test_bad_predictions_are_refused(project, answers, cause):
    with pytest.raises(Refusal, match=cause):
        scored(project, answers)


def test_the_format_is_named_when_it_was_forgotten(project):
    with pytest.raises(Refusal, match="--format docile"):
        scored(project, {"doc-a": PREDICTIONS}, format=None)
