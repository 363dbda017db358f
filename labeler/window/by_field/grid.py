"""The grid of tiles. It scrolls by whole rows, and only the tiles in view exist."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from labeler.window.by_field.items import TileItem
from labeler.window.by_field.listing import LabelListing
from labeler.window.by_field.tile import Tile
from labeler.window.session.pages import Pictures
from projects.store.queries.by_field import Spot

_GAP = 5
_WHEEL_STEP = 120
_SHORT, _TEXT, _WRAPPING = (310, 128, 1), (310, 150, 2), (310, 200, 3)
"""A tile's least width and height, and the lines that its value gets."""


class TileGrid(QAbstractScrollArea):
    changed = Signal()
    """Another tile is current, or the tiles show something else."""
    double_clicked = Signal()

    def __init__(self, listing: LabelListing, pictures: Pictures) -> None:
        super().__init__()
        self.setAccessibleName("Values to check")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAutoFillBackground(False)
        self._listing, self._pictures = listing, pictures
        self.tiles: dict[Spot, Tile] = {}
        self.index = 0
        self.columns = self.rows = 1
        self._zoom = 1.0
        self._wheel = 0
        listing.changed.connect(self.arrange)

    @property
    def spot(self) -> Spot | None:
        return self._listing.spots[self.index] if self.index < len(self._listing.spots) else None

    @property
    def item(self) -> TileItem | None:
        return self._listing.item(self.spot) if self.spot else None

    @property
    def tile(self) -> Tile | None:
        """The current one, unless it is scrolled out of view."""
        return self.tiles.get(self.spot) if self.spot else None

    @property
    def first(self) -> int:
        return self.verticalScrollBar().value() * self.columns

    def reset(self) -> None:
        self.index = 0
        self._drop(set(self.tiles))
        with QSignalBlocker(self.verticalScrollBar()):
            self.verticalScrollBar().setRange(0, 0)

    def select(self, index: int, *, to_top: bool = False) -> None:
        """`to_top` brings a whole new screen rather than one more row, if it has to scroll."""
        self.index = min(max(index, 0), max(len(self._listing.spots) - 1, 0))
        self._measure()
        bar, row = self.verticalScrollBar(), self.index // self.columns
        if not bar.value() <= row < bar.value() + self.rows:
            bar.setValue(row if to_top or row < bar.value() else row - self.rows + 1)
        self.arrange()

    def move_by(self, columns: int = 0, rows: int = 0, screens: int = 0) -> None:
        index = self.index + columns + (rows + screens * self.rows) * self.columns
        if screens:
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + screens * self.rows)
        if index >= 0 or not rows:
            self.select(index)

    def zoom(self, factor: float) -> None:
        self._zoom = min(max(self._zoom * factor, 0.8), 4.0)
        self.select(self.index)

    @property
    def _shape(self) -> tuple[int, int, int]:
        if (field := self._listing.field) is None:
            return _TEXT
        return _SHORT if field.kind != "text" else _WRAPPING if field.lines > 1 else _TEXT

    def _measure(self) -> None:
        width, height, _ = self._shape
        self.columns = max(1, int(self.viewport().width() / (width * self._zoom)))
        self.rows = max(1, int(self.viewport().height() / (height * self._zoom)))
        bar = self.verticalScrollBar()
        bar.setPageStep(self.rows)
        bar.setRange(0, max(0, -(-len(self._listing.spots) // self.columns) - self.rows))

    def arrange(self) -> None:
        self._measure()
        spots = self._listing.spots[self.first : self.first + self.rows * self.columns]
        self._drop(self.tiles.keys() - spots)
        self._listing.keep([*spots, self.spot] if self.spot else spots)
        width, height = (self.viewport().width() - _GAP) // self.columns, (self.viewport().height() - _GAP) // self.rows
        for at, spot in enumerate(spots):
            tile = self.tiles.get(spot) or self._add(spot)
            row, column = divmod(at, self.columns)
            tile.setGeometry(_GAP + column * width, _GAP + row * height, width - _GAP, height - _GAP)
            tile.show_item(self._listing.item(spot), spot == self.spot)
            tile.show()
        self.changed.emit()

    def _add(self, spot: Spot) -> Tile:
        tile = self.tiles[spot] = Tile(self._pictures, self._shape[2], self.viewport())
        tile.clicked.connect(partial(self._clicked, spot))
        tile.double_clicked.connect(self.double_clicked)
        return tile

    def _clicked(self, spot: Spot) -> None:
        self.select(self._listing.index_near(spot))

    def _drop(self, spots: set[Spot]) -> None:
        for tile in map(self.tiles.pop, spots):
            tile.excerpt.clear()
            tile.hide()
            tile.deleteLater()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.select(self.index)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()
        steps = int(self._wheel / _WHEEL_STEP)
        self._wheel -= steps * _WHEEL_STEP
        if steps and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.25**steps)
        else:
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() - steps)
