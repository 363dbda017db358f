"""What every dialog does alike."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QPushButton, QVBoxLayout, QWidget

from labeler.window.kit.layouts import column, row
from labeler.window.kit.tab_order import move_focus
from labeler.window.kit.widgets import Line, Paragraph, set_primary
from labeler.window.look.sizes import GAP, TIGHT, WIDE

_MARGIN = WIDE + TIGHT
_FRAME = QSize(8, 40)
"""Room for the title bar and the borders, whose size is unknown until the dialog is on the screen."""


class Dialog(QDialog):
    """Opens no larger than the screen, and Tab goes through it in reading order."""

    def lay_out(
        self, title: str, about: str, *widgets: QWidget, stretch: QWidget | None = None, beside: QWidget | None = None
    ) -> QVBoxLayout:
        """Puts the title, and `about` on what the dialog is for, above the widgets. `beside` ends the title's line."""
        self.setWindowTitle(title)
        self.heading, self.about = Line(title, size="large", bold=True), Paragraph(about, "muted")
        head = column(self.heading, self.about)
        head.setContentsMargins(0, 0, 0, TIGHT)
        self.about.setVisible(bool(about))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_MARGIN, WIDE, _MARGIN, _MARGIN)
        layout.setSpacing(GAP)
        layout.addWidget(row(head, beside, stretch=head) if beside else head)
        for widget in widgets:
            layout.addWidget(widget, 1 if widget is stretch else 0)
        return layout

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            if self.hasHeightForWidth() and not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
                self.resize(self.width(), self.heightForWidth(self.width()))  # Qt measured wrapped text too narrow
            self.resize(self.size().boundedTo(self.screen().availableSize() - _FRAME))
        super().showEvent(event)

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)


class Buttons(QDialogButtonBox):
    """A dialog's last line: Cancel and then the primary button, or just Close if there is no `verb`."""

    def __init__(
        self, dialog: QDialog, verb: str = "", run: Callable[[], object] | None = None, *, risky: bool = False
    ) -> None:
        """The verb accepts the dialog, or calls `run`. Enter presses it, unless it is `risky`: then Enter cancels."""
        super().__init__(dialog)
        self.setContentsMargins(0, TIGHT, 0, 0)
        self.cancel = self.addButton(self.StandardButton.Cancel if verb else self.StandardButton.Close)
        self.rejected.connect(dialog.reject)
        if verb:
            self.primary = self.addButton(verb, self.ButtonRole.AcceptRole)
            set_primary(self.primary, True)
            self.primary.setAutoDefault(not risky)
            (self.cancel if risky else self.primary).setDefault(True)
            self.accepted.connect(run or dialog.accept)

    def add(self, *others: QPushButton) -> None:
        for other in others:
            self.addButton(other, self.ButtonRole.ActionRole)


class Question(Dialog):
    """Asks for one line of text."""

    def __init__(self, parent: QWidget, title: str, about: str, verb: str, text: str = "") -> None:
        super().__init__(parent)
        self.setMinimumWidth(420)
        self.line = QLineEdit(text)
        self.line.setAccessibleName(title)
        self.line.selectAll()
        self.lay_out(title, about, self.line, Buttons(self, verb))
        self.line.setFocus()

    def answer(self) -> str | None:
        """Waits for the person, and returns None if they cancel."""
        given = self.exec() == QDialog.DialogCode.Accepted
        self.deleteLater()
        return self.line.text().strip() if given else None
