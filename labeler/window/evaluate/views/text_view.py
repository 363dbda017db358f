"""The Evaluate tab's view of a run's text: values read, the diagnostics and the judge."""

from functools import partial

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QSizePolicy

from evaluation.metrics.text import diagnostics, judge, values_read
from evaluation.metrics.text.models import GradingModel, model_setups
from evaluation.metrics.text.printed import shown_text
from evaluation.runs import approval
from evaluation.scoring.cases import Selection
from evaluation.scoring.figures import Figure
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.figures import FigureRow, FigureTile
from labeler.window.evaluate.view import View
from labeler.window.evaluate.views.text_results import TextResults
from labeler.window.evaluate.views.text_rubric import RubricDialog
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.jobs import Job
from labeler.window.kit.layouts import fill, row
from labeler.window.kit.widgets import Text, button
from labeler.window.runs.notice import Notice
from labeler.window.session.session import Session
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.runs import Run, Setup
from schema.wording import plural

_NO_MODEL = "To have a model grade or judge, add a vision setup under New run > Setups."


class TextView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.asking: Job | None = None
        self._run: Run | None = None
        self._document_id: int | None = None
        self._results = TextResults()
        self._listed: Selection | None = None
        self.graders = NameDropDown("Grader", 10)
        self.judges = NameDropDown("Judge", 10)
        for choice in (self.graders, self.judges):
            choice.activated.connect(self._refresh)
        self.grade_button = button("Grade", lambda: self._ask(judging=False), "Sends what this model hasn't graded")
        self.judge_button = button("Judge", lambda: self._ask(judging=True), "Sends what this model hasn't judged")
        self.stop_button = button("Stop", self._stop, "What is done is kept")
        self.accuracy = FigureRow(FigureTile)
        self.others = FigureRow(FigureTile)
        self.note = Text(wrap=True, size="small")
        self.caveat = Text(diagnostics.CAVEAT, "muted", wrap=True, size="small")
        self.reading = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.reading.setAccessibleName("The reading's text")
        self.reading.setPlaceholderText("The reader's text of the document on the right appears here.")
        self.reading.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.reading.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.reading.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        grading = (Text("Graded by"), self.graders, self.grade_button, self.stop_button)
        judging = (Text("Judged by"), self.judges, self.judge_button, button("Rubric…", self._edit_rubric))
        for figures in (self.accuracy, self.others):
            figures.chosen.connect(self._list)
        tiles = row(self.accuracy, None), row(self.others, None)
        fill(self, *tiles, self.caveat, self.reading, row(*grading, None, *judging), self.note, stretch=self.reading)
        self._show_controls()

    def show_run(self, run: Run, scores: Scores) -> None:
        if not self._run or self._run.id != run.id:
            self._listed = None
            self._show(TextResults())
        self._run = run
        self.show_document(self._document_id)
        if not (self.asking and self._results.read):  # each stored verdict is a change to the project
            self._refresh()

    def show_document(self, document_id: int | None) -> None:
        self._document_id = document_id
        text = shown_text(self.session.project, self._run, document_id) if self._run and document_id else ""
        if text != self.reading.toPlainText():
            self.reading.setPlainText(text)

    def _refresh(self) -> None:
        """Measures again from what is stored: looking never sends anything."""
        project = self.session.project
        setups = list(model_setups(project))
        _offer(self.graders, values_read.PROGRAM, setups)
        _offer(self.judges, "none", setups)
        self._show_controls()
        if run := self._run:
            self.work(
                partial(_measured, project, run, self.graders.currentData(), self.judges.currentData()), self._show
            )

    def _show(self, results: TextResults) -> None:
        self._results = results
        self._show_figures()
        self._show_controls()
        if self._listed and results.has_figure(self._listed):
            self.relisted.emit(results.select(self._listed))
        elif self._listed is None and results.accuracy:
            self._list(results.accuracy[0])

    def _show_figures(self) -> None:
        others = self._results.others
        self.accuracy.show_figures(self._results.accuracy, self._listed)
        self.others.show_figures(others, self._listed)
        self.caveat.setVisible(bool(others))

    def _list(self, figure: Figure) -> None:
        self._listed = figure.selection
        self._show_figures()
        if figure.selection:
            self.listed.emit(figure.title, self._results.select(figure.selection))

    def _show_controls(self) -> None:
        grader = self.graders.currentData()
        judging = self.judges.currentData()
        self.grade_button.setEnabled(bool(grader) and not self.asking)
        self.judge_button.setEnabled(bool(judging) and not self.asking)
        self.stop_button.setVisible(bool(self.asking))
        setups = model_setups(self.session.project)
        sent = ((grader, "Grade sends the text and the checked values"), (judging, "Judge sends the text"))
        where = [f"{what} to {setups[name].options.get('base_url')}." for name, what in sent if name in setups]
        if self._results.problem:
            self.note.say(self._results.problem, "bad")
        elif not self.asking:
            self.note.say(" ".join(where) if setups else _NO_MODEL, "muted")
        self.note.setVisible(bool(self.note.text()))

    def _edit_rubric(self) -> None:
        dialog = RubricDialog(self, self.session.project)
        if dialog.exec() == QDialog.DialogCode.Accepted:
            self._refresh()
        dialog.deleteLater()

    def _ask(self, *, judging: bool) -> None:
        project = self.session.project
        run = self._run
        name = self.judges.currentData() if judging else self.graders.currentData()
        if run is None:
            return
        try:
            if not self._approved(GradingModel(project, run, name, judge.Options()).setup, run, judging):
                return
        except Refusal as refusal:
            self.session.refused.emit(str(refusal))
            return

        def work(monitor: Monitor) -> object:
            if judging:
                return judge.measure(project, run, judge.Options(judge=name), monitor)
            return values_read.measure(project, run, values_read.Options(grader=name), monitor)

        self.asking = self.session.start(f"{'Judging' if judging else 'Grading'} {run.name}", work)
        self.asking.progressed.connect(self._progressed)
        self.asking.ended.connect(self._ended)
        self._show_controls()

    def _approved(self, setup: Setup, run: Run, judging: bool) -> bool:
        reach = approval.pending(setup)
        if not reach:
            return True
        what = "once, with the rubric" if judging else "twice, with the checked values"
        extent = f"Now the text of up to {plural(run.finished, 'document')} will be sent {what}. No image is sent."
        notice = Notice(self, setup, reach, lambda: extent)
        notice.setWindowTitle("Send the text here?")
        agreed = notice.exec() == QDialog.DialogCode.Accepted
        notice.deleteLater()
        if agreed:
            approval.approve(setup)
        return agreed

    def _stop(self) -> None:
        if self.asking:
            self.asking.cancel()

    def _progressed(self, done: int, total: int, doing: str) -> None:
        self.note.say(f"{doing}: {done:,} of {total:,}")

    def _ended(self) -> None:
        self.asking = None
        self._refresh()


def _offer(choice: NameDropDown, no_model: str, setups: list[str]) -> None:
    """Fills the list with the entry for no model and then the setups, and keeps what was chosen."""
    if [choice.itemData(at) for at in range(choice.count())] == ["", *setups]:
        return
    chosen = choice.currentData()
    choice.clear()
    choice.addItem(no_model, "")
    for name in setups:
        choice.addItem(name, name)
    choice.setCurrentIndex(max(0, choice.findData(chosen)))


def _measured(project: Project, run: Run, grader: str, judging: str, monitor: Monitor) -> TextResults:
    """Returns the results up to the first that is refused."""
    results = TextResults()
    try:
        results.add_diagnostics(diagnostics.measure(project, run, diagnostics.Options(), monitor))
        options = values_read.Options(grader=grader or values_read.PROGRAM, ask=False)
        results.add_values_read(values_read.measure(project, run, options, monitor))
        if judging:
            results.add_opinions(judge.measure(project, run, judge.Options(judge=judging, ask=False), monitor))
    except Refusal as refusal:
        results.problem = str(refusal)
    return results
