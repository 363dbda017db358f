"""Importing a run's answers from the window, with a preview of how their fields map to ours."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSpinBox, QVBoxLayout, QWidget

from evaluation.runs import running
from labeler.window.kit.forms import FormDialog, PathBox, report
from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.widgets import Text, button, confirm
from labeler.window.project.format_choice import FormatChoice
from labeler.window.project.mapping_table import MappingTable
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.formats import registry
from projects.formats.answers.importing import format_at, is_mapped
from projects.formats.answers.mapping import Pairs, remembered
from projects.formats.answers.survey import Survey
from projects.formats.datasets.tagged_answers import MARGIN, MOST_MARGIN
from projects.formats.reports import RunReport
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.wording import some

_TYPING_PAUSE_MS = 250


class ImportRunDialog(FormDialog):
    def __init__(self, window: Host, session: Session) -> None:
        super().__init__(window, "Import a run's answers", "Import")
        self._window, self._session = window, session
        self._survey: Survey | None = None
        self._looking = LatestJob(self)
        self._choices: dict[str, Pairs] = {}
        self._format_is_chosen = self._has_looked = False
        self.source = PathBox("File…", "Folder…", hint="A file of answers, or a folder of saved responses")
        self.add("Answers", self.source)
        self.format = FormatChoice(self, registry.RUN_FORMATS)
        self.name = QLineEdit(placeholderText="The file's name")
        self.partial = QCheckBox("Leave out checked documents that the file omits, rather than count errors")
        self.add("Name of the run", self.name)
        self.add("Partial", self.partial)
        self.margin = QSpinBox(suffix="% of the text's height", maximum=round(MOST_MARGIN * 100), singleStep=5)
        self.margin.setValue(round(MARGIN * 100))
        self.add("Merge words within", self.margin)
        self.format.currentIndexChanged.connect(self._show_margin)
        self._show_margin()
        self.matches = Text(wrap=True)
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

    def _show_margin(self) -> None:
        self.rows.setRowVisible(self.margin, self.format.currentData() == "tagged")

    def _format_chosen(self) -> None:
        self._format_is_chosen = True
        self._changed()

    def _changed(self) -> None:
        self._stop_looking()
        self._survey = None
        self._has_looked = False
        self._offer_mapping(False)
        self.table.setRowCount(0)
        self.gaps.say("")
        self.matches.say("Choose the answers to see how their fields map to this project's.", "muted")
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

        def look(monitor: Monitor) -> tuple[str, Survey | None]:
            if not path.exists():
                raise Refusal(f"There is no {path}.")
            found = format or format_at(path) or registry.run_format(path, None)
            return found, Survey(project, path, found, monitor) if is_mapped(found) else None

        job = self._looking.start("Reading answers", look)
        job.progressed.connect(lambda done, total, _: self.matches.say(f"Reading: {done:,} of {total:,}", "muted"))
        job.succeeded.connect(lambda result: self._looked(*result))
        job.failed.connect(lambda error: self.matches.say(str(error), "bad"))

    def _looked(self, format: str, survey: Survey | None) -> None:
        self._survey = survey
        self._has_looked = True
        self.format.setCurrentIndex(self.format.findData(format))
        if survey is None:
            self.matches.say("These answers use the schema's own names, so they need no mapping.", "muted")
            return
        self.matches.say(survey.matches(), "warning" if survey.unknown else None)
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
        if unanswered := survey.unanswered(pairs):
            self.gaps.say(f"Nothing maps to {some(unanswered, 8)}: where printed, they score as missing.", "warning")
        else:
            self.gaps.say("Every field and column of the schema is mapped.", "good")

    def submit(self) -> None:
        project = self._session.project.whole
        source = self.source.existing("the file or folder of answers")
        if not (name := self.name.text().strip() or _stem(source)):
            raise Refusal("A run needs a name.")
        replace = project.runs.named(name) is not None
        if replace and not confirm(self, f"A run named {name} exists. Replace it and its answers?", "Replace"):
            return
        # Before the preview has come, the file's ending and the remembered mapping decide.
        format = self.format.currentData() if self._format_is_chosen or self._has_looked else None
        mapping = dict(self._chosen) if format else None
        is_partial = self.partial.isChecked()
        margin = self.margin.value() / 100 if format == "tagged" else None
        self.work(
            lambda monitor: running.import_run(
                project,
                source,
                name,
                format=format,
                mapping=mapping,
                replace=replace,
                partial=is_partial,
                margin=margin,
                monitor=monitor,
            ),
            self._stored,
        )

    def _stored(self, outcome: RunReport) -> None:
        self._session.refresh()
        report(self._window, self.windowTitle(), outcome.summary(), outcome.details())


def _stem(path: Path) -> str:
    return (path.name if path.is_dir() else path.stem).strip()


def import_run(window: Host) -> None:
    if window.session:
        ImportRunDialog(window, window.session).open()
