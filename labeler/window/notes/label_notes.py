"""The notes on one label, for a view in which it is reviewed."""

from functools import partial

from labeler.window.notes.guidelines_dialog import GuidelinesDialog
from labeler.window.notes.line import Lines, NoteLine
from labeler.window.notes.note_dialog import NoteDialog
from labeler.window.notes.wording import gist, icon_of
from labeler.window.session.session import Session
from schema.labels import Slot

_MOST_THREADS = 3


class LabelNotes(Lines):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._about: tuple[int, str] | None = None
        session.documents_changed.connect(self._reload)

    def show_notes(self, document_id: int, name: str) -> None:
        """Shows the open notes on a field or table and on its document, and then its guideline."""
        self._about = document_id, name
        self._reload()

    def _reload(self) -> None:
        if self._about is None:
            return
        document_id, name = self._about
        project = self._session.project
        threads = [each for each in project.notes.of(document_id) if each.is_open and each.slot.name in (name, "")]
        lines = [
            NoteLine(*icon_of(each), gist(each), 3, partial(self._open, document_id, each.slot))
            for each in threads[-_MOST_THREADS:]
        ]
        if text := project.guidelines.all().get(Slot(name)):
            lines.append(NoteLine("book-open", "muted", text, 3, partial(self._show_guideline, Slot(name))))
        self.show_lines(lines)

    def _open(self, document_id: int, slot: Slot) -> None:
        NoteDialog(self._session, document_id, slot, self).open()

    def _show_guideline(self, about: Slot) -> None:
        GuidelinesDialog(self._session, self, about).open()
