import pytest
from PySide6.QtCore import Qt

from schema.labels import Slot
from schema.nesting.nested import nested
from schema.nesting.tree import tree_of
from tests.labeler.window.person import SHIFT, make_project, write_pdf
from tests.leases import LEASE, write_lease
from tests.schema.nesting.samples import MEET

SCHEMA = MEET.but(tables=tuple(table.but(needs_label=True) for table in MEET.tables))
LINES = ["Spring", "Ada Reed,", "Lund", "Juniors", "1 Marsh WR CR", "2 Ford", "Seniors", "3 Brook", "4 Stone"]


@pytest.fixture
def ada(person, tmp_path):
    return person.open(make_project(tmp_path / "project", [write_pdf(tmp_path / "meet.pdf", LINES)], SCHEMA))


def saved(ada, name):
    truth = ada.project.labels.get(ada.label_editor.document.id)
    return nested(tree_of(SCHEMA), truth, lambda _, label: label.value)[name]


def heats(ada):
    return [
        (e["age_group"], [(r["swimmer"]["name"], *r["records"]) for r in e["results"]]) for e in saved(ada, "heats")
    ]


def work(ada, steps):
    """Clicks each word of the page, and presses anything else."""
    for step in steps.split():
        if step in " ".join(LINES).split():
            ada.click(step)
        else:
            ada.press(step)


def label_heats(ada):
    ada.press("4")
    work(ada, "Juniors Return 1 Marsh WR CR Return 2 Ford Return O Seniors Return 3 Brook Return")


def test_fields_stand_under_their_group_and_columns_have_short_headings(ada):
    assert [(line.heading, line.name) for line in ada.view.fields.lines[:3]] == [
        ("Event", "Title"),
        ("", "Day"),
        ("", "Officials"),
    ]
    ada.press("4")
    model = ada.view.rows.grid.model()
    assert model.headings == ["Age group", "Rank", "Name", "Records"]
    assert "results.swimmer.name" in model.headerData(2, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)


def test_a_plain_list_takes_a_click_a_value_and_one_key(ada):
    work(ada, "Spring N Lund Ada")
    ada.click("Reed", SHIFT)
    ada.press("E")
    ada.type("Zed")
    ada.press("Return", "Return")
    assert saved(ada, "officials") == ["Lund", "Ada Reed", "Zed"]
    assert ada.saved("officials").checked
    assert ada.label_editor.slot == Slot("heats")
    ada.click("Lund")
    ada.press("X")
    assert saved(ada, "officials") == ["Ada Reed", "Zed"]
    assert not ada.saved("officials").checked


def test_a_document_is_not_finished_while_a_list_is_unlabelled(ada):
    work(ada, "Spring N N Ctrl+Return Return")
    assert (ada.label_editor.slot, ada.saved("heats")) == (Slot("heats"), None)
    progress = ada.project.documents.named("meet").progress
    assert (progress.checked, progress.total, progress.status) == (3, 4, "started")
    ada.press("N")
    assert ada.project.documents.named("meet").progress.status == "checked"
    assert (saved(ada, "officials"), saved(ada, "heats")) == ([], [])


def test_an_outline_takes_a_click_a_value_and_enter_a_row(ada):
    label_heats(ada)
    ada.press("Return")
    assert heats(ada) == [("Juniors", [("Marsh", "WR", "CR"), ("Ford",)]), ("Seniors", [("Brook",)])]
    assert ada.saved("heats").checked
    numbers = [ada.view.rows.grid.model().row_heading(row).split()[0] for row in range(6)]
    assert numbers == ["1", "1.1", "1.1.2", "1.2", "2", "2.1"]


def test_children_follow_their_parent_through_every_edit(ada):
    label_heats(ada)
    said = []
    ada.window.session.said.connect(said.append)
    work(ada, "Ford + 4 Stone Return Seniors Alt+Up")
    juniors = [("Marsh", "WR", "CR"), ("Ford",), ("Stone",)]
    assert heats(ada) == [("Seniors", [("Brook",)]), ("Juniors", juniors)]
    work(ada, "Juniors Del")
    assert heats(ada) == [("Seniors", [("Brook",)]), (None, juniors)]
    work(ada, "Ford Left Left Juniors")
    assert heats(ada)[1:] == [(None, juniors[:1]), ("Juniors", juniors[1:])]
    assert "2 rows went under another parent" in said[-1]
    work(ada, "Juniors Shift+X Seniors X")
    assert heats(ada) == [(None, juniors)]
    assert "with the 1 row beneath it" in said[-1]


def test_a_parent_with_no_value_is_started_by_its_first_child(ada):
    label_heats(ada)
    work(ada, "O N 4 Stone Return")
    assert heats(ada)[1:] == [("Seniors", [("Brook",)]), (None, [("Stone",)])]


def test_a_plain_list_in_running_text_is_proposed_and_stored_only_when_accepted(person, tmp_path):
    schema = LEASE.but(fields=())
    ada = person.open(make_project(tmp_path / "project", [write_lease(tmp_path, 0)], schema, "learned"))
    ada.wait(lambda: len(ada.label_editor.labels.tables["parties"].proposed) == 2)
    assert ada.saved("parties") is None
    for key in ("Return", "X", "Return"):
        ada.wait(lambda: not ada.label_editor.awaits_suggestions and ada.view.seen.glance_is_over)
        ada.press(key)
    assert [row.cells["value"].value for row in ada.saved("parties").rows] == ["Harbour Estates, Inc."]
    assert ada.saved("parties").checked
