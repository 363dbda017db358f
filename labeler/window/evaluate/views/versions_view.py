"""Versions: the run's matrix against a frozen test set."""

from functools import partial
from typing import Any

from evaluation.scoring import matrix
from evaluation.scoring.figures import Figure
from evaluation.scoring.loading import score_run
from evaluation.scoring.scores import Scores
from evaluation.testsets.against import Citation, version_view
from evaluation.testsets.cases import version_cases
from evaluation.testsets.content import SHORT_HASH
from evaluation.testsets.versions import Version, find_set, versions
from labeler.window.evaluate.figures import FigureRow, FigureTile, WarningLines
from labeler.window.evaluate.matrix_pane import ALL_FAILURES
from labeler.window.evaluate.matrix_view import MatrixView
from labeler.window.evaluate.view import View
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.jobs import AT_ONCE
from labeler.window.kit.layouts import column, fill, row
from labeler.window.kit.widgets import Hint, Text, button
from labeler.window.project import frozen as dialogs
from labeler.window.session.session import Session
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.runs import Run
from schema.wording import plural

_NO_VERSION = "No frozen version yet", "Press Freeze to fix today's checked labels as a test set that scores can cite."


class VersionsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: Run | None = None
        self._versions: list[Version] = []
        self._scored: tuple[Scores, Citation] | None = None
        self._asked: object = None
        self._listed = ALL_FAILURES
        self.version = NameDropDown("Version")
        self.split = NameDropDown("Split")
        for each in (self.version, self.split):
            each.setMaximumWidth(200)
        self.headline = FigureRow(FigureTile)
        self.matrix = MatrixView()
        self.hint = Hint("", "")
        self.cited = Text("", "muted", wrap=True)
        self.warnings = WarningLines()
        self._actions = row(
            button("Its page", self._open_page, "Open the set's own page in the browser"),
            button("Differences…", self._open_diff, "Compare two versions"),
            button("More…", self._open_more, "Compare runs on it, write a report, or use another set"),
        )
        freeze = button("Freeze…", lambda: dialogs.freeze_set(self._window))
        self._numbers = column(self.warnings, self.headline, self.matrix, self.cited, None, stretch=self.matrix)
        fill(self, row(self.version, self.split, None, self._actions, freeze), self._numbers, self.hint)
        for source in (self.headline, self.matrix):
            source.chosen.connect(self.choose)
        self.version.activated.connect(self._version_chosen)
        self.split.activated.connect(self._score)

    @property
    def _window(self) -> Any:
        return self.window()

    @property
    def _chosen(self) -> Version:
        return self._versions[self.version.currentIndex()]

    def show_run(self, run: Run, scores: Scores) -> None:
        self._run = run
        known = versions(self.session.project)[::-1]
        for each in (self.version, self._actions):
            each.setVisible(bool(known))
        if not known:
            self.split.hide()
            self._say(*_NO_VERSION)
        elif known == self._versions:
            self._score()
        else:
            self._versions = known
            self.version.clear()
            self.version.addItems([each.title for each in known])
            self._version_chosen()

    def stop_work(self) -> None:
        super().stop_work()
        self._asked = None

    def _version_chosen(self) -> None:
        self.split.clear()
        self.split.addItem("All splits", None)
        for name, size in self._chosen.splits.items():
            self.split.addItem(f"{name} ({size:,})", name)
        self.split.setVisible(bool(self._chosen.splits))
        self._asked = None
        self._score()

    def _score(self) -> None:
        """Scores the run if it, the version or the split is another one. A mended label changes nothing here."""
        project = self.session.project
        run = self._run
        version = self._chosen
        split = self.split.currentData()
        if run is None or self._asked == (run, version, split):
            return
        self._asked = run, version, split

        def score(monitor: Monitor) -> tuple[Scores, Citation] | Refusal:
            try:
                frozen = find_set(project, version.name, monitor)
                with version_view(project, frozen, split, [run.name], monitor) as view:
                    return score_run(view, run.name), view.citation
            except Refusal as refusal:
                return refusal

        self._say("Verifying and scoring…", "")
        self.work(score, self._show)

    def _show(self, result: tuple[Scores, Citation] | Refusal) -> None:
        if isinstance(result, Refusal):
            self._say("This version can't be used", str(result))
            return
        self._scored = scores, citation = result
        size = plural(citation.documents, "document")
        cited = f"Against {citation.name}, verified: {size}, hash {citation.hash[:SHORT_HASH]}."
        if self._run and self._run.repeats > 1:
            cited += " These counts are of the first repeat."
        self.cited.setText(cited)
        warnings = [*citation.warnings, *scores.warnings]
        self.warnings.show_warnings(warnings)
        self.hint.hide()
        self._numbers.show()
        self.choose(self._listed)

    def choose(self, figure: Figure) -> None:
        self._listed = figure
        if self._scored and self._run and figure.selection:
            scores, citation = self._scored
            self.headline.show_figures(matrix.headline(scores), figure.selection)
            self.matrix.show_matrix(matrix.by_type(scores), figure.selection)
            run, title = self._run.name, f"{citation.name} · {figure.title}"
            find = partial(version_cases, scores, figure.selection, run, citation.name)
            self.work(lambda _: find(), partial(self.listed.emit, title), at_once=len(scores.documents) <= AT_ONCE)

    def _say(self, title: str, text: str) -> None:
        self._scored = None
        self.hint.title.setText(title)
        self.hint.text.setText(text)
        self._numbers.hide()
        self.hint.show()
        self.listed.emit("", [])

    def _open_page(self) -> None:
        if self.session.project.covered:
            self.session.refused.emit("The set's page shows every label. Hand in your blind sample first.")
        else:
            dialogs.open_page(self._chosen.folder(self.session.project))

    def _open_diff(self) -> None:
        dialogs.DiffDialog(self.window(), self.session.project).open()

    def _open_more(self) -> None:
        dialog = dialogs.ScoreDialog(self.window(), self.session.project)
        dialog.set.setCurrentText(self._chosen.name)
        dialog.split.setText(self.split.currentData() or "")
        dialog.open()
