"""Choosing the setup that reads ahead, and how much it may spend."""

from decimal import Decimal

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QSpinBox, QWidget

from evaluation.readers.registry import READERS
from evaluation.runs.ahead import ReadingAhead, SpendingLimit
from evaluation.runs.setups import checked
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.layouts import form_layout
from labeler.window.kit.widgets import Paragraph
from labeler.window.runs.notice import approved
from labeler.window.session.read_ahead import READ_AHEAD
from labeler.window.session.session import Session
from projects.store.documents import Filter
from projects.suggest.learning import service
from projects.suggest.weighing.voters import adds_to_the_learner
from schema.errors import Refusal
from schema.runs import Prices

_ABOUT = (
    f"A model or a program reads the open document and the next {READ_AHEAD}, and its answers join the "
    "suggestions. They are kept as a run. It stops at an error, at a limit, and when you close the project."
)
_NO_SETUP = "This project has no setup of a model or a program yet. Make one with Setups… in the Evaluate tab."
_NO_PRICES = "This setup has no prices, so only the number of documents limits it."


class AheadDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        stored = session.project.setups.all().items()
        self._setups = {name: setup for name, setup in stored if setup.reader in READERS and adds_to_the_learner(setup)}
        self.setMinimumWidth(560)
        self.setup = QComboBox()
        self.setup.addItems(list(self._setups))
        self.documents = QSpinBox(minimum=1, maximum=100_000, value=100)
        self.cost = QDoubleSpinBox(minimum=0.01, maximum=100_000, value=1)
        self.note = Paragraph()
        buttons = Buttons(self, "Read ahead", self._turn_on)
        buttons.primary.setEnabled(bool(self._setups))
        self.setup.setAccessibleName("Setup")
        holder = QWidget()
        form = form_layout(holder)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Setup", self.setup)
        form.addRow("Documents at most", self.documents)
        form.addRow("Spending limit", self.cost)
        self.lay_out("Read ahead", _ABOUT, holder, self.note, buttons, stretch=self.note)
        self.setup.setFocus()
        self.setup.currentIndexChanged.connect(self._show_prices)
        self._show_prices()

    def _prices(self) -> Prices | None:
        setup = self._setups.get(self.setup.currentText())
        try:
            return READERS[setup.reader].prices(setup) if setup else None
        except Refusal:  # turning it on says what is wrong with it
            return None

    def _show_prices(self) -> None:
        prices = self._prices()
        self.cost.setEnabled(prices is not None)
        self.cost.setSuffix(f" {prices.currency}" if prices else "")
        self.note.say("" if prices else _NO_PRICES if self._setups else _NO_SETUP, "muted")

    def _turn_on(self) -> None:
        session, name = self._session, self.setup.currentText()
        project = session.project
        limit = SpendingLimit(self.documents.value(), Decimal(f"{self.cost.value():.2f}") if self._prices() else None)

        def to_do() -> list[int]:
            done = set(project.documents.ids(Filter(statuses=("checked",))))
            return [each for each in project.documents.ids(Filter()) if each not in done][: limit.documents]

        try:
            setup = checked(self._setups[name])
            if not approved(self, project, setup, to_do):
                return
            reading = ReadingAhead(project, name, setup, limit)
        except Refusal as refusal:
            self.note.say(str(refusal), "bad")
            return
        if session.suggester.source not in (service.ALL, service.RUN_PREFIX + reading.run_name):
            session.write(lambda _: session.suggester.choose_source(service.ALL))  # or its answers would go unused
        session.read_ahead.turn_on(reading)
        self.accept()
