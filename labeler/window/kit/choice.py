"""Drop-down lists: for long names, and for use in something that scrolls."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

from labeler.window.kit.widgets import DropDown, tooltip

_WIDEST_LIST = 500


class WheelProofComboBox(QComboBox):
    """Lets the wheel through, so that scrolling past it doesn't change it."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NameDropDown(DropDown):
    """Shows names that may be longer than it is wide. Tab reaches it, though a click leaves the focus with the page."""

    def __init__(self, name: str, letters: int = 0) -> None:
        """Asks for the width of `letters`, or else of its longest name."""
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        policies = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(
            policies.AdjustToMinimumContentsLengthWithIcon if letters else policies.AdjustToContents
        )
        self.setMinimumContentsLength(letters)
        self.currentTextChanged.connect(lambda text: self.setToolTip(tooltip(f"{name}: {text}")))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, _WIDEST_LIST))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draws a long name without its middle, since names often differ only at their ends."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room - 2)
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
