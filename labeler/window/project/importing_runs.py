"""Importing a run's answers from the window, with a preview of how their fields map to ours."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from evaluation.runs import running
from labeler.window.kit.forms import FormDialog, PathBox, report
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.widgets import Paragraph, Text, button, confirm
from labeler.window.project.choices.format_choice import FormatChoice
from labeler.window.project.mapping_table import MappingTable
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.formats import registry
from projects.formats.answers.importing import format_at, is_mapped
from projects.formats.answers.json_runs import JsonRun, SeenAnswers, import_json_runs, look_at, system_name, usual_name
from projects.formats.answers.mapping import Pairs, remembered
from projects.formats.answers.survey import Survey
from projects.formats.datasets.tagged_answers import MARGIN, MOST_MARGIN
from projects.formats.reports import RunReport, RunReports
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.nesting.titles import title_of
from schema.wording import plural, some

_TYPING_PAUSE_MS = 250
_SHOWN_SYSTEMS = 12


class ImportRunDialog(FormDialog):
    def __init__(self, window: Host, session: Session) -> None:
        about = (
            "A run is what one system answered for this project's documents. The Evaluate tab scores and compares runs."
        )
        super().__init__(window, "Import a run's answers", "Import", about)
        self._window, self._session = window, session
        self._survey: Survey | None = None
        self._looking = LatestJob(self)
        self._choices: dict[str, Pairs] = {}
        self._format_is_chosen = self._has_looked = False
        self.source = PathBox("File…", "Folder…", hint="A file, one system's folder, or a folder of systems")
        self.add("Answers", self.source)
        self.format = FormatChoice(self, registry.RUN_FORMATS)
        self.name = QLineEdit(placeholderText="Optional: else it is named after the file or folder")
        self.partial = QCheckBox("Skip them. Otherwise each counts as an error.")
        self.add("Name of the run", self.name)
        self.add("Documents with no answer", self.partial)
        self.margin = QSpinBox(suffix="% of the text's height", maximum=round(MOST_MARGIN * 100), singleStep=5)
        self.margin.setValue(round(MARGIN * 100))
        self.add("Merge words within", self.margin)
        self.matches = Paragraph()
        self.json = _JsonRows(self, self.matches)
        self.format.currentIndexChanged.connect(self._show_settings)
        self._show_settings()
        self.gaps = Text(wrap=True)
        self.table = MappingTable()
        self.rows.addRow(self.matches)
        self.rows.addRow(self._mapping_panel())
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._look)
        self.source.changed.connect(self._changed)
        self.format.activated.connect(self._format_chosen)
        self.table.chosen.connect(self._map)
        self.finished.connect(self._stop_looking)
        self.setMinimumWidth(780)
        self._changed()

    def _mapping_panel(self) -> QWidget:
        self._panel = QWidget()
        self.table.setMinimumHeight(260)
        below = QHBoxLayout()
        below.addWidget(self.gaps, 1)
        below.addWidget(button("Use the defaults", self._reset))
        column = QVBoxLayout(self._panel)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.table)
        column.addLayout(below)
        return self._panel

    @property
    def _chosen(self) -> Pairs:
        format = self.format.currentData()
        if format not in self._choices:
            self._choices[format] = remembered(self._session.project, format)
        return self._choices[format]

    def _show_settings(self) -> None:
        self.rows.setRowVisible(self.margin, self.format.currentData() == "tagged")
        self.json.offer(self.format.currentData() == "json")

    def _format_chosen(self) -> None:
        self._format_is_chosen = True
        self._changed()

    def _changed(self) -> None:
        self._stop_looking()
        self._survey = None
        self._has_looked = False
        self.json.show([])
        self._offer_mapping(False)
        self.table.setRowCount(0)
        self.gaps.say("")
        self.matches.say(
            "Choose the answers. Their format is worked out, and you see what they hold before anything is imported.",
            "muted",
        )
        self._pause.start()

    def _offer_mapping(self, offered: bool) -> None:
        self.rows.setRowVisible(self._panel, offered)
        self.rows.activate()
        self.resize(self.width(), self.sizeHint().height())

    def _stop_looking(self) -> None:
        self._pause.stop()
        self._looking.discard()

    def _look(self) -> None:
        if (path := self.source.path) is None:
            return
        project = self._session.project
        format = self.format.currentData() if self._format_is_chosen else None

        def look(monitor: Monitor) -> tuple[str, Survey | list[SeenAnswers] | None]:
            if not path.exists():
                raise Refusal(f"There is no {path}.")
            found = format or format_at(path) or registry.run_format(path, None)
            if found == "json":
                return found, look_at(project.whole, path, monitor)
            return found, Survey(project, path, found, monitor) if is_mapped(found) else None

        job = self._looking.start("Reading answers", look)
        job.progressed.connect(lambda done, total, _: self.matches.say(f"Reading: {done:,} of {total:,}", "muted"))
        job.succeeded.connect(lambda result: self._looked(*result))
        job.failed.connect(lambda error: self.matches.say(str(error), "bad"))

    def _looked(self, format: str, survey: Survey | list[SeenAnswers] | None) -> None:
        self._has_looked = True
        self.format.setCurrentIndex(self.format.findData(format))
        if isinstance(survey, list):
            self.json.show(survey)
            self._offer_mapping(False)
            return
        self._survey = survey
        if survey is None:
            self.matches.say("These answers use the schema's own names, so they need no mapping.", "muted")
            return
        if survey.unknown:
            self.matches.say(f"⚠ {survey.matches()}", "warning")
        else:
            self.matches.say(survey.matches())
        self.table.list_fields(survey, survey.pairs({}) | self._chosen)
        self._offer_mapping(True)
        self._show_mapping()

    def _map(self, theirs: str, ours: str) -> None:
        self._chosen.pop(theirs, None)
        self._chosen[theirs] = ours
        self._show_mapping()

    def _reset(self) -> None:
        self._chosen.clear()
        self._show_mapping()

    def _show_mapping(self) -> None:
        if (survey := self._survey) is None:
            return
        try:
            pairs = survey.pairs(self._chosen)
        except Refusal as refusal:
            self.table.show_pairs(survey.pairs({}) | self._chosen)
            self.gaps.say(str(refusal), "bad")
            return
        self.table.show_pairs(pairs)
        if unanswered := list(map(title_of, survey.unanswered(pairs))):
            self.gaps.say(f"⚠ Nothing maps to {some(unanswered, 8)}: where printed, they score as missing.", "warning")
        else:
            self.gaps.say("Every field and column of the schema is mapped.", "good")

    def submit(self) -> None:
        project = self._session.project.whole
        source = self.source.existing("the file or folder of answers")
        name = self.name.text().strip()
        # Before the preview has come, the file's ending and the remembered mapping decide.
        format = self.format.currentData() if self._format_is_chosen or self._has_looked else None
        runs = self.json.runs(source, name)
        taken = _taken_names(project, runs)
        if taken and not confirm(self, _replacing(taken), "Replace"):
            return
        mapping = dict(self._chosen) if format else None
        is_partial = self.partial.isChecked()
        margin = self.margin.value() / 100 if format == "tagged" else None

        def store(monitor: Monitor) -> list[RunReport]:
            settings: dict[str, Any] = {"replace": bool(taken), "partial": is_partial, "monitor": monitor}
            if format == "json":
                return running.scored_ahead(project, import_json_runs(project, runs, **settings))
            settings |= {"format": format, "mapping": mapping, "margin": margin}
            return [running.import_run(project, source, runs[0].name, **settings)]

        self.work(store, self._stored)

    def _stored(self, reports: list[RunReport]) -> None:
        self._session.refresh()
        self._window.show_run(reports[-1].run.name)
        outcome = RunReports(reports)
        if len(reports) == 1:
            report(self._window, self.windowTitle(), outcome.summary(), outcome.details())
        else:
            details = f"{outcome.summary()}\n\n{outcome.details()}".strip()
            report(self._window, self.windowTitle(), f"Stored {len(reports)} runs.", details)


class _JsonRows:
    """The rows for a pipeline's JSON: where its values are, and which runs it makes."""

    def __init__(self, dialog: FormDialog, said: Text) -> None:
        self._rows = dialog.rows
        self._said = said
        self.seen: list[SeenAnswers] = []
        self.root = QLineEdit()
        self.root.setToolTip("The JSON key that holds the values, such as data or result.fields")
        dialog.add("Values are under", self.root)

    def offer(self, offered: bool) -> None:
        self._rows.setRowVisible(self.root, offered)

    def show(self, seen: list[SeenAnswers]) -> None:
        """Says what the answers hold, and fills in their root unless the person has typed one."""
        self.seen = seen
        roots = {each.root for each in seen}
        self.root.setPlaceholderText("Each folder's own key" if len(roots) > 1 else "No key: the whole object")
        if not self.root.isModified():
            self.root.setText((seen[0].root or "") if len(roots) == 1 else "")
        if len(seen) == 1:
            self._said.say(f"It answers {_holds(seen[0])}.", None if seen[0].documents else "bad")
        elif seen:
            lines = [f"{usual_name(each.path)}: {_holds(each)}" for each in seen[:_SHOWN_SYSTEMS]]
            self._said.say("\n".join([f"Each of these {len(seen)} folders becomes a run of its name.", *lines]))

    def runs(self, source: Path, name: str) -> list[JsonRun]:
        typed = self.root.text().strip() or None
        if len(self.seen) < 2:
            return [JsonRun(source, name or usual_name(source), typed)]
        return [JsonRun(each.path, system_name(each.path, name), typed or each.root) for each in self.seen]


def _holds(seen: SeenAnswers) -> str:
    others = f" and {seen.unknown:,} that the project lacks" if seen.unknown else ""
    under = f", with the values under {seen.root}" if seen.root else ""
    return f"{plural(seen.documents, 'document')}{others}{under}"


def _taken_names(project: Project, runs: list[JsonRun]) -> list[str]:
    if not all(run.name for run in runs):
        raise Refusal("A run needs a name.")
    return [run.name for run in runs if project.runs.named(run.name)]


def _replacing(names: list[str]) -> str:
    if len(names) == 1:
        return f"A run named {names[0]} exists. Replace it and its answers?"
    return f"Runs named {some(names)} exist. Replace them and their answers?"


def import_run(window: Host) -> None:
    if window.session:
        ImportRunDialog(window, window.session).open()
