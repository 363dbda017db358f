"""What a person in trouble reads in the window."""

from PySide6.QtWidgets import QLabel, QMessageBox

from tests.labeler.window.dialog_driver import shown


def message(person):
    """Reads the message that comes up, and closes it."""
    box = shown(person.qtbot, person.window, QMessageBox)
    text = box.text()
    box.close()
    person.return_to_window()
    return text


def texts(widget):
    return " ".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())


def page_problem(person):
    return person.view.canvas._problem or ""


def listed(person, number):
    """The line of the field with that number."""
    return person.view.fields.describe(number - 1)


def enter(person, number, text):
    person.press(str(number), "E")
    person.type(text)
    person.press("Shift+Return")
