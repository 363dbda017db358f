"""A window with suggestions on, which is driven by keys and clicks inside its process and timed."""

import time

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labeler.window.shell.app import stay_responsive
from labeler.window.shell.main_window import MainWindow
from schema.normalise.dates import month_names

PATIENCE_SECONDS = 300
PLAIN, CTRL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


def press(key, modifier=PLAIN):
    QTest.keyClick(QApplication.focusWidget(), key, modifier)


class TimedWindow:
    def __init__(self, folder):
        self._app = QApplication([])
        self.times = {}
        """For each step, the CPU seconds of the window's thread and the seconds by the clock, each time."""
        self.longest = 0.0
        """The most CPU time for which the window took no key, also between the steps."""
        self.window = MainWindow()
        self.window.preferences.name = "Ada"
        self.window.resize(1366, 768)
        self.window.show()
        self.window.open_project(folder)
        self.window.activateWindow()
        stay_responsive(self._app)
        month_names()  # as a thread does after launch
        self.tab = self.window.workspace.label
        self.view = self.tab.view
        self.editor = self.view.label_editor
        self.until(lambda: self.window.isActiveWindow() and self.is_shown() and self.has_suggestions())
        self.longest = 0.0

    def is_shown(self):
        return self.view.canvas.painted

    def has_words(self):
        return self.editor.words is not None and self.is_shown()

    def has_suggestions(self):
        return bool(self.editor.labels.suggestions.fields)

    def until(self, condition, act=None):
        """Returns the CPU time of all that the window did meanwhile."""
        deadline, spent = time.monotonic() + PATIENCE_SECONDS, self._hold(act)
        while not condition():
            assert time.monotonic() < deadline, "The window never got there."
            time.sleep(0.002)
            spent += self._hold()
        return spent

    def _hold(self, act=None):
        start = time.thread_time()
        if act:
            act()
        QApplication.processEvents()
        held = time.thread_time() - start
        self.longest = max(self.longest, held)
        return held

    def rest(self, seconds=0.06):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end and self.is_shown() and self.view.seen.glance_is_over)

    def timed(self, step, act=None, done=None):
        start = time.perf_counter()
        cpu = self.until(done or self.is_shown, act)
        self.times.setdefault(step, []).append((cpu, time.perf_counter() - start))
