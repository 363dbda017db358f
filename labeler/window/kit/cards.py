"""A list of widgets that scrolls by whole rows. Only those in view exist, so its length costs nothing."""

import math

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget


class Card(QWidget):
    clicked = Signal()
    double_clicked = Signal()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()


class CardList(QAbstractScrollArea):
    """Keeps the current item and the scroll bar. A subclass gives `count`, `room` and `show_cards`."""

    changed = Signal()
    """Another item is current, or the cards show something else."""
    double_clicked = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.index = 0
        self.columns = self.rows = 1

    def count(self) -> int:
        raise NotImplementedError

    def room(self) -> tuple[int, int]:
        """Returns how many columns and rows fit in the viewport."""
        raise NotImplementedError

    def show_cards(self, indices: range) -> None:
        """Lays out a card for each of these items, row by row, and no others."""
        raise NotImplementedError

    @property
    def first(self) -> int:
        """The index of the first item in view."""
        return self.verticalScrollBar().value() * self.columns

    @property
    def in_view(self) -> range:
        return range(self.first, min(self.first + self.rows * self.columns, self.count()))

    def select(self, index: int, *, to_top: bool = False) -> None:
        """Makes an item current and scrolls to it. `to_top` then brings a whole new screen, not one more row."""
        self.index = max(0, min(index, self.count() - 1))
        self._measure()
        bar = self.verticalScrollBar()
        row = self.index // self.columns
        if row < bar.value():
            bar.setValue(row)
        elif row >= bar.value() + self.rows:
            bar.setValue(row if to_top else row - self.rows + 1)
        self.arrange()

    def arrange(self) -> None:
        self._measure()
        self.show_cards(self.in_view)
        self.changed.emit()

    def _measure(self) -> None:
        self.columns, self.rows = (max(1, number) for number in self.room())
        bar = self.verticalScrollBar()
        bar.setPageStep(self.rows)
        bar.setRange(0, max(0, math.ceil(self.count() / self.columns) - self.rows))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.select(self.index)
