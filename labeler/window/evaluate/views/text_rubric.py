"""Editing the judge's rubric."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from evaluation.metrics.text.judge import HIGHEST, LOWEST, rubric_of
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.widgets import Text
from projects.project import Project
from projects.store.grades import Grades
from schema.errors import Refusal


class RubricDialog(Dialog):
    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent)
        self._project = project
        self.resize(640, 340)
        self.rubric = QPlainTextEdit(tabChangesFocus=True)
        self.rubric.setAccessibleName("Rubric")
        self.rubric.setPlainText(rubric_of(project))
        self.problem = Text(wrap=True)
        about = f"Say what earns each score from {LOWEST} to {HIGHEST}. Scores by another rubric no longer count."
        buttons = Buttons(self, "Save", self._save)
        self.lay_out("The judge's rubric", about, self.rubric, self.problem, buttons, stretch=self.rubric)

    def _save(self) -> None:
        try:
            Grades(self._project.database).save_rubric(self.rubric.toPlainText())
        except Refusal as refusal:
            self.problem.say(str(refusal), "bad")
        else:
            self.accept()
