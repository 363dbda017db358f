import shutil

import pytest

from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal
from schema.schema_file import built_in_schema
from tests.evaluation.metrics.docile.sample import LABELS, docile_set, field
from tests.projects.formats.answers.sample import saved


def test_the_schema_has_all_field_types():
    schema = built_in_schema("docile")
    assert (len(schema.fields), len(schema.tables[0].columns)) == (36, 19)


def test_a_zip_keeps_repeats_their_texts_and_every_digit(tmp_path):
    again = field("document_id", [1 / 3, 0.7, 0.5, 0.8], "No.\nABCD")
    cells = [field("line_item_quantity", [0.1, 0.9, 0.2, 0.95], text, line_item_id=4) for text in ("4", "6M")]
    docile_set(tmp_path / "outer" / "docile", labels=[*LABELS, again], cells=cells)
    packed = shutil.make_archive(tmp_path / "set", "zip", tmp_path / "outer")
    assert import_set(tmp_path / "p", packed, "docile").labels == 37
    assert import_set(tmp_path / "p", packed, "docile").unchanged == 37
    with Project.open(tmp_path / "p") as project:
        truth = project.labels.get(1)
        assert project.documents.named("doc-a").tags == ("val",)
    number, (row,) = truth.fields["document_id"], truth.tables["line_items"].rows
    assert [(place.printing, place.text) for place in number.places] == [(0, None), (1, "No.\nABCD")]
    assert (number.value, number.places[1].box.left, number.checked) == ("ABCD", 1 / 3, False)
    assert [place.text for place in row.cells["line_item_quantity"].places] == [None, "6M"]
    assert truth.fields["iban"].state == "absent"


@pytest.mark.parametrize(
    ("due", "issued", "two_ways"),
    [("1/22/2002", "2002-01-02", False), ("22/1/2002", "2002-02-01", False), ("3/4/2002", "1/2/2002", True)],
)
def test_day_and_month_follow_the_documents_other_dates_and_are_not_guessed(tmp_path, due, issued, two_ways):
    dates = [field("date_issue", [0, 0, 0.2, 0.1], "1/2/2002"), field("date_due", [0, 0.2, 0.2, 0.3], due)]
    import_set(tmp_path / "p", docile_set(tmp_path / "set", labels=dates), "docile")
    with Project.open(tmp_path / "p") as project:
        label = project.labels.get(1).fields["date_issue"]
    assert (label.value, label.two_ways) == (issued, two_ways)


def test_one_split_is_taken_and_withheld_labels_are_not_absent(tmp_path):
    root = saved(docile_set(tmp_path / "set", names=("a", "b"), labels=[]), {"test.json": ["b"]})
    report = import_set(tmp_path / "p", root / "test.json", "docile", checked_by="ann")
    assert (report.added, report.labels) == (1, 0)


def test_a_bad_document_is_reported_and_no_name_reaches_outside(tmp_path):
    root = docile_set(tmp_path / "set", names=("good", "broken", "linked"))
    (root / "pdfs" / "linked.pdf").rename(tmp_path / "outside.pdf")
    (root / "pdfs" / "linked.pdf").symlink_to(tmp_path / "outside.pdf")
    saved(root, {"annotations/broken.json": "{", "more.json": ["../../outside", "lost"]})
    report = import_set(tmp_path / "p", root, "docile")
    assert (report.added, len(report.failed)) == (1, 4)
    for cause in ("no folder in it", "has no pdfs/lost.pdf", "not a DocILE annotation", "outside its folder"):
        assert cause in report.details()


def test_another_folder_is_refused_before_a_project_is_made(tmp_path):
    with pytest.raises(Refusal, match="pdfs and annotations"):
        import_set(tmp_path / "p", saved(tmp_path / "set", {"val.json": ["a"]}), "docile")
    assert not (tmp_path / "p").exists()
