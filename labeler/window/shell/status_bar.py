"""The window's last line: the keys that matter now, passing messages, and running jobs."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStatusBar, QWidget

from labeler.window.kit.jobs import Job
from labeler.window.kit.widgets import Text, button
from labeler.window.shell.keycaps import HintLine

MESSAGE_MS = 6000
_MS_PER_LETTER = 70


class StatusBar(QStatusBar):
    def __init__(self) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.line = HintLine()
        self.addWidget(self.line, 1)
        self._hints = ""
        self._expiry = QTimer(self, singleShot=True)
        self._expiry.timeout.connect(lambda: self.say(""))

    def show_hints(self, hints: str) -> None:
        self._hints = hints
        if not self._expiry.isActive():
            self.say("")

    def say(self, message: str) -> None:
        self.line.show_text(message or self._hints, is_message=bool(message))
        if message:
            self._expiry.start(max(MESSAGE_MS, _MS_PER_LETTER * len(message)))
        else:
            self._expiry.stop()

    def follow(self, job: Job) -> None:
        self.addPermanentWidget(_JobView(job))


class _JobView(QWidget):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self._job = job
        self._doing = Text(job.title)
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setFixedSize(110, 6)
        self._bar.setAccessibleName(job.title)
        cancel = button("Cancel", job.cancel)
        cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        cancel.setFixedHeight(self.fontMetrics().height() + 8)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 6, 0)
        for widget in (self._doing, self._bar, cancel):
            row.addWidget(widget)
        job.progressed.connect(self._progressed)
        job.ended.connect(self.deleteLater)
        job.destroyed.connect(self.deleteLater)

    def _progressed(self, done: int, total: int, doing: str) -> None:
        self._bar.setRange(0, total)
        self._bar.setValue(done)
        title = self.fontMetrics().elidedText(doing or self._job.title, Qt.TextElideMode.ElideRight, 220)
        self._doing.say(f"{title}: {done:,} of {total:,}" if total else title)
