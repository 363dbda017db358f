import pymupdf
import pytest

from labeler.window.labelling.dialogs.history_dialog import HistoryDialog
from schema.answers import Answer, Reading
from schema.labels import Slot
from schema.runs import Setup
from schema.schema_file import parse_schema
from tests.labeler.window.dialog_driver import click
from tests.labeler.window.person import CTRL, make_project, receipt_lines, write_pdf

WITH_ITEMS = parse_schema("""
field = [{ name = "total", kind = "money" }]
sum = [{ total = "total", parts = ["items.amount"] }]
[[table]]
name = "items"
column = [{ name = "what" }, { name = "amount", kind = "money" }]
""")
ITEMS = (("Bread", "4.50"), ("Butter", "3.20"), ("Honey", "7.00"))


def suggested(ada):
    ada.wait(lambda: not ada.label_editor.awaits_suggestions and ada.view.seen.glance_is_over)
    return ada.label_editor.labels.suggestion(ada.label_editor.slot)


@pytest.fixture
def ada(person, tmp_path):
    files = [write_pdf(tmp_path / f"r{n}.pdf", [*receipt_lines(n), f"Kept aside {n}1.25"]) for n in range(1, 6)]
    return person.open(make_project(tmp_path / "project", files, suggestions="learned"))


def till(person, tmp_path, suggestions):
    with pymupdf.open() as pdf:
        page = pdf.new_page(width=300, height=400)
        page.insert_text((90, 40), "Corner Bakery")
        for number, (what, amount) in enumerate([*ITEMS, ("Total", "14.70")]):
            page.insert_text((30, 100 + 22 * number), what)
            page.insert_text((260 - pymupdf.get_text_length(amount), 100 + 22 * number), amount)
        pdf.save(tmp_path / "till.pdf")
    return person.open(make_project(tmp_path / "project", [tmp_path / "till.pdf"], WITH_ITEMS, suggestions))


def rows(ada):
    return [tuple(cell.value for cell in row.cells.values()) for row in ada.saved("items").rows]


def test_a_suggestion_is_stored_only_when_accepted(ada):
    assert suggested(ada).label.value == "Corner Bakery"
    ada.press("Ctrl+Return")
    assert ada.saved("shop") is None
    ada.press("Return")
    label = ada.saved("shop")
    assert (label.origin, label.source, label.checks[0].by, label.place_checked) == ("accepted", "rules", "Ada", True)


def test_one_key_turns_to_the_runner_up(ada):
    ada.press("3")
    first = suggested(ada).label.value
    note = ada.view.card.note.text()
    ada.press("S")
    second = suggested(ada).label
    assert note.endswith(f"S tries “{second.value}”.")
    ada.press("Return")
    assert ada.saved("total").value == second.value != first


def test_checked_documents_teach_the_next(ada):
    for _ in range(3):
        ada.wait_for_words()
        suggested(ada)
        ada.press("Return", "Return")
        ada.drag_over("1.25", "1.25")
        ada.press("N", "Ctrl+Return")
    ada.press("3")
    assert (ada.label_editor.document.name, suggested(ada).label.value) == ("r4", "41.25")
    ada.press("4")
    assert suggested(ada).label.state == "absent"


def test_a_stored_run_can_be_the_source(ada):
    run = ada.project.runs.start("theirs", Setup(reader="imported"), [1])
    ada.project.runs.store(run.id, 1, Reading(fields={"total": Answer(value="4.5")}))
    ada.window.session.refresh()
    ada.pick_from(ada.tab.header.sources, "From the run theirs")
    ada.press("3")
    suggested(ada)
    ada.press("Return")
    label = ada.saved("total")
    assert (float(label.value), label.source, len(label.places)) == (4.5, "theirs", 1)


def test_the_list_can_go_by_what_teaches_most(ada):
    ada.choose(ada.tab.documents.order, "What teaches most first")
    ada.wait(lambda: ada.tab.documents.shown.text() == "5 documents")
    assert sorted(ada.tab.documents.rows.ids) == [1, 2, 3, 4, 5]
    assert ada.label_editor.document.id == ada.tab.documents.rows.ids[0]


def test_rows_are_picked_checked_and_closed_and_a_broken_sum_warns(person, tmp_path):
    ada = till(person, tmp_path, "off")
    ada.click("14.70")
    ada.press("Return", "2")
    for what, amount in ITEMS[1::-1]:
        ada.click(what)
        ada.click(amount)
        ada.press("Return")
    assert rows(ada) == list(ITEMS[:2])
    assert all(row.checked for row in ada.saved("items").rows) and not ada.saved("items").checked
    assert Slot("total") in ada.label_editor.warnings
    ada.press("Return")
    assert ada.saved("items").checked and ada.label_editor.document.progress.status == "checked"
    ada.press("Up", "Up")
    assert ada.label_editor.slot.column == "what"
    ada.press("X")
    assert rows(ada) == [ITEMS[0]] and not ada.saved("items").checked


def test_the_first_row_brings_proposals_for_the_rest(person, tmp_path):
    ada = till(person, tmp_path, "learned")
    suggested(ada)
    ada.press("Return", "2")
    ada.drag_over("Bread", "Bread")
    ada.drag_over("4.50", "4.50")
    suggested(ada)
    assert len(ada.label_editor.table.proposed) == 2 and rows(ada) == [ITEMS[0]]
    ada.press("Return", "Return", "Return", "Return")
    assert rows(ada) == list(ITEMS) and ada.saved("items").checked and not ada.label_editor.warnings


def test_no_rows_is_a_label(person, tmp_path):
    ada = till(person, tmp_path, "off")
    ada.press("2", "N")
    assert rows(ada) == [] and ada.saved("items").checked


def test_a_sum_waits_for_the_suggested_rows(person, tmp_path):
    ada = till(person, tmp_path, "learned")
    suggested(ada)
    ada.press("Return", "Return")
    assert (rows(ada), ada.label_editor.warnings) == ([ITEMS[0]], {})
    ada.press("Shift+N")
    assert Slot("total") in ada.label_editor.warnings


def test_a_deleted_suggested_row_stays_away_when_the_document_opens_again(person, tmp_path):
    ada = till(person, tmp_path, "learned")
    suggested(ada)
    ada.press("Tab", "X")
    document = ada.label_editor.document
    ada.view.clear()
    ada.tab.open(document.id)
    suggested(ada)
    assert [row.cells["what"].value for row in ada.label_editor.labels.tables["items"].proposed.values()] == [
        "Butter",
        "Honey",
    ]


def test_rows_are_picked_one_after_another_once_the_suggested_ones_are_dropped(person, tmp_path):
    ada = till(person, tmp_path, "learned")
    suggested(ada)
    click(ada.view.rows, "Drop suggested")
    for text in ("Bread", "3.20", "4.50", "Butter", "3.20"):  # a slip in the last column is mended in its cell
        ada.click(text, CTRL)
    ada.wait(lambda: not ada.label_editor.awaits_suggestions)
    assert (rows(ada), ada.label_editor.table.proposed) == (list(ITEMS[:2]), {})


def test_a_typed_cell_gets_the_printing_on_its_own_row(person, tmp_path):
    file = write_pdf(tmp_path / "a.pdf", ["Tea 2.00", "Bun 2.00", "Jam 2.00"])
    ada = person.open(make_project(tmp_path / "project", [file], WITH_ITEMS))
    ada.press("2")
    ada.click("Bun")
    ada.press("E")
    ada.type("2.00")
    ada.press("Return")
    what, amount = (cell.places[0].box for cell in ada.saved("items").rows[0].cells.values())
    assert what.top < amount.centre[1] < what.bottom


def test_accepting_a_row_leaves_the_others_as_they_were_read_and_correcting_one_teaches(person, tmp_path):
    ada = till(person, tmp_path, "learned")
    suggested(ada)
    ada.press("Return", "Return")
    assert (len(rows(ada)), ada.label_editor.awaits_suggestions) == (1, False)
    ada.press("E")
    ada.type("Best butter")
    ada.press("Return")
    assert (len(rows(ada)), ada.label_editor.awaits_suggestions) == (2, False)
    ada.label_editor.select(Slot("items", ada.saved("items").rows[0].id, "amount"))
    ada.press("N")
    assert ada.label_editor.awaits_suggestions


def test_rows_are_typed_one_after_another_and_no_two_cells_share_a_box(person, tmp_path):
    schema = parse_schema("""
    table = [{ name = "items", column = [{ name = "each", kind = "money" }, { name = "amount", kind = "money" }] }]
    """)
    file = write_pdf(tmp_path / "a.pdf", ["Tea  2.00  2.00", "Bun  2.00  2.00"])
    ada = person.open(make_project(tmp_path / "project", [file], schema))
    ada.press("1")
    for _ in range(4):
        ada.press("E")
        ada.type("2.00")
        ada.press("Return")
    boxes = [[cell.places[0].box for cell in row.cells.values()] for row in ada.saved("items").rows]
    assert len({box for row in boxes for box in row}) == 4
    assert [first.top == second.top for first, second in boxes] == [True, True]


def test_typing_goes_on_to_the_next_cell_of_a_full_row_and_the_history_shows_the_row(person, tmp_path):
    ada = till(person, tmp_path, "learned")
    suggested(ada)
    ada.press("Tab")
    for text in ("Rye bread", "4.55"):
        ada.press("E")
        ada.type(text)
        ada.press("Return")
    assert rows(ada) == [("Rye bread", "4.55")]
    ada.press("H")
    latest = ada.window.findChild(HistoryDialog).events.topLevelItem(0)
    assert [latest.text(column) for column in (4, 5)] == ["Rye bread · 4.50", "✓ Rye bread · 4.55"]
