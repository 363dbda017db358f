"""The values that a choice or a checkbox can have, each a click away."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QSizePolicy, QToolButton, QWidget

from labeler.window.look.sizes import TIGHT, font
from schema.fields import FieldDef

_MOST_BUTTONS = 8
_ROWS_SHOWN = 14


def choices_of(field: FieldDef | None) -> Sequence[str]:
    if field is None:
        return ()
    return ("yes", "no") if field.kind == "checkbox" else field.choices


class ChoicePicker(QWidget):
    """Shows a button for as many choices as fit, and all of them in a list that takes first letters."""

    def __init__(self, pick: Callable[[str], object]) -> None:
        super().__init__()
        self._pick = pick
        self._choices: Sequence[str] = ()
        self.setFont(font("small"))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.buttons = [QToolButton() for _ in range(_MOST_BUTTONS)]
        self.more = QToolButton()
        self.more.clicked.connect(self.open_list)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(TIGHT)
        for index, button in enumerate(self.buttons):
            button.setCheckable(True)
            button.clicked.connect(lambda _=False, index=index: self._clicked(index))
        for button in (*self.buttons, self.more):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            row.addWidget(button)
        row.addStretch()
        self.hide()

    def offer(self, choices: Sequence[str], current: str | None) -> None:
        self.setVisible(bool(choices))
        if choices != self._choices:
            self._choices = choices
            self._fit()
        for button, choice in zip(self.buttons, choices, strict=False):
            button.setChecked(choice == current)

    def _clicked(self, index: int) -> None:
        self.buttons[index].toggle()  # it shows what is stored, and this may be refused
        self._pick(self._choices[index])

    def _fit(self) -> None:
        self.more.setText(f"All {len(self._choices):,}…")
        ends = [0]
        for button, choice in zip(self.buttons, self._choices, strict=False):
            button.setText(choice.replace("&", "&&"))
            ends.append(ends[-1] + button.sizeHint().width() + TIGHT)
        all_fit = len(self._choices) <= _MOST_BUTTONS and ends[-1] <= self.width()
        room = self.width() - (0 if all_fit else self.more.sizeHint().width())
        fitting = sum(end <= room for end in ends[1:])
        for index, button in enumerate(self.buttons):
            button.setVisible(index < fitting)
        self.more.setVisible(not all_fit)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def open_list(self) -> None:
        popup = _ChoiceList(self.window(), self._choices, self._pick)
        rows = min(len(self._choices), _ROWS_SHOWN)
        popup.resize(self.width(), rows * popup.sizeHintForRow(0) + 2 * popup.frameWidth())
        popup.move(self.mapToGlobal(self.rect().topLeft()))
        popup.show()


class _ChoiceList(QListWidget):
    def __init__(self, parent: QWidget, choices: Sequence[str], pick: Callable[[str], object]) -> None:
        super().__init__(parent)
        self._pick = pick
        self.setWindowFlags(Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Choices")
        self.setUniformItemSizes(True)
        self.addItems(list(choices))
        self.setCurrentRow(0)
        self.itemClicked.connect(self._take)

    def _take(self) -> None:
        choice = self.currentItem().text()
        self.close()
        self._pick(choice)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:  # letters search the list, and edit nothing
            event.accept()
            return True
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            self.close()  # its rows get their own clicks, so this one fell outside
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._take()
        elif event.key() == Qt.Key.Key_Escape:
            self.close()
        else:
            super().keyPressEvent(event)
