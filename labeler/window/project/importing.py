"""Importing labelled sets from the window."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from labeler.window.project.format_choice import FormatChoice
from labeler.window.project.forms import FormDialog, PathBox, report
from labeler.window.project.opening import free_path, usual_location
from labeler.window.session import Session
from labeler.window.widgets import Text, confirm
from projects.formats import registry
from projects.formats.reports import ImportReport
from projects.progress import Monitor
from projects.project import Project

if TYPE_CHECKING:
    from labeler.window.main_window import MainWindow


class ImportSetDialog(FormDialog):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window, "Import a labelled set", "Import")
        self._window = window
        self.format = FormatChoice(self, registry.IMPORTS)
        self.source = PathBox("Folder…", "File…")
        self.into = QComboBox()
        self.into.addItems([f"This project ({window.session.project.name})"] if window.session else [])
        self.into.addItem("A new project")
        self.folder = PathBox("Folder…", text=str(free_path(usual_location(window), "imported")))
        self.checked_by = QLineEdit(placeholderText="Who checked these labels, if anyone did")
        self.overwrite = QCheckBox("Replace the project's labels where the set differs")
        self.add("Set", self.source)
        self.add("Into", self.into)
        self.add("Project folder", self.folder)
        self.add("Checked by", self.checked_by)
        note = "Without a name, labels arrive unchecked and aren't scored. A Truthdesk set keeps its own checks."
        self.rows.addRow("", Text(note, "muted", wrap=True))
        self.rows.addRow("", self.overwrite)
        self.into.currentIndexChanged.connect(self._show_what_applies)
        self.format.currentIndexChanged.connect(self._show_what_applies)
        self._show_what_applies()

    @property
    def _session(self) -> Session | None:
        """None when the set goes into a new project."""
        return self._window.session if self.into.currentIndex() == 0 else None

    def _show_what_applies(self) -> None:
        self.rows.setRowVisible(self.folder, self._session is None)
        self.rows.setRowVisible(self.overwrite, self._session is not None)
        if self.format.chosen.zips:
            self.source.offer("Folder…", "File…")
        else:
            self.source.offer("Folder…" if self.format.chosen.is_folder else "File…")

    def submit(self) -> None:
        source, session = self.source.existing("the set to import"), self._session
        format, checked_by = self.format.currentData(), self.checked_by.text().strip() or None
        target = session.project if session else self.folder.required("a folder for the new project")
        overwrite = session is not None and self.overwrite.isChecked()

        def run(monitor: Monitor) -> ImportReport:
            return registry.import_set(
                target, source, format, checked_by=checked_by, overwrite=overwrite, monitor=monitor
            )

        if session:
            session.start("Importing", run, partial(_imported, self._window, None))
            self.accept()
        elif isinstance(target, Path):
            question = f"{target} already holds a project. Import into it?"
            if not Project.exists(target) or confirm(self, question, "Import"):
                self.work(run, partial(_imported, self._window, target))


def _imported(window: "MainWindow", folder: Path | None, outcome: ImportReport) -> None:
    if folder:
        window.open_project(folder)
    report(window, "Import a labelled set", outcome.summary(), outcome.details())


def import_set(window: "MainWindow") -> None:
    ImportSetDialog(window).open()
