"""The project's documents, with search, filters and each one's progress."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

from PySide6.QtCore import QModelIndex, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent, QPainter
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from labeler.window.kit.rows import RowList
from labeler.window.kit.widgets import Text
from labeler.window.labelling.dialogs.scopes import Scope, only
from labeler.window.look.theme import Tone, colour
from labeler.window.session.session import Session
from projects.store.documents import Filter
from schema.documents import DOCUMENT_TYPES, Document, Status
from schema.wording import plural

_BATCH = 32
_MOST_KEPT = 1000
_SLICE_SECONDS = 0.01
_MOST_RANKED = 5000
_MOST_TAGS = 1000
"""Offered as filters. Searching finds the rest."""
_TO_DO: tuple[Status, ...] = ("unlabelled", "started")
_STATUSES: dict[str, tuple[Status, ...]] = {
    "All": (),
    "To do": _TO_DO,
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
    """Fetches the documents that come into view."""

    miscounted = Signal()
    """Rows have come or gone since the list was filled."""
    selection_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__("Documents")
        self._session = session
        self.ids = session.project.documents.listing()
        self._fetched: dict[int, Document] = {}
        self.selected: set[int] = set()
        self._keys_held = Qt.KeyboardModifier.NoModifier

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._keys_held = event.modifiers()
        super().mouseReleaseEvent(event)

    def select_clicked(self, row: int) -> bool:
        """Adds the row to the selection with Ctrl, or the rows from the open one with Shift. False with neither."""
        start = row if self.current is None else self.current
        if self._keys_held & Qt.KeyboardModifier.ShiftModifier:
            self.select(self.selected | self._ids_at(range(min(start, row), max(start, row) + 1)))
        elif self._keys_held & Qt.KeyboardModifier.ControlModifier:
            selected = self.selected or self._ids_at({start} - {row})
            self.select(selected ^ self._ids_at([row]))
        else:
            return False
        return True

    def _ids_at(self, rows: Iterable[int]) -> set[int]:
        return {key for key in map(self.id_at, rows) if key is not None}

    def select(self, ids: set[int]) -> None:
        if ids != self.selected:
            self.selected = ids
            self.viewport().update()
            self.selection_changed.emit()

    def forget(self) -> None:
        self._fetched.clear()
        self.viewport().update()

    def forget_some(self, document_ids: list[int]) -> None:
        if self.current is not None and document_ids == [self.id_at(self.current)]:
            self._fetched.pop(document_ids[0], None)
            self.update_row(self.current)
        else:
            self.forget()

    def id_at(self, row: int) -> int | None:
        try:
            return self.ids[row]
        except IndexError:
            return None
        finally:
            if len(self.ids) != self.count:
                self.miscounted.emit()

    def document(self, row: int) -> Document | None:
        if (document_id := self.id_at(row)) is None:
            return None
        if document_id not in self._fetched:
            if len(self._fetched) > _MOST_KEPT:
                self._fetched.clear()
            near = map(self.id_at, range(row, row + _BATCH))
            missing = [other for other in near if other is not None and other not in self._fetched]
            self._fetched |= {document.id: document for document in self._session.project.documents.many(missing)}
        return self._fetched.get(document_id)

    def describe(self, row: int) -> str:
        if not (document := self.document(row)):
            return ""
        checked, total, _ = document.progress
        parts = [
            document.name,
            document.class_name,
            document.type,
            f"{checked} of {total} checked",
            *document.tags,
            document.locale,
        ]
        if document.id in self.selected:
            parts.append("selected")
        return ", ".join(filter(None, parts))

    def _class_text(self, document: Document, rect: QRect) -> str:
        if document.id in self._session.project.covered:
            return ""
        name = document.class_name or "no class"
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, rect.width() // 3)

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        if document := self.document(row):
            checked, total, status = document.progress
            if document.id in self.selected:
                painter.fillRect(rect, colour("open", 40))
            aside = f"{checked}/{total}" if status == "started" else document.type.replace("_", " ")
            if self._session.schema.class_field:
                aside = self._class_text(document, rect) + (f"  {aside}" if status == "started" else "")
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
        self._groups: tuple[Sequence[str], Sequence[str]] | None = None
        """The classes and the tags that are offered as filters."""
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
        self._opens_first = False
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
        self._typed = QTimer(self, singleShot=True, interval=120)
        self._typed.timeout.connect(self.refill)
        self.search.textChanged.connect(lambda: self._typed.start())
        # A long search is counted a slice at a time, between keys.
        self._counting = QTimer(self, singleShot=True, interval=1)
        self._counting.timeout.connect(self._count_more)
        self.rows.miscounted.connect(self._counting.start)
        self.search.returnPressed.connect(self._filtered)
        self.rows.clicked.connect(self._clicked)
        self.rows.selection_changed.connect(self._say_count)
        session.documents_changed.connect(self.refill)
        # A document that has just been finished stays in a list of those to do, so that A leads back to it.
        session.labels_changed.connect(self.rows.forget_some)

    @property
    def filter(self) -> Filter:
        kind, value = self.group.currentData() or ("", None)
        return Filter(
            self.search.text(),
            _STATUSES[self.status.currentText()],
            type=value if kind == "type" else None,
            class_name=value if kind == "class" else None,
            tag=value if kind == "tag" else None,
        )

    def _clicked(self, index: QModelIndex) -> None:
        if not self.rows.select_clicked(index.row()) and (document_id := self.rows.id_at(index.row())) is not None:
            self.rows.select(set())
            self.chosen.emit(document_id)

    def scopes(self, document: Document) -> list[Scope]:
        """Returns what a setting may be made for: the selected documents, the open one, and all that are listed."""
        selected, listed = sorted(self.rows.selected), self.rows.ids
        scopes = only(document)
        if selected:
            scopes.insert(0, Scope(f"the {plural(len(selected), 'selected document')}", lambda: selected))
        if not listed.is_counted:
            scopes.append(Scope("all listed documents", lambda: list(listed)))
        elif len(listed) > 1:
            scopes.append(Scope(f"all {plural(len(listed), 'listed document')}", lambda: list(listed)))
        return scopes

    def _filtered(self) -> None:
        self.refill()
        self._opens_first = self.rows.current is None
        self._open_first_found()
        self.done_searching.emit()

    def _open_first_found(self) -> None:
        if self._opens_first and len(self.rows.ids) and self.rows.ids:
            self.chosen.emit(self.rows.ids.first)

    def refill(self) -> None:
        self._typed.stop()
        self._offer_groups()
        earlier = self.rows.ids
        self.rows.ids = self._session.project.documents.listing(self.filter, self._ranked)
        if earlier.wanted == self.rows.ids.wanted:
            self.rows.ids.expect_sizes_of(earlier)
        else:
            self.rows.select(set())
        self._opens_first &= earlier.wanted == self.rows.ids.wanted and not earlier.is_counted
        self.rows.forget()
        self._show_count()
        self.refilled.emit()

    def _count_more(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        while not self.rows.ids.is_counted and time.monotonic() < deadline:
            self.rows.ids.count_more()
        self._show_count()
        self._open_first_found()

    def _show_count(self) -> None:
        self.mark_open(self._open_id)
        if self.rows.ids.is_counted:
            self._counting.stop()
        else:
            self._counting.start()
        self._say_count()

    def _say_count(self) -> None:
        text = plural(self.rows.count, "document")
        if self.rows.selected:
            text = f"{len(self.rows.selected):,} selected of {text}"
        if not self.rows.ids.is_counted:
            text += " so far…"
        elif not self.rows.count:
            text = "None match. Change the search or the filters."
        self.shown.say(text, "muted")

    def rank(self, *, opens_first: bool = False) -> None:
        """Orders the list anew, if it goes by what would teach most. The open document stays at its head."""

        def ranked(ids: list[int]) -> None:
            if self.order.currentIndex():
                self._ranked = ids if opens_first or self._open_id is None else [self._open_id, *ids]
                self.refill()
                if opens_first and self.rows.ids:
                    self.chosen.emit(self.rows.ids.first)

        if self.order.currentIndex():
            self.shown.say("Ranking…", "muted")
            to_do = [*islice(self._session.project.documents.listing(Filter(statuses=_TO_DO)), _MOST_RANKED)]
            self._session.suggester.teaching_order(to_do, ranked)
        elif self._ranked:
            self._ranked = []
            self.refill()
        self.done_searching.emit()

    def _offer_groups(self) -> None:
        classes, tags = self._session.schema.classes, self._session.project.documents.tags(_MOST_TAGS)
        if (classes, tags) == self._groups:
            return
        self._groups = classes, tags
        chosen = self.group.currentText()
        self.group.clear()
        self.group.addItem("Class or tag" if classes else "Type or tag")
        if classes:
            self.group.addItem("No class", ("class", ""))
        for name in classes:
            self.group.addItem(f"Class {name}", ("class", name))
        for name in DOCUMENT_TYPES:
            self.group.addItem(name, ("type", name))
        for tag in tags:
            self.group.addItem(f"# {tag}", ("tag", tag))
        self.group.setCurrentIndex(max(0, self.group.findText(chosen)))

    def mark_open(self, document_id: int | None) -> None:
        self._opens_first &= document_id == self._open_id
        if document_id != self._open_id:
            self.rows.select(set())
        self._open_id = document_id
        row = None if document_id is None else self.rows.ids.row_of(document_id)
        if len(self.rows.ids) == self.rows.count:
            self.rows.move_to(row)
        else:  # fetching has found rows, or lost some
            self.rows.show_rows(len(self.rows.ids), row)
            self._counting.start()

    def neighbour(self, by: int) -> int | None:
        """Returns the id of the document `by` rows from the open one, or of the first if that isn't listed."""
        if self._open_id is None or self.rows.current is None:
            return self.rows.ids.first
        others = self.rows.ids.after(self._open_id) if by > 0 else self.rows.ids.before(self._open_id)
        return next(islice(others, abs(by) - 1, None), None)

    def next_to_do(self) -> int | None:
        """Returns the next listed document that isn't checked, going round."""
        return self._near_to_do() or self._any_to_do()

    def _near_to_do(self) -> int | None:
        """Looks among the next few rows, which is quicker than a new search."""
        if not self.rows.ids.is_counted:
            return None
        is_for_review = self._session.project.labels.lacks_only_second_checks
        for document in self.ahead(_BATCH):
            if document.progress.status != "checked" and not is_for_review(document.id):
                return document.id
        return None

    def _any_to_do(self) -> int | None:
        project, wanted = self._session.project, self.rows.ids.wanted
        allowed = wanted.statuses or _TO_DO
        statuses = tuple(status for status in _TO_DO if status in allowed)
        if not statuses:
            return None
        wanted = replace(wanted, statuses=statuses, lacking_first_checks=project.labels.checks_needed > 1)
        to_do = project.documents.listing(wanted, self._ranked)
        is_in_order = self.rows.current is not None and not self._ranked
        later = to_do.added_after(self._open_id or 0) if is_in_order else to_do.after(self._open_id)
        return next((other for other in chain(later, to_do) if other != self._open_id), None)

    def ahead(self, count: int) -> list[Document]:
        """Returns the next documents among the known rows, so that a search isn't hurried for what may never open."""
        start = 0 if self.rows.current is None else self.rows.current + 1
        return [document for document in map(self.rows.document, range(start, start + count)) if document]
