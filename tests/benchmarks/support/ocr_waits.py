"""The part of `window_load` that waits for unread scans inside the window's process. Times are by the clock."""

import time
from functools import partial

from PySide6.QtCore import Qt

from tests.benchmarks.support.timed_window import TimedWindow, press

APART, JUMPS = 26, 7
"""So that no jump lands on a document that has been read ahead."""
PAGES, SECONDS_A_PAGE, FIELDS_CHECKED = 30, 3, 3


def jumps(folder):
    """Returns the seconds from opening each far document to its first clickable word."""
    window = TimedWindow(folder)
    for number in range(1, JUMPS + 1):
        window.rest(1 + number / JUMPS)  # which finds the pages ahead at any point of being read
        window.timed("jump", partial(window.tab.open, APART * number), window.has_words)
    window.window.close()
    return [clock for _, clock in window.times["jump"]]


def steady_work(folder):
    """Returns each page's wait for its words, and for its suggestions. It is 0 if they were there on arrival."""
    window = TimedWindow(folder)
    for_words, for_suggestions, start = [], [], time.perf_counter()
    for _ in range(PAGES):
        for _ in range(FIELDS_CHECKED):
            window.rest(0.5)
            if window.editor.slot and window.editor.labels.suggestion(window.editor.slot):
                press(Qt.Key.Key_Return)
        window.rest(start + SECONDS_A_PAGE - time.perf_counter())
        start = time.perf_counter()
        press(Qt.Key.Key_D)
        had_words, had_suggestions = window.editor.words is not None, window.has_suggestions()
        window.until(window.has_words)
        for_words.append(0 if had_words else time.perf_counter() - start)
        window.until(window.has_suggestions)
        for_suggestions.append(0 if had_suggestions else time.perf_counter() - start)
    window.window.close()
    return for_words, for_suggestions
