"""Tab follows the layout. Qt's own order is that in which widgets were made, and many here are made late."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QLayout, QScrollArea, QSplitter, QStackedWidget, QWidget


class TabsInOrder(QWidget):
    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)


def move_focus(holder: QWidget, forwards: bool) -> bool:
    """Moves the focus to the holder's next control, going round at the end. Returns whether there was one."""
    widgets = list(_in_order(holder))
    if not forwards:
        widgets.reverse()
    current = holder.window().focusWidget()
    start = widgets.index(current) + 1 if current in widgets else 0
    for widget in widgets[start:] + widgets[:start]:
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.isEnabled() and not widget.focusProxy():
            holder.window().setAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)  # or no focus frame is drawn
            widget.setFocus(Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason)
            _scroll_to(widget)
            return True
    return False


def _scroll_to(widget: QWidget) -> None:
    holder = widget
    while not holder.isWindow() and (parent := holder.parentWidget()):
        holder = parent
        if isinstance(holder, QScrollArea):
            holder.ensureWidgetVisible(widget, 0, 0)


def _in_order(widget: QWidget) -> Iterator[QWidget]:
    yield widget
    for part in _parts(widget):
        if part.isVisible() and not part.isWindow():
            yield from _in_order(part)


def _parts(widget: QWidget) -> list[QWidget]:
    if layout := widget.layout():
        return list(_laid_out(layout))
    parts = [each for each in widget.children() if isinstance(each, QWidget)]
    if isinstance(widget, QSplitter):
        return sorted(parts, key=widget.indexOf)
    # A tab widget's pages come after its bar and its corner.
    return sorted(parts, key=lambda part: (isinstance(part, QStackedWidget), part.x(), part.y()))


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    places = list(range(layout.count()))
    if isinstance(layout, QFormLayout):
        places.sort(key=lambda at: layout.getItemPosition(at)[0])  # type: ignore[index]
    for item in filter(None, map(layout.itemAt, places)):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _laid_out(inner)
