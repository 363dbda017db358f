import json

import pytest
from click.testing import CliRunner

from evaluation.metrics.registry import measure
from labeler.cli import main
from projects.formats.answers.importing import import_run
from projects.formats.exporting import export_set
from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal
from tests.evaluation.metrics.docile.sample import LABELS, docile_project, field
from tests.projects.formats.answers.sample import imported, project_of, saved

WORDS = {
    "document": "a",
    "words": ["Lark", "Field", "Ltd", "Road"],
    # The page is 100 by 200 and the text 10 high. The gaps are 4 and 12 across, and 4 down.
    "boxes": [[0.1, 0.1, 0.3, 0.15], [0.34, 0.1, 0.5, 0.15], [0.62, 0.1, 0.7, 0.15], [0.1, 0.17, 0.3, 0.22]],
}


def round_trip(project, file):
    export_set(project, file, "tagged")
    import_run(project, file, "tags", format="tagged")
    return json.loads(file.read_text()), measure(project, "tags", "docile").to_json()


def test_tags_are_in_reading_order_and_come_back_as_the_labels(tmp_path):
    cells = [
        field("line_item_code", [left, top, left + 0.1, top + 0.04], f"C{item}", line_item_id=item)
        for item, top in ((2, 0.8), (1, 0.7))
        for left in (0.1, 0.21)
    ]
    with docile_project(tmp_path, labels=LABELS[::-1], cells=cells) as project:
        record, scores = round_trip(project, tmp_path / "tags.jsonl")
    assert record["words"] == ["ABCD", "12", "34", "C1", "C1", "C2", "C2"]
    assert record["tags"][:4] == [["B-document_id"], ["B-amount_due"], ["B-amount_paid"], ["B-line_item_code"]]
    assert record["item_tags"] == ["O", "O", "O", "B-LI", "I-LI", "B-LI", "I-LI"]
    assert (scores["kile"]["f1"], scores["lir"]["f1"]) == (1, 1)


def test_a_real_invoice_comes_back(shared_data, tmp_path):
    import_set(tmp_path / "p", shared_data / "docile", "docile", checked_by="Rossum")
    with Project.open(tmp_path / "p") as project:
        record, scores = round_trip(project, tmp_path / "tags.jsonl")
    assert any(len(tags) > 1 for tags in record["tags"])
    # The label of the payment terms stops short of its last word's full stop, which no tag can say.
    assert [type for type, own in scores["kile"]["by_type"].items() if own["f1"] < 1] == ["payment_terms"]
    assert scores["lir"]["f1"] == 1


def test_unchecked_documents_never_get_tags(tmp_path):
    with docile_project(tmp_path, checked_by=None) as project:
        with pytest.raises(Refusal, match="--all"):
            export_set(project, tmp_path / "tags.jsonl", "tagged")
        export_set(project, tmp_path / "tags.jsonl", "tagged", everything=True)
    assert set(json.loads((tmp_path / "tags.jsonl").read_text())) == {"document", "words", "pages", "boxes", "turns"}


@pytest.mark.parametrize(
    ("tags", "margin", "texts"),
    [
        (["vendor_name"] * 4, None, ["Lark Field\nRoad", "Ltd"]),
        (["vendor_name"] * 4, 0, ["Lark", "Field", "Ltd", "Road"]),
        (["Vendor Name"] * 4, 0.7, ["Lark Field Ltd\nRoad"]),
        (["B-vendor_name", "b-vendor_name", "I-vendor_name", "O"], None, ["Lark", "Field Ltd"]),
    ],
)
def test_neighbours_merge_by_the_margin(tmp_path, tags, margin, texts):
    file = saved(tmp_path, {"tags.jsonl": WORDS | {"tags": tags}}) / "tags.jsonl"
    with project_of(tmp_path / "p", "docile") as project:
        readings, _ = imported(project, file, "tagged", margin=margin)
    assert [each.text for each in readings["a"].fields["vendor_name"].mentions] == texts


def test_without_item_tags_each_line_is_an_item(tmp_path):
    file = saved(tmp_path, {"tags.jsonl": WORDS | {"tags": ["B-line_item_code"] * 4}}) / "tags.jsonl"
    with project_of(tmp_path / "p", "docile") as project:
        readings, _ = imported(project, file, "tagged")
    assert [len(row["line_item_code"].mentions) for row in readings["a"].tables["line_items"]] == [3, 1]


@pytest.mark.parametrize(
    ("more", "margin", "said"),
    [
        ({"tags": ["iban"] * 4}, "0.7", "Stored the run"),
        ({"tags": ["iban"] * 4}, "-1", "share of the text's height"),
        ({"tags": ["O"]}, "0.7", "4 words and 1 tags"),
        ({}, "0.7", "holds no tags"),
    ],
)
def test_the_command(tmp_path, monkeypatch, more, margin, said):
    monkeypatch.chdir(saved(tmp_path, {"tags.jsonl": WORDS | more}))
    project_of(tmp_path / "p", "docile").close()
    result = CliRunner().invoke(main, f"import-run p tags.jsonl --name t --format tagged --margin={margin}".split())
    assert said in result.output
