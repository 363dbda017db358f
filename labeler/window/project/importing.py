"""Importing labelled sets from the window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit

from labeler.window.kit.forms import FormDialog, PathBox, report
from labeler.window.kit.widgets import Text, confirm
from labeler.window.project.format_choice import FormatChoice
from labeler.window.project.format_options import FormatOptions
from labeler.window.project.import_preview import ImportOutlook, ImportPreview
from labeler.window.project.opening import usual_location
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.formats import registry
from projects.formats.reports import ImportReport
from projects.formats.storing import importing
from projects.formats.storing.previewing import preview_set
from projects.formats.tabular.columns import read_columns
from projects.project import Project
from projects.system.paths import free_path
from projects.system.progress import Monitor
from schema.errors import Refusal


class ImportSetDialog(FormDialog):
    def __init__(self, window: Host) -> None:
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
        self.options = FormatOptions(self, self.format, without=("columns",))
        self._mapped: dict[str, str] = {}
        self.preview = ImportPreview(self._plan)
        self.body.addWidget(self.preview, 1)
        self.resize(1180, 620)
        self.preview.columns.chosen.connect(self._map)
        self.source.changed.connect(self._source_changed)
        self.format.currentIndexChanged.connect(lambda: self._mapped.clear())
        for changed in (self.format.currentIndexChanged, self.into.currentIndexChanged, self.overwrite.toggled):
            changed.connect(lambda: self.preview.refresh())
        for edited in (self.source.changed, self.folder.changed, self.options.edited):
            edited.connect(self.preview.refresh)
        self.finished.connect(lambda: self.preview.stop())
        self.into.currentIndexChanged.connect(lambda: self._mapped.clear())
        self.into.currentIndexChanged.connect(self._show_what_applies)
        self.format.currentIndexChanged.connect(self._show_what_applies)
        self._show_what_applies()

    @property
    def _session(self) -> Session | None:
        """The session to import into, or None when the set goes into a new project."""
        return self._window.session if self.into.currentIndex() == 0 else None

    def _show_what_applies(self) -> None:
        self.rows.setRowVisible(self.folder, self._session is None)
        self.rows.setRowVisible(self.overwrite, self._session is not None)
        if self.format.chosen.zips:
            self.source.offer("Folder…", "File…")
        else:
            self.source.offer("Folder…" if self.format.chosen.is_folder else "File…")

    def _source_changed(self) -> None:
        self._mapped.clear()
        if (path := self.source.path) and (ending := path.suffix.lower()) in (".csv", ".xlsx"):
            self.format.setCurrentIndex(self.format.findData(ending[1:]))

    def _map(self, heading: str, target: str) -> None:
        self._mapped[heading] = target
        self.preview.refresh()

    def _request(self) -> tuple[Project | Path, Path, str, bool, dict[str, Any]]:
        """Returns the project, the set, its format, whether to overwrite, and the format's settings."""
        source, session = self.source.existing("the set to import"), self._session
        target = session.project if session else self.folder.required("a folder for the new project")
        options = self.options.values | ({"columns": dict(self._mapped)} if self._mapped else {})
        return target, source, self.format.currentData(), session is not None and self.overwrite.isChecked(), options

    def _plan(self) -> Callable[[Monitor], ImportOutlook]:
        if self.source.path is None:
            raise Refusal("Choose a set to see what it would add. Nothing is written until you press Import.")
        target, source, format, overwrite, options = self._request()

        def look(monitor: Monitor) -> ImportOutlook:
            columns, targets = read_columns(target, source, format, options)
            try:
                preview = preview_set(target, source, format, overwrite=overwrite, options=options, monitor=monitor)
            except Refusal as refusal:
                return ImportOutlook(columns, targets, refusal)
            return ImportOutlook(columns, targets, preview)

        return look

    def submit(self) -> None:
        target, source, format, overwrite, options = self._request()
        session, checked_by = self._session, self.checked_by.text().strip() or None
        self.format.chosen.options(options)
        if self.preview.refusal:
            self.preview.refresh()  # the file may have been mended since
            raise Refusal("The set can't be imported as it is. The preview says why.")

        def run(monitor: Monitor) -> ImportReport:
            return importing.import_set(
                target, source, format, checked_by=checked_by, overwrite=overwrite, options=options, monitor=monitor
            )

        if session:
            session.start("Importing", run, partial(_imported, self._window, None))
            self.accept()
        elif isinstance(target, Path):
            question = f"{target} already holds a project. Import into it?"
            if not Project.exists(target) or confirm(self, question, "Import"):
                self.work(run, partial(_imported, self._window, target))


def _imported(window: Host, folder: Path | None, outcome: ImportReport) -> None:
    if folder:
        window.open_project(folder)
    report(window, "Import a labelled set", outcome.summary(), outcome.details())


def import_set(window: Host) -> None:
    ImportSetDialog(window).open()
