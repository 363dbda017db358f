"""Rows and columns without margins, and the surfaces that they stand on. Among widgets, None is empty room."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from labeler.window.look.sizes import GAP, TIGHT


def column(*widgets: QWidget | None, stretch: QWidget | None = None, spacing: int = TIGHT) -> QWidget:
    holder = QWidget()
    fill(holder, *widgets, stretch=stretch).setSpacing(spacing)
    return holder


def fill(holder: QWidget, *widgets: QWidget | None, stretch: QWidget | None = None) -> QVBoxLayout:
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(TIGHT)
    for widget in widgets:
        if widget:
            layout.addWidget(widget, 1 if widget is stretch else 0)
        else:
            layout.addStretch()
    return layout


def row(*widgets: QWidget | None, stretch: QWidget | None = None, spacing: int = GAP) -> QWidget:
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for widget in widgets:
        if widget:
            layout.addWidget(widget, 1 if widget is stretch else 0)
        else:
            layout.addStretch()
    return holder


def form_layout(holder: QWidget) -> QFormLayout:
    """Gives the holder a form whose controls take the whole width, on every system."""
    form = QFormLayout(holder)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


class Pane(QFrame):
    """A side of the window, or a bar across it. The style sheet knows this class and the next two by their names."""


class Panel(QFrame):
    """A card with rounded corners, for what belongs together."""


class Rule(QFrame):
    """A thin line between two parts."""

    def __init__(self, *, upright: bool = False) -> None:
        super().__init__()
        if upright:
            self.setFixedWidth(1)
        else:
            self.setFixedHeight(1)


class Scrolling(QScrollArea):
    """Scrolls what needs more room than it has. Tab stops at the controls in it, and not at the area itself."""

    def __init__(self, widget: QWidget | None = None) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if widget:
            self.setWidget(widget)
