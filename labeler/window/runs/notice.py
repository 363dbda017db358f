"""Shows where pages will go, or what program will run, and asks before anything does."""

from collections.abc import Callable, Sequence

from PySide6.QtGui import QFontDatabase, QTextOption
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from evaluation.runs import approval
from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.jobs import Job
from labeler.window.kit.widgets import Text
from projects.project import Project
from schema.runs import Setup
from schema.wording import plural

Ids = Callable[[], Sequence[int]]


def approved(parent: QWidget, project: Project, setup: Setup, ids: Ids, passes: int = 1) -> bool:
    """Returns whether the setup may run, and asks if need be. `ids` gives the documents that would be read."""
    if not (reach := approval.pending(setup)):
        return True
    notice = Notice(parent, setup, reach, lambda: _extent(project, setup, ids(), passes))
    agreed = notice.exec() == QDialog.DialogCode.Accepted
    notice.deleteLater()
    if agreed:
        approval.approve(setup)
    return agreed


class Notice(Dialog):
    def __init__(self, parent: QWidget, setup: Setup, reach: str, extent: Callable[[], str]) -> None:
        super().__init__(parent)
        runs = setup.reader == "command"
        self.resize(640, 270)
        self.reach = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.reach.setAccessibleName("What will run" if runs else "Where pages will go")
        self.reach.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.reach.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.reach.setPlainText(reach)
        self.extent = Text("Counting pages…", wrap=True, bold=True)
        buttons = Buttons(self, "Approve and run" if runs else "Approve and send", risky=True)
        self.agree = buttons.primary
        self.agree.setEnabled(False)
        risk = (
            "This setup runs a program on your computer, with your rights. Approve it only if you trust it."
            if runs
            else "This setup sends your documents' pages, and your key if there is one, to an endpoint."
        )
        once = Text(
            "Your approval is kept on this computer, not in the project. If this changes, you are asked again.",
            "muted",
            wrap=True,
        )
        title = "Run this program?" if runs else "Send pages here?"
        self.lay_out(title, "", Text(risk, wrap=True), self.reach, self.extent, once, buttons, stretch=self.reach)
        buttons.cancel.setFocus()
        counting = Job("Counting pages", lambda _: extent(), self)
        counting.succeeded.connect(self._counted)
        counting.failed.connect(lambda error: self.extent.say(str(error), "bad"))
        counting.start()

    def _counted(self, extent: str) -> None:
        self.extent.setText(extent)
        self.agree.setEnabled(True)


def _extent(project: Project, setup: Setup, ids: Sequence[int], passes: int) -> str:
    pages = sum(len(document.pages) for document in project.documents.many(ids))
    extent = f"{plural(pages, 'page')} of {plural(len(ids), 'document')}"
    limit = "At most " if setup.reader == "combined" else ""
    again = f", each up to {passes} times" if passes > 1 else ""
    retries = f" A request that fails is tried up to {plural(setup.retries, 'more time')}." if setup.retries else ""
    return f"{limit}{extent} will be {'given to it' if setup.reader == 'command' else 'sent'}{again}.{retries}"
