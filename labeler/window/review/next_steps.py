"""Where a person can go from a view."""

from functools import partial
from typing import Any

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from labeler.window.by_field.task_bar import NextStep
from labeler.window.kit.actions import in_own_keys
from labeler.window.session.session import Session
from schema.labels import Slot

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


def open_label(session: Session, document_id: int, slot: str | Slot) -> None:
    session.open_requested.emit(document_id, slot)
    session.said.emit(in_own_keys("When you are done here, Ctrl+3 takes you back to your place in Review."))


def change_person(view: QWidget, who: str) -> NextStep:
    def ask() -> None:
        if action := view.window().findChild(QAction, "name"):
            action.trigger()

    return "Change who is reviewing…" if who else "Give your name…", ask
