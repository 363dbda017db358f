"""The Evaluate tab on gold that came as JSON, with many fields and a long table."""

import json

import pytest

from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import matrix_text
from labeler import api
from projects.project import Project
from tests.labeler.window.person import write_pdf

TEXT = {"type": "string"}
ITEMS = {"type": "array", "items": {"type": "object", "properties": {"what": TEXT, "code": TEXT}}}
SCHEMAS = {"bill": {"shop": TEXT, "items": ITEMS}, "form": {f"line_{number}": TEXT for number in range(70)}}
NAMES = [f"Article {number}{number}7" for number in range(10, 50)]


def bill(*wrong):
    return {"shop": "Mill", "items": [{"what": name, "code": "x" if name in wrong else "unprinted"} for name in NAMES]}


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "project"
    for name, members in SCHEMAS.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"type": "object", "properties": members}))
    api.init(folder, [tmp_path / f"{name}.json" for name in SCHEMAS])
    api.add(folder, write_pdf(tmp_path / "a.pdf", ["Mill", *NAMES], size=(600, 900)))
    api.import_set(folder, {"a": bill()})
    api.import_run(folder, {"a": bill(NAMES[0], NAMES[-1])}, "run")
    with Project.open(folder) as project:
        project.database.set_setting("suggestions", "off")
    return folder


def evaluated(person, folder):
    person.open(folder).window.show_tab("Evaluate")
    person.wait(lambda: person.window.evaluate.scores)
    return person.window.evaluate


def test_unchecked_gold_says_how_it_comes_to_count(person, folder):
    with Project.open(folder) as project:
        assert "(--checked-by)" in matrix_text(score_run(project, "run"))
    hint = evaluated(person, folder).views.matrix_pane.nothing
    assert hint.isVisible() and "Checked by" in hint.text.text()


def test_a_failing_cell_comes_into_view(person, folder):
    api.import_set(folder, {"a": bill()}, checked_by="Ada")
    panel = evaluated(person, folder)
    grid = panel.views.show_tab("Tables").grid
    person.wait(lambda: panel.item)
    person.press("J")
    assert grid.viewport().rect().contains(grid.visualRect(grid.cells.index(len(NAMES) - 1, 1)).center())
    canvas = panel.document_view.canvas
    person.wait(lambda: person.label_editor.words)
    assert canvas.viewport().rect().contains(person.point(*person.word("49497").box.centre))
    assert not canvas.viewport().rect().contains(person.point(*person.word("Mill").box.centre))
