"""Under the fields: where suggestions come from."""

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QWidget

from labeler.window.kit.widgets import DropDown, Text
from labeler.window.session.session import Session
from labeler.window.session.suggester import LEARNED, OFF, RUN_PREFIX, Suggester
from schema.wording import plural


class SourceBar(QWidget):
    """Chooses where suggestions come from."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.sources = DropDown("Source of suggestions")
        self.sources.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.sources.activated.connect(self._choose)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 3, 8, 3)
        row.addWidget(Text("Suggestions", "muted"))
        row.addWidget(self.sources, 1)
        for signal in (session.runs_changed, session.suggester.taught_changed, session.suggester.source_changed):
            signal.connect(self._fill)
        self._fill()

    def _choose(self, index: int) -> None:
        source = self.sources.itemData(index)
        self._session.write(lambda _: self._session.suggester.choose_source(source))

    def _fill(self) -> None:
        if self.sources.view().isVisible():
            return
        suggester = self._session.suggester
        self.sources.clear()
        self.sources.addItem(_learned_caption(suggester), LEARNED)
        for name in self._session.project.runs.names():
            self.sources.addItem(f"From the run {name}", RUN_PREFIX + name)
        self.sources.addItem("None", OFF)
        self.sources.setCurrentIndex(self.sources.findData(suggester.source))


def _learned_caption(suggester: Suggester) -> str:
    if suggester.untaught:
        return f"Learning, {suggester.untaught:,} to go"
    if suggester.starting:
        return "Learning…"
    if suggester.taught:
        return f"Learned from {plural(suggester.taught, 'document')}"
    return "Rules, until documents are checked"
