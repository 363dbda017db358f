"""What Review opens on. It shows no label, since the person may be about to label blind."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QVBoxLayout, QWidget

from labeler.window.kit.widgets import Text, button
from labeler.window.session.session import Session
from schema.wording import plural

_PURPOSES = {
    "Suspects": "Mend the labels that are most likely to be wrong. It takes no second person.",
    "Second check": "Confirm or reject what someone else has checked.",
    "Blind": "Label a random sample again without seeing its labels, to learn how often they are wrong.",
    "Disagreements": "Settle rejections, blind labels that differ, and conflicts from a merge.",
    "Agreement": "See the label error rate, and agreement by field and by person.",
}
_BLIND_FIRST = "If you will label blind, draw your sample first. The whole window then hides its labels."


class StartView(QWidget):
    key_hints = "Ctrl+PgUp, Ctrl+PgDown: other views"
    view_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.note = session, Text()
        grid = QGridLayout()
        grid.setSpacing(12)
        grid.addWidget(Text("How good are the labels?", bold=True), 0, 0, 1, 2)
        for line, (title, purpose) in enumerate(_PURPOSES.items(), 1):
            choice = button(title, partial(self.view_wanted.emit, title))
            choice.setAccessibleDescription(purpose)
            grid.addWidget(choice, line, 0)
            grid.addWidget(Text(purpose), line, 1)
            self.setFocusProxy(self.focusProxy() or choice)
        grid.addWidget(self.note, grid.rowCount(), 0, 1, 2)
        holder = QWidget()
        holder.setLayout(grid)
        QVBoxLayout(self).addWidget(holder, alignment=Qt.AlignmentFlag.AlignCenter)

    def showEvent(self, event: QShowEvent) -> None:
        if waiting := len(self._session.project.covered):
            self.note.say(f"Your blind sample has {plural(waiting, 'document')} left. Go on under Blind.", "warning")
        else:
            self.note.say(_BLIND_FIRST, "muted")
