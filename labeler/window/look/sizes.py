"""The type sizes and spacings. Type is scaled from the system's font, so that it follows a person's settings."""

from typing import Literal

from PySide6.QtGui import QFont, QGuiApplication

Size = Literal["small", "body", "large", "title"]
_SCALES: dict[Size, float] = {"small": 0.88, "body": 1, "large": 1.22, "title": 1.7}

TIGHT, GAP, WIDE, APART = 4, 8, 12, 24
"""Within a control, between controls, round a pane, and between sections."""
RADIUS = 6
ICON = 16


def font(size: Size = "body", *, bold: bool = False) -> QFont:
    result = QGuiApplication.font()
    result.setPointSizeF(result.pointSizeF() * _SCALES[size])
    result.setBold(bold)
    return result
