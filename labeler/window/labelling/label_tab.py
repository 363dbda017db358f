"""The Label tab: the document list, and the open document."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from labeler.window.documents.actions import SPLIT_ACTIONS
from labeler.window.documents.suggestion_watch import SuggestionWatch
from labeler.window.kit.actions import Action, bind
from labeler.window.kit.layouts import fill
from labeler.window.kit.widgets import Hint, confirm
from labeler.window.labelling.blind_cover import BlindCover
from labeler.window.labelling.document_actions import LABEL_TAB_ACTIONS
from labeler.window.labelling.document_header import DocumentHeader
from labeler.window.labelling.document_list import DocumentList
from labeler.window.labelling.document_view import DocumentView
from labeler.window.labelling.done_bar import DoneBar
from labeler.window.labelling.getting_ready import GettingReady
from labeler.window.session.session import Session
from projects.editing.editor import Step
from schema.labels import Slot

DOCUMENTS_AHEAD = 25


def _is_open(tab: "LabelTab") -> bool:
    return tab.view.label_editor.document is not None


def _is_shown(tab: "LabelTab") -> bool:
    return _is_open(tab) and tab.view.isVisible()


ACTIONS = (
    Action("next_document", "Next document", "Go", lambda tab: tab.step(1), ("D",), icon="chevron-down"),
    Action("previous_document", "Previous document", "Go", lambda tab: tab.step(-1), ("A",), icon="chevron-up"),
    Action("next_to_do", "Next document to do", "Go", lambda tab: tab.next_to_do(), ("Shift+D",)),
    Action("search", "Search documents", "Go", lambda tab: tab.search(), ("Ctrl+F",)),
    Action("tags", "Edit the tags", "Edit", lambda tab: tab.header.edit_tags(), ("Ctrl+T",), 1, _is_shown),
    Action("type", "Change the type", "Edit", lambda tab: tab.header.type.showPopup(), ("Ctrl+Shift+T",), 1, _is_shown),
    Action("history", "Show the history…", "Edit", lambda tab: tab.show_history(), ("H",), 1, _is_shown, "history"),
    Action(
        "remove_document", "Remove the document…", "Edit", lambda tab: tab.remove_document(), (), 1, _is_open, "trash-2"
    ),
    Action("source", "Source of suggestions…", "Label", lambda tab: tab.header.sources.showMenu(), (), 0, _is_shown),
    Action(
        "read_ahead",
        "Read ahead, or stop…",
        "Label",
        lambda tab: tab.header.sources.toggle_reading_ahead(),
        (),
        0,
        _is_shown,
    ),
)


class LabelTab(QStackedWidget):
    hints_changed = Signal()

    def __init__(self, session: Session, trigger: Callable[[str], object], parent: QWidget | None = None) -> None:
        """`trigger` runs one of the window's actions by its id."""
        super().__init__(parent)
        self._session = session
        self._opened_to_do = False
        # From the outside in, since the style sheet goes through all of a widget again when it gets another parent.
        self.splitter = QSplitter(self)
        self.splitter.setObjectName("list_splitter")
        self.documents = DocumentList(session)
        self.splitter.addWidget(self.documents)
        beside = QWidget(self.splitter)
        self._cover = BlindCover(session, beside)
        self.done = DoneBar(session, trigger)
        fill(beside, self.done, self._cover, stretch=self._cover).setSpacing(0)
        self.header = DocumentHeader(session)
        self.view = DocumentView(
            session, LABEL_TAB_ACTIONS, self._cover, header=self.header, scopes=self.documents.scopes
        )
        self._cover.hold(self.view)
        self.header.locale_line.clicked.connect(self.view.choose_locale)
        self.view.splitter.setObjectName("page_splitter")
        self.splitter.setStretchFactor(1, 1)
        self.splitter.setSizes([230, 1000])
        self._empty = Hint(
            "This project has no documents yet",
            "Drop PDFs, scans, photos or whole folders here.",
            ("Add a folder…", lambda: trigger("add_folder")),
            ("Add files…", lambda: trigger("add_files")),
            ("Import labels…", lambda: trigger("import_set")),
        )
        self.addWidget(self._empty)
        self.addWidget(self.splitter)
        self.setFocusProxy(self._cover)
        bind((*ACTIONS, *SPLIT_ACTIONS), self)
        self.header.add_tools(self.view)
        SuggestionWatch(self.view.label_editor)
        self._getting_ready = GettingReady(self.view)
        self._pause = QTimer(self, singleShot=True, interval=30)
        self._pause.timeout.connect(self._prepare_neighbours)
        self.documents.chosen.connect(self.open)
        self.documents.refilled.connect(self._refilled)
        self.documents.done_searching.connect(lambda: self.setFocus())
        self.documents.rows.clicked.connect(lambda: self.setFocus())
        self.view.label_editor.changed.connect(self._show_header)
        self.view.label_editor.turned.connect(self._pause.start)
        self.view.label_editor.finished.connect(self.next_to_do)
        self.view.label_editor.finished.connect(self.view.label_editor.target_changed)
        self.view.label_editor.finished.connect(self.documents.rank)
        if (notes := self.view.side.notes) and (finish := self.view.side.finish):
            notes.skipped.connect(self.next_to_do)
            finish.offer_skipping(self.view.action("skip"))
        self.view.hints_changed.connect(self.hints_changed)
        session.stepped.connect(self._show_step)

    @property
    def key_hints(self) -> str:
        return self.view.key_hints if _is_open(self) and not self._cover.covers else ""

    def start(self, document_id: int | None, place: Mapping[str, str]) -> None:
        """Fills the list, and opens this document if it is still there."""
        documents = self.documents
        documents.status.setCurrentText(place.get("status", ""))
        if document_id and self._session.project.documents.many([document_id]):
            self.open(document_id, place.get("field", ""))
        documents.refill()
        if (group := documents.group.findText(place.get("group", ""))) > 0:
            documents.group.setCurrentIndex(group)
            documents.refill()

    def place(self) -> dict[str, str]:
        slot, documents = self.view.label_editor.slot, self.documents
        filters = {"status": documents.status.currentText(), "group": documents.group.currentText()}
        return {"field": slot.name if slot else "", **filters}

    def _show_header(self) -> None:
        editor = self.view.label_editor
        self.header.show_document(editor.document)
        if editor.document:
            self.header.locale_line.show_locale(editor.labels.schema, editor.document.locale)

    def _refilled(self) -> None:
        if not _is_open(self) and (first := self.documents.neighbour(1)) is not None:
            self.open(first)
            if self.isVisible():
                self.setFocus()
        elif not _is_open(self) and not self._session.project.documents.counts().documents:
            self.setCurrentWidget(self._empty)
        self._pause.start()

    def open(self, document_id: int, field: str | Slot = "") -> None:
        if (left := self.view.label_editor.document) and left.id != document_id and self.view.label_editor.warnings:
            self._session.said.emit("")  # or its warning would seem to be about the next
        self.setCurrentWidget(self.splitter)
        self._cover.guard(document_id)
        self.view.open(document_id, field)
        document = self.view.label_editor.document
        self._opened_to_do = document is not None and document.progress.is_to_do
        self.documents.mark_open(document_id)
        self._pause.start()

    def _prepare_neighbours(self) -> None:
        if self.view.isVisible() and self.view.canvas.is_waiting:  # on few cores, the page that is looked at goes first
            self._pause.start()
            return
        ahead = self.documents.ahead(DOCUMENTS_AHEAD)
        self.view.label_editor.look_ahead(ahead)
        to_do = [each for each in ahead if each.progress.is_to_do]
        if self.view.suggesting:
            self.view.suggesting.prepare(next(iter(to_do), None))
        if document := self.view.label_editor.document:
            self._session.read_ahead.want([each.id for each in (document, *to_do)])
        behind = self._session.project.documents.many([self.documents.neighbour(-1) or 0])
        self._getting_ready.prepare(ahead[:2], behind)

    def step(self, by: int) -> None:
        if (document_id := self.documents.neighbour(by)) is not None:
            self.open(document_id)
        else:
            self._session.said.emit(f"This is the {'last' if by > 0 else 'first'} document in the list.")

    def next_to_do(self) -> None:
        document_id = self.documents.next_to_do()
        if document_id is None and self._opened_to_do and self.done.show_if_done():
            self._opened_to_do = False
        elif (document_id := document_id or self.documents.neighbour(1)) is not None:
            self.open(document_id)
        else:
            self._session.said.emit("No other listed document is left to do.")

    def search(self) -> None:
        self.documents.search.setFocus()
        self.documents.search.selectAll()

    def _show_step(self, step: Step) -> None:
        if not (self.isVisible() and self._session.project.documents.many([step.document_id])):
            return
        editor = self.view.label_editor
        if editor.document and editor.document.id == step.document_id:
            editor.reload()
        else:
            self.open(step.document_id, next(iter(step.after)))
        editor.select_change(step)

    def show_history(self) -> None:
        from labeler.window.labelling.dialogs.history_dialog import HistoryDialog

        HistoryDialog(self.view.label_editor, self).open()

    def remove_document(self) -> None:
        document = self.view.label_editor.document
        assert document
        question = f"Remove {document.name} from the project? Its labels come back if the file is added again."
        if confirm(self, question, "Remove"):
            if (following := self.documents.neighbour(1) or self.documents.neighbour(-1)) is not None:
                self.open(following)
            self._session.write(lambda project: project.documents.remove(document.id))
            self.documents.refill()
