"""What of a document's labels a reviewer has had before their eyes. A key confirms nothing else."""

from PySide6.QtCore import QObject

from labeler.window.canvas.canvas import Canvas
from schema.geometry import Box
from schema.labels import Entry, Label, Place, Row, TableLabel, first_printing

_SLACK = 0.001
_TALL = 0.9
"""Of the view's height."""


class Sight(QObject):
    """Follows the page by itself, and is told of each value or row that was shown whole."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._regions: dict[int, set[Box]] = {}
        self._read: dict[tuple[str, str], Label | Row] = {}
        canvas.drawn.connect(self.note_page)

    def forget(self) -> None:
        self._regions.clear()
        self._read.clear()

    def note_page(self) -> None:
        canvas = self._canvas
        if canvas.painted:
            self._regions.setdefault(canvas.page, set()).add(canvas.in_view)

    def note(self, name: str, shown: Label | Row) -> None:
        self._read[name, shown.id if isinstance(shown, Row) else ""] = shown

    def has_seen(self, name: str, entry: Entry) -> bool:
        if not self._regions:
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
        """A box that the view's edge cuts doesn't count, unless it is too tall for the view."""
        box = place.box
        for region in self._regions.get(place.page, ()):
            is_whole = region.top <= box.top + _SLACK and box.bottom - _SLACK <= region.bottom
            if region.contains(*box.centre) and (is_whole or box.height > _TALL * region.height):
                return True
        return False
