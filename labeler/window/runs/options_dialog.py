"""The choices for one run: its name, its documents, repeats, concurrency and measuring."""

import re
from dataclasses import dataclass

from PySide6.QtWidgets import QCheckBox, QLineEdit, QSpinBox, QWidget

from labeler.window.kit.forms import FormDialog
from labeler.window.kit.widgets import Text
from projects.project import Project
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


class RunOptionsDialog(FormDialog):
    def __init__(self, parent: QWidget, project: Project, title: str, name: str) -> None:
        super().__init__(parent, f"Run {title}", "Run")
        self._project = project
        self.options: RunOptions | None = None
        self.name = QLineEdit(name)
        checked = len(project.documents.ids(Filter(with_checked_labels=True)))
        every = project.documents.counts()[0]
        self.every = QCheckBox(f"All {every:,}, not only the {checked:,} with a checked label")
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
        self.add("Name of the run", self.name)
        self.add("Documents", self.every)
        self.add("Repeats", self.repeats)
        self.add("Requests at once", self.concurrency)
        self.add("Measuring mode", self.measure)
        self.add("Concurrency levels", self.levels)
        self.rows.addRow("", Text("One warm-up request a document, then a sweep of all at each level.", "muted"))
        self.measure.toggled.connect(self._show_mode)
        self.name.selectAll()

    def _show_mode(self, measuring: bool) -> None:
        self.levels.setEnabled(measuring)
        self.repeats.setEnabled(not measuring)
        self.concurrency.setEnabled(not measuring)

    def submit(self) -> None:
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
