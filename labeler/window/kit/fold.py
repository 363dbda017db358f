"""The heading of what stays out of sight until it is wanted."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from labeler.window.kit.layouts import Rule, fill, row
from labeler.window.kit.widgets import Line, button
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, font


class Fold(QWidget):
    toggled = Signal(bool)
    """With whether it is now open. Its owner shows or hides what belongs under it."""

    def __init__(self, title: str, summary: str = "", *, is_open: bool = False) -> None:
        super().__init__()
        self.is_open = is_open
        self.heading = button(title, self._toggle, icon="chevron-right")
        self.heading.setFlat(True)
        self.heading.setProperty("fold", True)
        self.heading.setFont(font(bold=True))
        self.summary = Line(summary, "muted")
        fill(self, Rule(), row(self.heading, self.summary, stretch=self.summary)).setContentsMargins(0, GAP, 0, 0)
        self._show()

    def _toggle(self) -> None:
        self.is_open = not self.is_open
        self._show()
        self.toggled.emit(self.is_open)

    def _show(self) -> None:
        self.heading.setIcon(icon("chevron-down" if self.is_open else "chevron-right"))
        self.heading.setAccessibleDescription("Open" if self.is_open else "Folded")
