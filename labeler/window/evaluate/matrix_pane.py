"""The first view: the headline, the matrix with a choice of what runs across, and what was left out."""

from PySide6.QtWidgets import QComboBox

from evaluation.comparing.cautions import self_scoring_warning
from evaluation.metrics import slices
from evaluation.scoring import matrix
from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.field_cases import select
from evaluation.scoring.figures import MARKS, SMALL_LEGEND, Figure, Matrix
from evaluation.scoring.outcomes import FAILURES
from evaluation.scoring.scores import Scores
from labeler.window.evaluate import looks
from labeler.window.evaluate.figures import FigureButton, FigureRow, FigureTile, WarningLines
from labeler.window.evaluate.matrix_view import MatrixView
from labeler.window.evaluate.view import View
from labeler.window.kit.layouts import column, fill, row
from labeler.window.kit.widgets import Hint, Text
from labeler.window.session.session import Session
from schema.runs import Run

ALL_FAILURES = Figure("", selection=Selection(verdicts=(*FAILURES, "error")), title="all failures")
_ACROSS = {"type": "type", "tag": "tag", "pages": "pages", "reason for absence": "reason", "outcome": "outcome"}
_NONE_LEFT_OUT = "Every label is checked, so none is left out."
_NONE_CHECKED = (
    "Only checked labels count. Check some in the Label tab, on documents of this run. "
    "If you imported labels that someone has checked, import them again with that name under Checked by."
)
_MOST_FIELDS_AT_FIRST = 60
"""With classes and more fields than this, a row for each field gives no overview."""


class MatrixPane(View):
    takes_class = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._scores: Scores | None = None
        self._listed = ALL_FAILURES
        self._lists_anew = False
        self._own_labels: str | None = None
        self.headline = FigureRow(FigureTile)
        self.left_out = FigureRow(FigureButton)
        self.matrix = MatrixView()
        self.across = QComboBox()
        self.across.setAccessibleName("What runs across the matrix")
        self.across.setToolTip("What runs across the matrix (V)")
        for title, by in _ACROSS.items():
            self.across.addItem(f"By {title}", by)
        self._ratio = Text("", "muted")
        marks = (Text(f"{looks.sign(each)} {each}", looks.tone(each)) for each in MARKS)
        self.legend = row(None, self._ratio, *marks)
        self.left_out_caption = Text("", "muted")
        self.warnings = WarningLines()
        self.nothing = Hint("Nothing to score yet", _NONE_CHECKED)
        foot = row(self.left_out_caption, self.left_out, None)
        self._numbers = column(self.headline, self.matrix, self.legend, foot, self.warnings, None, stretch=self.matrix)
        fill(self, self._numbers, self.nothing)
        for source in (self.headline, self.left_out, self.matrix):
            source.chosen.connect(self.choose)
        self.across.currentIndexChanged.connect(self._show_numbers)
        session.documents_changed.connect(self._documents_changed)
        self._offer_classes()
        session.schema_changed.connect(self._offer_classes)

    def _offer_classes(self) -> None:
        at = self.across.findData("class")
        if self.session.schema.classes and at < 0:
            self.across.insertItem(1, "By class", "class")
            if len(self.session.schema.fields) > _MOST_FIELDS_AT_FIRST:
                self.across.setCurrentIndex(1)
        elif at >= 0 and not self.session.schema.classes:
            self.across.removeItem(at)

    def choose_class(self, name: str | None) -> None:
        super().choose_class(name)
        self._lists_anew = True

    def show_run(self, run: Run, scores: Scores) -> None:
        self._scores = scores
        if self._lists_anew:
            self._lists_anew = False
            self.choose(ALL_FAILURES)
        else:
            self._show_numbers()
            self.relisted.emit(self._listed_cases())
        project = self.session.project
        now = Scores(scores.schema)
        now.documents = dict(scores.documents)  # the thread must not see the next edit arrive
        self.work(lambda _: self_scoring_warning(run, now, project), self._show_warnings)

    def _show_warnings(self, own_labels: str | None) -> None:
        self._own_labels = own_labels
        warnings = [own_labels] if own_labels else []
        if self._scores:
            warnings += self._scores.warnings
        self.warnings.show_warnings(warnings)

    def choose(self, figure: Figure) -> None:
        """Lists the cases that a figure counts."""
        self._listed = figure
        self._show_numbers()
        self.listed.emit(figure.title, self._listed_cases())

    def _listed_cases(self) -> list[CaseKey]:
        if self._scores is None or self._listed.selection is None:
            return []
        return select(self._scores, self._listed.selection)

    def turn(self) -> None:
        """Puts the next choice across the matrix."""
        self.across.setCurrentIndex((self.across.currentIndex() + 1) % self.across.count())

    def _documents_changed(self) -> None:
        if self.isVisible() and self.across.currentData() == "tag":  # tags change no score
            self._show_numbers()

    def _matrix(self, scores: Scores) -> Matrix:
        by = self.across.currentData()
        if by == "type":
            return matrix.by_type(scores)
        if by == "outcome":
            return matrix.by_outcome(scores)
        return slices.slice_scores(scores, by, self.session.project).matrix

    def _show_numbers(self) -> None:
        scores = self._scores
        listed = self._listed.selection
        is_scored = bool(scores and scores.document_counts().scored)
        self._numbers.setVisible(is_scored)
        self.nothing.setVisible(not is_scored)
        if scores is None or not is_scored:
            return
        self.headline.show_figures(matrix.headline(scores), listed)
        self.matrix.show_matrix(self._matrix(scores), listed)
        self._ratio.setText(f"{slices.ratio_caption(self.across.currentData())}   {SMALL_LEGEND}")
        self.legend.setVisible(self.across.currentData() != "outcome")
        left_out = matrix.left_out(scores)
        self.left_out.show_figures(left_out, listed)
        none = "Only your blind sample is left out." if self.session.project.covered else _NONE_LEFT_OUT
        self.left_out_caption.setText("Left out:" if left_out else none)
        self._show_warnings(self._own_labels)
