"""Importing labelled sets from the window."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListWidget, QListWidgetItem

from evaluation.runs.running import scored_ahead
from labeler.window.kit.forms import FormDialog, PathBox, report
from labeler.window.kit.widgets import Text, confirm
from labeler.window.project.format_choice import FormatChoice
from labeler.window.project.format_options import FormatOptions
from labeler.window.project.import_preview import ImportOutlook, ImportPreview
from labeler.window.project.importing_runs import ImportRunDialog
from labeler.window.project.opening import usual_location
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects import adding
from projects.formats import registry
from projects.formats.answers.importing import format_at
from projects.formats.answers.json_runs import JsonRun, import_json_runs, look_at, usual_name
from projects.formats.gold.dropping import DroppedSet
from projects.formats.reports import ImportReport, RunReports, listing
from projects.formats.storing import importing
from projects.formats.storing.previewing import preview_set
from projects.formats.tabular.columns import read_columns
from projects.project import Project
from projects.system.paths import free_path, portable
from projects.system.progress import Monitor
from schema.errors import Refusal

_UNCHECKED = (
    "No run is scored against this gold until someone checks it here. "
    "If someone already has, cancel and give their name under Checked by."
)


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
        self.options = FormatOptions(self, self.format, without=("columns", "only", "class_schemas"))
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
        target, _, _, _, options = self._request()
        session, run = self._session, self._importing()
        self.format.chosen.options(options)
        if self.preview.refusal:
            self.preview.refresh()  # the file may have been mended since
            raise Refusal("The set can't be imported as it is. The preview says why.")
        if session:
            session.start("Importing", run, self._afterwards(None))
            self.accept()
        elif isinstance(target, Path):
            question = f"{target} already holds a project. Import into it?"
            if not Project.exists(target) or confirm(self, question, "Import"):
                self.work(run, self._afterwards(target))

    def _importing(self) -> Callable[[Monitor], ImportReport]:
        target, source, format, overwrite, options = self._request()
        checked_by = self.checked_by.text().strip() or None
        return lambda monitor: importing.import_set(
            target, source, format, checked_by=checked_by, overwrite=overwrite, options=options, monitor=monitor
        )

    def _afterwards(self, new_project: Path | None) -> Callable[[ImportReport], None]:
        """Returns what follows the import, which may end when the dialog has gone."""
        return partial(_imported, self._window, new_project, ())


class DroppedSetDialog(ImportSetDialog):
    """Starts filled in from a drop. It also adds the dropped documents that have no gold, and the answers."""

    def __init__(self, window: Host, drop: DroppedSet) -> None:
        self._drop = drop
        super().__init__(window)
        self.format.setCurrentIndex(self.format.findData("json"))
        self.source.line.setText(str(drop.gold))
        named = drop.paths[0] if len(drop.paths) == 1 else drop.paths[0].parent
        self.folder.line.setText(str(free_path(usual_location(window), portable(f"{named.name}-labels"))))
        schema = drop.schemas[0] if len(drop.schemas) == 1 else None
        self.options.fill({"json_schema": schema, "documents": drop.documents_folder})
        self.answers = QListWidget()
        self.answers.setMaximumHeight(140)
        self.answers.setWrapping(True)
        self.answers.setAccessibleName("Answers to import as runs")
        stored = window.session.project.runs.names() if window.session else []
        for folder in drop.answers:
            state = Qt.CheckState.Unchecked if usual_name(folder) in stored else Qt.CheckState.Checked
            QListWidgetItem(folder.name, self.answers).setCheckState(state)
        if drop.answers:
            self.add_below(Text("Import these answers too, each as a run:"))
            self.add_below(self.answers)
        self._unstored: list[Path] = []

    @property
    def _is_the_drop(self) -> bool:
        return self.format.currentData() == "json" and self.source.path == self._drop.gold

    def _request(self) -> tuple[Project | Path, Path, str, bool, dict[str, Any]]:
        target, source, format, overwrite, options = super()._request()
        if self._is_the_drop:
            options["only"] = self._drop.only
            options["class_schemas"] = self._drop.schemas if len(self._drop.schemas) > 1 else ()
        return target, source, format, overwrite, options

    @property
    def _ticked(self) -> list[Path]:
        ticks = (self.answers.item(row).checkState() == Qt.CheckState.Checked for row in range(self.answers.count()))
        return list(compress(self._drop.answers, ticks)) if self._is_the_drop else []

    def submit(self) -> None:
        if self._ticked and not self.checked_by.text().strip() and not confirm(self, _UNCHECKED, "Import unchecked"):
            self.checked_by.setFocus()
        else:
            super().submit()

    def _importing(self) -> Callable[[Monitor], ImportReport]:
        target, import_gold = self._request()[0], super()._importing()
        drop, folders, unstored = self._drop, self._ticked, self._unstored

        def import_all(monitor: Monitor) -> ImportReport:
            outcome = import_gold(monitor)
            with ExitStack() as stack:
                project = registry.existing_project(target, stack)
                assert project
                _add_documents(project.whole, drop, outcome, monitor)
                unstored[:] = _store_runs(project.whole, folders, outcome, monitor)
            return outcome

        return import_all if self._is_the_drop else import_gold

    def _afterwards(self, new_project: Path | None) -> Callable[[ImportReport], None]:
        return partial(_imported, self._window, new_project, self._unstored)


def _add_documents(project: Project, drop: DroppedSet, outcome: ImportReport, monitor: Monitor) -> None:
    """Adds the dropped documents that no gold names, and puts them in the import's report."""
    failed = {path.resolve() for path, _ in outcome.failed}
    files = [file for file in drop.documents() if file.resolve() not in failed]
    added = adding.add_files(project, files, monitor=monitor)
    outcome.added += len(added.added)
    outcome.failed += added.failed
    outcome.notes += listing("Added with no gold", [document.name for document in added.added])


def _store_runs(project: Project, folders: Sequence[Path], outcome: ImportReport, monitor: Monitor) -> list[Path]:
    """Stores each folder of a pipeline's JSON as a run. Returns the others, which need a person's choices."""
    reports, unstored = [], []
    for folder in folders:
        try:
            if format_at(folder) != "json":
                unstored.append(folder)
                continue
            runs = [JsonRun(each.path, usual_name(each.path), each.root) for each in look_at(project, folder, monitor)]
            stored = scored_ahead(project, import_json_runs(project, runs, monitor=monitor))
        except Refusal:
            unstored.append(folder)  # its dialog says why
            continue
        for run, each in zip(runs, stored, strict=True):
            each.notes += [f'The values are taken from "{run.root}".'] if run.root else []
        reports += stored
    outcome.runs = RunReports(reports) if reports else None
    return unstored


def _imported(window: Host, new_project: Path | None, answers: Sequence[Path], outcome: ImportReport) -> None:
    is_open = new_project is None or window.open_project(new_project)
    report(window, "Import a labelled set", outcome.summary(), outcome.details())
    if is_open:
        _offer_runs(window, answers)


def _offer_runs(window: Host, folders: Sequence[Path]) -> None:
    """Opens the dialog for each folder of answers in turn. Cancelling one ends the offer."""
    if folders and window.session:
        dialog = ImportRunDialog(window, window.session)
        dialog.source.line.setText(str(folders[0]))
        dialog.accepted.connect(lambda: QTimer.singleShot(0, window, lambda: _offer_runs(window, folders[1:])))
        dialog.open()


def import_set(window: Host) -> None:
    ImportSetDialog(window).open()
