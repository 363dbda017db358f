"""What every dialog does alike."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog

from labeler.window.kit.tab_order import move_focus

_FRAME = QSize(8, 40)
"""Room for the title bar and the borders, whose size is unknown until the dialog is on the screen."""


class Dialog(QDialog):
    """Opens no larger than the screen, and Tab goes through it in reading order."""

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.resize(self.size().boundedTo(self.screen().availableSize() - _FRAME))
        super().showEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)
