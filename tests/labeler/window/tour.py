"""Opens every view and dialog of the window as a person does, in a furnished project, and has each looked at."""

import pymupdf
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QTabBar, QTabWidget

from labeler.window.kit.jobs import Job
from labeler.window.kit.waiting import Waiting
from labeler.window.project.actions import PROJECT_ACTIONS
from labeler.window.project.adding import add_paths
from labeler.window.shell.menus import declared_actions
from labeler.window.shell.workspace import TABS
from projects.formats.exporting import export_set
from projects.project import Project
from schema.schema_file import load_schema
from tests.labeler.window.dialog_driver import click
from tests.labeler.window.person import LEFT
from tests.projects.formats.answers.sample import expense, saved, textract

_SYSTEM_DIALOGS = {"open_project", "add_files", "add_folder"}


class Tour:
    def __init__(self, person, scratch, look):
        """`look` gets each stop's name, and the window or dialog that shows it."""
        self.person, self.window, self._scratch, self._look = person, person.window, scratch, look

    def see(self, name, widget=None):
        widget = widget or self.window
        widget.activateWindow()
        self.person.wait(widget.isActiveWindow)
        self.settle()
        self._look(name, widget)

    def settle(self):
        def is_idle():
            return not any(job._thread.is_alive() for job in self.window.findChildren(Job))

        for _ in range(2):  # one job's result may start another
            self.person.wait(is_idle)
            QTest.qWait(10)

    def act(self, action_id):
        action: QAction = next(each for each in declared_actions(self.window) if each.objectName() == action_id)
        action.trigger()

    def dialog(self, name, open, inside=None):
        """Works for a dialog that blocks its caller too. `inside` goes on from it, before it is closed."""
        before, outcome, timer = self._dialogs(), [], QTimer(interval=5)

        def visit():
            if not (new := self._dialogs() - before):
                return
            timer.stop()
            dialog = new.pop()
            try:
                self.see(name, dialog)
                if inside:
                    inside(dialog)
                outcome.append(None)
            except BaseException as error:
                outcome.append(error)
            if dialog in self._dialogs():
                dialog.done(0)

        timer.timeout.connect(visit)
        timer.start()
        self.act(open) if isinstance(open, str) else open()
        self.person.wait(lambda: outcome)
        if outcome[0]:
            raise outcome[0]
        (QApplication.activeModalWidget() or self.window).activateWindow()

    def _dialogs(self):
        return {each for each in QApplication.topLevelWidgets() if isinstance(each, QDialog) and each.isVisible()}

    def tabs(self, prefix, bar: QTabBar, inside=None, skip=0):
        for index in range(skip, bar.count()):
            QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
            self.see(f"{prefix}: {bar.tabText(index)}", bar.window())
            if inside:
                inside(bar.tabText(index))

    def label(self):
        self.act("tab_Label")
        self.person.wait_for_words()
        self.see("Label")
        dialogs = {"History": "history", "Locale": "locale", "Keys": "keys", "Your name": "name", "About": "about"}
        for name, action in (dialogs | {"Words": "words_from", "Scripts": "scripts"}).items():
            self.dialog(name, action)
        self.dialog("Remove the document", "remove_document")
        self.act("add_extra_field")
        word = self.person.label_editor.words.words[-1]
        self.dialog("Add a test", lambda: self.person.click_at(self.person.point(*word.box.centre)))
        self.dialog("Draw a table", "draw_grid")

    def by_field(self):
        self.act("tab_Check by field")
        tab = self.window.workspace.tab("Check by field")
        self.see("Check by field")
        tab.which.setFocus()
        self.person.press("End")
        self.see("Check by field: All")
        self.act("by_field_previous_field")
        self.see("Check by field: the last field")

    def review(self):
        self.act("tab_Review")
        tab = self.window.workspace.tab("Review")

        def inside(title):
            if title == "Second check":
                self.dialog("Reject a label", "reject")
            elif title == "Blind":
                tab.view.size_box.setValue(1)
                click(tab.view, "Draw the sample")
                self.see("Review: Blind, labelling")

        self.tabs("Review", tab.bar, inside)

    def evaluate(self):
        self.act("tab_Evaluate")
        panel = self.window.evaluate
        self.person.wait(lambda: panel.scores)

        def inside(title):
            view = panel.views.view
            if title == "Compare":
                self.tabs("Compare", view.tabs.tabBar(), skip=1)
                QTest.keyClick(view.plot, Qt.Key.Key_Right)
                self.see("Compare: a point of the curve")
            elif title == "Text":
                self.dialog("Rubric", lambda: click(view, "Rubric…"))

        self.tabs("Evaluate", panel.views.bar, inside)

    def runs(self):
        self.act("tab_Evaluate")
        self.person.wait(lambda: self.window.evaluate.scores)
        readers = self.window.evaluate.run_bar.readers

        def details(dialog):
            self.tabs("Details", dialog.findChild(QTabWidget).tabBar(), skip=1)
            self.dialog("Export requests", lambda: click(dialog, "Export requests…"))

        self.dialog("Details", "evaluate.details", details)
        self.dialog("Run with options", "evaluate.options")
        self.dialog("Delete the run", "evaluate.delete")
        self.dialog("Setups", "evaluate.setups", lambda each: self.dialog("Prompts", lambda: click(each, "Prompts…")))
        readers.setCurrentIndex(readers.findData("model"))
        self.dialog("Approval", "evaluate.run")  # closed unanswered, so nothing is sent

    def schema(self):
        def inside(editor):
            click(editor, "Sums")
            self.see("Schema: sums", editor)
            editor.draft.load(editor.draft.saved.but(fields=editor.draft.saved.fields[1:]))
            self.dialog("Schema: losses", lambda: click(editor, "Save"))

        self.dialog("Schema", "edit_schema", inside)

    def files(self):
        further = {
            "import_set": self._preview_a_set,
            "import_run": self._preview_a_run,
            "verify_set": lambda dialog: self.dialog("Verified", lambda: click(dialog, "Verify")),
            "score_against_set": lambda dialog: self.dialog("Scores", lambda: click(dialog, "Score")),
        }
        for action in PROJECT_ACTIONS:
            if action.menu == "File" and action.id not in {*_SYSTEM_DIALOGS, "edit_schema"}:
                self.dialog(action.title.removesuffix("…"), action.id, further.get(action.id))

    def _preview_a_set(self, dialog):
        export_set(self.person.project, sheet := self._scratch / "labels.csv", "csv")
        dialog.source.line.setText(str(sheet))
        self.person.wait(dialog.preview.columns.isVisible)
        self.see("Import a labelled set: preview", dialog)

    def _preview_a_run(self, dialog):
        response = textract(expense("TOTAL", "9.00"), expense("RECEIVER_NAME", "Corner Bakery"))
        answers = saved(self._scratch / "answers", {f"{self.person.label_editor.document.name}.json": response})
        dialog.source.line.setText(str(answers))
        self.person.wait(dialog.table.isVisible)
        self.see("Import a run's answers: preview", dialog)

    def outcomes(self):
        def split(dialog):
            dialog.people.setText("ann, bob")
            self.dialog("Split: done", lambda: click(dialog, "Split"))

        def merge(dialog):
            dialog.folder.line.setText(str(packages))
            self.dialog("Merge: done", lambda: click(dialog, "Merge"))

        folder = self.person.project.folder
        packages = folder.with_name(f"{folder.name}-packages")
        self.dialog("Split", "split_project", split)
        self.dialog("Merge", "merge_packages", merge)
        self.dialog(
            "Backups", "show_backups", lambda each: self.dialog("Backed up", lambda: click(each, "Back up now"))
        )
        self.dialog("Waiting", Waiting(self.window, "Saving the schema", lambda _: None).open)

    def empty(self):
        Project.create(folder := self._scratch / "empty", load_schema("receipt")).close()
        self.window.open_project(folder)
        for title in TABS:
            self.act(f"tab_{title}")
            self.see(f"Empty: {title}")
            if title == "Review":
                self.tabs("Empty", self.window.workspace.tab(title).bar, skip=1)
        self.dialog("Empty: Setups", "evaluate.setups")
        with pymupdf.open() as pdf:
            pdf.new_page()
            pdf.save(locked := self._scratch / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="a")
        self.dialog("Locked PDF", lambda: add_paths(self.window, [locked]))

    def welcome(self):
        self.act("close_project")
        self.see("Welcome")


LEGS = ("label", "by_field", "review", "evaluate", "runs", "schema", "files", "outcomes", "empty", "welcome")
