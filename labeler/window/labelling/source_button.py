"""In the toolbar: where suggestions come from, and the setup that reads ahead."""

from functools import partial
from textwrap import shorten

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QMenu, QToolButton

from labeler.window.kit.widgets import Text, tooltip
from labeler.window.look.icons import icon
from labeler.window.look.sizes import ICON, TIGHT
from labeler.window.session.session import Session
from labeler.window.session.suggester import Suggester
from projects.suggest.learning.service import ALL, LEARNED, OFF, RUN_PREFIX
from projects.suggest.weighing.voters import adds_to_the_learner
from schema.wording import plural


class SourceButton(QToolButton):
    """Says where suggestions come from, and opens a menu of the sources."""

    def __init__(self, session: Session) -> None:
        super().__init__(autoRaise=True, popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._session = session
        self.setAccessibleName("Source of suggestions")
        self.setIcon(icon("sparkles", "suggested"))
        self.setIconSize(QSize(ICON + TIGHT, ICON))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill)
        self.spending = Text(wrap=True, size="small")
        """What reading ahead has cost. Its owner lays it out."""
        for signal in (session.runs_changed, session.suggester.taught_changed, session.suggester.source_changed):
            signal.connect(self._show_source)
        session.read_ahead.changed.connect(self._show_reading_ahead)
        self._show_source()
        self.spending.hide()

    def _sources(self) -> dict[str, str]:
        """Returns each source's caption."""
        suggester, setups = self._session.suggester, self._session.project.runs.setups()
        if weighed := sum(map(adds_to_the_learner, setups.values())):
            own = {ALL: _weighed_caption(suggester, weighed), LEARNED: "Without the runs"}
        else:  # the two are the same for now
            own = {LEARNED if suggester.source == LEARNED else ALL: _learned_caption(suggester)}
        runs = {RUN_PREFIX + name: f"From the run {name}" for name in setups}
        return own | runs | {OFF: "No suggestions"}

    def _show_source(self) -> None:
        suggester = self._session.suggester
        caption = self._sources().get(suggester.source, "")
        self.setToolTip(tooltip(f"Suggestions: {caption}"))
        if suggester.source == ALL and not suggester.untaught:
            caption = "Suggestions"
        self.setText(self.fontMetrics().elidedText(caption, Qt.TextElideMode.ElideMiddle, 150).replace("&", "&&"))

    def _fill(self) -> None:
        menu = self.menu()
        menu.clear()
        for source, caption in self._sources().items():
            entry = menu.addAction(caption.replace("&", "&&"), partial(self._choose, source))
            entry.setCheckable(True)
            entry.setChecked(source == self._session.suggester.source)
        menu.addSeparator()
        ahead = "Stop reading ahead" if self._session.read_ahead.is_on else "Have a model read ahead…"
        menu.addAction(ahead, self.toggle_reading_ahead)

    def _choose(self, source: str) -> None:
        self._session.write(lambda _: self._session.suggester.choose_source(source))

    def toggle_reading_ahead(self) -> None:
        from labeler.window.labelling.dialogs.ahead_dialog import AheadDialog

        if self._session.read_ahead.is_on:
            self._session.read_ahead.turn_off()
        else:
            AheadDialog(self.window(), self._session).open()

    def _show_reading_ahead(self) -> None:
        ahead = self._session.read_ahead
        self.spending.setVisible(ahead.reading is not None)
        if ahead.reading:
            doing = "has stopped"
            if ahead.is_on:
                doing = "is reading" if ahead.is_reading else "has read ahead"
            problem = f"⚠ {shorten(ahead.problem, 200)}" if ahead.problem else ""
            text = f"{ahead.reading.name} {doing}. {ahead.reading.spending.text}. {problem}"
            self.spending.say(text.strip(), "warning" if ahead.problem else "muted")
            self.spending.setToolTip(tooltip(ahead.problem))


def _weighed_caption(suggester: Suggester, runs: int) -> str:
    if suggester.untaught or suggester.starting:
        return _learned_caption(suggester)
    return f"From {plural(runs, 'run')} and {'your checks' if suggester.taught else 'the page'}"


def _learned_caption(suggester: Suggester) -> str:
    if suggester.untaught:
        return f"Learning, {suggester.untaught:,} to go"
    if suggester.starting:
        return "Learning…"
    if suggester.taught:
        return f"Learned from {plural(suggester.taught, 'document')}"
    return "From the page's wording, until some are checked"
