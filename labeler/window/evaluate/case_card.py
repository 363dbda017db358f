"""Above the page: the true value beside the reader's, and what became of it."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import zip_longest

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QPainter, QResizeEvent, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QTextEdit

from evaluation.metrics.causes.cause import Diagnosis
from evaluation.metrics.causes.difference import DiffStretch, TextDifference, difference
from evaluation.metrics.titles import sentence, verdict_words
from evaluation.scoring.cases import Case
from labeler.window.evaluate import looks
from labeler.window.kit.layouts import Pane, row
from labeler.window.kit.widgets import Text, button, tooltip
from labeler.window.look.sizes import GAP, TIGHT, WIDE, font
from labeler.window.look.theme import Tone, colour, surface
from schema.labels import Label
from schema.nesting.titles import title_of
from schema.text import clean

_LONGEST_SHOWN = 160
_LONGEST_WHY = 320
_LONGEST_LARGE = 40
_LONGEST_TIP = 2000
_MOST_LINES = 4
_MOST_RIVALS = 3
_WIDEST_RUN = 130
_NOT_MARKED = TextDifference((), ())
_OUR_BOX = "The dashed box is Truthdesk's, as the reader gave none."
Command = Callable[[], object]


class MarkedText(QTextEdit):
    """A whole value, with its differing characters marked. It wraps, and after a few lines it scrolls."""

    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True)
        self.stretches: tuple[DiffStretch, ...] = ()
        self._value = ""
        self._tone: Tone | None = None
        self.setAccessibleName(name)
        self.setPlaceholderText("no value")
        self.setProperty("plain", True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.document().setDocumentMargin(TIGHT / 2)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def text(self) -> str:
        return self.toPlainText()

    def show_value(self, text: str, tone: Tone | None, stretches: tuple[DiffStretch, ...] = ()) -> None:
        """The stretches may spell the value as it is taken, and may cover only the start of a very long one."""
        if (clean(text), tone, stretches) != (self._value, self._tone, self.stretches):
            self._value, self._tone, self.stretches = clean(text), tone, stretches
            self._write()

    def _write(self) -> None:
        marked = "".join(each.text for each in self.stretches)
        rest = self._value[len(marked) :] if self._value.startswith(marked) else ""
        self.clear()
        self.setFont(font("large" if len(marked + rest) <= _LONGEST_LARGE else "body"))
        cursor, first = QTextCursor(self.document()), None
        for text, changed in (*self.stretches, DiffStretch(rest, False)):
            if changed and first is None:
                first = cursor.position()
            cursor.insertText(text, self._format(changed))
        cursor.setPosition(first or 0)
        self._fit()
        self.setTextCursor(cursor)

    def _format(self, changed: bool) -> QTextCharFormat:
        look = QTextCharFormat()
        look.setForeground(colour(self._tone) if self._tone and not self.stretches else surface("text"))
        if changed:
            look.setForeground(colour(self._tone or "good"))
            look.setBackground(colour(self._tone or "good", 35))
            look.setFontWeight(QFont.Weight.Bold)
            look.setFontUnderline(True)
        return look

    def _fit(self) -> None:
        most = _MOST_LINES * self.fontMetrics().lineSpacing() + GAP
        self.setFixedHeight(min(math.ceil(self.document().size().height()), most) + 2 * self.frameWidth())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.ensureCursorVisible()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isVisible():
            self._write()


class ShortText(Text):
    """One line, which loses its middle where there is no room for it."""

    def paintEvent(self, event: QEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideMiddle, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class CaseCard(Pane):
    def __init__(
        self, open_in_label_tab: Command, take_value: Command, accept_too: Command, add_alias: Command
    ) -> None:
        super().__init__()
        self._tone: Tone = "muted"
        self.verdict = Text(bold=True)
        self.where = ShortText()
        self.true, self.read = MarkedText("True value"), MarkedText("The reader's value")
        self._captions = Text("True", "muted"), ShortText("Read", "muted")
        self.notes = ShortText("", "muted", size="small")
        self.rivals = [(ShortText("", "muted"), ShortText()) for _ in range(_MOST_RIVALS)]
        self.cause = Text(bold=True)
        self.why = Text(wrap=True)
        self.open_button = button("Open in Label tab", open_in_label_tab, "O", icon="external-link")
        self.open_button.setFlat(True)
        self.take_button = button("Take the reader's value", take_value, "Mends the label, as checked by you")
        self.alias_button = button("Add as alias", add_alias, "Counts this spelling as correct in every document")
        self.accept_button = button("Accept it too", accept_too, "Counts this answer as correct in this document")
        mends = self.take_button, self.accept_button, self.alias_button
        self._mends = row(Text("Is the reader right?", "muted"), *mends, None, spacing=TIGHT)
        for label in (self.where, self.notes, self.why, self.cause):
            policy = label.sizePolicy()
            policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)  # a long text must not push the matrix aside
            label.setSizePolicy(policy)
        grid = QGridLayout(self)
        grid.setContentsMargins(WIDE, TIGHT, WIDE, GAP)
        grid.setVerticalSpacing(TIGHT)
        grid.addWidget(row(self.verdict, self.where, self.open_button, stretch=self.where), 0, 0, 1, 2)
        for number, (caption, value) in enumerate(zip(self._captions, (self.true, self.read), strict=True), 1):
            grid.addWidget(caption, number, 0)
            grid.addWidget(value, number, 1)
        grid.addWidget(self.notes, 3, 1)
        self._captions[1].setMaximumWidth(_WIDEST_RUN)
        for number, (runs, answer) in enumerate(self.rivals, 4):
            runs.setMaximumWidth(_WIDEST_RUN)
            answer.setSizePolicy(self.notes.sizePolicy())
            grid.addWidget(runs, number, 0)
            grid.addWidget(answer, number, 1)
        for number, widget in enumerate((self.cause, self.why, self._mends), 4 + _MOST_RIVALS):
            grid.addWidget(widget, number, 0, 1, 2)
        grid.setColumnStretch(1, 1)

    def show_case(self, case: Case) -> None:
        self._show_top(case, has_values=bool(case.true or case.read))
        marked = difference(case.true, case.read) if case.failed and case.has_both_values else None
        self._show_values(case, None, marked)
        _say(self.notes, "")
        self._show_cause(case, None)

    def show_rivals(self, rivals: Sequence[Case]) -> None:
        """Shows the other runs' answers. Those that agree share a line, and the commonest come first."""
        by_answer = defaultdict[tuple[str, Tone], list[str]](list)
        for case in rivals:
            outcome = looks.outcome_of(case)
            text = f"{looks.sign(outcome)} {case.read or verdict_words(case.verdict)}"
            by_answer[text, looks.tone(outcome)].append(case.run)
        lines = sorted(by_answer.items(), key=lambda line: -len(line[1]))
        if rest := [run for _, runs in lines[_MOST_RIVALS - 1 :] for run in runs if len(lines) > _MOST_RIVALS]:
            lines[_MOST_RIVALS - 1 :] = [(("Other answers, listed under This document", "muted"), rest)]
        for (caption, answer), line in zip_longest(self.rivals, lines):
            (text, tone), runs = line or (("", None), [])
            _say(caption, f"{len(runs):,} other runs" if len(runs) > 1 else "".join(runs), "muted")
            caption.setToolTip(tooltip(*runs))
            _say(answer, text, tone)

    def show_diagnosed(self, case: Case, diagnosis: Diagnosis | None, marked: TextDifference | None) -> None:
        """Shows a case of the fields' matrix with more: how it is printed, the confidence, and a failure's cause."""
        self._show_top(case, has_values=bool(case.field))
        self._show_values(case, None if case.label and case.label.value else "muted", marked)
        notes = [_as_printed(case.label)]
        if self.read.text() != clean(case.read):
            notes.append(f"The reader wrote {case.read}")
        if case.answer.confidence is not None:
            notes.append(f"Confidence {case.answer.confidence:.2f}")
        _say(self.notes, "  ·  ".join(filter(None, notes)), "muted")
        self._show_cause(case, diagnosis)

    def _show_values(self, case: Case, true_tone: Tone | None, marked: TextDifference | None) -> None:
        marked = marked if marked and marked.is_alike else _NOT_MARKED
        self.true.show_value(case.true, true_tone, marked.true)
        self.read.show_value(case.read, self._tone, marked.read)

    def _show_cause(self, case: Case, diagnosis: Diagnosis | None) -> None:
        why = case.why
        if diagnosis:
            ours = _OUR_BOX if diagnosis.ours and diagnosis.places else ""
            why = " ".join(filter(None, (diagnosis.why, ours, case.remark)))
        _say(self.cause, sentence(diagnosis.title) if diagnosis else "")
        _say(self.why, why, "muted", _LONGEST_WHY)

    def offer(self, *, value: bool, accept: bool, alias: bool) -> None:
        self._mends.setVisible(value or accept)
        self.take_button.setVisible(value)
        self.accept_button.setVisible(accept)
        self.alias_button.setVisible(alias)

    def _show_top(self, case: Case, *, has_values: bool) -> None:
        outcome = looks.outcome_of(case)
        self._tone = looks.tone(outcome)
        verdict = sentence(clean(verdict_words(case.verdict))[:_LONGEST_LARGE])
        self.verdict.say(f"{looks.sign(outcome)} {verdict}", self._tone)
        own_run = "" if has_values else case.run
        _say(self.where, " · ".join(filter(None, (own_run, title_of(case.field), case.document))))
        _say(self._captions[1], case.run or "Read", "muted")
        for widget in (*self._captions, self.true, self.read):
            widget.setVisible(has_values)


def _as_printed(label: Label | None) -> str:
    if label is None or not label.printed or label.printed == label.value:
        return ""
    return f"{'The label is inferred from' if label.state == 'inferred' else 'The page prints'} {label.printed}"


def _say(label: Text, text: str, tone: Tone | None = None, longest: int = _LONGEST_SHOWN) -> None:
    text = clean(text[:_LONGEST_TIP])
    label.say(text if len(text) <= longest else text[:longest] + "…", tone)
    label.setToolTip(tooltip(text))
    label.setVisible(bool(text))
