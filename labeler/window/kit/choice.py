"""A drop-down list for names that people choose, which may be longer than it is wide."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QComboBox, QStyle, QStyleOptionComboBox, QStylePainter

from labeler.window.kit.widgets import DropDown

_WIDEST_LIST = 500


class NameDropDown(DropDown):
    """Tab reaches it, though a click leaves the focus with the page."""

    def __init__(self, name: str, letters: int = 0) -> None:
        """It asks for the width of `letters`, or else of its longest name."""
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        policies = QComboBox.SizeAdjustPolicy
        self.setSizeAdjustPolicy(
            policies.AdjustToMinimumContentsLengthWithIcon if letters else policies.AdjustToContents
        )
        self.setMinimumContentsLength(letters)
        self.currentTextChanged.connect(lambda text: self.setToolTip(f"<p>{escape(name)}: {escape(text)}</p>"))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, _WIDEST_LIST))
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        """A name loses its middle, since names often differ only at their ends."""
        option, control = QStyleOptionComboBox(), QStyle.ComplexControl.CC_ComboBox
        self.initStyleOption(option)
        room = self.style().subControlRect(control, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        text = self.currentText() or self.placeholderText()
        option.currentText = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room - 2)
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(control, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)
