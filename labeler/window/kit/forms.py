"""The parts that dialogs with a form share: a box for a path, the dialog itself, and its report."""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase, QGuiApplication, QShowEvent
from PySide6.QtWidgets import (
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QSizePolicy,
    QWidget,
)

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.jobs import Job
from labeler.window.kit.layouts import form_layout
from labeler.window.kit.widgets import Paragraph, button, confirm
from labeler.window.look.sizes import WIDE
from projects.outputs import refuse_protected
from projects.system.progress import Monitor
from schema.errors import Refusal

Browse = Literal["File…", "Folder…", "Save as…"]
_FLAG = re.compile(r" \((?:see )?--[a-z][^()]*\)")
_LINES_AT_A_GLANCE = 12
_LETTERS_A_LINE = 90
_LINES_AROUND = 9
"""The height of a report's heading, summary and buttons."""


def without_flags(text: str) -> str:
    """Returns a message without the command line's flags in brackets, for which a dialog's controls stand."""
    return _FLAG.sub("", text)


class PathBox(QWidget):
    """A path to type, paste or browse for."""

    changed = Signal()

    def __init__(self, *choices: Browse, text: str = "", hint: str = "", files: str = "") -> None:
        super().__init__()
        self.line = QLineEdit(text, placeholderText=hint)
        self.line.textChanged.connect(self.changed)
        self.setFocusProxy(self.line)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._files = f"{files};;All files (*)" if files else ""
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.line)
        self._buttons = {choice: button(choice, partial(self._browse, choice)) for choice in choices}
        for each in self._buttons.values():
            row.addWidget(each)

    def offer(self, *only: Browse) -> None:
        for choice, each in self._buttons.items():
            each.setVisible(choice in only)

    @property
    def is_chosen(self) -> bool:
        """Whether the person chose the path, and it is not merely suggested."""
        return self.line.isModified()

    @property
    def path(self) -> Path | None:
        text = self.line.text().strip().strip('"')  # file managers copy paths in quotes
        return Path(os.path.expanduser(text)).absolute() if text else None  # noqa: PTH111 (never raises)

    def required(self, what: str) -> Path:
        if self.path is None:
            self.line.setFocus()
            raise Refusal(f"Choose {what}.")
        return self.path

    def existing(self, what: str) -> Path:
        if not os.path.lexists(path := self.required(what)):
            raise Refusal(f"There is no {path}.")
        return path

    def _browse(self, choice: Browse) -> None:
        start, title = self.line.text(), self.line.accessibleName()
        if choice == "Folder…":
            chosen = QFileDialog.getExistingDirectory(self, title, start)
        elif choice == "File…":
            chosen, _ = QFileDialog.getOpenFileName(self, title, start, self._files)
        else:
            asks_later = QFileDialog.Option.DontConfirmOverwrite
            chosen, _ = QFileDialog.getSaveFileName(self, title, start, self._files, options=asks_later)
        if chosen:
            self.line.setText(chosen)
            self.line.setModified(True)


class FormDialog(Dialog):
    """Stays open, with all that was typed, until its work has succeeded."""

    def __init__(self, parent: QWidget, title: str, verb: str, about: str = "") -> None:
        """`about` says, above the form, what the dialog is for."""
        super().__init__(parent)
        self.setMinimumWidth(620)
        self._job: Job | None = None
        self._failure = ""
        self._holder = QWidget()
        self.rows = form_layout(self._holder)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setHorizontalSpacing(WIDE)
        self.message = Paragraph()
        self._progress = QProgressBar(textVisible=False)
        self._progress.setFixedHeight(6)
        self._progress.setAccessibleName("Progress")
        self._progress.hide()
        self._buttons = buttons = Buttons(self, verb, self._submitted)
        self.body = QHBoxLayout()
        self.body.addWidget(self._holder, 1)
        self._column = column = self.lay_out(title, about)
        column.addLayout(self.body, 1)
        for widget in (self.message, self._progress, buttons):
            column.addWidget(widget)
        self.finished.connect(self.deleteLater)

    def showEvent(self, event: QShowEvent) -> None:
        if self.focusWidget() is None and (first := self._first_control()):
            first.setFocus()  # Qt would choose the button, which was made before the form was filled
        super().showEvent(event)

    def _first_control(self) -> QWidget | None:
        items = (self.rows.itemAt(row, QFormLayout.ItemRole.FieldRole) for row in range(self.rows.rowCount()))
        for widget in filter(None, (item.widget() for item in items if item)):
            takes_focus = (widget.focusProxy() or widget).focusPolicy() != Qt.FocusPolicy.NoFocus
            if takes_focus and widget.isEnabled() and not widget.isHidden():
                return widget
        return None

    def add(self, caption: str, widget: QWidget) -> None:
        (widget.focusProxy() or widget).setAccessibleName(caption)
        self.rows.addRow(caption, widget)

    def explain(self, text: str = "") -> Paragraph:
        """Adds a quiet note under the last row's control."""
        note = Paragraph(text, "muted")
        self.rows.addRow("", note)
        return note

    def add_below(self, widget: QWidget) -> None:
        """Puts a widget under the form, whichever rows that gets later."""
        self._column.insertWidget(self._column.indexOf(self.message), widget)

    def add_button(self, caption: str, run: Callable[[], object]) -> None:
        self._buttons.add(button(caption, run))

    def submit(self) -> None:
        """Does what the dialog is for. A `Refusal` is shown in it."""
        raise NotImplementedError

    def _submitted(self) -> None:
        self.message.say("")
        try:
            self.submit()
        except Refusal as refusal:
            self.message.say(without_flags(str(refusal)), "bad")

    def may_write(self, path: Path) -> bool:
        refuse_protected(path)
        return not os.path.lexists(path) or confirm(self, f"{path} exists. Replace it?", "Replace")

    def work(self, work: Callable[[Monitor], object], then: Callable[[Any], object]) -> None:
        """Runs in a thread, with progress and Cancel here. On success the dialog closes and `then` gets the result."""
        results: list[object] = []
        self._failure = ""
        self._job = job = Job(self.windowTitle(), work, self)
        job.progressed.connect(self._progressed)
        job.succeeded.connect(lambda result: results.append(result))
        job.failed.connect(self._failed)
        job.ended.connect(lambda: self._ended(results, then))
        self._progressed(0, 0, "")
        self._set_busy(True)
        job.start()

    def _set_busy(self, busy: bool) -> None:
        cancel = self._buttons.cancel
        cancel.setAutoDefault(not busy)  # it gets the focus, and a second Enter must not stop the work
        self._progress.setVisible(busy)
        self._holder.setEnabled(not busy)
        for each in self._buttons.buttons():
            each.setEnabled(not busy or each is cancel)

    def _progressed(self, done: int, total: int, doing: str) -> None:
        self._progress.setRange(0, total)
        self._progress.setValue(done)
        self.message.say(f"{doing}: {done:,} of {total:,}" if doing and total else doing, "muted")

    def _failed(self, error: Exception) -> None:
        self._failure = without_flags(str(error))
        if not isinstance(error, Refusal | OSError):
            raise error

    def _ended(self, results: list[object], then: Callable[[Any], object]) -> None:
        self._job = None
        self._set_busy(False)
        if results:
            self.accept()
            then(results[0])
        else:
            self.message.say(self._failure or "Stopped.", "bad" if self._failure else "muted")

    def reject(self) -> None:
        if self._job:
            self._job.cancel()
        else:
            super().reject()


class ReportDialog(Dialog):
    """A result to read and copy. It doesn't keep the person from the window."""

    def __init__(self, parent: QWidget, title: str, summary: str, details: str, *, table: bool = False) -> None:
        super().__init__(parent)
        self.summary = Paragraph(summary)
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        self.details.setPlainText(details)
        if table:
            self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
            self.details.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._buttons = Buttons(self)
        self.add_button("Copy", lambda: QGuiApplication.clipboard().setText(details))
        self.lay_out(title, "", self.summary, self.details, self._buttons, stretch=self.details)
        self.resize(*((1100, 660) if table else (640, self._height_for(details))))
        (self.details if table else self._buttons.cancel).setFocus()
        self.finished.connect(self.deleteLater)

    def add_button(self, caption: str, run: Callable[[], object]) -> None:
        self._buttons.add(button(caption, run))

    def _height_for(self, details: str) -> int:
        lines = sum(1 + len(line) // _LETTERS_A_LINE for line in details.splitlines())
        return (_LINES_AROUND + min(lines, _LINES_AT_A_GLANCE)) * self.fontMetrics().lineSpacing()

    def fold(self) -> None:
        """Shows just the summary, until the person asks for the details."""
        size, showing = self.size(), button("Show the details", lambda: unfold())

        def unfold() -> None:
            self.details.show()
            self.details.setFocus()
            showing.hide()
            self.resize(size)

        self._buttons.add(showing)
        self.details.hide()
        self.resize(size.width(), self.heightForWidth(size.width()))


def report(window: Any, title: str, summary: str, details: str, *buttons: tuple[str, Callable[[], object]]) -> None:
    """Shows the summary in the status bar, and opens a dialog only if there are details."""
    if window.session:
        window.session.said.emit(summary)
    if details:
        dialog = ReportDialog(window, title, summary, without_flags(details))
        for caption, run in buttons:
            dialog.add_button(caption, run)
        if details.count("\n") >= _LINES_AT_A_GLANCE:
            dialog.fold()
        dialog.show()
