"""A control for each type that a schema's members have, so that a new member can be edited as soon as it exists."""

from collections.abc import Callable
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

Changed = Callable[[Any], object]

_WORDS = {
    "DMY": "day, month, year",
    "MDY": "month, day, year",
    "YMD": "year, month, day",
    ".": "point: 1,234.50",
    ",": "comma: 1.234,50",
}


def control(annotation: Any, value: Any, changed: Changed, hint: str) -> QWidget | None:
    """None for a type that only the TOML file can express."""
    optional = get_origin(annotation) in (Union, UnionType) and NoneType in get_args(annotation)
    if optional:
        annotation = get_args(annotation)[0]
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation is bool:
        return _switch(value, changed, hint)
    if annotation in (str, int, float):
        return _line(value, lambda text: changed(text or None) if optional else changed(text), hint)
    if origin is Literal:
        return _one_of((None, *arguments) if optional else arguments, value, changed, hint)
    if origin is tuple and get_origin(arguments[0]) is Literal:
        return _some_of(get_args(arguments[0]), value or (), changed)
    if annotation == tuple[str, ...]:
        return _lines(value or (), changed, hint)
    if annotation == dict[str, tuple[str, ...]]:
        return Spellings(value or {}, changed)
    return None


def _words(option: Any) -> str:
    return _WORDS.get(option, str(option).replace("_", " "))


def _switch(value: bool, changed: Changed, hint: str) -> QWidget:
    box = QCheckBox(hint)
    box.setChecked(bool(value))
    box.toggled.connect(changed)
    return box


def _line(value: Any, changed: Changed, hint: str) -> QWidget:
    line = QLineEdit("" if value is None else str(value), placeholderText=hint)
    line.setCursorPosition(0)
    line.textChanged.connect(changed)
    return line


def _one_of(options: tuple[Any, ...], value: Any, changed: Changed, unset: str) -> QWidget:
    box = QComboBox()
    box.addItems([(unset or "not set") if option is None else _words(option) for option in options])
    box.setCurrentIndex(options.index(value))
    box.currentIndexChanged.connect(lambda index: changed(options[index]))
    return box


def _some_of(options: tuple[Any, ...], value: tuple[Any, ...], changed: Changed) -> QWidget:
    holder = QWidget()
    row = QHBoxLayout(holder)
    row.setContentsMargins(0, 0, 0, 0)
    boxes = {option: QCheckBox(_words(option)) for option in options}
    for option, box in boxes.items():
        box.setChecked(option in value)
        box.toggled.connect(lambda: changed(tuple(option for option in options if boxes[option].isChecked())))
        row.addWidget(box)
    row.addStretch()
    holder.setFixedHeight(row.sizeHint().height())
    return holder


def _lines(value: tuple[str, ...], changed: Changed, hint: str) -> QWidget:
    box = QPlainTextEdit(tabChangesFocus=True, placeholderText=hint)
    box.setPlainText("\n".join(value))
    box.setFixedHeight(box.fontMetrics().lineSpacing() * 3 + 14)
    box.textChanged.connect(lambda: changed(tuple(filter(None, map(str.strip, box.toPlainText().splitlines())))))
    return box


class Spellings(QTableWidget):
    """One spelling a row, so that any character can be part of one. The last row is always free."""

    def __init__(self, aliases: dict[str, tuple[str, ...]], changed: Changed) -> None:
        pairs = [(name, spelling) for name, spellings in aliases.items() for spelling in spellings or ("",)]
        super().__init__(len(pairs) + 1, 2)
        self._changed = changed
        self.setHorizontalHeaderLabels(["Value", "Also written as"])
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().lineSpacing() + 6)
        self.setFixedHeight(self.verticalHeader().defaultSectionSize() * (min(max(len(pairs), 2), 5) + 2) + 6)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.editTriggers() | QTableWidget.EditTrigger.SelectedClicked)
        for row, pair in enumerate(pairs):
            for column, text in enumerate(pair):
                self.setItem(row, column, QTableWidgetItem(text))
        self.itemChanged.connect(self._edited)

    def _pair(self, row: int) -> list[str]:
        return [item.text().strip() if (item := self.item(row, column)) else "" for column in (0, 1)]

    def _edited(self) -> None:
        if any(self._pair(self.rowCount() - 1)):
            self.insertRow(self.rowCount())
        aliases: dict[str, tuple[str, ...]] = {}
        for name, spelling in filter(any, map(self._pair, range(self.rowCount()))):
            aliases[name] = aliases.get(name, ()) + ((spelling,) if spelling else ())
        self._changed(aliases)
