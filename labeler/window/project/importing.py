"""Importing labelled sets from the window."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from itertools import compress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QListWidget, QListWidgetItem

from evaluation.runs.running import scored_ahead
from labeler.window.kit.forms import FormDialog, PathBox, report
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.layouts import column
from labeler.window.kit.widgets import Text, confirm
from labeler.window.look.sizes import GAP
from labeler.window.project.choices.format_choice import FormatChoice
from labeler.window.project.choices.format_options import FormatOptions
from labeler.window.project.import_preview import ImportOutlook, ImportPreview
from labeler.window.project.importing_runs import ImportRunDialog
from labeler.window.project.opening import usual_location
from labeler.window.session.host import Host
from labeler.window.session.lately import note_transfer
from labeler.window.session.session import Session
from projects import adding
from projects.formats import registry
from projects.formats.answers.importing import format_at
from projects.formats.answers.json_runs import JsonRun, import_json_runs, look_at, usual_name
from projects.formats.gold.dropping import DroppedSet, dropped_set
from projects.formats.native.sets import LABELS
from projects.formats.reports import ImportReport, RunReports, listing
from projects.formats.set_files import is_json
from projects.formats.storing import importing
from projects.formats.storing.previewing import preview_set
from projects.formats.tabular.columns import read_columns
from projects.names.beside import visible_entries
from projects.project import Project
from projects.system.paths import free_path, portable
from projects.system.progress import Monitor
from schema.errors import Refusal

_ABOUT = "Bring in labels that were made elsewhere. Choose the file or folder, and its format is worked out."
_ABOUT_JSON = (
    "Choose the folder with your gold JSON. The JSON Schema, the documents and each system's answers are found if "
    "they are in it too."
)
_UNCHECKED = (
    "No run is scored against this gold until someone checks it here. "
    "If you trust it as it is, cancel and give a name under Checked by."
)
_NO_CHECKER = "With no name, labels wait to be checked here, and no run is scored against them until then."
_CHECKER = "The labels count as checked, so runs are scored against them."
_TYPING_PAUSE_MS = 250
_SHOWN_ANSWERS = 6
_WITH_PREVIEW = QSize(1180, 620)


class ImportSetDialog(FormDialog):
    def __init__(self, window: Host, title: str = "Import labels", about: str = _ABOUT) -> None:
        super().__init__(window, title, "Import", about)
        self._window = window
        self._drop: DroppedSet | None = None
        """What was found beside gold JSON: schemas, documents and answers, which are imported with it."""
        self._format_is_chosen = False
        self.source = PathBox("File…", "Folder…")
        self.add("Import from", self.source)
        self.format = FormatChoice(self, registry.IMPORTS)
        self.into = QComboBox()
        self.into.addItems([f"This project ({window.session.project.name})"] if window.session else [])
        self.into.addItem("A new project")
        self.folder = PathBox("Folder…", text=str(free_path(usual_location(window), "imported")))
        self.checked_by = QLineEdit(placeholderText="Your name if you trust them, or who checked them")
        self.overwrite = QCheckBox("Replace the project's labels where these differ")
        self.add("Into", self.into)
        self.rows.setRowVisible(self.into, window.session is not None)
        self.add("New project in", self.folder)
        self.add("Checked by", self.checked_by)
        self._checker_note = self.explain()
        self.rows.addRow("", self.overwrite)
        self.answers = QListWidget()
        self.answers.setAccessibleName("Answers to import as runs")
        self._answers_part = column(self.answers, Text("Each system that is ticked becomes a run.", "muted"))
        self.rows.addRow("Answers found", self._answers_part)
        self.options = FormatOptions(self, self.format, without=("columns", "only", "class_schemas"))
        self._unstored: list[Path] = []
        self._guessing = LatestJob(self)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._guess)
        self.finished.connect(self._stop_guessing)
        self.format.activated.connect(self._format_chosen)
        self.checked_by.textChanged.connect(self._show_what_applies)
        self._mapped: dict[str, str] = {}
        self.preview = ImportPreview(self._plan)
        self.body.addWidget(self.preview, 1)
        self.body.setAlignment(self._holder, Qt.AlignmentFlag.AlignTop)
        self.resize(_WITH_PREVIEW)  # from the start, or its boxes would move while a path is typed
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
        self.rows.setRowVisible(self._answers_part, self._is_the_drop and self.answers.count() > 0)
        if self.format.currentData() == "native":
            self._checker_note.setText("A Truthdesk set keeps its own checks, so it needs no name.")
        else:
            self._checker_note.setText(_CHECKER if self.checked_by.text().strip() else _NO_CHECKER)

    def _format_chosen(self) -> None:
        self._format_is_chosen = True

    def _source_changed(self) -> None:
        self._mapped.clear()
        self._stop_guessing()
        if self._drop:
            self._drop = None
            self.options.fill("json", {})
            self._show_what_applies()
        if (path := self.source.path) and (ending := path.suffix.lower()) in (".csv", ".xlsx"):
            self.format.choose(ending[1:])
        elif path:
            self._pause.start()

    def _stop_guessing(self) -> None:
        self._pause.stop()
        self._guessing.discard()

    def _guess(self, *, at_once: bool = False) -> None:
        self._pause.stop()
        if path := self.source.path:
            self._guessing.run(lambda _: _recognised(path), self._guessed, at_once=at_once)

    def _guessed(self, found: DroppedSet | str | None) -> None:
        if isinstance(found, DroppedSet) and (not self._format_is_chosen or self.format.currentData() == "json"):
            self.take(found)
        elif isinstance(found, str) and not self._format_is_chosen:
            self.format.choose(found)

    def take(self, drop: DroppedSet) -> None:
        """Fills the form in from gold JSON and what lies beside it, but keeps what the person has typed."""
        self._stop_guessing()
        self._drop = drop
        self.format.choose("json")
        if not self.folder.is_chosen:
            named = drop.paths[0] if len(drop.paths) == 1 else drop.paths[0].parent
            self.folder.line.setText(str(free_path(usual_location(self._window), portable(f"{named.name}-labels"))))
        schema = drop.schemas[0] if len(drop.schemas) == 1 else None
        self.options.fill("json", {"json_schema": schema, "documents": drop.documents_folder} | self.options.values)
        self.answers.clear()
        stored = self._window.session.project.runs.names() if self._window.session else []
        for folder in drop.answers:
            state = Qt.CheckState.Unchecked if usual_name(folder) in stored else Qt.CheckState.Checked
            QListWidgetItem(folder.name, self.answers).setCheckState(state)
        rows = min(self.answers.count(), _SHOWN_ANSWERS)
        self.answers.setFixedHeight(rows * self.answers.sizeHintForRow(0) + GAP)
        self._show_what_applies()

    @property
    def _is_the_drop(self) -> bool:
        return self._drop is not None and self.format.currentData() == "json"

    @property
    def _ticked(self) -> list[Path]:
        ticks = (self.answers.item(row).checkState() == Qt.CheckState.Checked for row in range(self.answers.count()))
        return list(compress(self._drop.answers, ticks)) if self._drop and self._is_the_drop else []

    def _map(self, heading: str, target: str) -> None:
        self._mapped[heading] = target
        self.preview.refresh()

    def _request(self) -> tuple[Project | Path, Path, str, bool, dict[str, Any]]:
        """Returns the project, the set, its format, whether to overwrite, and the format's settings."""
        source, session = self.source.existing("the labels to import"), self._session
        target = session.project if session else self.folder.required("a folder for the new project")
        options = self.options.values | ({"columns": dict(self._mapped)} if self._mapped else {})
        if (drop := self._drop) and self._is_the_drop:
            source = drop.gold
            options |= {"only": drop.only, "class_schemas": drop.schemas if len(drop.schemas) > 1 else ()}
        return target, source, self.format.currentData(), session is not None and self.overwrite.isChecked(), options

    def _plan(self) -> Callable[[Monitor], ImportOutlook]:
        if self.source.path is None:
            raise Refusal("Choose the labels to see what they would add. Nothing is written until you press Import.")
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
        if self._pause.isActive() or self._guessing.is_running:
            self._guess(at_once=True)
        target, _, _, _, options = self._request()
        session, run = self._session, self._importing()
        self.format.chosen.options(options)
        if self.preview.refusal:
            self.preview.refresh()  # the file may have been mended since
            raise Refusal("These labels can't be imported as they are. The preview says why.")
        if self._would_score_nothing() and not confirm(self, _UNCHECKED, "Import unchecked"):
            self.checked_by.setFocus()
            return
        if session:
            session.start("Importing", run, self._afterwards(None))
            self.accept()
        elif isinstance(target, Path):
            question = f"{target} already holds a project. Import into it?"
            if not Project.exists(target) or confirm(self, question, "Import"):
                self.work(run, self._afterwards(target))

    def _would_score_nothing(self) -> bool:
        return bool(self._ticked) and not self.checked_by.text().strip()

    def _importing(self) -> Callable[[Monitor], ImportReport]:
        target, source, format, overwrite, options = self._request()
        checked_by = self.checked_by.text().strip() or None
        drop, folders, unstored = self._drop if self._is_the_drop else None, self._ticked, self._unstored

        def import_all(monitor: Monitor) -> ImportReport:
            outcome = importing.import_set(
                target, source, format, checked_by=checked_by, overwrite=overwrite, options=options, monitor=monitor
            )
            if drop:
                with ExitStack() as stack:
                    project = registry.existing_project(target, stack)
                    assert project
                    _add_documents(project.whole, drop, outcome, monitor)
                    unstored[:] = _store_runs(project.whole, folders, outcome, monitor)
            return outcome

        return import_all

    def _afterwards(self, new_project: Path | None) -> Callable[[ImportReport], None]:
        """Returns what follows the import, which may end when the dialog has gone."""
        window, answers, format, source = self._window, self._unstored, self.format.chosen.title, self.source.path

        def imported(outcome: ImportReport) -> None:
            session = window.session if new_project is None or window.open_project(new_project) else None
            if session:
                note_transfer(session.project, "import", format, source, outcome.added)
                if outcome.runs:
                    window.show_tab("Evaluate")
            report(window, "Import labels", outcome.summary(), outcome.details())
            if session:
                _offer_runs(window, answers)

        return imported


class EvaluateJsonDialog(ImportSetDialog):
    """For someone who has gold JSON, and systems' answers to score against it."""

    def __init__(self, window: Host) -> None:
        super().__init__(window, "Evaluate my JSON", _ABOUT_JSON)
        self.format.choose("json")
        self.rows.setRowVisible(self.format.note, False)
        self.into.setCurrentIndex(self.into.count() - 1)
        self.source.line.setPlaceholderText("The folder that holds it all")

    def _would_score_nothing(self) -> bool:
        return not self.checked_by.text().strip()


class DroppedSetDialog(ImportSetDialog):
    """Starts filled in from a drop."""

    def __init__(self, window: Host, drop: DroppedSet) -> None:
        super().__init__(window, about="Gold JSON was found, and is imported with what belongs to it.")
        self.source.line.setText(str(drop.gold))
        self.take(drop)
        self.checked_by.setFocus()


def _recognised(path: Path) -> DroppedSet | str | None:
    """Returns gold JSON with what lies beside it, or the name of another format that the path plainly is in."""
    with suppress(OSError, Refusal):
        if (path / LABELS).is_file():
            return "native"
        if path.is_dir():
            return dropped_set([path]) or ("json" if any(map(is_json, visible_entries(path))) else None)
    return None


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


def _offer_runs(window: Host, folders: Sequence[Path]) -> None:
    """Opens the dialog for each folder of answers in turn. Cancelling one ends the offer."""
    if folders and window.session:
        dialog = ImportRunDialog(window, window.session)
        dialog.source.line.setText(str(folders[0]))
        dialog.accepted.connect(lambda: QTimer.singleShot(0, window, lambda: _offer_runs(window, folders[1:])))
        dialog.open()


def import_set(window: Host) -> None:
    ImportSetDialog(window).open()


def evaluate_json(window: Host) -> None:
    EvaluateJsonDialog(window).open()
