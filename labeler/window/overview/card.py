"""One card of the Project tab: a topic, its state, and what can be done about it."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from labeler.window.kit.layouts import Panel, Rule, column, row
from labeler.window.kit.widgets import Emblem, Line, Text, tooltip
from labeler.window.look.sizes import GAP, ICON, TIGHT, WIDE
from labeler.window.overview.summaries import Fact, Summary


class Card(Panel):
    def __init__(self, title: str, icon: str, *buttons: QWidget) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.summary: Summary | None = None
        self.headline = Line("…", size="large", bold=True)
        self._note = Text("", "muted", wrap=True)
        self._facts = QWidget()
        self._layout = layout = QVBoxLayout(self)
        layout.setContentsMargins(WIDE + TIGHT, WIDE, WIDE + TIGHT, WIDE)
        layout.setSpacing(TIGHT)
        for widget in (row(Emblem(icon), Text(title, "muted", bold=True), None), self.headline, self._note):
            layout.addWidget(widget)
        layout.addSpacing(TIGHT)
        layout.addWidget(self._facts)
        layout.addStretch()
        layout.addSpacing(GAP)
        layout.addWidget(row(*buttons, None))

    def show_summary(self, summary: Summary, control: Callable[[Fact], QWidget | None] = lambda _: None) -> None:
        """`control` gives what stands at the end of a fact's line."""
        if summary == self.summary:
            return
        self.summary = summary
        self.headline.say(summary.headline)
        self._note.setText(summary.note)
        facts = column(
            *(part for fact in summary.facts for part in (Rule(), _line(fact, control(fact)))), spacing=GAP - 2
        )
        self._layout.replaceWidget(self._facts, facts)
        self._facts.hide()
        self._facts.deleteLater()
        self._facts = facts


def _line(fact: Fact, control: QWidget | None) -> QWidget:
    what, state = Text(), Line(fact.state, fact.tone)
    what.setText(what.fontMetrics().elidedText(fact.what, Qt.TextElideMode.ElideMiddle, 11 * ICON))
    state.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    line = row(what, state, *filter(None, [control]), stretch=state, spacing=GAP)
    line.setToolTip(tooltip(f"{fact.what}: {fact.state}" if fact.state else "", fact.tip))
    return line
