"""The first view: the headline, the matrix with a choice of what runs across, and what was left out."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox

from evaluation.comparing.cautions import self_scoring_warning
from evaluation.metrics import slices
from evaluation.scoring import matrix
from evaluation.scoring.cases import CaseKey, Selection
from evaluation.scoring.field_cases import select_among
from evaluation.scoring.figures import MARKS, SMALL_LEGEND, Figure
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from evaluation.scoring.scores import Scores
from labeler.window.evaluate import looks
from labeler.window.evaluate.case_list import with_new
from labeler.window.evaluate.figures import FigureButton, FigureRow, FigureTile, WarningLines
from labeler.window.evaluate.matrix_view import MatrixView
from labeler.window.evaluate.view import View
from labeler.window.kit.jobs import AT_ONCE
from labeler.window.kit.layouts import column, fill, row
from labeler.window.kit.widgets import Hint, Text
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run

ALL_FAILURES = Figure("", selection=Selection(verdicts=(*FAILURES, "error")), title="all failures")
_ACROSS = {"type": "type", "tag": "tag", "pages": "pages", "reason for absence": "reason", "outcome": "outcome"}
_UNSLICED = {"type": matrix.by_type, "outcome": matrix.by_outcome}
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
        self._cases: Sequence[CaseKey] = []
        self._cases_until: tuple[Scores, int] | None = None
        """The scores in which the cases were looked for, and how many changes those had had."""
        self._slicing: slices.Slicing | None = None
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

    def forget_cases(self) -> None:
        self._cases = []
        self._scores = self._cases_until = self._slicing = None

    def choose_class(self, name: str | None) -> None:
        super().choose_class(name)
        self._listed, self._lists_anew = ALL_FAILURES, True
        self.stop_work()
        self.forget_cases()

    def show_run(self, run: Run, scores: Scores) -> None:
        self._scores = scores
        self._show_numbers()
        self._find_cases()
        project = self.session.project
        now = Scores(scores.schema)
        now.documents = dict(scores.documents)  # the thread must not see the next edit arrive
        self.work_aside("warning", lambda _: self_scoring_warning(run, now, project), self._show_warnings)

    def _show_warnings(self, own_labels: str | None) -> None:
        self._own_labels = own_labels
        warnings = [own_labels] if own_labels else []
        if self._scores:
            warnings += self._scores.warnings
        self.warnings.show_warnings(warnings)

    def choose(self, figure: Figure) -> None:
        """Lists the cases that a figure counts."""
        self._listed, self._lists_anew = figure, True
        self._cases, self._cases_until = [], None
        self._show_numbers()
        self._find_cases()

    def _find_cases(self) -> None:
        """Appends the cases that are new. The others keep their rows, and show their new outcomes."""
        scores, selection, listed = self._scores, self._listed.selection, self._cases
        if scores is None:
            return
        documents = self._documents_to_look_at(scores)
        until = scores, len(scores.changed)

        def found(cases: Sequence[CaseKey]) -> None:
            self._cases, self._cases_until = cases, until
            is_new, self._lists_anew = self._lists_anew, False
            if is_new:
                self.listed.emit(self._listed.title, cases)
            else:
                self.relisted.emit(cases)

        def find(_: Monitor) -> Sequence[CaseKey]:
            return with_new(listed, select_among(documents, selection)) if selection else []

        self.work(find, found, at_once=len(documents) <= AT_ONCE)

    def _documents_to_look_at(self, scores: Scores) -> list[DocumentScore]:
        if self._cases_until is None or self._cases_until[0] is not scores:
            return list(scores.documents.values())
        changed = dict.fromkeys(scores.changed[self._cases_until[1] :])
        return [scores.documents[key] for key in changed if key in scores.documents]

    def turn(self) -> None:
        """Puts the next choice across the matrix."""
        self.across.setCurrentIndex((self.across.currentIndex() + 1) % self.across.count())

    def _documents_changed(self) -> None:
        if self.across.currentData() in ("tag", "pages"):  # which the scores don't tell
            self._slicing = None
            if self.isVisible() or self.is_working:
                self._show_numbers()

    def _show_matrix(self, scores: Scores) -> None:
        by, project, slicing = self.across.currentData(), self.session.project, self._slicing
        if by in _UNSLICED:
            self._slicing = None
            shown = _UNSLICED[by](scores)
        elif slicing and slicing.scores is scores and slicing.by == by:
            shown = slicing.sliced().matrix
        else:
            self.work_aside("slices", lambda _: slices.Slicing(scores, by, project), self._sliced)
            return
        self.matrix.show_matrix(shown, self._listed.selection)
        self._ratio.setText(f"{slices.ratio_caption(by)}   {SMALL_LEGEND}")
        self.legend.setVisible(by != "outcome")

    def _sliced(self, slicing: slices.Slicing) -> None:
        self._slicing = slicing
        if self._scores:
            self._show_matrix(self._scores)

    def _show_numbers(self) -> None:
        scores = self._scores
        listed = self._listed.selection
        is_scored = bool(scores and scores.document_counts().scored)
        self._numbers.setVisible(is_scored)
        self.nothing.setVisible(not is_scored)
        if scores is None or not is_scored:
            return
        self.headline.show_figures(matrix.headline(scores), listed)
        self._show_matrix(scores)
        left_out = matrix.left_out(scores)
        self.left_out.show_figures(left_out, listed)
        none = "Only your blind sample is left out." if self.session.project.covered else _NONE_LEFT_OUT
        self.left_out_caption.setText("Left out:" if left_out else none)
        self._show_warnings(self._own_labels)
