"""Above the page: the true value beside the reader's, and what became of it."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QApplication, QGridLayout, QHBoxLayout, QSizePolicy, QWidget

from evaluation.metrics.causes.cause import Diagnosis
from evaluation.metrics.causes.difference import DiffStretch, TextDifference, difference, shortened
from evaluation.scoring.cases import Case
from labeler.window.evaluate import looks
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import Text, button, tooltip
from labeler.window.look import painting
from labeler.window.look.theme import Tone, colour
from schema.labels import Label
from schema.text import clean

_LONGEST_SHOWN = 160
_LONGEST_WHY = 320
_LONGEST_LARGE = 40
_LONGEST_TIP = 2000
_NOT_MARKED = TextDifference((), ())
Command = Callable[[], object]


class MarkedText(Text):
    """A value whose differing characters are bold, underlined and shaded."""

    def __init__(self) -> None:
        self.stretches: tuple[DiffStretch, ...] = ()
        super().__init__(wrap=True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def text(self) -> str:
        return "".join(each.text for each in self.stretches) or super().text()

    def show_value(self, text: str, tone: Tone | None, stretches: tuple[DiffStretch, ...] = ()) -> None:
        self.stretches = stretches
        self._mark = tone or "good"
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(looks.sized(QApplication.font(), 1.2 if len(text) <= _LONGEST_LARGE else 1, bold=not stretches))
        _say(self, text, None if stretches else tone)
        self.setAccessibleName(clean(text[:_LONGEST_TIP]))
        self.recolour()

    def recolour(self) -> None:
        super().recolour()
        if not self.stretches:
            return
        shade = colour(self._mark, 45).name(QColor.NameFormat.HexArgb)
        style = f"font-weight:bold; text-decoration:underline; color:{colour(self._mark).name()}; background:{shade}"
        parts = (
            f'<span style="{style}">{escape(text)}</span>' if changed else escape(text)
            for text, changed in shortened(self.stretches, _LONGEST_SHOWN)
        )
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setText(f'<span style="white-space:pre-wrap">{"".join(parts)}</span>')


class ShortText(Text):
    """One line, which loses its middle where there is no room for it."""

    def paintEvent(self, event: QEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class CaseCard(QWidget):
    def __init__(
        self, open_in_label_tab: Command, take_value: Command, accept_too: Command, add_alias: Command
    ) -> None:
        super().__init__()
        self._tone: Tone = "muted"
        self.verdict = Text(bold=True)
        self.where = ShortText()
        self.true_caption = ShortText("True", "muted")
        self.read_caption = ShortText("Read", "muted")
        self.true = MarkedText()
        self.read = MarkedText()
        self.cause = Text(bold=True)
        self.why = Text(wrap=True)
        self.open_button = button("Open in Label tab", open_in_label_tab, "O")
        self.take_button = button("Take the reader's value", take_value, "Mends the label, as checked by you")
        self.alias_button = button("Add as alias", add_alias, "Counts this spelling as correct in every document")
        self.accept_button = button("Accept it too", accept_too, "Counts this answer as correct in this document")
        mends = self.take_button, self.accept_button, self.alias_button
        self._mends = row(Text("Is the reader right?", "muted"), *mends, None)
        for label in (self.where, self.true_caption, self.read_caption, self.true, self.read, self.why, self.cause):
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
        for number, widget in enumerate((self.cause, self.why, self._mends), 3):
            grid.addWidget(widget, number, 0, 1, 2)

    def show_case(self, case: Case, run: str) -> None:
        self._show_top(case, has_values=bool(case.true or case.read))
        _say(self.true_caption, "True", "muted")
        _say(self.read_caption, f"Read by {case.run or run}", "muted")
        marked = _difference(case)
        self.true.show_value(case.true, None, marked.true)
        self.read.show_value(case.read, self._tone, marked.read)
        self.cause.hide()
        _say(self.why, case.why, "muted", _LONGEST_WHY)

    def show_diagnosed(self, case: Case, run: str, diagnosis: Diagnosis | None, marked: TextDifference | None) -> None:
        """Shows a case of the fields' matrix with more: how it is printed, the confidence, and a failure's cause."""
        self._show_top(case, has_values=bool(case.field))
        _say(self.true_caption, _true_caption(case.label), "muted")
        marked = marked or _NOT_MARKED
        self.true.show_value(case.true, None if case.label and case.label.value else "muted", marked.true)
        self.read.show_value(case.read, self._tone, marked.read)
        caption = f"Read by {run}"
        if marked.read and self.read.text() != clean(case.read):
            caption += f" as {case.read}"
        if case.answer.confidence is not None:
            caption += f", confidence {case.answer.confidence:.2f}"
        _say(self.read_caption, caption, "muted")
        self._show_cause(case, diagnosis)

    def _show_cause(self, case: Case, diagnosis: Diagnosis | None) -> None:
        why = case.why
        if diagnosis:
            ours = "The dashed box is ours, not the reader's." if diagnosis.ours and diagnosis.places else ""
            why = " ".join(filter(None, (diagnosis.why, ours, case.remark)))
            self.cause.setText(_sentence(diagnosis.title))
        self.cause.setVisible(diagnosis is not None)
        _say(self.why, why, "muted", _LONGEST_WHY)

    def offer(self, *, value: bool, accept: bool, alias: bool) -> None:
        self._mends.setVisible(value or accept)
        self.take_button.setVisible(value)
        self.accept_button.setVisible(accept)
        self.alias_button.setVisible(alias)

    def _show_top(self, case: Case, *, has_values: bool) -> None:
        outcome = looks.outcome_of(case)
        self._tone = looks.tone(outcome)
        self.verdict.say(f"{looks.sign(outcome)} {_sentence(clean(case.verdict)[:_LONGEST_LARGE])}", self._tone)
        _say(self.where, " · ".join(filter(None, (case.field, case.document))))
        for label in (self.true_caption, self.read_caption, self.true, self.read):
            label.setVisible(has_values)
        self.update()

    def paintEvent(self, event: QEvent) -> None:
        painter = QPainter(self)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        painting.fill(painter, card, self.palette().base().color(), 6)
        painting.ring(painter, card, self.palette().mid().color(), 0.7, 6)
        painting.fill(painter, QRectF(4, 7, 3, card.height() - 13), colour(self._tone), 1.5)


def _difference(case: Case) -> TextDifference:
    """Returns the letters to mark: none unless it failed with two values that have something in common."""
    if not (case.failed and case.has_both_values):
        return _NOT_MARKED
    marked = difference(case.true, case.read)
    return _NOT_MARKED if all(stretch.changed for stretch in marked.true) else marked


def _true_caption(label: Label | None) -> str:
    if label is None or not label.printed or label.printed == label.value:
        return "True"
    relation = "inferred from" if label.state == "inferred" else "printed as"
    return f"True, {relation} {label.printed}"


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def _say(label: Text, text: str, tone: Tone | None = None, longest: int = _LONGEST_SHOWN) -> None:
    text = clean(text[:_LONGEST_TIP])
    label.say(text if len(text) <= longest else text[:longest] + "…", tone)
    label.setToolTip(tooltip(text))
