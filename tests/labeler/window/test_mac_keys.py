from collections import Counter

import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QMenu, QWidget

from labeler.window.grids.dialog import GridDialog
from labeler.window.kit import actions
from labeler.window.kit.widgets import Hint
from labeler.window.shell.keys_dialog import KeysDialog
from labeler.window.shell.menus import declared_actions
from labeler.window.shell.workspace import TABS
from tests.labeler.window.dialog_driver import click, shown
from tests.labeler.window.person import make_project, receipt_lines, write_pdf

TAKEN_BY_MACOS = {"Ctrl+H", "Ctrl+M", "Ctrl+Space", "Ctrl+Tab", "Ctrl+Shift+Tab", "Ctrl+`", "Ctrl+Shift+Q"}


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(actions, "on_mac", lambda: True)
    monkeypatch.setattr("labeler.window.shell.menus.on_mac", lambda: True)


@pytest.fixture
def ada(mac, person, tmp_path):
    return person.open(make_project(tmp_path / "p", [write_pdf(tmp_path / "r.pdf", receipt_lines(1))]))


def entries(window):
    for menu in window.menus.menus.values():
        menu.aboutToShow.emit()
    menus = window.menus.menus.values()
    return [entry for top in menus for menu in (top, *top.findChildren(QMenu)) for entry in menu.actions()]


def pc_keys_in(widget):
    texts = [each.toolTip() for each in widget.findChildren(QWidget)]
    texts += [each.text() for each in widget.findChildren(QLabel)]
    return [text for text in texts if any(key in text for key in ("Ctrl", "Alt+", "Meta", "Del:", "PgUp", "PgDown"))]


def test_every_view_names_and_binds_the_keys_of_a_mac(ada):
    for title in TABS:
        ada.window.show_tab(title)
        views = 5 if title == "Review" else 1
        for _ in range(views):
            assert pc_keys_in(ada.window) == []
            assert not [entry.text() for entry in entries(ada.window) if "Ctrl" in entry.text()]
            keys = Counter(key.toString() for action in declared_actions(ada.window) for key in action.shortcuts())
            assert [key for key, count in keys.items() if count > 1 or key in TAKEN_BY_MACOS] == []
            if title == "Review":
                before = ada.window.workspace.tab(title).place()
                ada.press("Meta+Tab")
                assert ada.window.workspace.tab(title).place() != before


def test_the_hints_and_the_key_sheet_say_cmd_and_option(ada, qtbot):
    assert "Cmd+Enter: finish" in ada.window.status.line.text()
    ada.press("E")
    assert "Option+Enter: inferred" in ada.window.status.line.text()
    ada.press("Esc", "?")
    sheet = shown(qtbot, ada.window, KeysDialog)
    lines = sheet.listed.values()
    assert {"Cmd+Z", "Cmd+Shift+Z", "Cmd++", "Cmd+wheel", "Cmd+click", "Shift+Delete", "Fn+Down"} <= set(lines)
    assert not any("Ctrl" in line for line in lines)
    with qtbot.waitSignal(sheet.rejected):
        click(sheet, "Close")


def test_the_grid_editor_names_the_keys_of_a_mac(ada, qtbot):
    ada.press("G")
    dialog = shown(qtbot, ada.window, GridDialog)
    dialog.hints.say("Ctrl+Enter: apply")
    assert pc_keys_in(dialog) == []


def test_the_delete_key_of_a_macbook_removes_a_box_and_still_edits_text(ada):
    ada.click("Corner")
    ada.press("1", "E", "End", "Shift+Backspace")
    assert ada.view.card.value.text() == "Corne" and ada.saved("shop").places
    ada.press("Esc", "Shift+Backspace")
    assert (ada.saved("shop").value, ada.saved("shop").places) == ("Corner", ())


def test_only_quit_and_about_go_to_the_applications_menu(ada):
    ada.window.show_tab("Evaluate")
    roles = {entry.objectName(): entry.menuRole() for entry in entries(ada.window) if entry.text()}
    assert {name: role for name, role in roles.items() if role != QAction.MenuRole.NoRole} == {
        "menu_quit": QAction.MenuRole.QuitRole,
        "menu_about": QAction.MenuRole.AboutRole,
    }


def test_a_value_that_looks_like_a_key_is_left_alone(ada):
    ada.press("E")
    ada.type("Ctrl+Alt+Del mug")
    ada.press("Shift+Return", "1")
    assert ada.saved("shop").value == ada.view.card.value.text() == "Ctrl+Alt+Del mug"
    ada.window.session.said.emit("seat is now F5. Del Monte. Ctrl+Z undoes it.")
    assert ada.window.status.line.text() == "seat is now F5. Del Monte. Cmd+Z undoes it."


@pytest.mark.parametrize(
    ("text", "on_a_mac"),
    [
        ("Press F5 to go on.", "Press Cmd+R to go on."),
        ("That was the last. F5 lists what is left.", "That was the last. Cmd+R lists what is left."),
        ("M: matrix    F6: next view", "M: matrix    Control+Tab: next view"),
        ("S: split     Del: join the rows", "S: split     Delete: join the rows"),
        ("Ctrl+PgUp, Ctrl+PgDown: other views", "Cmd+Fn+Up, Cmd+Fn+Down: other views"),
        ("J or F3", "J or Fn+F3"),
        ("The page's F1 is low.", "The page's F1 is low."),
    ],
)
def test_an_empty_view_names_the_keys_of_its_platform(qtbot, monkeypatch, text, on_a_mac):
    qtbot.addWidget(hint := Hint("", ""))
    for is_mac, expected in ((False, text), (True, on_a_mac)):
        monkeypatch.setattr(actions, "on_mac", lambda is_mac=is_mac: is_mac)
        hint.text.setText(text)
        assert hint.text.text() == expected
