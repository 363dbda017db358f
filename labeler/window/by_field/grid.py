"""The grid of tiles."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent

from labeler.window.by_field.items import TileItem
from labeler.window.by_field.listing import LabelListing
from labeler.window.by_field.tile import Tile
from labeler.window.kit.cards import CardList
from labeler.window.look.sizes import GAP
from labeler.window.session.session import Session
from projects.store.queries.by_field import Spot

_WHEEL_STEP = 120


class _TileSize(NamedTuple):
    least_width: int
    least_height: int
    value_lines: int


_SHORT = _TileSize(310, 128, 1)
_TEXT = _TileSize(310, 150, 2)
_WRAPPING = _TileSize(310, 200, 3)


class TileGrid(CardList):
    def __init__(self, listing: LabelListing, session: Session) -> None:
        super().__init__("Values to check")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAutoFillBackground(False)
        self._listing, self._session = listing, session
        self.tiles: dict[Spot, Tile] = {}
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

    def reset(self) -> None:
        self.index = 0
        self._drop(set(self.tiles))
        with QSignalBlocker(self.verticalScrollBar()):
            self.verticalScrollBar().setRange(0, 0)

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
    def _tile_size(self) -> _TileSize:
        field = self._listing.field
        if field is None:
            return _TEXT
        if field.kind != "text":
            return _SHORT
        return _WRAPPING if field.lines > 1 else _TEXT

    def count(self) -> int:
        return len(self._listing.spots)

    def room(self) -> tuple[int, int]:
        size = self._tile_size
        columns = self.viewport().width() / (size.least_width * self._zoom)
        rows = self.viewport().height() / (size.least_height * self._zoom)
        return int(columns), int(rows)

    def show_cards(self, indices: range) -> None:
        spots = self._listing.spots[indices.start : indices.stop]
        self._drop(self.tiles.keys() - spots)
        self._listing.keep([*spots, self.spot] if self.spot else spots)
        width = (self.viewport().width() - GAP) // self.columns
        height = (self.viewport().height() - GAP) // self.rows
        for at, spot in enumerate(spots):
            tile = self.tiles.get(spot) or self._add(spot)
            row, column = divmod(at, self.columns)
            tile.setGeometry(GAP + column * width, GAP + row * height, width - GAP, height - GAP)
            tile.show_item(self._listing.item(spot), spot == self.spot)
            tile.show()

    def _add(self, spot: Spot) -> Tile:
        tile = self.tiles[spot] = Tile(self._session, self._tile_size.value_lines, self.viewport())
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

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()
        steps = int(self._wheel / _WHEEL_STEP)
        self._wheel -= steps * _WHEEL_STEP
        if steps and event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(1.25**steps)
        else:
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() - steps)
