"""A control for each type that a model's members have, so that a new member can be edited as soon as it exists."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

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
    """Returns a control that shows the value and reports each edit, or None for a type that has no control."""
    if annotation == bool | None:
        return one_of({"automatic": None, "on": True, "off": False}, value, changed)
    if annotation is bool:
        return _switch(value, changed, hint)
    is_optional = get_origin(annotation) in (Union, UnionType) and NoneType in get_args(annotation)
    if is_optional:
        annotation = get_args(annotation)[0]
    if get_origin(annotation) is Annotated:  # pydantic unwraps only one that isn't optional
        annotation = get_args(annotation)[0]
    if annotation in (str, int, float, Decimal):
        return _line(value, _none_if_empty(changed) if is_optional else changed, hint)
    if get_origin(annotation) is Literal:
        options = get_args(annotation)
        return _literal((None, *options) if is_optional else options, value, changed, hint)
    return _collection(annotation, value, changed, hint)


def _collection(annotation: Any, value: Any, changed: Changed, hint: str) -> QWidget | None:
    arguments = get_args(annotation)
    if get_origin(annotation) is tuple and get_origin(arguments[0]) is Literal:
        return _some_of(get_args(arguments[0]), value or (), changed)
    if annotation == tuple[str, ...]:
        return lines_box(value or (), changed, hint)
    if annotation == dict[str, str]:
        return _pairs(value if isinstance(value, dict) else {}, changed)
    if annotation == dict[str, tuple[str, ...]]:
        return Spellings(value or {}, changed)
    return None


def _none_if_empty(changed: Changed) -> Changed:
    return lambda text: changed(text or None)


def _words(option: Any) -> str:
    return _WORDS.get(option, str(option).replace("_", " "))


def _switch(value: bool, changed: Changed, hint: str) -> QWidget:
    box = QCheckBox(hint)
    box.setChecked(bool(value))
    box.toggled.connect(changed)
    return box


def _line(value: Any, changed: Changed, hint: str) -> QWidget:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    line = QLineEdit("" if value is None else str(value), placeholderText=hint)
    line.setCursorPosition(0)
    line.textChanged.connect(changed)
    return line


def one_of(choices: Mapping[str, Any], value: Any, changed: Changed) -> QComboBox:
    """Returns a drop-down list of `choices`, which holds each value under its caption."""
    box = QComboBox()
    values = list(choices.values())
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.addItems(list(choices))
    box.setCurrentIndex(values.index(value) if value in values else -1)
    box.currentIndexChanged.connect(lambda index: changed(values[index]))
    return box


def _literal(options: tuple[Any, ...], value: Any, changed: Changed, hint: str) -> QWidget:
    if value not in options:  # a stored choice that this version doesn't offer
        return _line(value, changed, hint)
    unset = hint or "not set"
    return one_of({unset if option is None else _words(option): option for option in options}, value, changed)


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


def _text_box(lines: Iterable[str], height: int, changed: Callable[[list[str]], object], hint: str) -> QWidget:
    """Returns a box `height` lines tall, which reports its lines that aren't empty."""
    box = QPlainTextEdit(tabChangesFocus=True, placeholderText=hint)
    box.setPlainText("\n".join(lines))
    box.setFixedHeight(box.fontMetrics().lineSpacing() * height + 14)
    box.textChanged.connect(lambda: changed([line.strip() for line in box.toPlainText().splitlines() if line.strip()]))
    return box


def lines_box(value: tuple[str, ...], changed: Changed, hint: str) -> QWidget:
    return _text_box(value, 3, lambda lines: changed(tuple(lines)), hint)


def _pairs(pairs: Mapping[str, str], changed: Changed) -> QWidget:
    def read(lines: list[str]) -> None:
        parts = (line.partition(":") for line in lines)
        changed({name.strip(): value.strip() for name, _, value in parts})

    return _text_box((f"{name}: {value}" for name, value in pairs.items()), 2, read, "name: value, one a line")


class Spellings(QTableWidget):
    """Edits aliases, one spelling a row, so that any character can be part of one. The last row is always free."""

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
        items = self.item(row, 0), self.item(row, 1)
        return [item.text().strip() if item else "" for item in items]

    def _edited(self) -> None:
        if any(self._pair(self.rowCount() - 1)):
            self.insertRow(self.rowCount())
        aliases: dict[str, tuple[str, ...]] = {}
        for row in range(self.rowCount()):
            name, spelling = self._pair(row)
            if spelling:
                aliases[name] = (*aliases.get(name, ()), spelling)
            elif name:
                aliases.setdefault(name, ())
        self._changed(aliases)
