"""Keeps Python's search for cycles short. It stops every thread, for as long as it has objects to pass over."""

import gc

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

_OLDEST = 2
_MOST_NEW = 50_000


def collect_in_short_passes(app: QGuiApplication) -> None:
    """Sets aside what has lasted, and searches that only when the person has gone to another program."""
    gc.callbacks.append(_set_aside)
    app.applicationStateChanged.connect(_collect_all_if_away)
    _start_afresh()
    gc.enable()


def _set_aside(phase: str, info: dict[str, int]) -> None:
    has_lasted = phase == "stop" and info["generation"] == _OLDEST
    came_in_a_pause = phase == "start" and gc.get_count()[0] > _MOST_NEW
    if has_lasted or came_in_a_pause:
        gc.freeze()


def _collect_all_if_away(state: Qt.ApplicationState) -> None:
    if state != Qt.ApplicationState.ApplicationActive:
        gc.collect(0)  # or many new objects would have everything set aside again
        gc.unfreeze()
        gc.collect()
        _start_afresh()


def _start_afresh() -> None:
    gc.freeze()
    gc.collect()  # of nothing, since Python puts off its next full pass in proportion to the last one's size
