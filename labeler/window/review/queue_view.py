"""What the second check and the disagreements share: a list of labels, the page, and the keys to move about."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QSplitter, QStackedWidget, QTreeView, QVBoxLayout, QWidget

from labeler.window.by_field.task_bar import NothingToJudge, TaskBar, offer_on_right_click
from labeler.window.canvas.canvas import Canvas
from labeler.window.canvas.crop import first_page
from labeler.window.canvas.marks import Mark
from labeler.window.kit.actions import Action, bind, bound_action
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.layouts import Pane, column, fill, row
from labeler.window.kit.list_model import ListModel, Role
from labeler.window.kit.widgets import Text, tool_button, tooltip
from labeler.window.look.sizes import GAP, WIDE
from labeler.window.look.theme import colour
from labeler.window.review.entry_pane import EntryPane
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.documents import Document
from schema.labels import Place

_MOVES = (
    Action("next_label", "Next label", "Go", lambda view: view.step(1), ("Down", "D")),
    Action("previous_label", "Previous label", "Go", lambda view: view.step(-1), ("Up", "A")),
    Action("next_row", "Next row of the table", "Go", lambda view: view.step_row(1), ("Shift+Down",), 1),
    Action("previous_row", "Previous row of the table", "Go", lambda view: view.step_row(-1), ("Shift+Up",), 1),
    Action(
        "next_page",
        "Next page",
        "Go",
        lambda view: view.turn_to(view.canvas.page + 1),
        ("PgDown",),
        2,
        icon="chevron-right",
    ),
    Action(
        "previous_page",
        "Previous page",
        "Go",
        lambda view: view.turn_to(view.canvas.page - 1),
        ("PgUp",),
        2,
        icon="chevron-left",
    ),
    Action("zoom_in", "Zoom in", "View", lambda view: view.canvas.zoom(1.3), ("Ctrl++", "Ctrl+="), 1, icon="zoom-in"),
    Action("zoom_out", "Zoom out", "View", lambda view: view.canvas.zoom(1 / 1.3), ("Ctrl+-",), 1, icon="zoom-out"),
    Action("fit", "Fit the page", "View", lambda view: view.canvas.fit(), ("F", "Ctrl+0"), 1, icon="maximize"),
)
_ROOM_ABOVE = 60


class _Lines(ListModel[Any]):
    """Keeps each line's texts, since wording one asks the project."""

    def __init__(self, headings: Sequence[str], texts: Callable[[Any], Sequence[str]], parent: QWidget) -> None:
        super().__init__(parent, headings)
        self._texts = texts
        self._line_height = parent.fontMetrics().height() + GAP
        self.is_quiet: Callable[[Any], bool] = lambda _: False
        self._texts_by_id: dict[int, Sequence[str]] = {}

    def replace(self, items: Sequence[Any], headings: Sequence[str] | None = None) -> None:
        self._texts_by_id.clear()
        super().replace(items, headings)

    def cell(self, item: Any, column: int, role: int) -> Any:
        if role == Role.SizeHintRole:
            return QSize(0, self._line_height)
        if role == Role.ForegroundRole and self.is_quiet(item):
            return colour("muted")
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        if id(item) not in self._texts_by_id:
            self._texts_by_id[id(item)] = self._texts(item)
        text = self._texts_by_id[id(item)][column]
        return text if role == Role.DisplayRole else tooltip(text)


class QueueView(QWidget):
    """A list of labels beside the current one's page. A subclass gives `reload`, `texts`, `key` and `show_item`."""

    view_wanted = Signal(str)
    hints_changed = Signal()

    def __init__(self, session: Session, question: str, headers: Sequence[str], actions: Sequence[Action]) -> None:
        super().__init__()
        self.session = session
        self.document: Document | None = None
        self.panes: list[EntryPane] = []
        self._boxes: Sequence[tuple[Sequence[Place], str]] = ()
        self.lines, self.list = _Lines(headers, self.texts, self), QTreeView()
        self.list.setAccessibleName("Labels to review")
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setRootIsDecorated(False)
        self.list.setUniformRowHeights(True)
        self.list.setModel(self.lines)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.selectionModel().currentRowChanged.connect(self._show_current)
        self.canvas = Canvas(session.pictures)
        self.bar = TaskBar(question)
        self.count = self.bar.count
        self.most_listed = 0
        """The longest that the list has been, by which to tell how far the person is."""
        self.loading = LatestJob(self)
        self.empty = NothingToJudge("inbox")
        self.canvas.selects = False
        self._body = QStackedWidget()
        self.setFocusProxy(self.empty)
        bind(actions, self, repeat=False)  # a key held down has looked at nothing
        bind(_MOVES, self)
        offer_on_right_click(self.list, self, tuple(action.id for action in actions))
        session.person_changed.connect(self.start_counting)
        for signal in (session.documents_changed, session.person_changed):
            signal.connect(self.reload_if_shown)

    def lay_out(self, *details: QWidget, sizes: list[int]) -> None:
        detail = Pane()
        self.details = layout = QVBoxLayout(detail)
        layout.setContentsMargins(WIDE, WIDE, WIDE, WIDE)
        layout.setSpacing(GAP)
        for widget in details:
            layout.addWidget(widget, int(isinstance(widget, EntryPane)))
        self._splitter = QSplitter(childrenCollapsible=False)
        self._splitter.setObjectName(f"{type(self).__name__}_splitter")
        listed = Pane()
        fill(listed, self.list).setContentsMargins(GAP, 0, 0, 0)
        for widget in (listed, column(self.canvas, self._page_bar(), stretch=self.canvas, spacing=0), detail):
            self._splitter.addWidget(widget)
        self._splitter.setSizes(sizes)
        self._body.addWidget(self.empty)
        self._body.addWidget(self._splitter)
        fill(self, self.bar, self._body, stretch=self._body).setSpacing(0)
        for pane in self.panes:
            pane.row_chosen.connect(self._reveal)

    def _page_bar(self) -> QWidget:
        names = ("previous_page", "next_page", "zoom_out", "zoom_in", "fit")
        self._back, self._forward, *zooming = (tool_button("", self.action(name), flat=True) for name in names)
        self._page_number = Text()
        return row(self._back, self._page_number, self._forward, None, *zooming)

    def start_counting(self) -> None:
        self.most_listed = 0

    def reload(self) -> None:
        raise NotImplementedError

    def texts(self, item: Any) -> Sequence[str]:
        raise NotImplementedError

    def key(self, item: Any) -> object:
        """Returns what keeps an item current when the list is made again."""
        raise NotImplementedError

    def show_item(self, item: Any) -> None:
        raise NotImplementedError

    def action(self, name: str) -> QAction:
        return bound_action(self, name)

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()

    def load(self, find: Callable[[Monitor], Any], then: Callable[[Any], object], *, at_once: bool) -> None:
        """Finds the items, and says so if that takes a while. Those that are listed stay until then."""
        if not at_once:
            self.count.setText("Looking through the labels…")
            self.empty.explain("Looking through the labels…", "You can work in another tab meanwhile.")
        self.loading.run(find, then, at_once=at_once)

    def reload_if_shown(self) -> None:
        if self.isVisible():
            self.reload()

    @property
    def current(self) -> Any:
        at = self.list.currentIndex().row()
        return self.lines.items[at] if 0 <= at < len(self.lines.items) else None

    def show_items(self, items: list[Any]) -> None:
        """Lists the items and keeps the person's place."""
        at, current = max(self.list.currentIndex().row(), 0), self.current
        self.bar.set_asking(bool(items))
        self.most_listed = max(self.most_listed, len(items))
        self.bar.show_progress(self.most_listed - len(items), self.most_listed)
        had_focus = self._body.isAncestorOf(self.window().focusWidget())
        self._body.setCurrentWidget(self._splitter if items else self.empty)
        self.setFocusProxy(self.list if items else self.empty)
        if had_focus:
            self.setFocus()
        self.lines.replace(items)
        if not (current and self.select_first(lambda item: self.key(item) == self.key(current))):
            self._go_to_row(at)
        self.hints_changed.emit()

    def select_first(self, wanted: Callable[[Any], bool]) -> bool:
        at = next((at for at, item in enumerate(self.lines.items) if wanted(item)), None)
        if at is not None:
            self._go_to_row(at)
        return at is not None

    def _go_to_row(self, at: int) -> None:
        self.list.setCurrentIndex(self.lines.index(min(max(at, 0), len(self.lines.items) - 1), 0))

    def step(self, by: int) -> None:
        self._go_to_row(self.list.currentIndex().row() + by)

    def step_row(self, by: int) -> None:
        for pane in self.panes:
            pane.step_row(by)

    def _show_current(self) -> None:
        if self.current is not None:
            self.show_item(self.current)

    def document_name(self, document_id: int) -> str:
        return next((document.name for document in self.session.project.documents.many([document_id])), "")

    def show_page(self, document: Document, *boxes: tuple[Sequence[Place], str]) -> None:
        """Shows the document at the first box. Each of `boxes` is one side's places and badge."""
        self.document, self._boxes = document, boxes
        self._reveal([place for places, _ in boxes for place in places])

    def _reveal(self, places: Sequence[Place]) -> None:
        self.turn_to(first_page(places))
        if places:
            self.canvas.reveal(places[0].box)

    def lead_with_place(self, place: Place) -> None:
        """Brings a place near the top of the page's view, so that what follows it is in view too."""
        self.turn_to(place.page)
        self.canvas.scroll_by(QPointF(0, self.canvas.rect_for(place.box).top() - _ROOM_ABOVE))
        self.canvas.reveal(place.box)

    def turn_to(self, page: int) -> None:
        if self.document:
            page = min(max(page, 1), len(self.document.pages))
            self.canvas.show_page(self.document, page)
            self._page_number.setText(f"Page {page} of {len(self.document.pages)}")
            self._back.setEnabled(page > 1)
            self._forward.setEnabled(page < len(self.document.pages))
            self.canvas.show_marks(self.marks(page), self.session.words.if_read(self.document, page))

    def marks(self, page: int) -> list[Mark]:
        marks = []
        for side, (places, badge) in enumerate(self._boxes):
            boxes = [place.box for place in places if place.page == page]
            marks += [Mark(box, "open", badge="" if at else badge, outer=side > 0) for at, box in enumerate(boxes)]
        return marks

    def allows_check(self) -> bool:
        """Returns whether the label's picture is on the screen. If not, it tells the person."""
        if not (seen := self.canvas.painted or any(pane.crop.painted for pane in self.panes)):
            self.session.said.emit("The page isn't there yet, so nothing was checked.")
        return seen
