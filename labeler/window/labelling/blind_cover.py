"""Stands in for a document that the person is to label blind, which would look unlabelled and invite edits."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from labeler.window.kit.widgets import Hint
from labeler.window.labelling.document_view import DocumentView
from labeler.window.session.session import Session


class BlindCover(QStackedWidget):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session = session
        self._document_id: int | None = None
        self._hint = Hint(
            "This document is in your blind sample",
            "Its labels stay hidden until you hand in your own, under Review > Blind.",
        )
        self._hint.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        session.cover_changed.connect(self._look_again)

    def hold(self, view: DocumentView) -> None:
        self._view = view
        self.addWidget(view)
        self.addWidget(self._hint)
        self.setFocusProxy(view)

    @property
    def covers(self) -> bool:
        return self.currentWidget() is self._hint

    def _look_again(self) -> None:
        self.guard(self._document_id)

    def guard(self, document_id: int | None) -> None:
        """Shows the cover if the document is in the blind sample. Call it before the document is opened."""
        self._document_id = document_id
        shown = self._hint if document_id in self._session.project.covered else self._view
        if shown is not self.currentWidget():
            has_focus = self.hasFocus()
            self.setCurrentWidget(shown)
            self.setFocusProxy(shown)
            if has_focus:
                self.setFocus()
