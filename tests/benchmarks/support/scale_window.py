"""The window's part of `scale`: medians from a key or click until the window has drawn the result.

CPU time is that of the window's thread. Suggestions are off and the pages' words are cached, so no worker competes.
"""

import time
from statistics import median
from typing import NamedTuple

import psutil
from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from labeler.window.shell.main_window import MainWindow
from projects.pages import ocr_cache, ocr_words
from projects.project import Project
from schema.words import PageWords

REPEATS, STEPS, PATIENCE_SECONDS = 7, 40, 300
KEY = Qt.Key


class Timing(NamedTuple):
    wall: float
    cpu: float
    flat: bool = True
    """What is expected of it. If not flat, then linear."""


def medians(timings, flat=True):
    timings = list(timings)
    return Timing(median(each.wall for each in timings), median(each.cpu for each in timings), flat)


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    QApplication.processEvents()
    while not condition():
        assert time.monotonic() < deadline, "The window never got there."
        time.sleep(0.001)
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)


def rest(seconds=0.06):
    end = time.monotonic() + seconds
    until(lambda: time.monotonic() > end)


def timed(act, done=lambda: True):
    rest()
    wall, cpu = time.perf_counter(), time.thread_time()
    act()
    until(done)
    return Timing(time.perf_counter() - wall, time.thread_time() - cpu)


def press(key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(QApplication.focusWidget(), key, modifier)


class Driver:
    def __init__(self, folder, size):
        self.folder, self.size = folder, size
        self.left_off, self.last_checked = size * 87 // 100, size // 2
        self._prepare()
        self.window = MainWindow()
        self.window.preferences.name = "Ada"
        self.window.resize(1366, 768)
        self.window.show()
        self.window.open_project(folder)
        self.go_to(self.left_off)

    def _prepare(self):
        with Project.open(self.folder) as project:
            project.database.set_setting("suggestions", "off")
            near = [key for start in (1, self.last_checked - 99, self.left_off) for key in range(start, start + 300)]
            for document in project.documents.many(near):
                source = project.source(document)
                kind = ocr_cache.whole_page(source, ocr_words.DEFAULT_DPI)
                ocr_cache.store(source, kind, PageWords(1, (), 2 / 3, 0, "ocr"))

    @property
    def tab(self):
        return self.window.workspace.label

    @property
    def list(self):
        return self.tab.documents

    def is_painted(self):
        return self.tab.view.canvas.painted

    def focus(self):
        self.window.activateWindow()
        until(self.window.isActiveWindow)

    def go_to(self, document_id):
        self.focus()
        self.window.session.open_requested.emit(document_id, "")
        self.tab.setFocus()
        until(self.is_painted)

    def open(self):
        def reopen():
            self.window._end_session()
            return timed(lambda: self.window.open_project(self.folder), self.is_painted)

        timing = medians(reopen() for _ in range(REPEATS))
        assert self.list.rows.current == self.left_off - 1
        return timing

    def step(self, *key):
        self.go_to(self.left_off)
        timing = medians(timed(lambda: press(*key), self.is_painted) for _ in range(STEPS))
        assert self.tab.view.label_editor.document.id == self.left_off + STEPS
        return timing

    def far_to_do(self):
        def jump():
            self.go_to(1)
            return timed(lambda: press(KEY.Key_D, Qt.KeyboardModifier.ShiftModifier), self.is_painted)

        timing = medians(jump() for _ in range(REPEATS))
        assert self.tab.view.label_editor.document.id == self.last_checked + 1
        return timing

    def saved(self, key):
        labels = self.window.session.project.labels
        mark, timing = labels.last_event, timed(lambda: press(key))
        assert labels.last_event > mark
        return timing

    def edit(self, start):
        """The first label of a document, which also changes its status."""

        def one(document_id):
            self.go_to(document_id)
            until(lambda: self.tab.view.seen.glance_is_over)
            press(KEY.Key_E)
            QTest.keyClicks(QApplication.focusWidget(), "Corner Bakery")
            return self.saved(KEY.Key_Return)

        return medians(one(self.left_off + start + each) for each in range(STEPS // 2))

    def _choose(self, box, text):
        QTest.mouseClick(box, Qt.MouseButton.LeftButton)
        for key in [KEY.Key_Home, *[KEY.Key_Down] * box.findText(text)]:
            QTest.keyClick(box.view(), key)
        timing = timed(lambda: QTest.keyClick(box.view(), KEY.Key_Return))
        self.focus()
        return timing

    def filter(self, box, text, count):
        def one():
            self.go_to(self.left_off)
            timing = self._choose(box, text)
            assert self.list.rows.count == count, self.list.shown.text()
            self._choose(box, box.itemText(0))
            return timing

        return medians(one() for _ in range(REPEATS))

    def search(self, text, *, to_the_end=False):
        def one():
            self.go_to(self.left_off)
            press(KEY.Key_F, Qt.KeyboardModifier.ControlModifier)

            def enter():
                QTest.keyClicks(self.list.search, text)
                press(KEY.Key_Return)

            timing = timed(enter, lambda: self.list.rows.ids.is_counted if to_the_end else self.list.rows.count)
            self.list.search.clear()
            until(lambda: self.list.rows.count == self.size and not self.list.rows.ids.wanted.text)
            return timing

        return medians((one() for _ in range(REPEATS)), flat=not to_the_end)

    def show_tab(self, title, done=lambda tab: True):
        workspace = self.window.workspace
        bar = workspace.tab_bar
        at = bar.tabRect([bar.tabText(each) for each in range(bar.count())].index(title)).center()
        timing = timed(
            lambda: QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=at), lambda: done(workspace.tab(title))
        )
        return timing._replace(flat=False)

    def edit_a_case(self):
        def one():
            panel.step(1)
            until(lambda: panel.document_view.canvas.painted and panel.document_view.seen.glance_is_over)
            return self.saved(KEY.Key_Delete)

        panel = self.window.workspace.tab("Evaluate")
        return medians(one() for _ in range(REPEATS))


def measure_window(folder, size):
    app = QApplication([])
    app.setStyle("Fusion")
    driver, process = Driver(folder, size), psutil.Process()
    timings = {"open, where the person left off": driver.open()}
    documents = driver.list
    timings |= {
        "step": driver.step(KEY.Key_D),
        "step to one to do, half the list away": driver.far_to_do(),
        "filter by status": driver.filter(documents.status, "To do", size - size // 2),
        "filter by type": driver.filter(documents.group, "Photo", size // 2),
        "filter by tag": driver.filter(documents.group, "# batch-0", size // 10),
        "filter by rare tag": driver.filter(documents.group, "# faded", size // 997),
        "search, rare": driver.search(f"R{driver.left_off:06}"),
        "search, common": driver.search("batch"),
        "search, short": driver.search("R0"),
        "search, common, until all are counted": driver.search("batch", to_the_end=True),
        "save an edit": driver.edit(0),
    }
    megabytes = {"MB, Label tab": process.memory_info().rss / 1e6}
    timings["open Check by field"] = driver.show_tab("Check by field")
    timings["open Evaluate, until scored"] = driver.show_tab("Evaluate", lambda panel: panel.item)
    timings["save an edit in Evaluate"] = driver.edit_a_case()
    timings["open Review"] = driver.show_tab("Review")
    for job in driver.window.session.jobs:
        job.cancel()
    until(lambda: not driver.window.session.jobs)
    timings["save an edit, all tabs opened before"] = driver.edit(STEPS)
    megabytes["MB, all tabs"] = process.memory_info().rss / 1e6
    driver.window.close()
    return timings, megabytes
