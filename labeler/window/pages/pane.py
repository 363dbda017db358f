"""The canvas, with the thumbnails beside it and the find bar above it."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from labeler.window.canvas.canvas import Canvas
from labeler.window.editor.label_editor import LabelEditor
from labeler.window.kit.actions import Action, bind, bound_action
from labeler.window.kit.preferences import Preferences
from labeler.window.pages.find_bar import FindBar
from labeler.window.pages.finder import Finder
from labeler.window.pages.strip import WIDTH, PageStrip
from schema.documents import Document

_PREFERENCE = "thumbnails"


def _is_open(pane: "PagePane") -> bool:
    return pane.editor.document is not None


def _has_pages(pane: "PagePane") -> bool:
    return _is_long(pane.editor.document)


def _is_long(document: Document | None) -> bool:
    return document is not None and len(document.pages) > 1


_ONCE = (
    Action(
        "find", "Find in the document…", "Go", lambda p: p.start_finding(), ("Ctrl+Shift+F",), 3, _is_open, "search"
    ),
    Action(
        "thumbnails",
        "Show or hide thumbnails",
        "View",
        lambda p: p.toggle_strip(),
        ("F4",),
        2,
        _has_pages,
        "panel-left",
    ),
)
_REPEATING = (
    Action("find_next", "Find next", "Go", lambda p: p.step(1), ("F3",), 3, _is_open, "chevron-down"),
    Action("find_previous", "Find previous", "Go", lambda p: p.step(-1), ("Shift+F3",), 3, _is_open, "chevron-up"),
)


class PagePane(QWidget):
    def __init__(self, editor: LabelEditor, canvas: Canvas, view: QWidget) -> None:
        """Gives `view` the actions `find`, `find_next`, `find_previous` and `thumbnails`."""
        super().__init__()
        self.editor, self._canvas = editor, canvas
        bind(_ONCE, view, target=self, repeat=False)
        # A view that stays on one field shows a case, and there F3 goes to the next case.
        bind(_REPEATING if editor.moves_on else [replace(each, keys=()) for each in _REPEATING], view, target=self)
        self.finder = Finder(editor, self)
        self.find_bar = FindBar(self.finder, partial(bound_action, view))
        self.strip = PageStrip(editor, self.finder)
        # A view that stays on one field is short of room, so it starts without thumbnails and remembers nothing.
        self._wants_strip = editor.moves_on and Preferences().text(_PREFERENCE) != "hidden"
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self._grid.addWidget(self.find_bar, 0, 0, 1, 2)
        self._grid.addWidget(self.strip, 1, 0)
        self._grid.addWidget(canvas, 1, 1)
        self.find_bar.hide()
        self.strip.hide()
        canvas.narrowing = self._narrowing
        canvas.installEventFilter(self)
        editor.changed.connect(self._refresh)
        self.finder.changed.connect(self._show_hits)
        self.find_bar.box.left.connect(canvas.setFocus)
        self.find_bar.box.escaped.connect(self.stop_finding)
        self.find_bar.closer.clicked.connect(self.stop_finding)

    def start_finding(self) -> None:
        box = self.find_bar.box
        if self.find_bar.isHidden():
            self._show(self.find_bar, True)
            self.finder.find(box.text())
        box.setFocus()
        box.selectAll()

    def stop_finding(self) -> None:
        self._canvas.setFocus()
        self._show(self.find_bar, False)
        self.finder.find("")

    def step(self, by: int) -> None:
        if self.finder.text:
            self.finder.step(by)
        else:
            self.start_finding()

    def toggle_strip(self) -> None:
        self._wants_strip = not self._wants_strip
        if self.editor.moves_on:
            Preferences().set(_PREFERENCE, "shown" if self._wants_strip else "hidden")
        self._refresh()

    def _has_strip(self, document: Document | None) -> bool:
        return self._wants_strip and _is_long(document)

    def _narrowing(self, document: Document) -> int:
        return WIDTH * (self._has_strip(document) - (not self.strip.isHidden()))

    def _show(self, part: QWidget, shown: bool) -> None:
        """Lays the pane out at once, so that the canvas knows its size before it fits or scrolls the page."""
        if part.isHidden() == shown:
            part.setVisible(shown)
            self._grid.activate()

    def _refresh(self) -> None:
        self._show(self.strip, self._has_strip(self.editor.document))
        if not self.strip.isHidden():
            self.strip.refresh()
        if self.finder.text:
            self._show_hits()

    def _show_hits(self) -> None:
        page, finder = self.editor.page, self.finder
        hits = [place.box for hit in finder.hits.get(page, ()) for place in hit]
        self._canvas.show_hits(hits, [place.box for place in finder.current if place.page == page])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Has Esc on the page close the find bar, unless it has a mode to end first."""
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if not is_escape or self.find_bar.isHidden() or self.editor.mode != "pick":
            return False
        if event.type() == QEvent.Type.KeyPress:
            self.stop_finding()
        event.accept()
        return True
