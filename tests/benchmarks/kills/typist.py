"""Labels documents in a real window, by keys alone, and tells what the window shows after each edit."""

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labeler.window.shell.main_window import MainWindow
from tests.benchmarks.kills.works import labels_of

SHOP, DATE, TOTAL, ORDER = "1234"


def _edits(number):
    """Each is a field, what is typed, and the key that edits. They end alike whatever the document held before."""
    return [
        *((field, "", "Del") for field in (SHOP, DATE, TOTAL, ORDER)),
        (SHOP, "corner b", "Return"),
        (DATE, f"{number + 12} mar", "Return"),
        (TOTAL, "1.00", "Shift+Return"),
        (TOTAL, "", "Ctrl+Z"),
        (TOTAL, f"{number}9", "Return"),
        (ORDER, "", "N"),
        (ORDER, "", "Ctrl+Z"),
        (ORDER, "", "Ctrl+Y"),
        (SHOP, "", "Ctrl+U"),
        (SHOP, "", "Return"),
    ]


def _press(key):
    combination = QKeySequence(key)[0]
    QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())


def _wait(condition):
    for _ in range(6000):
        if condition():
            return
        QTest.qWait(10)
    raise TimeoutError


def label(folder, witness, numbers):
    app = QApplication.instance() or QApplication([])
    window = MainWindow()
    window.preferences.name = "Ada"
    window.show()
    window.activateWindow()
    _wait(window.isActiveWindow)
    assert window.open_project(folder)
    view = window.workspace.label.view
    _wait(lambda: view.label_editor.document)
    witness.start()
    for number in numbers:
        for _ in range(abs(away := number - view.label_editor.document.id)):
            _press("D" if away > 0 else "A")
        assert view.label_editor.document.id == number
        _wait(lambda: view.label_editor.words and view.canvas.painted)
        for field, text, key in _edits(number):
            _wait(lambda: view.seen.glance_is_over)
            _press(field)
            if text:
                _press("E")
                QTest.keyClicks(QApplication.focusWidget(), text)
            _press(key)
            app.processEvents()
            witness.show([view.label_editor.document.id, labels_of(view.label_editor.labels.truth)])
    window.close()
    window.deleteLater()
    app.sendPostedEvents(None, QEvent.Type.DeferredDelete)
