"""Freezing, verifying and comparing test sets, and scoring against one, from the window."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QComboBox, QFileDialog, QLineEdit, QPlainTextEdit, QSpinBox, QWidget

from evaluation.comparing import compare_runs
from evaluation.files.truths import truth_of_set
from evaluation.files.view import ANSWERS, scored_view
from evaluation.reports import format_of
from evaluation.reports.writing import report_parts, write_report
from evaluation.scoring.loading import score_run
from evaluation.scoring.matrix import matrix_text
from evaluation.testsets.against import cited_text, truth_of
from evaluation.testsets.checkers import STYLES
from evaluation.testsets.difference import SetDifference, difference
from evaluation.testsets.freezing import Frozen, freeze, parts
from evaluation.testsets.manifest import PAGE
from evaluation.testsets.verifying import Verification, verify
from evaluation.testsets.versions import find_set, named, versions
from labeler.window.kit.forms import FormDialog, PathBox, ReportDialog, report
from labeler.window.kit.layouts import row
from labeler.window.kit.widgets import button, confirm
from labeler.window.project.exporting import ExportDialog
from labeler.window.project.leaving import Leaving
from labeler.window.session.host import Host
from projects.outputs import is_frozen_set
from projects.project import Project
from projects.system.progress import Monitor
from schema.errors import Refusal
from schema.nesting.titles import title_of


class FreezeDialog(ExportDialog):
    def __init__(self, window: Host, project: Project) -> None:
        about = "Copies the checked labels and their documents into a folder that never changes."
        super().__init__(window, project, "Freeze a test set", "Freeze", about)
        self.name = QLineEdit()
        self.licence = QLineEdit(placeholderText="Such as CC BY 4.0")
        self.description = QPlainTextEdit(placeholderText="For the data card: what the documents are, and where from")
        self.description.setTabChangesFocus(True)
        self.description.setFixedHeight(70)
        self.split = QLineEdit(placeholderText="None, or such as train=0.8,test=0.2")
        self.seed, self.group_by = QSpinBox(minimum=0, maximum=2**31 - 1), QComboBox()
        self.group_by.addItem("Near-duplicates", None)
        for field in project.schema.fields:
            self.group_by.addItem(f"Near-duplicates, and each {title_of(field.name)}", field.name)
        self.checkers = QComboBox()
        for style in STYLES:
            self.checkers.addItem(f"By their {style}" if style != "numbers" else "As numbers", style)
        self.history = QCheckBox("Include every earlier value, and review comments")
        self.show_page = QCheckBox("Open its page in the browser")
        self.add("Version's name", self.name)
        self.add("Write to", self.out)
        self.add("Description", self.description)
        self.add("Licence", self.licence)
        self.add("Splits", self.split)
        self.add("Random seed", self.seed)
        self.add("Keep in one split", self.group_by)
        self.add("Show checkers", self.checkers)
        self.add("History", self.history)
        self.add("When done", self.show_page)
        self.checkers.currentIndexChanged.connect(self._list_contents)
        self.history.toggled.connect(self._list_contents)
        self._list_contents()
        self.name.textChanged.connect(self.suggest)
        self.split.textChanged.connect(self._split_typed)
        self.name.setText(f"v{len(versions(project)) + 1}")
        self._split_typed()

    def _list_contents(self) -> None:
        self.leaving.list(parts(self.checkers.currentData(), self.history.isChecked()))

    def _split_typed(self) -> None:
        for each in (self.seed, self.group_by):
            self.rows.setRowVisible(each, bool(self.split.text().strip()))

    def submit(self) -> None:
        out = self.out.required("where to write")
        split = self.split.text().strip() or None
        work = partial(
            freeze,
            self._project,
            out,
            self.name.text(),
            split=split,
            seed=self.seed.value() if split else None,
            group_by=self.group_by.currentData() if split else None,
            description=self.description.toPlainText(),
            licence=self.licence.text(),
            checkers=self.checkers.currentData(),
            history=self.history.isChecked(),
            force=os.path.lexists(out),
        )
        moving = f"{out} holds a test set. Freeze here, and move it aside if it is another version?"
        is_agreed = confirm(self, moving, "Freeze") if is_frozen_set(out) else self.may_write(out)
        if is_agreed:
            self.work(lambda monitor: work(monitor=monitor), self._frozen)

    def _frozen(self, frozen: Frozen) -> None:
        version = frozen.version
        details = f"Folder: {version.path}\nHash: {version.hash}\n\n{frozen.details()}"
        report(self._window, self.windowTitle(), frozen.headline(), details)
        if self._window.session:
            self._window.session.runs_changed.emit()  # the Evaluate tab lists the versions
        if self.show_page.isChecked():
            open_page(Path(version.path))


def open_page(folder: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder / PAGE)))


class SetChoice(QComboBox):
    """A version of the project by its name, or any frozen set's folder."""

    def __init__(self, dialog: FormDialog, caption: str, project: Project | None, back: int = 1) -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self._project = project
        self.addItems([each.name for each in versions(project)] if project else [])
        self.setCurrentIndex(self.count() - back)
        if line := self.lineEdit():
            line.setPlaceholderText("A version's name, or a frozen set's folder")
        self.setSizePolicy(QLineEdit().sizePolicy())
        holder = row(self, button("Folder…", self._browse))
        holder.setFocusProxy(self)
        dialog.add(caption, holder)

    def choose(self, name: str) -> None:
        if name:
            self.setCurrentText(name)

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, self.accessibleName()):
            self.setEditText(chosen)

    def required(self) -> str:
        if not (text := self.currentText().strip().strip('"')):
            self.setFocus()
            raise Refusal("Choose a test set.")
        return text if self._project and named(self._project, text) else os.path.expanduser(text)  # noqa: PTH111


def _project_of(window: Host) -> Project | None:
    return window.session.project if window.session else None


class VerifyDialog(FormDialog):
    def __init__(self, window: Host) -> None:
        super().__init__(
            window, "Verify a test set", "Verify", "Makes sure that nothing in it has changed since it was frozen."
        )
        self._window, self._project = window, _project_of(window)
        self.set = SetChoice(self, "Test set", self._project)
        self.hash = QLineEdit(placeholderText="Optional: the hash that was published")
        self.add("Expected hash", self.hash)

    def submit(self) -> None:
        which, expected = self.set.required(), self.hash.text().strip() or None
        if self._project and (version := named(self._project, which)):
            which, expected = str(version.folder(self._project)), expected or version.hash
        self.work(lambda monitor: verify(which, expected, monitor), self._verified)

    def _verified(self, result: Verification) -> None:
        summary = "✓ It is as it was frozen." if result.intact else "✗ It is not as it was frozen."
        details = f"{result.summary()}\n\n{result.details()}"
        ReportDialog(self._window, self.windowTitle(), summary, details).show()


class DiffDialog(FormDialog):
    def __init__(self, parent: QWidget, project: Project | None) -> None:
        super().__init__(parent, "Compare two test sets", "Compare", "Lists the documents and labels that differ.")
        self._parent, self._project = parent, project
        self.before = SetChoice(self, "From", project, 2)
        self.after = SetChoice(self, "To", project)

    def submit(self) -> None:
        names = self.before.required(), self.after.required()
        self.work(lambda monitor: difference(*(find_set(self._project, each, monitor) for each in names)), self._show)

    def _show(self, result: SetDifference) -> None:
        ReportDialog(self._parent, self.windowTitle(), result.summary(), result.details(None), table=True).show()


_ALL_RUNS = "Every run, compared"
_REPORT = "Every run, as a report"
_FILE = "A file of answers"


class ScoreDialog(FormDialog):
    def __init__(self, parent: QWidget, project: Project | None) -> None:
        super().__init__(
            parent, "Score against a test set", "Score", "Uses the frozen labels, whatever has been edited since."
        )
        self._parent, self._project = parent, project
        self.set = SetChoice(self, "Test set", project)
        self.split = QLineEdit(placeholderText="All of it, or a split's name such as test")
        self.what = QComboBox()
        names = project.runs.names()[::-1] if project else []
        for name in names:
            self.what.addItem(f"The run “{name}”", name)
        self.what.addItems([_ALL_RUNS, _REPORT, _FILE] if names else [_FILE])
        self.answers = PathBox(
            "File…", "Folder…", hint="JSON Lines, or a folder of JSON", files="Answers (*.jsonl *.json)"
        )
        self.out = PathBox("Save as…", hint="A file ending in .html, .md or .csv")
        self.add("Split", self.split)
        self.add("Score", self.what)
        self.add("Answers", self.answers)
        self.add("Write to", self.out)
        self.leaving = Leaving(self, project) if project else None
        self.what.currentIndexChanged.connect(self._chosen)
        self.out.changed.connect(self._chosen)
        self._chosen()

    def _chosen(self) -> None:
        self.rows.setRowVisible(self.answers, self.what.currentText() == _FILE)
        is_report = self.what.currentText() == _REPORT
        self.rows.setRowVisible(self.out, is_report)
        if self.leaving:
            self.leaving.list(report_parts((self.out.path and format_of(self.out.path)) or "html"))
            self.leaving.setVisible(is_report)

    def submit(self) -> None:
        project = self._project
        which = self.set.required()
        split = self.split.text().strip() or None
        what, run = self.what.currentText(), self.what.currentData()
        answers = self.answers.existing("the file of answers") if what == _FILE else None
        out = self.out.required("where to write") if what == _REPORT else None
        force = bool(out and os.path.lexists(out))

        version = named(project, which) if project else None
        if run and version and (split is None or split in version.splits):
            self._show_in_evaluate(run, version.name, split)
            return

        def score(monitor: Monitor) -> str:
            if answers:
                files = scored_view(truth_of_set(find_set(project, which, monitor), split), answers)
                return cited_text(files, matrix_text(score_run(files, ANSWERS)))
            assert project
            with truth_of(project, which, split, [run] if run else [], monitor) as view:
                if out:
                    written = write_report(view, [], out, force=force, monitor=monitor)
                    return cited_text(view, f"{written.summary()}\n{written.details()}")
                text = matrix_text(score_run(view, run)) if run else compare_runs(view, [], monitor).text()
                return cited_text(view, text)

        if out is None or self.may_write(out):
            summary = f"{what}, against {which}"
            self.work(score, lambda text: ReportDialog(self._parent, "Scores", summary, text, table=True).show())

    def _show_in_evaluate(self, run: str, version: str, split: str | None) -> None:
        window: Any = self._parent.window()
        self.accept()
        window.show_tab("Evaluate")
        window.evaluate.go_to({"run": run, "view": "Test sets", "set": version, "split": split})


def freeze_set(window: Host) -> None:
    if window.session:
        FreezeDialog(window, window.session.project).open()


def verify_set(window: Host, name: str = "") -> None:
    dialog = VerifyDialog(window)
    dialog.set.choose(name)
    dialog.open()


def diff_sets(window: Host, name: str = "") -> None:
    dialog = DiffDialog(window, _project_of(window))
    if name and name != dialog.after.currentText():
        dialog.before.choose(name)
    dialog.open()


def score_against_set(window: Host, name: str = "") -> None:
    dialog = ScoreDialog(window, _project_of(window))
    dialog.set.choose(name)
    dialog.open()
