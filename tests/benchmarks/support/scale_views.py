"""The views' part of `scale`: every tab, view and counting dialog.

A fast timer stands for a person's keys: the longest gap between its ticks is the longest that a key would have waited.
"""

import time
from functools import partial
from itertools import count
from typing import NamedTuple

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from labeler.window.evaluate.figure_table import FigureTable
from labeler.window.evaluate.figures import FigureTile
from labeler.window.evaluate.view import VIEWS
from labeler.window.kit.jobs import Job
from labeler.window.shell.app import load_ahead, stay_responsive
from labeler.window.shell.main_window import MainWindow
from projects.editing.editor import Step
from projects.project import Project

VIEW_PARTS = ("by-field", "matrix", *VIEWS, "another-run", "review", "dialogs")
DIALOGS = (
    "edit_schema",
    "split_project",
    "export_set",
    "export_answers",
    "export_outcomes",
    "export_report",
    "freeze_set",
    "show_backups",
)
TICK_MS, QUIET_SECONDS, PATIENCE_SECONDS, AUDIT_SECONDS = 5, 0.2, 900, 10


class Opening(NamedTuple):
    """Seconds until the window had done all of one step, and the longest that it was held meanwhile."""

    wall: float
    cpu: float
    held: float
    held_cpu: float
    """Of the whole process, since any thread can hold the window's."""
    megabytes: float


class Watch:
    """Runs the event loop through one step, until the window has had nothing to do for a moment."""

    def __init__(self, is_busy):
        self._is_busy, self._loop, self._process = is_busy, QEventLoop(), psutil.Process()
        self._began = self._last = self._busy_until = time.perf_counter(), time.process_time()
        self._held, self._ticks, self._peak = (0, 0), count(), 0

    def run(self, act):
        timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(self.tick)
        timer.start()
        QTimer.singleShot(0, act)
        self._loop.exec()
        timer.stop()
        wall, cpu = (end - start for end, start in zip(self._busy_until, self._began, strict=True))
        assert wall < PATIENCE_SECONDS, "The window never got there."
        return Opening(wall, cpu, *self._held, self._peak / 1e6)

    def tick(self):
        now = time.perf_counter(), time.process_time()
        gaps = [end - start for end, start in zip(now, self._last, strict=True)]
        self._held, self._last = tuple(map(max, self._held, gaps)), now
        if gaps[1] < 2 * TICK_MS / 1000 and next(self._ticks) % 10:
            return
        self._peak = max(self._peak, self._process.memory_info().rss)
        if self._is_busy() or gaps[1] >= 2 * TICK_MS / 1000:
            self._busy_until = now
        if now[0] - self._busy_until[0] > QUIET_SECONDS or now[0] - self._began[0] > PATIENCE_SECONDS:
            self._loop.quit()


def click(widget):
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton)


def click_tab(bar, title):
    at = bar.tabRect([bar.tabText(each) for each in range(bar.count())].index(title)).center()
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=at)


def click_biggest_figure(view):
    """Clicks the headline's first figure, or else the last of a table's first row."""
    if tiles := [each for each in view.findChildren(FigureTile) if each.isVisible()]:
        click(tiles[0])
    elif tables := [each for each in view.findChildren(FigureTable) if each.isVisible()]:
        at = tables[0].visualRect(tables[0].model().index(0, tables[0].columnCount() - 1)).center()
        QTest.mouseClick(tables[0].viewport(), Qt.MouseButton.LeftButton, pos=at)


class Tour:
    """Each part yields the name of a step, and what a person does in it."""

    def __init__(self, folder):
        with Project.open(folder) as project:
            project.database.set_setting("suggestions", "off")
        self.window = MainWindow()
        self.window.preferences.name = "Ada"
        self.window.resize(1366, 768)
        self.window.show()
        self.window.open_project(folder)
        self.session, self.workspace = self.window.session, self.window.workspace
        self._edited = count(1)

    def is_busy(self):
        by_field = self.workspace.tabs.get("Check by field")
        is_listing = by_field is not None and by_field.isVisible() and not by_field.listing.complete
        return is_listing or any(job._thread.is_alive() for job in self.window.findChildren(Job))

    def tab(self, title):
        return title, partial(click_tab, self.workspace.tab_bar, title)

    def edit(self):
        """Removes a label, each time of another document."""
        key = next(key for key in self._edited if self.session.project.labels.get(key).fields)
        name, label = list(self.session.project.labels.get(key).fields.items())[-1]
        step = Step(key, "remove", {name: label}, {name: None})
        assert self.session._edit(partial(self.session.editor.apply_with, step))

    def by_field(self):
        yield self.tab("Check by field")
        tab = self.workspace.tab("Check by field")
        tab.which.setCurrentText("All")
        tab.field.setCurrentIndex(tab.field.count() - 1)
        yield "  all of the last field", tab.relist
        yield "  an edit", self.edit

    def steps(self, part):
        return self.view(part) if part in VIEWS else getattr(self, part.replace("-", "_"))()

    def _views(self):
        """Returns the Evaluate tab's views, after opening that if need be."""
        if "Evaluate" not in self.workspace.tabs:
            Watch(self.is_busy).run(self.tab("Evaluate")[1])
        return self.workspace.tab("Evaluate").views

    def matrix(self):
        yield self.tab("Evaluate")
        views = self.workspace.tab("Evaluate").views
        yield from self._in_view(views.view)
        across = views.matrix_pane.across
        for index in [*range(1, across.count()), 0]:
            yield f"Matrix {across.itemText(index).lower()}", partial(across.setCurrentIndex, index)
            yield "  an edit", self.edit

    def view(self, title):
        views = self._views()
        yield title, partial(views.show_tab, title)  # its tab may be hidden
        yield from self._in_view(views.view)

    def another_run(self):
        yield "Matrix again", partial(click_tab, self._views().bar, "Matrix")
        runs = self.workspace.tab("Evaluate").run_bar.runs
        yield "  another run", partial(QTest.keyClick, runs, Qt.Key.Key_Home)

    def _in_view(self, view):
        yield "  its biggest figure", partial(click_biggest_figure, view)
        yield "  an edit", self.edit

    def review(self):
        yield self.tab("Review")
        tab = self.workspace.tab("Review")
        for title in ("Blind", "Second check", "Disagreements", "Agreement", "Suspects"):
            yield title, partial(click_tab, tab.bar, title)
            yield "  an edit", self.edit
        yield f"  {AUDIT_SECONDS} s of an audit", partial(self._audit, tab.view)
        blind = tab.show_view("Blind")
        yield "Draw a blind sample", partial(click, blind.draw)
        yield "  hand one in", partial(self._hand_in, blind.label_editor)
        yield "Evaluate, with a sample hidden", partial(click_tab, self.workspace.tab_bar, "Evaluate")

    def _audit(self, view):
        view.audit()
        QTimer.singleShot(AUDIT_SECONDS * 1000, lambda: [job.cancel() for job in self.session.jobs])

    def _hand_in(self, editor):
        key = editor.document.id
        labels = {
            name: label.checked_by("Ada") for name, label in self.session.project.whole.labels.get(key).entries.items()
        }
        editor._drafts.save(key, labels, "Ada")
        editor.finished.emit()
        assert key not in self.session.project.covered

    def dialogs(self):
        for name in DIALOGS:
            yield f"File: {name.replace('_', ' ')}", partial(self.window.trigger, name)
            for dialog in self.window.findChildren(QDialog):
                dialog.close()


def measure_views(folder, parts):
    """Returns an `Opening` for each step, with its name."""
    app = QApplication([])
    app.setStyle("Fusion")
    tour = Tour(folder)
    stay_responsive(app)
    Watch(tour.is_busy).run(partial(load_ahead, tour.window))
    steps = (step for part in parts for step in tour.steps(part))
    openings = [(name, Watch(tour.is_busy).run(act)) for name, act in steps]
    tour.window.close()
    return openings
