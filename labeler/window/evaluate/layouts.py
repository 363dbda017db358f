"""Rows and columns without margins."""

from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget


def column(*widgets: QWidget, stretch: QWidget | None = None) -> QWidget:
    holder = QWidget()
    fill(holder, *widgets, stretch=stretch)
    return holder


def fill(holder: QWidget, *widgets: QWidget, stretch: QWidget | None = None) -> QVBoxLayout:
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(5)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretch))
    return layout


def row(*widgets: QWidget | None) -> QWidget:
    """None is a stretch."""
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(8)
    for widget in widgets:
        layout.addWidget(widget) if widget else layout.addStretch()
    return holder
