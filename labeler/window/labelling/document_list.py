"""The project's documents, with search, filters and each one's progress."""

from PySide6.QtCore import QRect, Qt, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from labeler.window.rows import RowList
from labeler.window.session import Session
from labeler.window.theme import Tone
from labeler.window.widgets import Text
from projects.store.documents import Filter
from schema.documents import DOCUMENT_TYPES, Document, Status

_BATCH = 64
_STATUSES: dict[str, tuple[Status, ...]] = {
    "All": (),
    "To do": ("unlabelled", "started"),
    "Unlabelled": ("unlabelled",),
    "Started": ("started",),
    "Checked": ("checked",),
}
_SIGNS: dict[Status, tuple[str, Tone]] = {
    "unlabelled": ("○", "muted"),
    "started": ("◐", "open"),
    "checked": ("✓", "good"),
}


class DocumentRows(RowList):
    """Holds ids only, and fetches the documents that come into view."""

    def __init__(self, session: Session) -> None:
        super().__init__("Documents")
        self._session = session
        self.ids: list[int] = []
        self._fetched: dict[int, Document] = {}

    def forget(self) -> None:
        self._fetched.clear()
        self.viewport().update()

    def document(self, row: int) -> Document | None:
        if self.ids[row] not in self._fetched:
            batch = self._session.project.documents.many(self.ids[max(0, row - _BATCH // 2) : row + _BATCH])
            self._fetched = {document.id: document for document in batch}
        return self._fetched.get(self.ids[row])

    def describe(self, row: int) -> str:
        if not (document := self.document(row)):
            return ""
        checked, total, _ = document.progress
        return ", ".join([document.name, document.type, f"{checked} of {total} checked", *document.tags])

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        if document := self.document(row):
            checked, total, status = document.progress
            aside = f"{checked}/{total}" if status == "started" else document.type.replace("_", " ")
            self.draw_text(painter, rect.adjusted(9, 0, 0, 0), *_SIGNS[status])
            name_rect = rect.adjusted(28, 0, -self.fontMetrics().horizontalAdvance(aside) - 12, 0)
            self.draw_text(painter, name_rect, document.name, None)
            self.draw_text(painter, rect.adjusted(0, 0, -6, 0), aside, "muted", right=True)


class DocumentList(QWidget):
    chosen = Signal(int)
    refilled = Signal()
    done_searching = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._open_id: int | None = None
        self._tags: list[str] | None = None
        self.search = QLineEdit(placeholderText="Search names, tags, values", clearButtonEnabled=True)
        self.search.setAccessibleName("Search documents")
        self.status, self.group = QComboBox(), QComboBox()
        self.status.addItems(list(_STATUSES))
        self.rows, self.shown = DocumentRows(session), Text(wrap=True)
        self.order = QComboBox()
        self.order.addItems(["In the order added", "What teaches most first"])
        self.order.setAccessibleName("Order of the documents")
        self.order.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.order.activated.connect(lambda: self.rank(opens_first=True))
        self._ranked: list[int] = []
        filters = QHBoxLayout()
        for box, name in ((self.status, "Filter by progress"), (self.group, "Filter by type or tag")):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            box.activated.connect(self._filtered)
            filters.addWidget(box, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(6, 6, 2, 4)
        column.setSpacing(5)
        column.addWidget(self.search)
        column.addLayout(filters)
        column.addWidget(self.rows, 1)
        column.addWidget(self.order)
        column.addWidget(self.shown)
        typed = QTimer(self, singleShot=True, interval=120)
        typed.timeout.connect(self.refill)
        self.search.textChanged.connect(lambda: typed.start())
        self.search.returnPressed.connect(self._filtered)
        self.rows.clicked.connect(lambda index: self.chosen.emit(self.rows.ids[index.row()]))
        session.documents_changed.connect(self.refill)
        # A document that has just been finished stays in a list of those to do, so that A leads back to it.
        session.labels_changed.connect(self.rows.forget)

    @property
    def filter(self) -> Filter:
        kind, value = self.group.currentData() or ("", None)
        return Filter(
            self.search.text(),
            _STATUSES[self.status.currentText()],
            type=value if kind == "type" else None,
            tag=value if kind == "tag" else None,
        )

    def _filtered(self) -> None:
        self.refill()
        if self.rows.current is None and self.rows.ids:
            self.chosen.emit(self.rows.ids[0])
        self.done_searching.emit()

    def refill(self) -> None:
        self._offer_groups()
        ids = self._session.project.documents.ids(self.filter)
        if self._ranked:
            ids = list(dict.fromkeys([*filter(set(ids).__contains__, self._ranked), *ids]))
        self.rows.ids = ids
        self.rows.forget()
        self.mark_open(self._open_id)
        count = len(self.rows.ids)
        text = f"{count:,} document{'s' * (count != 1)}"
        self.shown.say(text if count else "None match. Change the search or the filters.", "muted")
        self.refilled.emit()

    def rank(self, *, opens_first: bool = False) -> None:
        """Orders the list anew, if it goes by what would teach most. The open document stays at its head."""

        def ranked(ids: list[int]) -> None:
            if self.order.currentIndex():
                self._ranked = ids if opens_first or self._open_id is None else [self._open_id, *ids]
                self.refill()
                if opens_first and self.rows.ids:
                    self.chosen.emit(self.rows.ids[0])

        if self.order.currentIndex():
            self.shown.say("Ranking…", "muted")
            to_do = self._session.project.documents.ids(Filter(statuses=_STATUSES["To do"]))
            self._session.suggester.teaching_order(to_do, ranked)
        elif self._ranked:
            self._ranked = []
            self.refill()
        self.done_searching.emit()

    def _offer_groups(self) -> None:
        if (tags := self._session.project.documents.tags()) == self._tags:
            return
        self._tags, chosen = tags, self.group.currentText()
        self.group.clear()
        self.group.addItem("Type or tag")
        for name in DOCUMENT_TYPES:
            self.group.addItem(name, ("type", name))
        for tag in tags:
            self.group.addItem(f"# {tag}", ("tag", tag))
        self.group.setCurrentIndex(max(0, self.group.findText(chosen)))

    def mark_open(self, document_id: int | None) -> None:
        self._open_id, ids, row = document_id, self.rows.ids, self.rows.current
        near = range(max(0, row - 1), min(len(ids), row + 2)) if row is not None else ()
        row = next((other for other in near if ids[other] == document_id), None)
        if row is None and document_id in ids:
            row = ids.index(document_id)
        self.rows.show_rows(len(ids), row)

    def neighbour(self, by: int) -> int | None:
        row = 0 if self.rows.current is None else self.rows.current + by
        return self.rows.ids[row] if 0 <= row < len(self.rows.ids) else None

    def next_to_do(self) -> int | None:
        """The next listed document that isn't checked, going round."""
        is_for_review = self._session.project.labels.lacks_only_second_checks
        unchecked = (each.id for each in self.ahead(_BATCH // 2) if each.progress.status != "checked")
        if near := next((other for other in unchecked if not is_for_review(other)), None):
            return near
        to_do = set(self._session.project.documents.ids(Filter(statuses=_STATUSES["To do"]))) - {self._open_id}
        ids, row = self.rows.ids, self.rows.current or 0
        return next((other for other in ids[row:] + ids[:row] if other in to_do and not is_for_review(other)), None)

    def ahead(self, count: int) -> list[Document]:
        start = 0 if self.rows.current is None else self.rows.current + 1
        documents = map(self.rows.document, range(start, min(start + count, len(self.rows.ids))))
        return [document for document in documents if document]
