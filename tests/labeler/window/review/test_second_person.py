import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from labeler.window.editor.seen import GLANCE_MS
from labeler.window.kit.dialog import Question
from labeler.window.labelling.dialogs.history_dialog import HistoryDialog
from labeler.window.review.rows_table import RowsTable
from projects.adding import add_files
from projects.project import Project
from projects.review import blind
from schema.geometry import Box
from schema.labels import Label, Place, Row, TableLabel
from schema.normalise import normalise
from schema.page.locate import locate
from tests.labeler.window.dialog_driver import answering, click
from tests.labeler.window.person import LEFT, Person, make_project, receipt_lines, write_pdf
from tests.projects.store.sample import SCHEMA
from tests.projects.teams.team import bring, hand_out, items, mend, put, said, written


class Reviewer(Person):
    @property
    def review(self):
        return self.window.workspace.tab("Review").view

    @property
    def view(self):
        return self.tab.view if self.tab.isVisible() else self.review.view

    def go_to(self, title):
        self.press("Ctrl+3")
        tab = self.window.workspace.tab("Review")
        index = [tab.bar.tabText(at).split(" (")[0] for at in range(tab.bar.count())].index(title)
        QTest.mouseClick(tab.bar, LEFT, pos=tab.bar.tabRect(index).center())
        return self.review

    def answer(self, text, ask):
        def reply():
            dialog = QApplication.activeModalWidget()
            assert isinstance(dialog, Question)
            dialog.line.setText(text)
            dialog.accept()

        QTimer.singleShot(0, reply)
        ask()
        self.return_to_window()

    def judge(self, key):
        self.wait(lambda: self.review.canvas.painted)
        self.press(key)


@pytest.fixture
def bo(qtbot, tmp_path):
    """Bo, in a project of two receipts that Ada has checked, with both totals wrong."""
    files = [write_pdf(tmp_path / f"r{number}.pdf", receipt_lines(number)) for number in (1, 2)]
    with Project.open(make_project(tmp_path / "project", files, suggestions="learned")) as project:
        for key in (1, 2):
            labels = {"shop": Label(value="Corner Bakery"), "date": Label.absent(), "total": Label(value="4.50")}
            labels["order"] = Label.absent()
            project.labels.save(key, {name: each.checked_by("Ada") for name, each in labels.items()}, "Ada")
    bo = Reviewer(qtbot)
    bo.window.preferences.name = "Bo"
    yield bo.open(tmp_path / "project")
    bo.window.close()


def test_confirming_rejecting_upholding_and_restoring(bo):
    queue = bo.go_to("Second check")
    with answering("Require two checks"):
        QTest.mouseClick(queue.required, LEFT)
    bo.return_to_window()
    assert bo.window.workspace.progress.text() == "0 of 2 checked"
    bo.judge("Return")
    assert [check.by for check in bo.saved("shop", "r1").checks] == ["Ada", "Bo"]
    bo.press("Ctrl+Z")
    assert queue.current.name == "shop" and len(queue.lines.items) == 8
    bo.press("Return", "Down")
    bo.answer("That is the <b>bread", lambda: bo.press("X"))
    assert not bo.saved("total", "r1").checked and len(queue.lines.items) == 6

    bo.answer("Ada", bo.window.ask_name)
    assert not queue.lines.items
    assert "confirmed 1 of 7 checked labels, and rejected 1 (1 still" in bo.go_to("Agreement").second.counts.text()
    settling = bo.go_to("Disagreements")
    bar = bo.window.workspace.tab("Review").bar
    bo.wait(lambda: bar.tabText(bar.currentIndex()) == "Disagreements (1)")
    assert "2:" not in settling.key_hints
    bo.press("O")
    assert bo.view.card.note.text().startswith("⚠ Rejected by Bo: “That is the <b>bread”")
    bo.wait_for_words()
    bo.press("1", "Ctrl+Return")
    assert bo.label_editor.slot.name == "total" and not bo.saved("total", "r1").checked
    bo.press("Ctrl+3")
    bo.judge("1")
    assert bo.saved("total", "r1").checked and not settling.lines.items

    bo.press("Ctrl+1", "Del", "H")
    history = bo.window.findChild(HistoryDialog)
    assert bo.saved("total", "r1") is None
    rect = history.events.visualItemRect(history.events.topLevelItem(1))
    QTest.mouseClick(history.events.viewport(), LEFT, pos=rect.center())
    QTest.mouseClick(history.restore, LEFT)
    assert bo.saved("total", "r1") == Label(value="4.50")
    assert bo.project.labels.history(1)[-1].action == "restore"


def confirmed(person, key):
    entries = person.project.labels.get(key).entries
    return {name for name, entry in entries.items() if any(check.by == "Bo" for check in entry.checks)}


def look_and_press(person, key):
    person.wait(lambda: person.review.canvas.painted)
    person.qtbot.wait(GLANCE_MS + 50)
    person.press(key)


def test_one_key_confirms_a_document_and_one_undo_takes_that_back(bo):
    queue = bo.go_to("Second check")
    assert queue.lines.index(2, 2).data() == "4.50"
    bo.press("Down", "Down")
    look_and_press(bo, "Ctrl+Return")
    assert (len(confirmed(bo, 1)), confirmed(bo, 2)) == (4, set())
    assert (queue.current.document_id, queue.current.name) == (2, "shop")
    bo.press("Ctrl+Z")
    assert not confirmed(bo, 1)


def test_a_second_press_too_soon_confirms_nothing(bo, monkeypatch):
    monkeypatch.setattr("labeler.window.editor.seen.GLANCE_MS", 10**7)
    bo.go_to("Second check")
    bo.judge("Ctrl+Return")
    assert not confirmed(bo, 1)


def test_a_box_out_of_view_and_a_value_cut_short_are_shown_before_they_are_confirmed(bo):
    top, foot = (Place(page=1, box=Box(0.4, y, 0.6, y + 0.01)) for y in (0.05, 0.95))
    labels = {"shop": Label(value="Corner Bakery", places=(top,)), "total": Label(value="4.50", places=(foot,))}
    labels["order"] = Label(value="A1" * 40, places=(top,))
    bo.project.labels.save(1, {name: each.checked_by("Ada") for name, each in labels.items()}, "Ada")
    queue = bo.go_to("Second check")
    bo.press("Ctrl+=", "Ctrl+=", "Ctrl+=", "Ctrl+=")
    queue.canvas.reveal(top.box)
    queue._sight.forget()
    queue.list.viewport().update()
    for expected in ({"shop"}, {"shop", "total", "date"}, {"shop", "total", "date", "order"}):
        look_and_press(bo, "Ctrl+Return")
        assert confirmed(bo, 1) == expected


def test_print_too_small_to_read_is_enlarged_before_it_is_confirmed(bo):
    small = Place(page=1, box=Box(0.4, 0.3, 0.6, 0.305))
    queue = bo.go_to("Second check")
    look_and_press(bo, "Down")
    bo.project.labels.save(1, {"total": Label(value="4.50", places=(small,)).checked_by("Ada")}, "Ada")
    look_and_press(bo, "Up")
    look_and_press(bo, "Ctrl+Return")
    assert not confirmed(bo, 1) and queue.canvas.rect_for(small.box).height() >= 8
    look_and_press(bo, "Ctrl+Return")
    assert "total" in confirmed(bo, 1)


@pytest.mark.parametrize("key", ["Return", "Ctrl+Return"])
def test_a_long_table_is_confirmed_only_once_every_row_was_in_view(qtbot, tmp_path, key):
    rows = tuple(Row(cells={"what": Label(value=f"Tea {at}"), "price": Label(value="1.00")}) for at in range(30))
    with Project.create(tmp_path / "p", SCHEMA) as project:
        add_files(project, [write_pdf(tmp_path / "a.pdf", receipt_lines(1))])
        project.labels.save(1, {"items": TableLabel(rows=rows).checked_by("Ada")}, "Ada")
    bo = Reviewer(qtbot)
    bo.window.preferences.name = "Bo"
    bo.open(tmp_path / "p")
    table, shown = bo.go_to("Second check").pane.rows, set()
    for _ in range(10):
        qtbot.wait(50)
        shown.update(table.whole_rows())
        look_and_press(bo, key)
        assert bool(confirmed(bo, 1)) == (len(shown) == len(rows))
        if confirmed(bo, 1):
            break
    assert confirmed(bo, 1) and len(table.whole_rows()) < len(rows)
    bo.window.close()


def test_labelling_blind_then_settling(bo):
    view = bo.go_to("Blind")
    view.size_box.setValue(1)
    QTest.mouseClick(view.draw, LEFT)
    bo.wait_for_words()
    name, mark = bo.label_editor.document.name, bo.project.labels.last_event
    assert not (bo.label_editor.labels.truth.entries or bo.label_editor.labels.suggestions.fields)
    assert bo.window.menus.menus["Label"].menuAction().isVisible()
    bo.drag_over("Corner", "Bakery")
    bo.press("N", "S", "H")
    bo.click("Total")
    bo.press("Ctrl+Z")
    assert list(bo.label_editor.labels.truth.entries) == ["shop", "date"] and bo.label_editor.slot.name == "total"
    bo.press("Ctrl+Y")
    assert {item.document_id for item in bo.go_to("Second check").lines.items} == {3 - view.label_editor.document.id}
    assert not bo.window.session.undoer.can_undo
    bo.go_to("Blind")
    bo.press("4", "N")
    assert bo.project.labels.last_event == mark
    bo.press("Ctrl+Return")
    assert view.hint.title.text() == "The sample is done"
    assert [check.by for check in bo.saved("shop", name).checks] == ["Ada", "Bo"]

    assert "0 wrong and 1 unsettled of 4" in bo.go_to("Agreement").errors.text()
    settling = bo.go_to("Disagreements")
    assert (settling.own.value.text(), settling.other.value.text()) == ("4.50", f"{name[1]}9.00")
    bo.judge("2")
    assert bo.saved("total", name).value == f"{name[1]}9.00"
    assert "1 wrong and 0 unsettled of 4" in bo.go_to("Agreement").errors.text()


def disagree(bo, own, other):
    """Ada's label of r1's shop against Cy's blind one."""
    project = bo.project
    project.labels.save(1, {"shop": own.checked_by("Ada")}, "Ada")
    blind.choose(project, "Cy", blind.SamplePlan(size=2))
    labels = project.labels.get(1).fields | {"shop": other}
    blind.BlindDrafts(project, "Cy").save(
        1, {name: each.but(checks=()).checked_by("Cy") for name, each in labels.items()}, "Cy"
    )
    blind.hand_in(project, 1, "Cy")
    return bo.go_to("Disagreements")


def places(bo, text):
    bo.wait_for_words()
    schema, field = bo.project.schema, bo.project.schema.field("shop")
    return locate(schema, field, [bo.label_editor.words], normalise(schema, field, text))[0].places


@pytest.mark.parametrize(("taken", "boxed"), [("Bakery", "Bakery"), ("Corner Bakary", "Corner Bakery"), ("Mill", None)])
def test_taking_a_label_without_a_box_keeps_a_box_that_fits(bo, taken, boxed):
    expected = places(bo, boxed) if boxed else ()
    disagree(bo, Label(value="Corner Bakery", places=places(bo, "Corner Bakery")), Label(value=taken))
    bo.judge("3")
    assert bo.saved("shop", "r1").value == "Corner Bakery"
    bo.judge("2")
    label = bo.saved("shop", "r1")
    assert (label.value, label.places, label.checked, label.place_checked) == (taken, expected, True, False)


def test_both_places_are_kept_as_two_printings(bo):
    own = Label(value="Corner Bakery", places=places(bo, "Corner Bakery"))
    other = own.but(places=places(bo, "Total"))
    view = disagree(bo, own, other)
    bo.judge("3")
    label = bo.saved("shop", "r1")
    assert [(each.printing, each.box) for each in label.places] == [(0, own.places[0].box), (1, other.places[0].box)]
    assert {check.by for check in label.checks} == {"Ada", "Cy", "Bo"} and not view.lines.items
    bo.press("Ctrl+Z")
    assert bo.saved("shop", "r1").places == own.places and len(view.lines.items) == 1


def test_a_long_queue_is_listed_a_part_at_a_time_until_all_is_checked(bo, monkeypatch):
    monkeypatch.setattr("labeler.window.review.second_check._MOST_LISTED", 4)
    queue = bo.go_to("Second check")
    assert len(queue.lines.items) == 4
    for _ in range(8):
        bo.judge("Return")
    assert not queue.lines.items
    assert all(len(label.checks) == 2 for key in (1, 2) for label in bo.project.labels.get(key).fields.values())


@pytest.mark.parametrize(("key", "price"), [("1", "5.00"), ("2", "6.00")])
def test_a_merges_conflict_over_a_cell_shows_and_settles_only_that_cell(qtbot, tmp_path, key, price):
    with Project.create(tmp_path / "p", SCHEMA) as project:
        add_files(project, [write_pdf(tmp_path / "a.pdf", receipt_lines(1))])
        put(project, "lead", items=written("Tea 1.00, Cake 3.00, Soup 4.00", [2, 3, 4]))
        ann, bob = hand_out(project, "ann", "bob")
        mend(ann, "ann", 0, what="Tee")
        mend(ann, "ann", 1, price="5.00")
        mend(bob, "bob", 1, price="6.00")
        bring(project, ann, bob)
        mend(project, "lead", 2, what="Stew")
    judge = Reviewer(qtbot)
    judge.open(tmp_path / "p")
    view = judge.go_to("Disagreements")
    assert "values differ in row 2, Price" in view.heading.text()
    for pane, cell in ((view.own, "≠ 5.00"), (view.other, "≠ 6.00")):
        texts = [pane.rows.item(row, column).text() for row in range(3) for column in range(2)]
        assert texts == ["Tee", "1.00", "Cake", cell, "Stew", "4.00"]
    qtbot.wait(1500)
    judge.judge(key)
    assert said(judge.project) == f"Tee 1.00, Cake {price}, Stew 4.00"
    assert items(judge.project).checked and not view.lines.items


def test_in_a_big_project_the_views_fill_aside_and_follow_each_key(bo, monkeypatch):
    for module in ("session.session", "review.disagreements", "review.agreement"):
        monkeypatch.setattr(f"labeler.window.{module}.AT_ONCE", 0)
    view = disagree(bo, Label(value="Corner Bakery"), Label(value="Mill"))
    bo.wait(lambda: view.count.text() == "1 disagreement to settle.")
    bo.judge("2")
    assert bo.saved("shop", "r1").value == "Mill" and not view.lines.items
    view = bo.go_to("Agreement")
    bo.wait(lambda: "1 wrong and 0 unsettled of 4" in view.errors.text())
    view = bo.go_to("Second check")
    bo.wait(lambda: view.count.text() == "7 labels for you to check.")
    view = bo.go_to("Blind")
    bo.wait(lambda: view.progress.text() == "1 document that you may label blind.")


def test_the_first_person_is_led_to_a_second_and_from_there_to_what_is_next(bo):
    bo.answer("Ada", bo.window.ask_name)
    view = bo.go_to("Second check")
    assert "You are Ada" in view.empty.text.text()
    bo.answer("Bo", lambda: click(view, "Change who is reviewing…"))
    bo.wait(lambda: view.canvas.painted)
    viewport, at = view.list.viewport(), view.list.visualRect(view.list.currentIndex()).center()
    QApplication.sendEvent(viewport, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, viewport.mapToGlobal(at)))
    menu = view.findChild(QMenu)
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.findChild(QAction, "menu_confirm")).center())
    bo.return_to_window()
    for _ in range(7):
        bo.wait(lambda: view.canvas.painted)
        click(view, "Confirm label")
    assert view.empty.title.text() == "The second check is done"
    bo.press("Return")
    click(view, "See the agreement")
    assert "confirmed 8 of 8 checked labels, and rejected none" in bo.review.second.counts.text()


def test_a_long_value_is_whole_where_it_is_confirmed(bo):
    value = "Unit 14, The Old Granary Business Park, " * 12 + "W" * 150
    bo.project.labels.save(1, {"shop": Label(value=value).checked_by("Ada")}, "Ada")
    shown = bo.go_to("Second check").pane.value
    assert shown.text().replace("\u200b", "") == value
    bo.wait(lambda: shown.visibleRegion().boundingRect().height() >= shown.heightForWidth(shown.width()))
    assert shown.minimumSizeHint().width() <= shown.width()


@pytest.mark.parametrize("columns", [3, 14])
def test_a_wide_row_wraps_and_never_scrolls_sideways(qtbot, columns):
    qtbot.addWidget(table := RowsTable())
    table.resize(440, 500)
    table.show()
    texts = ["Bigger plate with orange chicken, chow mein and fried rice, no onions", *["1234.50"] * (columns - 1)]
    table.show_rows([f"Column {at}" for at in range(columns)], ["1"], [[(text, False) for text in texts]])
    shown = "\n".join(table.item(0, at).text() for at in range(table.columnCount()))
    assert texts[0] in shown and shown.count("1234.50") == columns - 1
    assert table.horizontalHeader().length() <= table.viewport().width()
    assert table.rowHeight(0) >= table.sizeHintForRow(0) > 1.5 * table.fontMetrics().height()


def test_ending_a_sample_shows_its_labels_again(bo):
    view = bo.go_to("Blind")
    click(view, "Draw the sample")
    assert len(bo.window.session.project.covered) == 2
    with answering("End the sample"):
        click(view, "End the sample…")
    assert not bo.window.session.project.covered and view.draw.isVisible()


def test_a_verdict_on_the_last_label_stays_with_a_document_that_has_others_left(bo):
    queue = bo.go_to("Second check")
    bo.press("Down", "Down", "Down")
    bo.answer("It is printed", lambda: bo.press("X"))
    assert (queue.current.document_id, queue.current.name) == (1, "shop")
