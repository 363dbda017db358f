"""Texts that are shown whole, however long they are."""

import re

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from labeler.window.kit.layouts import Scrolling, column

_UNBROKEN = re.compile(r"[!-~]{12}(?=[!-~]{8})")
_LEAST_WIDTH = 200


def breakable(text: str) -> str:
    """Returns the text with places to wrap in a long code or web address, which Qt would cut off."""
    return _UNBROKEN.sub("\\g<0>\u200b", text)


class Details(Scrolling):
    """A column of wrapping texts that asks for all the height that they need, and scrolls only if it gets less."""

    def __init__(self, *widgets: QWidget, least_lines: int = 0) -> None:
        """With `least_lines`, what stands beneath it keeps its place from one short value to the next."""
        self._content = column(*widgets, None)
        self._least_lines = least_lines
        self._asked = QSize()
        super().__init__(self._content)
        self._content.setAutoFillBackground(False)
        self.viewport().setAutoFillBackground(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for widget in widgets:
            policy = widget.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
            widget.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        needed = self._content.heightForWidth(self.width())
        return QSize(_LEAST_WIDTH, max(needed, self._least_lines * self.fontMetrics().height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(_LEAST_WIDTH, self.fontMetrics().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize) and self.sizeHint() != self._asked:
            self._asked = self.sizeHint()
            self.updateGeometry()
        return super().event(event)
