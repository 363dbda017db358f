"""Under the fields: where suggestions come from, and the setup that reads ahead."""

from textwrap import shorten

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from labeler.window.kit.widgets import DropDown, Text, button, tooltip
from labeler.window.session.session import Session
from labeler.window.session.suggester import Suggester
from projects.suggest.learning.service import ALL, LEARNED, OFF, RUN_PREFIX
from projects.suggest.weighing.voters import adds_to_the_learner
from schema.wording import plural


class SourceBar(QWidget):
    """Chooses where suggestions come from."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sources = DropDown("Source of suggestions")
        self.sources.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.sources.activated.connect(self._choose)
        self.ahead = button("", self.toggle_reading_ahead, "Have a model or a program read the next documents")
        self.ahead.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.spending = Text(wrap=True)
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 3, 8, 3)
        grid.addWidget(Text("Suggestions", "muted"), 0, 0)
        grid.addWidget(self.sources, 0, 1)
        grid.addWidget(self.ahead, 0, 2)
        grid.addWidget(self.spending, 1, 0, 1, 3)
        grid.setColumnStretch(1, 1)
        for signal in (session.runs_changed, session.suggester.taught_changed, session.suggester.source_changed):
            signal.connect(self._fill)
        session.read_ahead.changed.connect(self._show_reading_ahead)
        self._fill()
        self._show_reading_ahead()

    def _choose(self, index: int) -> None:
        source = self.sources.itemData(index)
        self._session.write(lambda _: self._session.suggester.choose_source(source))

    def _fill(self) -> None:
        if self.sources.view().isVisible():
            return
        suggester, setups = self._session.suggester, self._session.project.runs.setups()
        weighed = sum(map(adds_to_the_learner, setups.values()))
        self.sources.clear()
        if weighed:
            self.sources.addItem(_weighed_caption(suggester, weighed), ALL)
            self.sources.addItem("Without the runs", LEARNED)
        else:  # the two are the same for now
            self.sources.addItem(_learned_caption(suggester), LEARNED if suggester.source == LEARNED else ALL)
        for name in setups:
            self.sources.addItem(f"From the run {name}", RUN_PREFIX + name)
        self.sources.addItem("None", OFF)
        self.sources.setCurrentIndex(self.sources.findData(suggester.source))

    def toggle_reading_ahead(self) -> None:
        from labeler.window.labelling.dialogs.ahead_dialog import AheadDialog

        if self._session.read_ahead.is_on:
            self._session.read_ahead.turn_off()
        else:
            AheadDialog(self.window(), self._session).open()

    def _show_reading_ahead(self) -> None:
        ahead = self._session.read_ahead
        self.ahead.setText("Stop" if ahead.is_on else "Read ahead…")
        self.spending.setVisible(ahead.reading is not None)
        if ahead.reading:
            doing = "has stopped"
            if ahead.is_on:
                doing = "is reading" if ahead.is_reading else "has read ahead"
            text = f"{ahead.reading.name} {doing}. {ahead.reading.spending.text}. {shorten(ahead.problem, 200)}"
            self.spending.say(text.strip(), "warning" if ahead.problem else "muted")
            self.spending.setToolTip(tooltip(ahead.problem))


def _weighed_caption(suggester: Suggester, runs: int) -> str:
    if suggester.untaught or suggester.starting:
        return _learned_caption(suggester)
    return f"{plural(runs, 'run')} and {'the checks' if suggester.taught else 'the rules'}"


def _learned_caption(suggester: Suggester) -> str:
    if suggester.untaught:
        return f"Learning, {suggester.untaught:,} to go"
    if suggester.starting:
        return "Learning…"
    if suggester.taught:
        return f"Learned from {plural(suggester.taught, 'document')}"
    return "Rules, no checks yet"
