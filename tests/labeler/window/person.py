"""Works the window as a person does: by clicks on the page and keys to whatever has the focus."""

import pymupdf
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labeler.window.shell.main_window import MainWindow
from projects.adding import add_files
from projects.project import Project
from schema.schema_file import parse_schema

SCHEMA = parse_schema("""
date_order = "DMY"
field = [
  { name = "shop", kind = "text", position = "top" },
  { name = "date", kind = "date" },
  { name = "total", kind = "money", required = true, absent = ["cut_off"] },
  { name = "order", kind = "code" },
]
""")
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
PATIENCE = 90_000


def write_pdf(path, *pages, size=(300, 400), fontsize=12):
    with pymupdf.open() as pdf:
        for lines in pages:
            page = pdf.new_page(width=size[0], height=size[1])
            for number, line in enumerate(lines):
                page.insert_text((30, 40 + 1.7 * fontsize * number), line, fontsize=fontsize)
        pdf.save(path)
    return path


def receipt_lines(number):
    return ["Corner Bakery", f"Date: {number + 12} March 2026", "Bread 4.50", f"Total:${number}9.00", "Thank you"]


def make_project(folder, files, schema=SCHEMA, suggestions="off"):
    with Project.create(folder, schema) as project:
        project.database.set_setting("suggestions", suggestions)
        assert not add_files(project, files).failed
    return folder


class Person:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.window = MainWindow()
        self.window.preferences.name = "Ada"
        qtbot.addWidget(self.window)
        self.window.resize(1366, 768)
        self.window.show()
        self.return_to_window()

    def return_to_window(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def open(self, folder):
        assert self.window.open_project(folder)
        self.wait_for_words()
        return self

    def wait_for_words(self):
        self.wait(
            lambda: self.label_editor.words is not None and self.view.canvas.painted and self.view.seen.glance_is_over
        )

    @property
    def project(self):
        return self.window.session.project

    @property
    def tab(self):
        return self.window.workspace.label

    @property
    def view(self):
        return self.tab.view if self.tab.isVisible() else self.window.evaluate.document_view

    @property
    def label_editor(self):
        return self.view.label_editor

    def saved(self, name, document=None):
        """As another program would find it on disk."""
        with Project.open(self.project.folder) as other:
            owner = other.documents.named(document) if document else self.label_editor.document
            return other.labels.get(owner.id).entries.get(name)

    @property
    def focus(self):
        """The widget that gets the keys. QTest crashes if it is given none."""
        if QApplication.focusWidget() is None:
            self.wait(QApplication.focusWidget)
        return QApplication.focusWidget()

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self.focus, combination.key(), combination.keyboardModifiers())

    def type(self, text):
        for character in text:
            QTest.keyClicks(self.focus, character)

    def choose(self, box, text):
        QTest.mouseClick(box, LEFT)
        for key in [Qt.Key.Key_Home, *[Qt.Key.Key_Down] * box.findText(text), Qt.Key.Key_Return]:
            QTest.keyClick(box.view(), key)
        self.return_to_window()

    def pick_from(self, button, caption):
        """Opens a button's menu, which may block until it closes, and clicks an entry."""
        QTimer.singleShot(0, lambda: self.pick(caption))
        QTest.mouseClick(button, LEFT)
        QApplication.processEvents()

    def right_click(self, widget, point):
        """Returns the captions of the menu that opens."""
        QTest.mouseClick(widget, Qt.MouseButton.RightButton, pos=point)
        if not QApplication.activePopupWidget():  # a system makes this event of the click, and QTest doesn't
            QApplication.sendEvent(
                widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
            )
        return [entry.text().partition("\t")[0] for entry in QApplication.activePopupWidget().actions()]

    def pick(self, caption):
        """Clicks an entry of the open menu."""
        menu = QApplication.activePopupWidget()
        entry = next((each for each in menu.actions() if each.text().partition("\t")[0] == caption), None)
        if entry is None:
            menu.close()
            raise AssertionError(f"The menu has no {caption}")
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(entry).center())
        if not QApplication.activeModalWidget():
            self.return_to_window()

    def word(self, text):
        return next(word for word in self.label_editor.words.words if text in word.text)

    def point(self, x, y):
        return self.view.canvas.transform.map(QPointF(x, y)).toPoint()

    def click(self, text, modifier=PLAIN):
        self.click_at(self.point(*self.word(text).box.centre), modifier)

    def click_at(self, point, modifier=PLAIN):
        QTest.mouseClick(self.view.canvas.viewport(), LEFT, modifier, point)

    def drag(self, start, end, modifier=PLAIN):
        viewport = self.view.canvas.viewport()
        QTest.mousePress(viewport, LEFT, modifier, start)
        QTest.mouseMove(viewport, end)
        QTest.mouseRelease(viewport, LEFT, modifier, end)

    def drag_over(self, first, last, modifier=PLAIN):
        margin = QPoint(3, 3)
        self.drag(
            self.point(*self.word(first).box[:2]) - margin, self.point(*self.word(last).box[2:]) + margin, modifier
        )
