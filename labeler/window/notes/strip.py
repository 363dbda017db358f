"""What stands beside the current field: why its document is skipped, its notes, and its guideline."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from labeler.window.editor.open_document import OpenDocument
from labeler.window.kit.actions import Action, bind
from labeler.window.notes.line import Lines, NoteLine
from labeler.window.notes.wording import gist, icon_of, one_line, subject
from projects.store.notes.guidelines import GENERAL
from projects.store.notes.note import WHOLE_DOCUMENT, Thread
from schema.labels import Slot


def _can_write(strip: "NotesStrip") -> bool:
    """Returns False in a blind sample, where the person couldn't see their own note."""
    document = strip.editor.document
    return document is not None and document.id not in strip.editor.session.project.covered


ACTIONS = (
    Action("note", "Note or question…", "Label", lambda s: s.write(), ("Q",), 5, _can_write, "message-square-text"),
    Action(
        "note_on_document",
        "Note on the whole document…",
        "Label",
        lambda s: s.open_notes(WHOLE_DOCUMENT),
        (),
        5,
        _can_write,
        "message-square-text",
    ),
    Action("skip", "Skip, or take up again…", "Label", lambda s: s.skip(), ("Shift+Q",), 5, _can_write, "skip-forward"),
    Action("guidelines", "Guidelines…", "Label", lambda s: s.show_guidelines(), ("Shift+G",), 5, icon="book-open"),
)


class NotesStrip(Lines):
    skipped = Signal()
    """The open document has just been skipped, so the next should open."""
    noted_changed = Signal()

    def __init__(self, editor: OpenDocument, view: QWidget) -> None:
        """Its actions are bound to `view`."""
        super().__init__()
        self.editor, self._view = editor, view
        self.noted = frozenset[Slot]()
        """The slots with an open note or question, and the table of each such cell."""
        self._threads: list[Thread] = []
        self._guidelines = editor.session.project.guidelines.all()
        self._document_id: int | None = None
        self._showing: object = None
        bind(ACTIONS, view, target=self, repeat=False)
        editor.changed.connect(self._refresh)
        editor.session.documents_changed.connect(self._reload)

    def _reload(self) -> None:
        self._guidelines = self.editor.session.project.guidelines.all()
        self._load_threads()
        self._refresh()

    def _load_threads(self) -> None:
        document = self.editor.document
        self._document_id = document.id if document else None
        self._threads = self.editor.session.project.notes.of(document.id) if document else []
        slots = {each.slot for each in self._threads if each.is_open and each.slot.name}
        noted = frozenset({*slots, *(Slot(each.name) for each in slots)})
        if noted != self.noted:
            self.noted = noted
            self.noted_changed.emit()

    def _refresh(self) -> None:
        document = self.editor.document
        if (document.id if document else None) != self._document_id:
            self._load_threads()
        skip, own, other, guideline = showing = (self._skip(), self._own(), self._other(), self._guideline())
        if showing == self._showing:
            return
        self._showing = showing
        lines = []
        if skip:
            text = f"Skipped by {skip.first.who}: {one_line(skip.first.text)}\nClick here to take it up again."
            lines.append(NoteLine("skip-forward", "muted", text, 2, self.skip))
        if own:
            lines.append(NoteLine(*icon_of(own), gist(own), 3, partial(self.open_notes, own.slot)))
        if other:
            text = f"{subject(other.slot)} · {gist(other)}"
            lines.append(NoteLine(*icon_of(other), text, 2, partial(self.open_notes, other.slot)))
        if guideline and (guideline[0].name or not lines):  # the general one makes way
            about, text = guideline
            most = 1 if lines or not about.name else 3
            lines.append(NoteLine("book-open", "muted", text, most, self.show_guidelines))
        self.show_lines(lines)

    def _skip(self) -> Thread | None:
        document = self.editor.document
        is_skipped = document and document.progress.status == "skipped"
        return next((each for each in reversed(self._threads) if each.skips), None) if is_skipped else None

    def _own(self) -> Thread | None:
        """Returns the current slot's latest thread. One that was answered stays, so that its asker finds the answer."""
        own = [each for each in self._threads if each.slot == self.editor.slot and _is_worth_showing(each)]
        return max(reversed(own), key=lambda each: each.is_open, default=None)

    def _other(self) -> Thread | None:
        """Returns the latest thread that no field shows: on the whole document, or on something that has gone."""
        for thread in reversed(self._threads):
            if thread.first.kind == "skip":
                if thread.later and thread.is_answered and (thread.skips or thread.is_open):
                    return thread
            elif _is_worth_showing(thread) and thread.slot not in self.editor.labels.slots:
                return thread
        return None

    def _guideline(self) -> tuple[Slot, str] | None:
        """Returns the closest guideline: the column's, the field's or table's, or else the general one."""
        if not (self.editor.document and (slot := self.editor.slot)):
            return None
        closest = (slot._replace(row=""), Slot(slot.name), GENERAL)
        return next(((about, self._guidelines[about]) for about in closest if about in self._guidelines), None)

    def write(self) -> None:
        self.open_notes(self.editor.slot or WHOLE_DOCUMENT)

    def open_notes(self, slot: Slot) -> None:
        from labeler.window.notes.note_dialog import NoteDialog

        editor = self.editor
        place = next(iter(editor.shown_places), None) if slot == editor.slot else None
        if editor.document:
            NoteDialog(editor.session, editor.document.id, slot, self._view, place).open()

    def skip(self) -> None:
        from labeler.window.notes.skip_dialog import SkipDialog

        session, document = self.editor.session, self.editor.document
        assert document
        if self._skip():
            if session.act(partial(session.project.notes.take_up, document.id)):
                session.said.emit(f"{document.name} is among the documents to do again.")
        elif session.project.documents.get(document.id).progress.status == "checked":
            session.said.emit("This document is finished, so there is nothing to skip. Q leaves a note on it.")
        else:
            dialog = SkipDialog(session, document, self._view)
            dialog.accepted.connect(partial(self._was_skipped, document.name))
            dialog.open()

    def _was_skipped(self, name: str) -> None:
        self.skipped.emit()
        self.editor.session.said.emit(f"Skipped {name}. To take it up again, open it and press Shift+Q.")

    def show_guidelines(self) -> None:
        from labeler.window.notes.guidelines_dialog import GuidelinesDialog

        closest, _ = self._guideline() or (GENERAL, "")
        GuidelinesDialog(self.editor.session, self._view, closest).open()


def _is_worth_showing(thread: Thread) -> bool:
    return thread.is_open or thread.is_answered
