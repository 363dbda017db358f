"""Which run is better, and where: the verdict, the ranking and the differences, on one surface that scrolls."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget

from evaluation.comparing import Comparer, Comparison, matrices
from evaluation.comparing.cases import has_runs_of, list_title, select
from evaluation.comparing.differences import KINDS, Differences, differences, where
from evaluation.comparing.verdict import verdict_on_two
from evaluation.scoring.cases import Case, Selection
from evaluation.scoring.figures import Matrix
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.figure_table import PAD, FigureTable
from labeler.window.evaluate.figures import WarningLines
from labeler.window.evaluate.view import Source, View
from labeler.window.evaluate.views.compare_parts import DifferenceTable, FoldedPart, Surface
from labeler.window.evaluate.views.compare_rivals import source_in
from labeler.window.evaluate.views.plot import Plot
from labeler.window.evaluate.views.run_picker import RunPicker
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.layouts import Pane, column, fill, row
from labeler.window.kit.widgets import Hint, Text, button
from labeler.window.look.sizes import GAP, TIGHT
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.runs import Run
from schema.text import clean

_PLOT_HEIGHT = 240
_HOW_TO_PASS = "A document passes if its least sure answer reaches a threshold. Click a point to see what passes."
MOST_KEPT = 40_000
"""Of documents times runs. A larger comparison is let go when the view is left: 200,000 take 130 MB."""


class _Overview(NamedTuple):
    comparison: Comparison
    ranking: Matrix
    differences: list[Differences]


class _TwoRuns(NamedTuple):
    before: str
    after: str
    verdict: str
    head_to_head: Matrix
    changes: Matrix
    counted: str


class CompareView(View):
    height_share = 0.78

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._overview: _Overview | None = None
        self._comparer = Comparer(session.project)
        self._shown: tuple[str, Scores] | None = None
        """The run that the matrix shows, if its scores are surely those of the first repeat."""
        self._run_name = ""
        self._document: int | None = None
        self._selection: Selection | None = None
        self._clicked_run = ""
        """Whose cases the person last asked for, since coming to the view."""
        self._is_stale = True
        self._is_listed = False
        self._chosen_pair: tuple[str, str] | None = None
        self.runs = RunPicker()
        self.verdict = Text(wrap=True, bold=True, size="large")
        self.margin = Text(wrap=True)
        self.warnings = WarningLines()
        self.ranking = FigureTable("Ranking of the runs", "numbers", whole=True)
        self.rule = Text("", "muted", wrap=True, size="small")
        self.places = {title: DifferenceTable(title) for title in KINDS}
        self.before = NameDropDown("The earlier run", 22)
        self.after = NameDropDown("The later run", 22)
        self.head_to_head = FigureTable("The two runs side by side", "numbers", whole=True)
        self.changes = FigureTable("What was fixed and broke", whole=True)
        self.counted = Text("", "muted", wrap=True, size="small")
        self.pair_verdict = Text(wrap=True, bold=True)
        self.document = FigureTable("This document by run", "words", whole=True)
        self.no_document = Text("Click a number to open a document.", "muted")
        self.plot = Plot("Documents that pass without review", "Errors that pass", y_counts=True)
        self.review = FigureTable("What passes without review", "numbers", whole=True)
        self.hint = Hint("Comparing…", "")
        self._body = QStackedWidget()
        self._lay_out()
        for table in self._tables:
            table.chosen.connect(lambda figure: self.choose(figure.selection))
        for box in (self.before, self.after):
            box.activated.connect(lambda: self._choose_pair(self.before.currentText(), self.after.currentText()))
        for fold in (self.two_runs, self.this_document, self.review_curve):
            fold.opened.connect(partial(self.surface.bring_up, fold))
        self.two_runs.opened.connect(self._catch_up)
        self.this_document.opened.connect(lambda: self.show_document(self._document))
        for table in self._tables:
            self.surface.verticalScrollBar().valueChanged.connect(table.keep_heading_in_view)
        self.ranking.title_chosen.connect(self._hold_against_best)
        self.runs.changed.connect(self._compare)
        self.runs.changed.connect(lambda: self.surface.verticalScrollBar().setValue(0))
        self.plot.point_chosen.connect(self._choose_point)

    @property
    def comparison(self) -> Comparison | None:
        return self._overview.comparison if self._overview else None

    @property
    def compared_runs(self) -> list[str]:
        return self.runs.ticked

    def hand_over_run(self, chosen: str) -> str:
        clicked, self._clicked_run = self._clicked_run, ""
        compared = self.compared_runs
        if len(compared) < 2:  # the bar has named the chosen run all along
            return chosen
        listed = self._selection.run if self._selection else ""
        return next((name for name in (clicked, chosen, listed) if name in compared), compared[0])

    def source_of(self, case: Case) -> Source | None:
        return source_in(self.comparison, case) if self.comparison else None

    @property
    def _tables(self) -> list[FigureTable]:
        places = (each.table for each in self.places.values())
        return [self.ranking, *places, self.head_to_head, self.changes, self.document, self.review]

    def _lay_out(self) -> None:
        swap = button("Swap", lambda: self._choose_pair(self.after.currentText(), self.before.currentText()))
        choice = row(Text("From"), self.before, Text("to"), self.after, swap, None)
        self.plot.setFixedHeight(_PLOT_HEIGHT)
        pair = column(choice, self.pair_verdict, self.head_to_head, self.counted, self.changes, spacing=GAP)
        self.two_runs = FoldedPart("Two runs", "Any two side by side, and what one fixed and broke", pair)
        answers = column(self.no_document, self.document)
        self.this_document = FoldedPart("This document", "Every run's answers for the open page", answers)
        how = Text(_HOW_TO_PASS, "muted", wrap=True, size="small")
        curve = column(how, self.plot, self.review)
        self.review_curve = FoldedPart("Review curve", "How many documents could pass without review", curve)
        answer = column(self.verdict, self.margin, self.warnings)
        folds = column(self.two_runs, self.this_document, self.review_curve)
        heading = Text("Where they differ", bold=True, size="large")
        self._where = column(heading, *self.places.values())
        self._ranked = column(self.ranking, self.rule)
        inside = Pane()
        layout = fill(inside, answer, self._ranked, self._where, folds, None)
        layout.setSpacing(GAP)
        layout.setContentsMargins(0, 0, TIGHT, GAP)
        for each in (answer, self.rule, heading, choice, how, self.no_document, self.pair_verdict, self.counted):
            each.setContentsMargins(PAD, 0, PAD, 0)
        self.runs.setContentsMargins(PAD, 0, 0, 0)
        self.surface = Surface(inside)
        self._body.addWidget(self.hint)
        self._body.addWidget(self.surface)
        fill(self, self.runs, self._body, stretch=self._body)

    def show_run(self, run: Run, scores: Scores) -> None:
        self._shown = (run.name, scores) if run.repeats == 1 else None
        self._run_name = run.name
        self.runs.offer(self.session.project.runs.names())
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
            self._say("Comparing…", "")

    def _say(self, title: str, text: str) -> None:
        self._overview, self._is_listed = None, False
        self.hint.say(title, text)
        self._body.setCurrentWidget(self.hint)
        self.listed.emit("", [])

    def show_document(self, document_id: int | None) -> None:
        self._document = document_id
        matrix = Matrix([], [])
        if self.comparison and document_id is not None and self.this_document.is_open:
            matrix = matrices.of_document(self.comparison, document_id)
        self.document.show_matrix(matrix)
        self.document.setVisible(bool(matrix.rows))
        self.no_document.setVisible(not matrix.rows)

    def choose(self, selection: Selection) -> None:
        self._selection = selection
        self._clicked_run = selection.run
        self._is_listed = False
        self._catch_up()

    def _compare(self) -> None:
        self._is_stale = True
        self._catch_up()

    def _catch_up(self) -> None:
        """Compares again if need be, and finds the cases. One piece of work, as a new one drops the last."""
        every = self.session.project.runs.names()
        names = [name for name in self.runs.ticked if name in every]
        if not names:
            self.stop_work()
            self._say("Which runs?", "Tick two or more runs above.")
            return
        if self._overview is None:
            self.hint.say("Comparing…", "")
        comparer, at_hand = self._comparer, self._scores_at_hand()
        kept = None if self._is_stale else self._overview
        selection, pair, wants_pair = self._selection, self._chosen_pair, self.two_runs.is_open

        def work(monitor: Monitor) -> tuple[_Overview, _TwoRuns | None, Selection, Sequence[Case]]:
            overview = kept or _overview(comparer.compare(names, monitor, at_hand()))
            comparison = overview.comparison
            monitor.stop_if_cancelled()
            listed = selection if selection and has_runs_of(comparison, selection) else _first_selection(comparison)
            return overview, _two_runs(comparison, pair) if wants_pair else None, listed, select(comparison, listed)

        self.work(work, lambda result: self._caught_up(*result))

    def _scores_at_hand(self) -> Callable[[], dict[str, Scores]]:
        """Returns a function for a thread, which gives the matrix's scores as they are now, without later edits."""
        if self._shown is None or self._shown[1].schema != self.session.project.schema:
            return dict
        name, scores = self._shown
        documents = list(scores.documents.values())
        return lambda: {name: Scores(scores.schema, documents)}

    def _caught_up(
        self, overview: _Overview, two: _TwoRuns | None, selection: Selection, cases: Sequence[Case]
    ) -> None:
        was_listed = self._is_listed and selection == self._selection
        self._selection = selection
        self._is_listed = True
        self._is_stale = False
        if overview is not self._overview:
            self._show(overview)
        if two:
            self._show_two(overview.comparison, two)
        for table in self._tables:
            table.mark(selection)
        if was_listed:
            self.relisted.emit(cases)
        else:
            self.listed.emit(clean(list_title(selection)), cases)

    def _show(self, overview: _Overview) -> None:
        self._overview = overview
        comparison = overview.comparison
        runs = len(comparison.standings)
        self._body.setCurrentWidget(self.surface)
        verdict, margin = self._answer(overview)
        self.verdict.setText(clean(verdict))
        self.margin.setText(clean(margin))
        self.margin.setVisible(bool(margin))
        self.warnings.show_warnings(comparison.warnings)
        self.ranking.has_title_links = runs > 2
        self.ranking.show_matrix(overview.ranking)
        more = " Click a name to set that run beside the first." if runs > 2 else ""
        self.rule.setText(matrices.ranking_rule(comparison) + more)
        self._ranked.setVisible(bool(comparison.shared))
        found = {each.title: each for each in overview.differences}
        for title, place in self.places.items():
            place.setVisible(title in found)
            place.show_differences(found.get(title) or Differences(title, [], [], []))
        for part in (self._where, self.two_runs):
            part.setVisible(bool(comparison.verdict))
        self.show_document(self._document)
        self._show_review(comparison)

    def _answer(self, overview: _Overview) -> tuple[str, str]:
        comparison = overview.comparison
        if comparison.verdict:
            return comparison.verdict, f"{comparison.margin} {where(overview.differences)}".strip()
        if len(comparison.standings) > 1:
            return "These runs share no scored document.", "Finish the runs, or untick one above."
        if len(self.runs.boxes) > 1:
            return "Only one run is ticked.", "Tick another above to compare them."
        return "There is only one run so far.", "Run another reader, or import its answers, to compare them."

    def _show_two(self, comparison: Comparison, two: _TwoRuns) -> None:
        names = list(comparison.names)
        for box, name in ((self.before, two.before), (self.after, two.after)):
            if names != [box.itemText(index) for index in range(box.count())]:
                box.clear()
                box.addItems(names)
            box.setCurrentIndex(names.index(name))
        is_two = two.before != two.after
        self.pair_verdict.setText(clean(two.verdict))
        self.head_to_head.show_matrix(two.head_to_head)
        self.head_to_head.setVisible(is_two and len(names) > 2)  # or it stands in the ranking's place
        self.changes.show_matrix(two.changes)
        self.changes.setVisible(is_two)
        self.counted.setText(two.counted)
        self.counted.setVisible(bool(two.counted))

    def _choose_pair(self, before: str, after: str) -> None:
        self._chosen_pair = before, after
        self._catch_up()

    def _hold_against_best(self, at: int) -> None:
        if self.comparison and self.ranking.has_title_links:
            standings = self.comparison.standings
            self.two_runs.open()
            self.surface.bring_up(self.two_runs)
            self._choose_pair(standings[at or 1].name, standings[0].name)

    def _show_review(self, comparison: Comparison) -> None:
        rated = [each for each in comparison.standings if each.review]
        curves = {each.name: [(point.share, point.errors) for point in each.review] for each in rated}
        self.plot.show_curves(curves, self._run_name)
        self.review.show_matrix(matrices.review(rated))
        self.review_curve.setVisible(bool(rated))

    def _choose_point(self, name: str, index: int) -> None:
        if self.comparison:
            point = self.comparison.standing(name).review[index]
            self.choose(Selection("passed", run=name, cutoff=point.confidence))


def _overview(comparison: Comparison) -> _Overview:
    """Works out all that is shown at first, so that the window's thread need not."""
    _ = comparison.summary, [each.review for each in comparison.standings]
    return _Overview(comparison, matrices.overview(comparison), differences(comparison))


def _two_runs(comparison: Comparison, chosen: tuple[str, str] | None) -> _TwoRuns:
    best = [each.name for each in comparison.standings[:2]]
    before, after = chosen if chosen and set(chosen) <= set(comparison.names) else (best[-1], best[0])
    pair = comparison.pair(before, after)
    verdict = "Choose two different runs." if before == after else verdict_on_two(pair, comparison.pair)
    side_by_side = matrices.head_to_head(comparison, pair)
    return _TwoRuns(before, after, verdict, side_by_side, matrices.changes(pair), pair.what_changes_count)


def _first_selection(comparison: Comparison) -> Selection:
    return Selection("documents" if comparison.has_fields else "cells", run=comparison.standings[0].name)
