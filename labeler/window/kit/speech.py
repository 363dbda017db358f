"""What a screen reader is told by views that paint their own items."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget


def announce(view: QWidget, current: QWidget | str | None) -> None:
    """The focus stays on the view as its current item changes, so nothing else would say that it has."""
    if isinstance(current, QWidget):
        current = f"{current.accessibleName()}. {current.accessibleDescription()}".strip()
    if (text := current or "") != view.accessibleDescription():
        view.setAccessibleDescription(text)
        if text and view.hasFocus() and QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(view, text))
