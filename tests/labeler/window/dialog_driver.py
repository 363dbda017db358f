"""Works dialogs as a person does: by captions, clicks and keys."""

from contextlib import contextmanager

from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QLabel

from labeler.window.kit.waiting import Waiting


def _button(widget, caption):
    buttons = widget.findChildren(QAbstractButton)
    return next((each for each in buttons if each.text().replace("&", "") == caption and each.isVisible()), None)


def click(widget, caption):
    QTest.mouseClick(_button(widget, caption), Qt.MouseButton.LeftButton)


def retype(box, text):
    QTest.keyClick(box, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClick(box, Qt.Key.Key_Delete)
    QTest.keyClicks(box, str(text))


def choose(box, text):
    assert box.findText(text) >= 0
    QTest.keyClick(box, Qt.Key.Key_Home)
    for _ in range(box.findText(text)):
        QTest.keyClick(box, Qt.Key.Key_Down)


def drop(window, *paths):
    files = QMimeData()
    files.setUrls(list(map(QUrl.fromLocalFile, paths)))
    how = Qt.DropAction.CopyAction, files, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(QPointF(300, 300), *how))


def shown(qtbot, window, kind=QDialog):
    def visible():
        return [each for each in window.findChildren(kind) if each.isVisible()]

    qtbot.waitUntil(lambda: bool(visible()), timeout=60_000)
    dialog = visible()[-1]
    dialog.activateWindow()  # or the window beneath would take keys for its shortcuts
    qtbot.waitUntil(dialog.isActiveWindow)
    return dialog


@contextmanager
def answering(*answers):
    """Answers each question that the block raises, with a button's caption or a function. Yields their texts."""
    waiting, asked, beneath = list(answers), [], QApplication.activeModalWidget()

    def answer():
        if (dialog := QApplication.activeModalWidget()) in (None, beneath) or isinstance(dialog, Waiting):
            return
        asked.append(" ".join(label.text() for label in dialog.findChildren(QLabel)))
        try:
            step = waiting.pop(0)
            step(dialog) if callable(step) else click(dialog, step)
        except Exception:
            dialog.done(0)
            raise

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield asked
    finally:
        timer.stop()
    assert not waiting
