"""Where a person can go from a view."""

from functools import partial
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from labeler.window.by_field.task_bar import NextStep

_CAPTIONS = {
    "Suspects": "Look for suspect labels",
    "Second check": "Go to Second check",
    "Blind": "Label a sample blind",
    "Disagreements": "Settle disagreements",
    "Agreement": "See the agreement",
}


def go_to(view: Any, title: str) -> NextStep:
    """`view` has the signal `view_wanted`."""
    return _CAPTIONS[title], partial(view.view_wanted.emit, title)


def change_person(view: QWidget, who: str) -> NextStep:
    def ask() -> None:
        if action := view.window().findChild(QAction, "name"):
            action.trigger()

    return "Change who is reviewing…" if who else "Give your name…", ask
