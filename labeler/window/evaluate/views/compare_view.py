"""Runs side by side: their ranking, two of them against each other, one document, and the review curve."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QMenu,
    QStackedWidget,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from evaluation.comparing import Comparer, Comparison, matrices
from evaluation.comparing.cases import has_runs_of, select, title_of
from evaluation.comparing.cells import CELLS
from evaluation.comparing.comparison import review_sentence
from evaluation.comparing.pairs import RunPair
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Matrix
from evaluation.scoring.intervals import SMALL
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.figure_table import FigureTable
from labeler.window.evaluate.view import View
from labeler.window.evaluate.views.plot import Plot
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.layouts import Scrolling
from labeler.window.kit.widgets import Hint, Text, button
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run
from schema.text import clean
from schema.wording import plural

_RANKS_SHOWN = 5
_WARNING_LINES = 3
_GAPS = 20
MOST_KEPT = 40_000
"""Of documents times runs. A larger comparison is let go when the view is left: 200,000 take 130 MB."""


class CompareView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.comparison: Comparison | None = None
        self._comparer = Comparer(session.project)
        self._shown: tuple[str, Scores] | None = None
        """The run that the matrix shows, if its scores are surely those of the first repeat."""
        self._left_out: set[str] = set()
        self._document: int | None = None
        self._selection: Selection | None = None
        self._is_stale = True
        self._is_listed = False
        self._chosen_pair: tuple[str, str] | None = None
        self.ranking = FigureTable("Ranking of the runs", "fitted")
        self.fields = FigureTable("Fields by run")
        self.changes = FigureTable("What was fixed and broke", "fitted")
        self.document = FigureTable("This document by run")
        self.before = NameDropDown("The earlier run", 4)
        self.after = NameDropDown("The later run", 4)
        self.summary = Text(wrap=True)
        self.verdict = Text(wrap=True, bold=True)
        self.further = Text(wrap=True)
        self.no_document = Text("Click a figure in another tab to open a page. Every run's answers show here.", "muted")
        self.plot = Plot("Documents that pass without review", "Errors that pass", y_counts=True)
        self.plot.empty_text = "None of these runs gives confidences for fully checked documents."
        self.review = Text(wrap=True)
        self.warnings = Text("", "warning", wrap=True)
        self.hint = Hint("Comparing…", "")
        self.tabs = QTabWidget()
        self.runs = QToolButton()
        self._menu = QMenu(self)
        self._body = QStackedWidget()
        self._warned = Scrolling(self.warnings)
        self._lay_out()
        for table in self._tables:
            table.chosen.connect(lambda figure: self.choose(figure.selection))
        for box in (self.before, self.after):
            box.activated.connect(lambda: self._choose_pair(self.before.currentText(), self.after.currentText()))
        self._menu.aboutToShow.connect(self._fill_menu)
        self.plot.point_chosen.connect(self._choose_point)

    @property
    def _tables(self) -> tuple[FigureTable, ...]:
        return self.ranking, self.fields, self.changes, self.document

    def _lay_out(self) -> None:
        swap = button("Swap", lambda: self._choose_pair(self.after.currentText(), self.before.currentText()))
        choice = _box(QHBoxLayout(), (Text("From"), 0), (self.before, 1), (Text("to"), 0), (self.after, 1), (swap, 0))
        words = Scrolling(_box(QVBoxLayout(), (self.verdict, 0), (self.further, 0), (QWidget(), 1)))
        pages = {
            "Ranking": _box(QVBoxLayout(), (self.ranking, 0), (self.summary, 0), (self.fields, 1)),
            "Two runs": _box(QHBoxLayout(), (_box(QVBoxLayout(), (choice, 0), (words, 1)), 6), (self.changes, 5)),
            "This document": _box(QVBoxLayout(), (self.no_document, 0), (self.document, 1)),
            "Review curve": _box(QHBoxLayout(), (self.plot, 2), (Scrolling(self.review), 1)),
        }
        for title, page in pages.items():
            page.setContentsMargins(0, 4, 0, 0)
            self.tabs.addTab(page, title)
        self.tabs.setDocumentMode(True)
        self.tabs.tabBar().setAccessibleName("Part of the comparison")
        self.runs.setAccessibleName("Runs to compare")
        self.runs.setMenu(self._menu)
        self.runs.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.tabs.setCornerWidget(self.runs)
        self._body.addWidget(self.hint)
        self._body.addWidget(self.tabs)
        self._warned.hide()
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self._body, 1)
        column.addWidget(self._warned, 100)  # up to its greatest height

    def show_run(self, run: Run, scores: Scores) -> None:
        self._shown = (run.name, scores) if run.repeats == 1 else None
        self._compare()

    def forget_cases(self) -> None:
        self._shown = None

    @property
    def keeps_its_figures(self) -> bool:
        scored = sum(map(len, self.comparison.scores.values())) if self.comparison else 0
        return super().keeps_its_figures and scored <= MOST_KEPT

    def leave(self) -> None:
        super().leave()
        if not self.keeps_its_figures:
            self._comparer = Comparer(self.session.project)
            self.comparison, self._is_listed = None, False
            self._body.setCurrentWidget(self.hint)
            self.listed.emit("", [])

    def show_document(self, document_id: int | None) -> None:
        self._document = document_id
        matrix = Matrix([], [])
        if self.comparison and document_id is not None:
            matrix = matrices.of_document(self.comparison, document_id)
        self.document.show_matrix(matrix)
        self.no_document.setVisible(not matrix.rows)

    def choose(self, selection: Selection) -> None:
        self._selection = selection
        self._is_listed = False
        self._catch_up()

    def _compare(self) -> None:
        self._is_stale = True
        self._catch_up()

    def _catch_up(self) -> None:
        """Compares again if need be, and finds the cases. One piece of work, as a new one drops the last."""
        every = self.session.project.runs.names()
        names = [name for name in every if name not in self._left_out] or every
        comparer = self._comparer
        kept = None if self._is_stale else self.comparison
        selection = self._selection
        if not names:
            return
        at_hand = self._scores_at_hand()

        def work(monitor: Monitor) -> tuple[Comparison, Selection, Sequence[Case]]:
            comparison = kept or comparer.compare(names, monitor, at_hand())
            if kept is None:
                comparison.precompute()
            monitor.stop_if_cancelled()
            listed = selection if selection and has_runs_of(comparison, selection) else _first_selection(comparison)
            return comparison, listed, select(comparison, listed)

        self.work(work, lambda result: self._caught_up(*result))

    def _scores_at_hand(self) -> Callable[[], dict[str, Scores]]:
        """Returns a function for a thread, which gives the matrix's scores as they are now, without later edits."""
        if self._shown is None or self._shown[1].schema != self.session.project.schema:
            return dict
        name, scores = self._shown
        documents = list(scores.documents.values())
        return lambda: {name: Scores(scores.schema, documents)}

    def _caught_up(self, comparison: Comparison, selection: Selection, cases: Sequence[Case]) -> None:
        was_listed = self._is_listed and selection == self._selection
        self._selection = selection
        self._is_listed = True
        self._is_stale = False
        if comparison is not self.comparison:
            self._show(comparison)
        for table in self._tables:
            table.mark(selection)
        if was_listed:
            self.relisted.emit(cases)
        else:
            self.listed.emit(clean(title_of(selection)), cases)

    def _show(self, comparison: Comparison) -> None:
        self.comparison = comparison
        names = comparison.names
        self._body.setCurrentWidget(self.tabs)
        self.runs.setText(f"{plural(len(names), 'run')} on {plural(comparison.shared, 'document')}  ")
        self.ranking.show_matrix(matrices.ranking(comparison))
        self.ranking.keep_to_rows(min(len(names), _RANKS_SHOWN))
        self.fields.show_matrix(matrices.by_field(comparison))
        self.summary.setText(_summary(comparison))
        self._show_pair()
        self.show_document(self._document)
        self._show_review(comparison)
        self._warn(comparison.warnings)

    def _show_pair(self) -> None:
        if self.comparison is None:
            return
        names = list(self.comparison.names)
        best = [each.name for each in self.comparison.standings[:2]]
        chosen = self._chosen_pair if self._chosen_pair and set(self._chosen_pair) <= set(names) else None
        first, second = chosen or (best[-1], best[0])
        for box, name in ((self.before, first), (self.after, second)):
            if names != [box.itemText(index) for index in range(box.count())]:
                box.clear()
                box.addItems(names)
            box.setCurrentIndex(names.index(name))
        self._show_verdict(self.comparison.pair(first, second))

    def _show_verdict(self, pair: RunPair) -> None:
        is_two = pair.before.name != pair.after.name
        sentences = pair.sentences if is_two else ["Choose two different runs. If there is one, run another reader."]
        self.verdict.setText(clean(sentences[0]))
        self.further.setText("\n\n".join(map(clean, sentences[1:])))
        self.changes.show_matrix(matrices.changes(pair))

    def _choose_pair(self, before: str, after: str) -> None:
        self._chosen_pair = before, after
        self._show_pair()
        pair = self.comparison.pair(before, after) if self.comparison else None
        only_cells = pair is not None and pair.broke.count(CELLS) and not pair.broke.values
        self.choose(Selection("cells" if only_cells else "values", verdicts=("broke",), run=after, before=before))

    def _show_review(self, comparison: Comparison) -> None:
        rated = [each for each in comparison.standings if each.review]
        self.plot.show_curves({each.name: [(point.share, point.errors) for point in each.review] for each in rated})
        how = "A document passes if its least sure answer reaches a threshold. Click a point to see what passes."
        self.review.setText("\n\n".join([how, *(clean(review_sentence(each)) for each in rated)]))
        self.review.setAlignment(Qt.AlignmentFlag.AlignTop)

    def _choose_point(self, name: str, index: int) -> None:
        if self.comparison:
            point = self.comparison.standing(name).review[index]
            self.choose(Selection("passed", run=name, cutoff=point.confidence))

    def _warn(self, warnings: Sequence[str]) -> None:
        self.warnings.setText("\n".join(f"⚠ {clean(each)}" for each in warnings))
        self._warned.setVisible(bool(warnings))
        self._fit_warnings()

    def _fit_warnings(self) -> None:
        """Gives the warnings the room that the ranking and its fields leave, and a few lines in any case."""
        whole = max(0, self.warnings.heightForWidth(self.width())) + 2
        least = min(whole, _WARNING_LINES * self.fontMetrics().lineSpacing() + 2)
        above = self.tabs.tabBar().sizeHint().height() + self.ranking.maximumHeight() + _GAPS
        above += self.summary.heightForWidth(self.width()) + self.fields.rows_height(self.fields.rowCount())
        self._warned.setMinimumHeight(least)
        self._warned.setMaximumHeight(max(least, min(whole, self.height() - above)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_warnings()

    def _fill_menu(self) -> None:
        self._menu.clear()
        compared = self.comparison.names if self.comparison else ()
        for name in self.session.project.runs.names():
            action = self._menu.addAction(clean(name).replace("&", "&&"))
            action.setCheckable(True)
            action.setChecked(name in compared)
            action.setEnabled(list(compared) != [name])
            action.toggled.connect(lambda checked, name=name: self._include(name, checked))

    def _include(self, name: str, included: bool) -> None:
        if included:
            self._left_out.discard(name)
        else:
            self._left_out.add(name)
        self._compare()


def _first_selection(comparison: Comparison) -> Selection:
    return Selection("documents" if comparison.has_fields else "cells", run=comparison.standings[0].name)


def _summary(comparison: Comparison) -> str:
    if len(comparison.standings) < 2:
        return "There is only one run here. Run another reader to compare them."
    if not comparison.shared:
        return "Finish the runs, or leave one out with the button at the top right."
    shares = [share for each in comparison.standings for share in (each.complete, each.correct, each.cells)]
    legend = ["Bars are 95% intervals"]
    if any(each.small and each.value is not None for each in shares):
        legend.append(f"* is under {SMALL} documents")
    if any(each.trade_off for each in comparison.standings):
        legend.append(f"{matrices.TRADE_OFF} marks a trade between fields and tables")
    return f"{clean(comparison.summary)} {'; '.join(legend)}."


def _box(layout: QHBoxLayout | QVBoxLayout, *stretched: tuple[QWidget, int]) -> QWidget:
    holder = QWidget()
    holder.setLayout(layout)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for widget, stretch in stretched:
        layout.addWidget(widget, stretch)
    return holder
