"""The choices for one run: its reader, its name, its documents, repeats, concurrency and measuring."""

import re
from dataclasses import dataclass

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from labeler.window.kit.fold import Fold
from labeler.window.kit.forms import FormDialog
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import Text, button
from labeler.window.session.session import Session
from labeler.window.setups.draft import free_name
from labeler.window.setups.reader_choice import ReaderChoice, needs_setup, not_installed
from projects.store.documents import Filter
from schema.errors import Refusal
from schema.runs import DEFAULT_LEVELS, MAX_CONCURRENCY, MAX_REPEATS


@dataclass(frozen=True)
class RunOptions:
    name: str
    all_documents: bool = False
    repeats: int = 1
    concurrency: int | None = None
    measure: tuple[int, ...] = ()

    @property
    def passes(self) -> int:
        """How often each document is read. Measuring begins with a warm-up."""
        return self.repeats + len(self.measure)


class NewRunDialog(FormDialog):
    def __init__(self, parent: QWidget, session: Session, reader: str) -> None:
        super().__init__(parent, "Run a reader", "Run", "Its answers are kept, and scored against your labels.")
        self._project = project = session.project
        self.readers = ReaderChoice(session, reader)
        self.description = Text("", "muted", wrap=True)
        self.description.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.description.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.reader = reader
        self.options: RunOptions | None = None
        self.name = QLineEdit()
        checked = len(project.documents.ids(Filter(with_checked_labels=True)))
        every = project.documents.counts()[0]
        self.every = QCheckBox(f"Read all {every:,}, not only the {checked:,} with a checked label")
        if checked == every:
            self.every.setText(f"All {every:,}, since each has a checked label")
            self.every.setChecked(True)
            self.every.setEnabled(False)
        self.repeats = QSpinBox(minimum=1, maximum=MAX_REPEATS)
        self.concurrency = QSpinBox(minimum=0, maximum=MAX_CONCURRENCY)
        self.concurrency.setSpecialValueText("automatic")
        self.measure = QCheckBox("Measure latency and throughput")
        self.levels = QLineEdit(", ".join(map(str, DEFAULT_LEVELS)))
        self.levels.setEnabled(False)
        self._lay_out()
        self.measure.toggled.connect(self._show_mode)
        self.readers.currentIndexChanged.connect(self._follow_reader)
        self._follow_reader()
        self.readers.setFocus()

    def _lay_out(self) -> None:
        setups = button("Setups…", self.readers.edit_setups, "Your own endpoints, commands and prices", icon="settings")
        self.rows.addRow("Reader", row(self.readers, setups, stretch=self.readers))
        self.rows.addRow("", self.description)
        self.add("Name of the run", self.name)
        self.add("Documents", self.every)
        more = Fold("Repeats and timing", "How steady and how fast it is")
        more.toggled.connect(self._show_more)
        self.rows.addRow(more)
        self._first_hidden = self.rows.rowCount()
        self.add("Repeats", self.repeats)
        self.add("Requests at once", self.concurrency)
        self.add("Speed", self.measure)
        self.add("Measure at", self.levels)
        self.explain("Requests at once. After a warm-up, all documents are read at each number.")
        self._show_more(False)

    def _show_more(self, is_open: bool) -> None:
        for at in range(self._first_hidden, self.rows.rowCount()):
            self.rows.setRowVisible(at, is_open)
        if is_open:
            self.repeats.setFocus()
        elif self.isVisible():
            QTimer.singleShot(0, self, lambda: self.resize(self.width(), self.heightForWidth(self.width())))

    def _follow_reader(self) -> None:
        if self.readers.currentIndex() < 0:  # it is being filled
            return
        missing = not_installed(self._project, self.readers.chosen)
        self.description.say(f"⚠ {missing}" if missing else self.readers.description, "warning" if missing else "muted")
        if not self.name.isModified():
            self.name.setText(free_name(self.readers.chosen, self._project.runs.names()))

    def _show_mode(self, measuring: bool) -> None:
        self.levels.setEnabled(measuring)
        self.repeats.setEnabled(not measuring)
        self.concurrency.setEnabled(not measuring)

    def submit(self) -> None:
        if missing := not_installed(self._project, self.readers.chosen):
            raise Refusal(missing)
        if needs_setup(self._project, self.readers.chosen):
            self.readers.edit_setups(new=True)
            return
        self.reader = self.readers.chosen
        name, every = self.name.text().strip(), self.every.isChecked()
        if not name:
            raise Refusal("A run needs a name.")
        if self._project.runs.named(name):
            raise Refusal(f"A run named {name} exists. Choose another name, or delete that run first.")
        if self.measure.isChecked():
            self.options = RunOptions(name, every, measure=self._levels())
        else:
            self.options = RunOptions(name, every, self.repeats.value(), self.concurrency.value() or None)
        self.accept()

    def _levels(self) -> tuple[int, ...]:
        parts = re.findall(r"[^\s,;]+", self.levels.text())
        if not parts or not all(
            re.fullmatch(r"[0-9]{1,3}", part) and 1 <= int(part) <= MAX_CONCURRENCY for part in parts
        ):
            raise Refusal(f"Give the levels as whole numbers from 1 to {MAX_CONCURRENCY}, such as 1, 4.")
        return tuple(dict.fromkeys(map(int, parts)))
