"""Counts, for the person's pace, the suggestions that they accept and overrule."""

from uuid import uuid4

from PySide6.QtCore import QObject, QTimer

from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.preferences import Preferences
from projects.editing.document_labels import DocumentLabels
from projects.pace.offers import Offers
from projects.pace.record import PaceRecord, Tally


class SuggestionWatch(QObject):
    """Lives as long as the editor. It counts once a key has been dealt with, so that the key doesn't wait."""

    def __init__(self, editor: LabelEditor) -> None:
        super().__init__(editor)
        self._editor = editor
        self._waiting: list[DocumentLabels] = []
        self._followed: DocumentLabels | None = None
        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._count)
        self._begin(None)
        editor.changed.connect(self._changed)
        editor.session.closing.connect(self._count)

    def _begin(self, document_id: int | None) -> None:
        self._document_id, self._visit = document_id, uuid4().hex
        self._offers, self._tally = Offers(), Tally()

    def _changed(self) -> None:
        document, labels = self._editor.document, self._editor.labels
        document_id = document.id if document else None
        if document_id != self._document_id:
            self._count()
            self._begin(document_id)
        if document and not (self._followed and _are_alike(self._followed, labels)):
            self._followed = labels
            self._waiting.append(labels)
            self._soon.start()

    def _count(self) -> None:
        waiting, self._waiting = self._waiting, []
        before = self._tally
        for labels in waiting:
            self._tally = self._offers.follow(labels)
        if self._tally != before and (who := Preferences().name):
            PaceRecord(self._editor.session.project, who).note(self._visit, self._tally)


def _are_alike(one: DocumentLabels, other: DocumentLabels) -> bool:
    return one.truth is other.truth and one.suggestions is other.suggestions and one.dismissed == other.dismissed
