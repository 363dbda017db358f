"""Exporting labels, answers and words from the window."""

import json
import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QIODevice, QSaveFile, Qt
from PySide6.QtWidgets import QCheckBox, QComboBox

from evaluation.metrics.values.outcome_rows import outcome_texts
from evaluation.scoring.loading import score_run
from labeler.window.kit.forms import FormDialog, PathBox, report
from labeler.window.kit.widgets import Text, tell
from labeler.window.project.choices.format_choice import FormatChoice
from labeler.window.project.choices.format_options import FormatOptions
from labeler.window.project.leaving import Leaving
from labeler.window.project.opening import show_in_folder
from labeler.window.session.host import Host
from labeler.window.session.lately import note_transfer
from projects.covered import left_out_line
from projects.formats import exporting, registry
from projects.formats.answers.answers_csv import answers_csv
from projects.formats.answers_json import answers_line
from projects.formats.reports import ExportReport
from projects.outputs import refuse_protected
from projects.overview import words_json
from projects.privacy.contents import Disclosure
from projects.project import Project
from projects.system.paths import is_within, portable
from projects.system.progress import Monitor
from schema.documents import Document
from schema.errors import Refusal
from schema.wording import plural

_LAST_FORMAT = "export_format"
_CAPTIONS_WIDTH = 130


class ExportDialog(FormDialog):
    def __init__(self, window: Host, project: Project, title: str, verb: str = "Export", about: str = "") -> None:
        super().__init__(window, title, verb, about)
        self._window, self._project = window, project.whole
        self.out = PathBox("Save as…")
        self.leaving = Leaving(self, project)

    def suggest(self, ending: str, suffix: str = "") -> None:
        """Offers a path beside the project, unless the person has chosen one."""
        if not self.out.is_chosen:
            name = portable(f"{self._project.name}-{ending}") + suffix
            self.out.line.setText(str(self._project.folder.parent / name))

    def write(self, text: Callable[[Monitor], str | Iterator[str]], what: str, note: str = "") -> None:
        out = self.out.required("where to write")
        if is_within(out, self._project.folder):
            raise Refusal("Choose a place outside the project's folder.")
        if self.may_write(out):
            self.work(
                lambda monitor: write_whole(out, text(monitor)),
                lambda _: self.tell_written(out, f"Exported {what} to {out}.", note),
            )

    def tell_written(self, out: Path, summary: str, details: str) -> None:
        report(self._window, self.windowTitle(), summary, details, ("Show the folder", partial(show_in_folder, out)))


def write_whole(path: Path, text: str | Iterator[str]) -> None:
    """Writes all of a text, which may come in pieces, or leaves the file as it was."""
    refuse_protected(path)
    file = QSaveFile(str(path))
    written = (file.write(piece.encode()) >= 0 for piece in ([text] if isinstance(text, str) else text))
    if not (file.open(QIODevice.OpenModeFlag.WriteOnly) and all(written) and file.commit()):
        raise Refusal(f"{path} can't be written: {file.errorString()}.")


class ExportSetDialog(ExportDialog):
    def __init__(self, window: Host, project: Project) -> None:
        super().__init__(window, project, "Export labels", about=_what_goes_out(project))
        self.format = FormatChoice(self, registry.EXPORTS)
        self.everything = QCheckBox()
        # Above all that changes with the format, and after a caption of fixed width, so that it keeps its place.
        caption = Text("Write to")
        caption.setMinimumWidth(_CAPTIONS_WIDTH)
        self.out.line.setAccessibleName(caption.text())
        self.rows.insertRow(1, caption, self.out)
        self.rows.addRow("", self.everything)
        self.body.setAlignment(self._holder, Qt.AlignmentFlag.AlignTop)
        self.resize(720, 520)
        self.options = FormatOptions(self, self.format)
        self.format.currentIndexChanged.connect(self._chosen)
        self.everything.toggled.connect(self._chosen)
        self.format.choose(window.preferences.text(_LAST_FORMAT))
        self._chosen()

    def _chosen(self) -> None:
        self.suggest("export", self.format.chosen.suffix)
        more = self.format.chosen.everything_adds
        self.everything.setText(f"Also export {more}")
        self.rows.setRowVisible(self.everything, bool(more))
        self.leaving.list(self.format.chosen.parts(self.everything.isChecked()))

    def submit(self) -> None:
        out, format = self.out.required("where to write"), self.format.currentData()
        force = os.path.lexists(out)
        everything = self.everything.isChecked() and not self.everything.isHidden()
        options = self.options.values
        self.format.chosen.options(options)  # refuses before the question about replacing
        if self.may_write(out):
            self.work(
                lambda monitor: exporting.export_set(
                    self._project, out, format, force=force, everything=everything, options=options, monitor=monitor
                ),
                self._exported,
            )

    def _exported(self, outcome: ExportReport) -> None:
        self._window.preferences.set(_LAST_FORMAT, self.format.currentData())
        note_transfer(self._project, "export", self.format.chosen.title, outcome.path, outcome.documents)
        self.tell_written(outcome.path, outcome.summary(), outcome.details())


def _what_goes_out(project: Project) -> str:
    questions = project.notes.open_counts().questions
    unanswered = f" ⚠ {plural(questions, 'question')} under Review still open." if questions else ""
    return _how_much_is_checked(project) + unanswered


def _how_much_is_checked(project: Project) -> str:
    documents, checked = project.documents.counts()
    if checked == documents:
        return f"Every document is checked: {documents:,} in all." if documents else "There are no documents yet."
    return f"Fully checked: {checked:,} of {plural(documents, 'document')}. Of the others, only checked labels go out."


class ExportAnswersDialog(ExportDialog):
    def __init__(self, window: Host, project: Project) -> None:
        super().__init__(window, project, "Export a run's answers", about="What the reader answered, as it gave it.")
        self.run = QComboBox()
        self.format = QComboBox()
        self.format.addItem("Answers (JSON Lines)", ".jsonl")
        self.format.addItem("Values only (CSV)", ".csv")
        self.add("Run", self.run)
        self.add("Format", self.format)
        self.add("Write to", self.out)
        for choice in (self.run, self.format):
            choice.currentTextChanged.connect(lambda: self.suggest(self.run.currentText(), self.format.currentData()))
        self.run.addItems(project.runs.names()[::-1])
        self.run.setCurrentText(window.shown_run)
        self.leaving.list((Disclosure.NAMES, Disclosure.ANSWERS))

    def submit(self) -> None:
        project = self._project
        run = project.runs.get(self.run.currentText())
        as_table = self.format.currentData() == ".csv"

        def lines(_: Monitor) -> str:
            readings = project.runs.readings(run.id)
            named = ((document.name, readings[document.id]) for document in project.documents.many(list(readings)))
            if as_table:
                return answers_csv(project.schema, named)
            return "".join(answers_line(*each) + "\n" for each in named)

        unfinished = f"The run is incomplete: {run.finished:,} of {run.planned:,} documents were read."
        what = f"the answers for {plural(run.finished, 'document')}"
        self.write(lines, what, "" if run.state == "complete" else unfinished)


class ExportOutcomesDialog(ExportDialog):
    def __init__(self, window: Host, project: Project) -> None:
        about = "Each true value beside the reader's answer and its outcome, for a spreadsheet or a notebook."
        super().__init__(window, project, "Export a run's outcomes", about=about)
        self._project = project  # the rows hold true values, so a blind sample stays out
        self.run = QComboBox()
        self.format = QComboBox()
        self.format.addItem("A row for each value and cell (CSV)", "csv")
        self.format.addItem("The same as JSON Lines", "jsonl")
        self.add("Run", self.run)
        self.add("Format", self.format)
        self.add("Write to", self.out)
        for choice in (self.run, self.format):
            choice.currentTextChanged.connect(self._chosen)
        self.run.addItems(project.runs.names()[::-1])
        self.run.setCurrentText(window.shown_run)
        self.leaving.list((Disclosure.NAMES, Disclosure.CHECKED, Disclosure.ANSWERS))

    def _chosen(self) -> None:
        self.suggest(f"{self.run.currentText()}-outcomes", f".{self.format.currentData()}")

    def submit(self) -> None:
        project, run, format = self._project, self.run.currentText(), self.format.currentData()
        note = left_out_line(project.covered) if project.covered else ""
        self.write(lambda _: outcome_texts(score_run(project, run), format), f"the outcomes of “{run}”", note)


class ExportWordsDialog(ExportDialog):
    def __init__(self, window: Host, project: Project, document: Document) -> None:
        about = "Every word that was read on its pages, with its box, as JSON."
        super().__init__(window, project, f"Export the words of {document.name}", about=about)
        self._document = document
        self.add("Write to", self.out)
        self.suggest(f"{document.name}-words", ".json")
        self.leaving.list((Disclosure.WORDS,))

    def submit(self) -> None:
        source = self._project.source(self._document)
        self.write(
            lambda monitor: json.dumps(words_json(source, monitor), ensure_ascii=False) + "\n",
            f"the words of {self._document.name}",
        )


def export_set(window: Host) -> None:
    if window.session:
        ExportSetDialog(window, window.session.project).open()


def export_answers(window: Host) -> None:
    _export_of_run(window, ExportAnswersDialog)


def export_outcomes(window: Host) -> None:
    _export_of_run(window, ExportOutcomesDialog)


def _export_of_run(window: Host, dialog: Callable[[Host, Project], ExportDialog]) -> None:
    if window.session and list(window.session.project.runs):
        dialog(window, window.session.project).open()
    else:
        tell(window, "There are no runs yet. Run a reader in the Evaluate tab, or import answers.", problem=False)


def export_words(window: Host) -> None:
    if window.session and (document_id := window.current_document_id) is not None:
        project = window.session.project
        ExportWordsDialog(window, project, project.documents.get(document_id)).open()
