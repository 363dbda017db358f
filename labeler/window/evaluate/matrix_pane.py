"""The first view: the headline, the matrix with a choice of what runs across, and what was left out."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QToolButton

from evaluation.comparing.cautions import self_scoring_warning
from evaluation.metrics import slices, titles
from evaluation.metrics.completeness import what_complete_means
from evaluation.scoring import line_items, matrix
from evaluation.scoring.cases import Case, CaseKey, Selection
from evaluation.scoring.field_cases import select_among
from evaluation.scoring.figures import Figure
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.outcomes import FAILURES, DocumentScore
from evaluation.scoring.scores import Scores
from evaluation.scoring.tables import TableScores
from labeler.window.evaluate import arranging
from labeler.window.evaluate.case_list import with_new
from labeler.window.evaluate.figures import FigureButton, FigureRow, FigureTile, Legend, WarningLines
from labeler.window.evaluate.matrix_view import MatrixView
from labeler.window.evaluate.view import View
from labeler.window.kit.jobs import AT_ONCE
from labeler.window.kit.layouts import column, fill, row
from labeler.window.kit.widgets import Hint, Text, tooltip
from labeler.window.look.icons import icon
from labeler.window.look.sizes import font
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run
from schema.wording import plural

ALL_FAILURES = Figure("", selection=Selection(verdicts=(*FAILURES, "error")), title="All fields · Failures")
_ACROSS = {"type": "type", "tag": "tag", "pages": "pages", "reason for absence": "reason", "outcome": "outcome"}
_UNSLICED = {"type": arranging.by_type, "outcome": arranging.by_outcome}
_RATIOS = {"reason": "rightly empty/absent", "outcome": ""}
_NONE_LEFT_OUT = "No field is left out."
_NONE_CHECKED = (
    "Only checked labels count. Check some in the Label tab, on documents of this run. "
    "If you imported labels that someone has checked, import them again with that name under Checked by."
)
_SMALL = (
    f"With under {SMALL} documents, a few values move a share a lot. The range beside a total is its 95% interval. "
    "Point at a cell to see its own."
)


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
        self._ranks: arranging.Ranks = {}
        self._read = 0
        """How many documents the run had read when the rows were ranked."""
        self._worst_first = True
        self.matrix = MatrixView(folds=True)
        self.order = QToolButton(autoRaise=True)
        self.order.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.order.setFont(font("small"))
        self.order.setIcon(icon("arrow-up-down", "muted"))
        self.order.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.order.setToolTip("Sort by the share that failed, or as in the schema")
        self.order.clicked.connect(self.switch_order)
        self.matrix.set_corner(self.order)
        self.across = QComboBox()
        self.across.setAccessibleName("What runs across the matrix")
        self.across.setToolTip("What runs across the matrix (V)")
        for title, by in _ACROSS.items():
            self.across.addItem(f"By {title}", by)
        self.legend = Legend()
        self.left_out_caption = Text("", "muted", size="small")
        self.only = Text("", "muted", size="small")
        self.warnings = WarningLines()
        self.nothing = Hint("Nothing to score yet", _NONE_CHECKED)
        foot = row(self.left_out_caption, self.left_out, None, self.only)
        foot.setSizePolicy(self.legend.sizePolicy())
        self._numbers = column(self.headline, self.matrix, self.legend, foot, self.warnings, stretch=self.matrix)
        fill(self, self._numbers, self.nothing)
        for source in (self.headline, self.left_out, self.matrix):
            source.chosen.connect(self.choose)
        self.across.currentIndexChanged.connect(self._rank_anew)
        session.documents_changed.connect(self._documents_changed)
        self._offer_classes()
        session.schema_changed.connect(self._offer_classes)

    def _offer_classes(self) -> None:
        at = self.across.findData("class")
        if self.session.schema.classes and at < 0:
            self.across.insertItem(1, "By class", "class")
        elif at >= 0 and not self.session.schema.classes:
            self.across.removeItem(at)

    def forget_cases(self) -> None:
        self._cases, self._ranks = [], {}
        self._scores = self._cases_until = self._slicing = None

    def choose_class(self, name: str | None) -> None:
        super().choose_class(name)
        self._listed, self._lists_anew = ALL_FAILURES, True
        self.stop_work()
        self.forget_cases()

    def show_run(self, run: Run, scores: Scores) -> None:
        if run.finished != self._read:
            self._read, self._ranks = run.finished, {}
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
            if tables := arranging.scored_tables(self._scores):
                warnings += _table_warnings(tables, self._scores.document_counts().errors)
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
        if selection and selection.what == line_items.CELLS:
            every = list(scores.documents.values())
            cells = partial(line_items.select_cells, scores.schema, every, selection)
            self.work(lambda _: cells(), self._list, at_once=len(every) <= AT_ONCE)
            return
        documents = self._documents_to_look_at(scores)
        until = scores, len(scores.changed)

        def found(cases: Sequence[CaseKey]) -> None:
            self._cases, self._cases_until = cases, until
            self._list(cases)

        def find(_: Monitor) -> Sequence[CaseKey]:
            return with_new(listed, select_among(documents, selection)) if selection else []

        self.work(find, found, at_once=len(documents) <= AT_ONCE)

    def _list(self, cases: Sequence[CaseKey] | Sequence[Case]) -> None:
        is_new, self._lists_anew = self._lists_anew, False
        if is_new:
            self.listed.emit(titles.list_title(self._listed.title), cases)
        else:
            self.relisted.emit(cases)

    def _documents_to_look_at(self, scores: Scores) -> list[DocumentScore]:
        if self._cases_until is None or self._cases_until[0] is not scores:
            return list(scores.documents.values())
        changed = dict.fromkeys(scores.changed[self._cases_until[1] :])
        return [scores.documents[key] for key in changed if key in scores.documents]

    def turn(self) -> None:
        """Puts the next choice across the matrix."""
        self.across.setCurrentIndex((self.across.currentIndex() + 1) % self.across.count())

    def switch_order(self) -> None:
        self._worst_first = not self._worst_first
        self._rank_anew()

    def _rank_anew(self) -> None:
        self._ranks = {}
        self._show_numbers()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous():
            QTimer.singleShot(0, self, self._rank_anew)  # once the scores have caught up with other tabs' edits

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
            shown = arranging.by_slice(slicing.sliced())
        else:
            self.work_aside("slices", lambda _: slices.Slicing(scores, by, project).with_tables(), self._sliced)
            return
        self.order.setText("Worst first" if self._worst_first else "Schema's order")
        ordered = arranging.worst_first(shown, self._ranks) if self._worst_first else shown.matrix
        self.matrix.show_matrix(ordered, self._listed.selection, with_shares=by != "outcome")
        self.legend.explain(ordered, _RATIOS.get(by, "correct/printed"))
        self.only.setText(f"All documents: {titles.heading(shown.only[0])}" if shown.only else "")

    def _sliced(self, slicing: slices.Slicing) -> None:
        self._slicing = slicing
        if self._scores:
            self._show_matrix(self._scores)

    def _show_numbers(self) -> None:
        scores = self._scores
        listed = self._listed.selection
        is_scored = bool(scores and (scores.document_counts().scored or arranging.scored_tables(scores)))
        self._numbers.setVisible(is_scored)
        self.nothing.setVisible(not is_scored)
        if scores is None or not is_scored:
            return
        means = what_complete_means(scores.schema, scores.documents.values())
        self.headline.show_figures(arranging.headline(scores), listed, last_means=means)
        self._say_if_small(scores.document_counts().scored)
        self._show_matrix(scores)
        left_out = matrix.left_out(scores)
        self.left_out.show_figures(left_out, listed)
        none = "Only your blind sample is left out." if self.session.project.covered else _NONE_LEFT_OUT
        self.left_out_caption.setText("Left out:" if left_out else none)
        self._show_warnings(self._own_labels)

    def _say_if_small(self, documents: int) -> None:
        size = "Small set" if 0 < documents < SMALL else ""
        self.legend.remark.setText(" · ".join(filter(None, (size, "ranges are 95% intervals"))))
        self.legend.remark.setToolTip(tooltip(_SMALL) if size else "")


def _table_warnings(tables: TableScores, errors: int) -> list[str]:
    """Counts what the Tables view names. `errors` are the documents that the matrix shows as errors already."""
    warnings = tables.counted_warnings
    if tables.undecided:
        warnings.append(f"Left out {plural(tables.undecided, 'cell')} that can be read two ways. Tables lists them.")
    if tables.failed > errors:
        warnings.append(f"The line items of {plural(tables.failed, 'document')} could not be scored. Tables says why.")
    return warnings
