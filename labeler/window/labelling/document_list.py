"""The project's documents, with search, filters and each one's progress."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import cast

from PySide6.QtCore import QModelIndex, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QMouseEvent, QPainter
from PySide6.QtWidgets import QComboBox, QLineEdit, QSizePolicy, QWidget

from labeler.window.kit.actions import context_menu, nearest_actions, on_right_click
from labeler.window.kit.layouts import Pane, Rule, column, fill, row
from labeler.window.kit.rows import RowList
from labeler.window.kit.widgets import Text
from labeler.window.labelling.dialogs.scopes import Scope, only
from labeler.window.look.icons import icon, paint_icon
from labeler.window.look.sizes import GAP, ICON, TIGHT, font
from labeler.window.look.theme import Tone, colour
from labeler.window.session.session import Session
from projects.store.documents import Filter
from schema.documents import DOCUMENT_TYPES, TO_DO, Document, Status
from schema.nesting.titles import title_of
from schema.wording import plural

_BATCH = 32
_MOST_KEPT = 1000
_SLICE_SECONDS = 0.01
_MOST_RANKED = 5000
_MOST_TAGS = 1000
"""Offered as filters. Searching finds the rest."""
_WITH_NOTES = "With notes"
_STATUSES: dict[str, tuple[Status, ...]] = {
    "All": (),
    "To do": TO_DO,
    "Unlabelled": ("unlabelled",),
    "Started": ("started",),
    "Checked": ("checked",),
    "Skipped": ("skipped",),
    _WITH_NOTES: (),
}
_ICONS: dict[Status, tuple[str, Tone]] = {
    "unlabelled": ("circle", "muted"),
    "started": ("circle-dot-dashed", "open"),
    "checked": ("circle-check", "good"),
    "skipped": ("skip-forward", "muted"),
}
_MENU = (
    ("note_on_document", "skip"),
    ("class", "locale", "type", "tags", "words_from"),
    ("split_document", "history", "remove_document"),
)
_MENU_FOR_SEVERAL = (("class", "locale", "words_from"),)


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
        self._noted: set[int] = set()
        self.selected: set[int] = set()
        self._keys_held = Qt.KeyboardModifier.NoModifier

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:  # or a right click would drop the selection
            return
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
            self._noted = self._noted.difference(missing) | self._session.project.notes.with_open_threads(missing)
        return self._fetched.get(document_id)

    def describe(self, row: int) -> str:
        if not (document := self.document(row)):
            return ""
        checked, total, status = document.progress
        parts = [
            document.name,
            document.class_name and title_of(document.class_name),
            title_of(document.type),
            f"{checked} of {total} checked",
            "skipped" if status == "skipped" else "",
            "has a note" if document.id in self._noted else "",
            *document.tags,
            document.locale,
        ]
        if document.id in self.selected:
            parts.append("selected")
        return ", ".join(filter(None, parts))

    def _kind(self, document: Document) -> str:
        """Returns its class, or its type if the schema has no classes."""
        if not self._session.schema.class_field:
            return title_of(document.type)
        if document.id in self._session.project.covered:
            return ""
        return title_of(document.class_name) if document.class_name else "No class"

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        if not (document := self.document(row)):
            return
        checked, total, status = document.progress
        if document.id in self.selected:
            painter.fillRect(rect, colour("open", 40))
        name, tone = _ICONS[status]
        top = rect.top() + (rect.height() - ICON) // 2
        paint_icon(painter, QRect(rect.left() + GAP + 2, top, ICON, ICON), name, colour(tone))
        room = rect.adjusted(2 * GAP + ICON + 2, 0, -GAP, 0)
        if document.id in self._noted:
            paint_icon(painter, QRect(room.right() - ICON, top, ICON, ICON), "message-square-text", colour("open"))
            room.adjust(0, 0, -ICON - TIGHT, 0)
        aside = {"started": f"{checked}/{total}", "skipped": "Skipped"}.get(status) or self._kind(document)
        painter.setFont(font("small"))
        aside_width = painter.fontMetrics().horizontalAdvance(aside) + GAP
        if self.fontMetrics().horizontalAdvance(document.name) + aside_width <= room.width():
            painter.setPen(colour("muted"))
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, aside)
        painter.setFont(self.font())
        self.draw_text(painter, room, document.name, "muted" if status == "skipped" else None, ends=True)


class DocumentList(Pane):
    chosen = Signal(int)
    refilled = Signal()
    done_searching = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._open_id: int | None = None
        self._groups: tuple[Sequence[str], Sequence[str]] | None = None
        """The classes and the tags that are offered as filters."""
        self.search = QLineEdit(placeholderText="Name, tag or value", clearButtonEnabled=True)
        self.search.addAction(icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.search.setAccessibleName("Search documents")
        self.status, self.group = QComboBox(), QComboBox()
        self.status.addItems(list(_STATUSES))
        self.rows, self.shown = DocumentRows(session), Text(wrap=True, size="small")
        self.order = QComboBox()
        self.order.addItems(["In the order added", "What teaches most first"])
        self.order.setAccessibleName("Order of the documents")
        self.order.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.order.activated.connect(lambda: self.rank(opens_first=True))
        self._ranked: list[int] = []
        self._opens_first = False
        for box, name in ((self.status, "Filter by progress"), (self.group, "Filter by type or tag")):
            box.setAccessibleName(name)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            box.activated.connect(self._filtered)
        self._lay_out()
        self._typed = QTimer(self, singleShot=True, interval=120)
        self._typed.timeout.connect(self.refill)
        self.search.textChanged.connect(lambda: self._typed.start())
        # A long search is counted a slice at a time, between keys.
        self._counting = QTimer(self, singleShot=True, interval=1)
        self._counting.timeout.connect(self._count_more)
        self.rows.miscounted.connect(self._counting.start)
        self.search.returnPressed.connect(self._filtered)
        self.rows.clicked.connect(self._clicked)
        on_right_click(self.rows, self._right_clicked, self._open_menu)
        self.rows.selection_changed.connect(self._say_count)
        session.documents_changed.connect(self.refill)
        # A document that has just been finished stays in a list of those to do, so that A leads back to it.
        session.labels_changed.connect(self.rows.forget_some)

    def _lay_out(self) -> None:
        head = column(self.search, row(self.status, self.group, spacing=TIGHT))
        foot = column(self.shown, self.order)
        self.order.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for part in (head, foot):
            part.setContentsMargins(GAP, GAP, GAP, GAP)
        fill(self, head, self.rows, Rule(), foot, stretch=self.rows).setSpacing(0)

    @property
    def filter(self) -> Filter:
        kind, value = self.group.currentData() or ("", None)
        return Filter(
            self.search.text(),
            _STATUSES[self.status.currentText()],
            type=value if kind == "type" else None,
            class_name=value if kind == "class" else None,
            tag=value if kind == "tag" else None,
            with_open_threads=self.status.currentText() == _WITH_NOTES,
        )

    def _clicked(self, index: QModelIndex) -> None:
        if not self.rows.select_clicked(index.row()) and (document_id := self.rows.id_at(index.row())) is not None:
            self.rows.select(set())
            self.chosen.emit(document_id)

    def _right_clicked(self, index: QModelIndex) -> None:
        document_id = self.rows.id_at(index.row())
        if document_id is not None and document_id not in self.rows.selected:
            self.rows.select(set())
            if document_id != self._open_id:
                self.chosen.emit(document_id)

    def _open_menu(self, at: QPoint) -> None:
        groups = _MENU_FOR_SEVERAL if self.rows.selected else _MENU
        context_menu(self, at, *(self._shown_actions(ids) for ids in groups))

    def _shown_actions(self, ids: Sequence[str]) -> list[QAction]:
        """Returns the tab's actions, or else those of the views that it shows beside the list."""
        beside = [each for each in (self.parentWidget() or self).findChildren(QAction) if each.objectName() in ids]
        found = {each.objectName(): each for each in beside if cast(QWidget, each.parent()).isVisible()}
        found |= {each.objectName(): each for each in nearest_actions(self, ids)}
        return [found[each] for each in ids if each in found]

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
            to_do = [*islice(self._session.project.documents.listing(Filter(statuses=TO_DO)), _MOST_RANKED)]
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
            self.group.addItem(f"Class: {title_of(name)}", ("class", name))
        for name in DOCUMENT_TYPES:
            self.group.addItem(title_of(name), ("type", name))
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
        """Returns the next listed document that is neither checked nor skipped, going round."""
        return self._near_to_do() or self._any_to_do()

    def _near_to_do(self) -> int | None:
        """Looks among the next few rows, which is quicker than a new search."""
        if not self.rows.ids.is_counted:
            return None
        is_for_review = self._session.project.labels.lacks_only_second_checks
        for document in self.ahead(_BATCH):
            if document.progress.is_to_do and not is_for_review(document.id):
                return document.id
        return None

    def _any_to_do(self) -> int | None:
        project, wanted = self._session.project, self.rows.ids.wanted
        allowed = wanted.statuses or TO_DO
        statuses = tuple(status for status in TO_DO if status in allowed)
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
