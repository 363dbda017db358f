"""The window's part of `long_documents`: from a key or click until the result is painted."""

import time
from functools import partial
from statistics import median

import psutil
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from schema.labels import Slot
from tests.benchmarks.support.long_set import ON_LAST_PAGE, STATEMENT, TO_DO
from tests.benchmarks.support.timed_window import CTRL, PLAIN, TimedWindow, press

REPEATS, BETWEEN_KEYS = 7, 0.15
KEY, LEFT = Qt.Key, Qt.MouseButton.LeftButton


class InStatement(TimedWindow):
    def key(self, step, key, done=None):
        self.timed(step, partial(press, key), done)

    def saved(self, step, act, *arguments):
        self.rest()
        labels = self.window.session.project.labels
        mark = labels.last_event
        self.timed(step, partial(act, *arguments))
        assert labels.last_event > mark, f"{step}: nothing was saved"

    def go_to(self, slot, page=None):
        self.until(self.is_shown, partial(self.editor.select, slot))
        if page:
            self.until(self.has_words, partial(self.editor.show_page, page))
        self.view.setFocus()
        self.rest()

    def open_it(self):
        self.rest(1)
        start = time.perf_counter()
        self.key("Open it", KEY.Key_D)
        assert self.editor.document.id == STATEMENT
        cpu = self.until(self.has_suggestions)
        self.times["Wait for the first suggestion"] = [(cpu, time.perf_counter() - start)]

    def turn_pages(self):
        pages = len(self.editor.document.pages)
        for number in range(REPEATS):
            self.until(self.is_shown, partial(self.editor.show_page, 1 + number * (pages - 1) // REPEATS))
            self.rest(0.3)
            self.key("Turn a page", KEY.Key_PageDown)
            self.go_to(Slot("holder"))
            self.key("Jump to a field's page", KEY.Key_2)
            assert self.editor.page == pages

    def _word_to_pick(self):
        self.go_to(Slot("clause"), page=1)
        box = next(word.box for word in self.editor.words.words if "Savings" in word.text)
        self.view.canvas.reveal(box)
        return self.view.canvas.rect_for(box).toRect().adjusted(-3, -3, 3, 3)

    def pick(self):
        page = self.view.canvas.viewport()
        for _ in range(REPEATS):
            self.saved("Click a word", QTest.mouseClick, page, LEFT, PLAIN, self._word_to_pick().center())
            self.saved("Undo in a field", press, KEY.Key_Z, CTRL)
            around = self._word_to_pick()
            QTest.mousePress(page, LEFT, PLAIN, around.topLeft())
            self.timed("Drag a box, each move", partial(QTest.mouseMove, page, around.bottomRight()))
            self.saved("Let go of it", QTest.mouseRelease, page, LEFT, PLAIN, around.bottomRight())
            self.saved("Undo in a field", press, KEY.Key_Z, CTRL)

    def type(self, text, step):
        press(KEY.Key_E)
        for character in text:
            self.rest(BETWEEN_KEYS)
            self.key(step, character, done=lambda: True)

    def type_values(self):
        typing, last = self.view.typing, len(self.editor.document.pages)
        for name, text in ON_LAST_PAGE.items():
            self.go_to(Slot(name), page=last)  # which has a scan's words read
            self.go_to(Slot(name), page=1)
            self.type(text, "Type a value, each key")
            self.timed("Then wait for its place", done=lambda: typing.places and self.is_shown())
            assert typing.places[0].page == last
            self.saved("Enter", press, KEY.Key_Return)

    def edit_rows(self):
        for row in list(self.editor.labels.tables["lines"].stored)[-TO_DO:][:REPEATS]:
            self.go_to(Slot("lines", row, "day"))
            self.saved("Check a row", press, KEY.Key_Return)
            self.go_to(Slot("lines", row, "amount"))
            self.type("7.25", "Type in a cell, each key")
            self.saved("Edit a cell", press, KEY.Key_Return)
            self.saved("Undo in a row", press, KEY.Key_Z, CTRL)
            self.saved("Delete a row", press, KEY.Key_X)
            self.saved("Undo in a row", press, KEY.Key_Z, CTRL)

    def scroll_rows(self):
        bar = self.view.rows.grid.verticalScrollBar()
        for number in range(REPEATS):
            self.rest()
            self.timed("Scroll the rows", partial(bar.setValue, bar.maximum() * number // REPEATS))

    def leave(self):
        for _ in range(3):
            self.rest(0.3)
            self.key("Leave for the next document", KEY.Key_D)
            self.rest(0.3)
            self.key("Come back to it", KEY.Key_A)


def measure(folder):
    """Returns the statement's column of the table."""
    work = InStatement(folder)
    for step in (
        work.open_it,
        work.turn_pages,
        work.pick,
        work.type_values,
        work.edit_rows,
        work.scroll_rows,
        work.leave,
    ):
        step()
    column = {}
    for step, times in work.times.items():
        cpu, clock = (median(each) * 1000 for each in zip(*times, strict=True))
        column[step] = f"{cpu:,.0f} ({clock:,.0f})"
    column["The longest that no key is taken"] = f"{work.longest * 1000:,.0f}"
    column["The window's memory, MB"] = f"{psutil.Process().memory_info().rss / 1e6:.0f}"
    work.window.close()
    return column
