"""Above the page: the true value beside the reader's, and what became of it."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from evaluation.cases import Case
from labeler.window.evaluate import looks
from labeler.window.theme import Tone, colour
from labeler.window.widgets import Text, button
from schema.text import clean

_LONGEST_SHOWN = 160
_LONGEST_TIP = 2000


class CaseCard(QWidget):
    def __init__(self, open_in_label_tab: Callable[[], object]) -> None:
        super().__init__()
        self._tone: Tone = "muted"
        self.verdict, self.where = Text(bold=True), Text()
        self.true_caption, self.read_caption = Text("True", "muted"), Text("Read", "muted")
        self.true, self.read, self.why = Text(wrap=True), Text(wrap=True), Text(wrap=True)
        self.open_button = button("Open in Label tab", open_in_label_tab, "O")
        for value in (self.true, self.read):
            value.setFont(looks.sized(self.font(), 1.2, bold=True))
            value.setAlignment(Qt.AlignmentFlag.AlignTop)
            value.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for label in (self.where, self.true_caption, self.read_caption, self.true, self.read, self.why):
            policy = label.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # a long value must not push the matrix aside
            label.setSizePolicy(policy)
        top = QHBoxLayout()
        top.setSpacing(10)
        top.addWidget(self.verdict)
        top.addWidget(self.where, 1)
        top.addWidget(self.open_button)
        grid = QGridLayout(self)
        grid.setContentsMargins(14, 7, 8, 8)
        grid.setVerticalSpacing(3)
        grid.setHorizontalSpacing(14)
        grid.addLayout(top, 0, 0, 1, 2)
        for column, pair in enumerate(((self.true_caption, self.true), (self.read_caption, self.read))):
            grid.addWidget(pair[0], 1, column)
            grid.addWidget(pair[1], 2, column)
            grid.setColumnStretch(column, 1)
        grid.addWidget(self.why, 3, 0, 1, 2)

    def show_case(self, case: Case, run: str) -> None:
        self._tone = looks.tone(case.standing)
        self.verdict.say(f"{looks.sign(case.standing)} {case.verdict.capitalize()}", self._tone)
        _say(self.where, " · ".join(filter(None, (case.field, case.document))))
        printed = case.label.printed if case.label and case.label.printed != case.label.value else None
        relation = "inferred from" if case.label and case.label.state == "inferred" else "printed as"
        _say(self.true_caption, f"True, {relation} {printed}" if printed else "True", "muted")
        _say(self.true, case.true_text, None if case.label and case.label.value else "muted")
        confidence = "" if case.answer.confidence is None else f", confidence {case.answer.confidence:.2f}"
        _say(self.read_caption, f"Read by {run}{confidence}", "muted")
        _say(self.read, case.answer_text, self._tone)
        _say(self.why, case.why, "muted")
        for label in (self.true_caption, self.read_caption, self.true, self.read):
            label.setVisible(bool(case.field))
        self.update()

    def paintEvent(self, event: QEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        looks.fill(painter, card, self.palette().base().color(), 6)
        looks.ring(painter, card, self.palette().mid().color(), 0.7, 6)
        looks.fill(painter, QRectF(4, 7, 3, card.height() - 13), colour(self._tone), 1.5)


def _say(label: Text, text: str, tone: Tone | None = None) -> None:
    text = clean(text[:_LONGEST_TIP])
    label.say(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…", tone)
    label.setToolTip(f"<p>{escape(text)}</p>" if text else "")
