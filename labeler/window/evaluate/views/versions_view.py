"""Test sets: the run's matrix against a frozen test set."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QToolButton

from evaluation.metrics.titles import list_title
from evaluation.scoring.figures import Figure
from evaluation.scoring.loading import score_run
from evaluation.scoring.scores import Scores
from evaluation.testsets.against import Citation, version_view
from evaluation.testsets.cases import version_cases
from evaluation.testsets.content import SHORT_HASH
from evaluation.testsets.versions import Version, find_set, versions
from labeler.window.evaluate import arranging
from labeler.window.evaluate.figures import FigureRow, FigureTile, Legend, WarningLines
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

_NO_SET = (
    "No test set yet",
    "A test set is a frozen copy of today's checked labels. Scores against it stay comparable while labelling goes on.",
)


class VersionsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._run: Run | None = None
        self._versions: list[Version] = []
        self._scored: tuple[Scores, Citation] | None = None
        self._asked: object = None
        self._wanted: tuple[str, str | None] | None = None
        self._listed = ALL_FAILURES
        self.version = NameDropDown("Test set")
        self.split = NameDropDown("Split")
        for each in (self.version, self.split):
            each.setMaximumWidth(200)
        self.headline = FigureRow(FigureTile)
        self.matrix = MatrixView(folds=True)
        self.legend = Legend()
        self.hint = Hint("", "")
        self.cited = Text("", "muted", wrap=True, size="small")
        self.warnings = WarningLines()
        self._no_set = Hint(*_NO_SET, ("Freeze a test set…", self._freeze))
        self.more = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setText("This set")
        self.more.setAccessibleName("What to do with this test set")
        menu = QMenu(self.more)
        menu.addAction("Open its page in the browser", self._open_page)
        menu.addAction("Compare runs on it, or write a report…", self._open_score)
        menu.addAction("Compare it with another set…", self._open_diff)
        self.more.setMenu(menu)
        freeze = button("Freeze a new one…", self._freeze)
        self._choice = row(Text("Scored against", "muted"), self.version, self.split, None, freeze, self.more)
        self._numbers = column(self.headline, self.matrix, self.legend, self.cited, self.warnings, stretch=self.matrix)
        fill(self, self._choice, self._numbers, self.hint, self._no_set)
        for source in (self.headline, self.matrix):
            source.chosen.connect(self.choose)
        self.version.activated.connect(lambda: self._version_chosen())
        self.split.activated.connect(self._score)

    @property
    def _window(self) -> Any:
        return self.window()

    @property
    def _chosen(self) -> Version:
        return self._versions[self.version.currentIndex()]

    def show_run(self, run: Run, scores: Scores) -> None:
        self._run = run
        self._offer_versions()

    def _offer_versions(self) -> None:
        known = versions(self.session.project)[::-1]
        self._choice.setVisible(bool(known))
        self._no_set.setVisible(not known)
        if not known:
            self._say("", "")
        elif known == self._versions and not self._wanted:
            self._score()
        else:
            self._versions = known
            self.version.clear()
            self.version.addItems([each.title for each in known])
            name, split = self._wanted or ("", None)
            self._wanted = None
            self.version.setCurrentIndex(next((at for at, each in enumerate(known) if each.name == name), 0))
            self._version_chosen(split=split)

    def want(self, name: str, split: str | None) -> None:
        """Chooses a version and its split, now or once there is a run to score."""
        self._wanted = name, split
        if self._run:
            self._offer_versions()

    def stop_work(self) -> None:
        super().stop_work()
        self._asked = None

    def _version_chosen(self, *, split: str | None = None) -> None:
        self.split.clear()
        self.split.addItem("All splits", None)
        for name, size in self._chosen.splits.items():
            self.split.addItem(f"{name} ({size:,})", name)
        self.split.setCurrentIndex(max(self.split.findData(split), 0))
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
                    scores = score_run(view, run.name)
                    scores.tables()  # counted here, and not on the window's thread
                    return scores, view.citation
            except Refusal as refusal:
                return refusal

        self._say("Scoring against the test set…", "")
        self.work(score, self._show)

    def _show(self, result: tuple[Scores, Citation] | Refusal) -> None:
        if isinstance(result, Refusal):
            self._say("This test set can't be used", str(result))
            return
        self._scored = scores, citation = result
        size = plural(citation.documents, "document")
        cited = f"Against {citation.name}: {size}, unchanged since it was frozen (hash {citation.hash[:SHORT_HASH]})."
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
            self.headline.show_figures(arranging.headline(scores), figure.selection)
            shown = arranging.worst_first(arranging.by_type(scores), {})
            self.matrix.show_matrix(shown, figure.selection, with_shares=True)
            self.legend.explain(shown, "correct/printed")
            run, title = self._run.name, f"{citation.name} · {list_title(figure.title)}"
            find = partial(version_cases, scores, figure.selection, run, citation.name)
            self.work(lambda _: find(), partial(self.listed.emit, title), at_once=len(scores.documents) <= AT_ONCE)

    def _say(self, title: str, text: str) -> None:
        self._scored = None
        self.hint.say(title, text)
        self._numbers.hide()
        self.hint.setVisible(bool(title))
        self.listed.emit("", [])

    def _freeze(self) -> None:
        dialogs.freeze_set(self._window)

    def _open_page(self) -> None:
        if self.session.project.covered:
            self.session.refused.emit("The test set's page shows every label. Hand in your blind sample first.")
        else:
            dialogs.open_page(self._chosen.folder(self.session.project))

    def _open_diff(self) -> None:
        dialogs.diff_sets(self._window, self._chosen.name)

    def _open_score(self) -> None:
        dialog = dialogs.ScoreDialog(self.window(), self.session.project)
        dialog.set.setCurrentText(self._chosen.name)
        dialog.split.setText(self.split.currentData() or "")
        dialog.open()
