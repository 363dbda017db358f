"""Opens every view and dialog of the window as a person does, in a furnished project, and has each looked at."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QTabBar

from labeler.window.kit.jobs import Job
from labeler.window.shell.menus import declared_actions
from tests.labeler.window.legs import adding, checking, evaluating, label, notes, project
from tests.labeler.window.person import LEFT


class Tour:
    def __init__(self, person, scratch, look):
        """`look` gets each stop's name, and the window or dialog that shows it."""
        self.person, self.window, self.scratch, self._look = person, person.window, scratch, look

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

    def take(self, leg):
        LEGS[leg](self)


_LEGS = (
    label.label,
    checking.by_field,
    checking.review,
    evaluating.evaluate,
    evaluating.runs,
    checking.schema,
    project.files,
    project.outcomes,
    adding.adding,
    notes.notes,
    project.empty,
    project.welcome,
)
LEGS = {leg.__name__: leg for leg in _LEGS}
