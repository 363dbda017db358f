"""Scoring and comparing files that are in no project."""

from pathlib import Path

from PySide6.QtWidgets import QComboBox, QLineEdit

from evaluation.comparing import compare_runs
from evaluation.comparing.gates.gated_score import gated_score
from evaluation.comparing.gates.thresholds import Thresholds
from evaluation.files.truths import truth_of_files
from evaluation.files.view import ANSWERS, compared_view, named_answers, scored_view
from evaluation.metrics.values.outcome_rows import outcome_texts
from evaluation.testsets.against import cited_text
from labeler.window.kit.forms import FormDialog, PathBox, ReportDialog, without_flags
from labeler.window.project.choices.schema_choice import SchemaChoice
from labeler.window.project.exporting import write_whole
from labeler.window.session.host import Host
from projects.system.progress import Monitor

_ANSWERS = "Answers (*.json *.jsonl)"
_METRICS = {
    "Scores": None,
    "Why values failed": "causes",
    "Table cells": "tables",
    "Confidence": "confidence",
}


class ScoreFilesDialog(FormDialog):
    def __init__(self, window: Host) -> None:
        super().__init__(
            window, "Score files", "Score", "Scores answers against true values straight from files, with no project."
        )
        self._window = window
        self.schema = SchemaChoice(self)
        truths = "Truth (*.json *.csv *.tsv *.xlsx)"
        self.truth = PathBox("File…", "Folder…", hint="Gold JSON, or a table with a row a document", files=truths)
        self.answers = PathBox("File…", "Folder…", hint="JSON, or a folder with one for each reader", files=_ANSWERS)
        self.later = PathBox("File…", "Folder…", hint="Optional: later answers", files=_ANSWERS)
        self.root = QLineEdit(placeholderText="Optional: the JSON key that holds them, such as data")
        self.documents_locale = QLineEdit(placeholderText="Optional: how dates and amounts are written, such as de-DE")
        self.shown = QComboBox()
        self.shown.addItems(list(_METRICS))
        self.outcomes = PathBox("Save as…", hint="Optional: a row for each value, as .csv or .jsonl")
        self.add("Truth", self.truth)
        self.add("Answers", self.answers)
        self.add("Compare with", self.later)
        self.add("Values are under", self.root)
        self.add("Locale", self.documents_locale)
        self.add("Show", self.shown)
        self.add("Write outcomes to", self.outcomes)
        self.later.changed.connect(self._later_changed)

    def _later_changed(self) -> None:
        for widget in (self.shown, self.outcomes):
            widget.setEnabled(self.later.path is None)

    def submit(self) -> None:
        schema = self.schema.load()
        truth = self.truth.existing("the truth")
        paths = [self.answers.existing("the answers")]
        if self.later.path:
            paths.append(self.later.existing("the later answers"))
        root, metric = self.root.text().strip() or None, _METRICS[self.shown.currentText()]
        locale = self.documents_locale.text().strip()
        out = None if self.later.path else self.outcomes.path

        def score(monitor: Monitor) -> str:
            given = truth_of_files(schema, truth, locale)
            answers = named_answers(given, paths)
            if len(answers) > 1 and not out:
                view = compared_view(given, answers, root=root, monitor=monitor)
                return cited_text(view, compare_runs(view, [], monitor).text())
            view = scored_view(given, paths[0], root=root)
            result = gated_score(view, ANSWERS, Thresholds(), metric=metric, monitor=monitor)
            if out:
                write_whole(out, outcome_texts(result.scores, _format_of(out)))
            return cited_text(view, result.text())

        summary = f"{' and '.join(each.name for each in paths)} against {truth.name}"
        summary += f". The outcomes are in {out}." if out else ""
        if out is None or self.may_write(out):
            self.work(score, lambda text: self._show(summary, text))

    def _show(self, summary: str, text: str) -> None:
        ReportDialog(self._window, "Scores", summary, without_flags(text), table=True).show()


def _format_of(out: Path) -> str:
    return "jsonl" if out.suffix.lower() in (".jsonl", ".json") else "csv"


def score_files(window: Host) -> None:
    ScoreFilesDialog(window).open()
