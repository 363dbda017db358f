"""Scoring files that are in no project."""

from labeler.window.kit.forms import FormDialog, PathBox, ReportDialog
from labeler.window.project.schema_choice import SchemaChoice
from labeler.window.session.host import Host
from projects.system.progress import Monitor


class ScoreFilesDialog(FormDialog):
    def __init__(self, window: Host) -> None:
        super().__init__(window, "Score files", "Score")
        self._window = window
        self.schema = SchemaChoice(self)
        self.truth = PathBox("File…", hint="CSV: one row a document", files="Tables (*.csv *.tsv)")
        self.answers = PathBox("File…", hint="JSON Lines: one line a document", files="Answers (*.jsonl *.json)")
        self.add("Truth table", self.truth)
        self.add("Answers", self.answers)

    def submit(self) -> None:
        schema = self.schema.load()
        truth = self.truth.existing("the truth table")
        answers = self.answers.existing("the file of answers")

        def score(_: Monitor) -> str:
            from evaluation.scoring.loading import score_files
            from evaluation.scoring.matrix import matrix_text

            return matrix_text(score_files(schema, truth, answers))

        summary = f"{answers.name} against {truth.name}"
        self.work(score, lambda text: ReportDialog(self._window, "Scores", summary, text, table=True).show())


def score_files(window: Host) -> None:
    ScoreFilesDialog(window).open()
