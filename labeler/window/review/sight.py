"""What of a document's labels a reviewer has had before their eyes. A key confirms nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject

from labeler.window.canvas.canvas import Canvas
from schema.geometry import Box
from schema.labels import Entry, Label, Place, Row, TableLabel, first_printing

_SLACK = 0.001
_TALL = 0.9
"""Of the view's height."""
_LEGIBLE = 8
"""The height of a box, in pixels, below which its print can't be checked."""
_SPARE = 1.1
_LARGE_PAGE = 1200
"""A width in pixels. A box that is still low at this size holds a dash or a dot."""


class _View(NamedTuple):
    region: Box
    width: float
    height: float
    """Of the whole page, in pixels."""
    turn: int

    def zoom_needed(self, box: Box) -> float:
        """Returns by how much the page must grow for the box to be legible, which is at most 1 if it is."""
        pixels = box.turned(self.turn).height * self.height
        return min(_LEGIBLE / max(pixels, 1e-6), _LARGE_PAGE / self.width)

    def shows(self, box: Box) -> bool:
        """A box that the view's edge cuts doesn't count, unless it is too tall for the view."""
        region = self.region
        is_whole = region.top <= box.top + _SLACK and box.bottom - _SLACK <= region.bottom
        is_inside = region.contains(*box.centre) and (is_whole or box.height > _TALL * region.height)
        return is_inside and self.zoom_needed(box) <= 1


class Sight(QObject):
    """Follows the page by itself, and is told of each value or row that was shown whole."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._views: dict[int, set[_View]] = {}
        self._read: dict[tuple[str, str], Label | Row] = {}
        canvas.drawn.connect(self.note_page)

    def forget(self) -> None:
        self._views.clear()
        self._read.clear()

    def note_page(self) -> None:
        canvas = self._canvas
        if canvas.painted:
            self._views.setdefault(canvas.page, set()).add(self._view())

    def _view(self) -> _View:
        return _View(self._canvas.in_view, *self._canvas.page_size, self._canvas.shape.turn)

    def make_legible(self, places: Sequence[Place]) -> None:
        """Zooms in, if the page is too small for most of these places on it."""
        view = self._view()
        needed = sorted(view.zoom_needed(place.box) for place in places if place.page == self._canvas.page)
        if needed and (factor := needed[len(needed) * 3 // 4]) > 1:
            self._canvas.zoom(_SPARE * factor)

    def note(self, name: str, shown: Label | Row) -> None:
        self._read[name, shown.id if isinstance(shown, Row) else ""] = shown

    def has_seen(self, name: str, entry: Entry) -> bool:
        if not self._views:
            return False
        if isinstance(entry, TableLabel):
            return self.first_unseen_row(name, entry) is None
        return self._read.get((name, "")) == entry and not self.unseen_places(entry)

    def first_unseen_row(self, name: str, table: TableLabel) -> int | None:
        for number, row in enumerate(table.rows):
            if self._read.get((name, row.id)) != row or self.unseen_places(row):
                return number
        return None

    def unseen_places(self, part: Entry | Row) -> list[Place]:
        """Returns those places of the values' first printings that have not been in view."""
        if isinstance(part, TableLabel):
            return [place for row in part.rows for place in self.unseen_places(row)]
        if isinstance(part, Row):
            return [place for cell in part.cells.values() for place in self.unseen_places(cell)]
        return [place for place in first_printing(part.places) if not self._was_in_view(place)]

    def _was_in_view(self, place: Place) -> bool:
        return any(view.shows(place.box) for view in self._views.get(place.page, ()))
