import json

import pytest
from PIL import Image

from projects.formats.storing.importing import import_set
from projects.project import Project
from schema.errors import Refusal

ENTITIES = [
    ("header", "Seller", 10, 10),
    ("question", "Name:", 10, 30),
    ("answer", "Ines", 100, 30),
    ("header", "Buyer", 10, 50),
    ("question", "Name:", 10, 70),
    ("answer", "Omar", 100, 70),
    ("question", "Phone", 10, 90),
    ("answer", "555-0101", 100, 90),
    ("answer", "555-0102", 200, 90),
    ("answer", "☒ Urgent", 10, 110),
    ("question", "Copy ☐", 100, 110),
    ("question", "Fax:", 10, 130),
    ("answer", "stray", 200, 150),
    ("answer", "", 200, 170),
]
LINKS = [[0, 1], [1, 2], [3, 4], [4, 5], [6, 7], [6, 8], [11, 99]]


@pytest.fixture
def folder(tmp_path):
    form = [
        {"id": id, "label": label, "text": text, "box": [x, y, x + 60, y + 10]}
        | {"linking": [link for link in LINKS if id in link]}
        for id, (label, text, x, y) in enumerate(ENTITIES)
    ]
    for name in ("images", "annotations"):
        (tmp_path / "set" / name).mkdir(parents=True)
    Image.new("L", (400, 200), 255).save(tmp_path / "set/images/one.png")
    (tmp_path / "set/annotations/one.json").write_text(json.dumps({"form": form}))
    return tmp_path / "set"


def test_answers_become_tests_named_by_their_questions(folder, tmp_path):
    report = import_set(tmp_path / "project", folder, "funsd")
    with Project.open(tmp_path / "project") as project:
        truth = project.labels.get(1)
        assert [(each.name, truth.fields[each.name].value) for each in truth.field_defs(project.schema)] == [
            ("Seller · Name", "Ines"),
            ("Buyer · Name", "Omar"),
            ("Phone", "555-0101"),
            ("Phone (2)", "555-0102"),
            ("Urgent", "yes"),
            ("Copy", "no"),
            ("Unlinked answer", "stray"),
        ]
    assert truth.fields["Seller · Name"].places[0].box == (0.25, 0.15, 0.4, 0.2)
    assert not report.checked
    for said in ("1 answer linked to no", "1 answer with no text", "1 question with no answer", "1 link"):
        assert any(note.startswith(said) for note in report.notes)
    assert import_set(tmp_path / "project", folder, "funsd").unchanged == 7


@pytest.mark.parametrize("text", ["{", "[]", '{"form": [{"id": 1, "label": "answer", "box": [1, 2]}]}'])
def test_a_damaged_file_is_named(folder, tmp_path, text):
    (folder / "annotations/one.json").write_text(text)
    assert [path.name for path, _ in import_set(tmp_path / "project", folder, "funsd").failed] == ["one.json"]


def test_another_folder_is_refused(folder, tmp_path):
    with pytest.raises(Refusal, match="not a FUNSD set"):
        import_set(tmp_path / "project", folder / "images", "funsd")


def test_the_public_forms(shared_data, tmp_path):
    report = import_set(tmp_path / "project", shared_data / "funsd", "funsd")
    assert (report.added, report.labels, report.failed) == (8, 192, [])
