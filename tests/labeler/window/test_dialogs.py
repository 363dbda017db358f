"""What every dialog does alike."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit, QMessageBox

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.widgets import button, tell
from labeler.window.look.theme import surface


def opened(person, *, risky):
    dialog = Dialog(person.window)
    line, buttons = QLineEdit(), Buttons(dialog, "Save", risky=risky)
    buttons.add(button("Preview", lambda: None))
    dialog.lay_out("A title", "What it is for.", line, buttons)
    line.setFocus()
    dialog.open()
    return dialog, line, buttons


@pytest.mark.parametrize("risky", [False, True])
def test_only_the_last_button_is_blue_and_enter_presses_it_unless_it_is_risky(person, risky):
    dialog, line, buttons = opened(person, risky=risky)
    in_order = sorted(buttons.buttons(), key=lambda each: each.x())
    picture = buttons.grab().toImage()
    shades = [picture.pixelColor(each.pos() + QPoint(5, each.height() // 2)) for each in in_order]
    assert [each.text() for each in in_order] == ["Preview", "Cancel", "Save"]
    assert [shade == surface("accent") for shade in shades] == [False, False, True]

    QTest.keyClick(line, Qt.Key.Key_Return)
    assert not dialog.isVisible()
    assert dialog.result() == (not risky)


def test_a_long_message_is_shown_whole(person):
    text = "This project isn't a work package. To share out work, use Project > Split into work packages. " * 2
    tell(person.window, text)
    box = person.window.findChild(QMessageBox)
    label = next(each for each in box.findChildren(QLabel) if each.text() == text)
    assert label.wordWrap() and label.height() >= label.heightForWidth(label.width())
    box.close()
