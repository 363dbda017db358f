"""Two windows, or a window and other work, on one project."""

import threading

import pytest

from projects.project import Project
from projects.store.database import connections
from schema.labels import Label
from schema.values.renames import Renames
from tests.labeler.window.person import Person
from tests.labeler.window.trouble.looking import enter, listed, message


@pytest.fixture
def ada(person, folder):
    """Her window hasn't yet noticed what others do, as in the second before it looks."""
    person.open(folder).window.session._poll.stop()
    return person


def test_the_second_of_two_edits_to_one_label_is_refused_and_can_be_made_again(ada, folder, qtbot):
    other = Person(qtbot).open(folder)
    enter(other, 3, "5.00")
    ada.return_to_window()
    enter(ada, 3, "7.00")
    assert "Not saved: total has just been changed in another window" in message(ada)
    assert "5.00" in listed(ada, 3) and ada.saved("total").value == "5.00"
    ada.press("Esc")
    enter(ada, 3, "7.00")
    other.wait(lambda: "7.00" in listed(other, 3))

    other.return_to_window()
    other.press("Ctrl+Z")
    assert "Not saved" in message(other)
    assert other.saved("total").value == "7.00"
    other.window.close()


def test_confirming_a_value_that_was_changed_elsewhere_does_not_pass_for_done(ada):
    enter(ada, 3, "5.00")
    with Project.open(ada.project.folder) as other:
        other.labels.save(1, {"total": Label(value="6.00")}, "Bo")
    enter(ada, 3, "5.00")
    assert "Not saved" in message(ada)
    assert "6.00" in listed(ada, 3)


def test_a_field_renamed_under_the_window(ada):
    with Project.open(ada.project.folder) as other:
        fields = tuple(each.but(name="sum") if each.name == "total" else each for each in other.schema.fields)
        other.schemas.change(other.schema.but(fields=fields), "Bo", Renames({"total": "sum"}))
    enter(ada, 3, "7.00")
    assert "Not saved: the schema has no field named total" in message(ada)
    assert "Sum" in listed(ada, 3)
    assert not any("7.00" in listed(ada, number) for number in (1, 2, 3, 4))
    ada.press("Esc")
    assert ada.project.labels.get(1).entries == {}
    enter(ada, 3, "7.00")
    assert ada.saved("sum").value == "7.00"


def test_enter_while_another_holds_the_write_lock_keeps_the_text_for_another_try(person, folder, monkeypatch):
    monkeypatch.setattr(connections, "BUSY_SECONDS", 0.2)
    ada = person.open(folder)
    with Project.open(folder) as other, other.database.transaction():
        enter(ada, 3, "7.00")
        said = message(ada)
        assert "Not saved" in said and "database is locked" not in said
        assert "7.00" not in listed(ada, 3) and ada.label_editor.slot.name == "total"
        assert ada.view.card.value.text() == "7.00"
    ada.press("Shift+Return")
    assert ada.saved("total").value == "7.00"


def test_edits_get_their_turn_beside_a_long_import(ada, folder):
    """Counted in the import's transactions, which follow each other with no pause."""
    stop, batches, waited = threading.Event(), [], []

    def importing():
        with Project.open(folder) as other:
            while not stop.is_set():
                with other.database.transaction():
                    for _ in range(25):
                        other.labels.save(2, {"shop": Label(value=str(len(batches)))}, "import")
                    stop.wait(0.02)
                batches.append(None)

    (thread := threading.Thread(target=importing)).start()
    try:
        ada.wait(lambda: batches)
        for number in range(5):
            ada.press("3", "E")
            ada.type(f"{number}.00")
            before = len(batches)
            ada.press("Shift+Return")
            waited.append(len(batches) - before)
            assert ada.saved("total").value == f"{number}.00"
    finally:
        stop.set()
        thread.join()
    assert sorted(waited)[2] <= 10, waited


def test_a_type_and_tags_that_were_refused_do_not_look_saved(person, folder, monkeypatch):
    monkeypatch.setattr(connections, "BUSY_SECONDS", 0.2)
    ada = person.open(folder)
    header, before = ada.tab.header, "Digital PDF"
    with Project.open(folder) as other, other.database.transaction():
        ada.press("Ctrl+T")
        ada.type("urgent")
        ada.press("Return")
        assert "Not saved" in message(ada) and header.tags.text() == ""
        ada.choose(header.type, "Photo")
        assert "Not saved" in message(ada) and header.type.currentText() == before
