"""The heading of settings that stay out of sight until they are wanted."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QToolButton, QWidget

from labeler.window.kit.layouts import Rule, fill, row
from labeler.window.kit.widgets import Line
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, font


class Fold(QWidget):
    toggled = Signal()

    def __init__(self, title: str, opened: set[str]) -> None:
        """`opened` holds the titles of the open folds. It outlives the form, so they stay open from part to part."""
        super().__init__()
        self._title, self._opened = title, opened
        self._button = QToolButton(autoRaise=True)
        self._button.setText(title)
        self._button.setFont(font(bold=True))
        self._button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._button.clicked.connect(self._toggle)
        self.summary = Line(tone="muted")
        fill(self, Rule(), row(self._button, self.summary, stretch=self.summary)).setContentsMargins(0, GAP, 0, 0)
        self._show()

    @property
    def is_open(self) -> bool:
        return self._title in self._opened

    def _toggle(self) -> None:
        self._opened ^= {self._title}
        self._show()
        self.toggled.emit()

    def _show(self) -> None:
        self._button.setIcon(icon("chevron-down" if self.is_open else "chevron-right"))
        self._button.setAccessibleDescription("Open" if self.is_open else "Folded")
