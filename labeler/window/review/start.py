"""What Review opens on. It shows no label, since the person may be about to label blind."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from labeler.window.kit.jobs import LatestJob
from labeler.window.kit.layouts import Panel, Rule, Scrolling, column, fill, row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.widgets import Emblem, Text, button
from labeler.window.look.sizes import APART, GAP, TIGHT, WIDE
from labeler.window.review.count_chip import CountChip
from labeler.window.session.session import Session
from projects.project import Project
from projects.review import second_check
from projects.review.disagreements import disagreements
from projects.store.documents import Filter
from projects.system.progress import Monitor
from schema.wording import plural

_WIDTH = 780


class _Kind(NamedTuple):
    title: str
    icon: str
    purpose: str
    verb: str


_ALONE = (
    _Kind(
        "Questions",
        "message-circle-question-mark",
        "Answer notes and questions, and see why documents were skipped.",
        "Answer",
    ),
    _Kind("Suspects", "search-check", "Correct the labels that are most likely to be wrong.", "Look for them"),
)
_TOGETHER = (
    _Kind("Second check", "check-check", "Confirm or reject what someone else has checked.", "Check"),
    _Kind(
        "Blind",
        "eye-off",
        "Label a random sample afresh, to measure errors. Do it before you see the labels.",
        "Label blind",
    ),
    _Kind(
        "Disagreements", "scale", "Settle rejections, blind labels that differ, and conflicts from a merge.", "Settle"
    ),
    _Kind("Agreement", "users", "See the label error rate, and agreement by field and by person.", "See the figures"),
)
_FIRST_STEPS = {
    "Blind": "Your blind sample has {} left. Until you hand it in, the whole window hides its labels.",
    "Questions": "Someone has left a question, a note or a skipped document. Begin there.",
    "Disagreements": "Some labels are in dispute. Begin by settling them.",
    "Second check": "Someone else has checked labels that you haven't. Begin with a second check.",
    "Suspects": "Nothing waits for you. Working alone, begin with the labels that look wrong.",
}
"""The most pressing first."""
_NOTHING_CHECKED = "There is nothing to review yet. Check some documents in the Label tab first."


class _Entry(QWidget):
    def __init__(self, kind: _Kind, view: "StartView") -> None:
        super().__init__()
        self.waiting = CountChip()
        self.button = button(kind.verb, partial(view.view_wanted.emit, kind.title))
        self.button.setAccessibleName(f"{kind.title}: {kind.verb}")
        self.button.setAccessibleDescription(kind.purpose)
        self.button.setMinimumWidth(5 * APART + WIDE)
        head = row(Text(kind.title, bold=True), self.waiting, None)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(WIDE + TIGHT, GAP, WIDE, GAP)
        layout.setSpacing(WIDE + TIGHT)
        layout.addWidget(Emblem(kind.icon, APART))
        layout.addWidget(column(head, Text(kind.purpose, "muted", wrap=True), spacing=0), 1)
        layout.addWidget(self.button)

    def show_state(self, waiting: int, is_first: bool) -> None:
        self.waiting.say(f"{waiting:,} waiting" if waiting else "")
        self.button.setProperty("primary", is_first)
        self.button.style().polish(self.button)


class StartView(QWidget):
    key_hints = "Ctrl+PgUp, Ctrl+PgDown: other views"
    view_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.note = Text(wrap=True)
        self.entries = {kind.title: _Entry(kind, self) for kind in (*_ALONE, *_TOGETHER)}
        self._counting = LatestJob(self)
        head = column(Text("How good are the labels?", bold=True, size="title"), self.note)
        groups = (self._group("On your own", _ALONE), self._group("With a second person", _TOGETHER))
        page = column(head, *groups, None, spacing=WIDE + TIGHT)
        page.setMaximumWidth(_WIDTH)
        centred = row(page, stretch=page)
        centred.setContentsMargins(APART, APART, APART, WIDE)
        fill(self, Scrolling(centred))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.entries["Questions"].button)
        for signal in (session.documents_changed, session.labels_changed, session.person_changed):
            signal.connect(self._count_if_shown)

    def _group(self, title: str, kinds: tuple[_Kind, ...]) -> QWidget:
        parts = [part for kind in kinds for part in (Rule(), self.entries[kind.title])]
        panel = Panel()
        fill(panel, *parts[1:]).setSpacing(0)
        return column(Text(title, "muted", bold=True, size="small"), panel)

    def showEvent(self, event: QShowEvent) -> None:
        self._count_if_shown()

    def _count_if_shown(self) -> None:
        if not self.isVisible():
            return
        project = self._session.project
        quick = {"Questions": sum(project.notes.open_counts()), "Blind": len(project.covered)}
        if not self._session.is_small:
            self._show(quick, is_counted=False)
        count = partial(_count_slowly, project, Preferences().name)
        self._counting.run(count, lambda slow: self._show(quick | slow), at_once=self._session.is_small)

    def _show(self, waiting: dict[str, int], *, is_counted: bool = True) -> None:
        first = next((title for title in _FIRST_STEPS if waiting.get(title)), "")
        if first:
            self.note.say(_FIRST_STEPS[first].format(plural(waiting[first], "document")))
        elif not is_counted:
            self.note.say("Counting what waits for you…", "muted")
        elif self._session.project.documents.listing(Filter(statuses=("started", "checked"))):
            first = "Suspects"
            self.note.say(_FIRST_STEPS[first])
        else:
            self.note.say(_NOTHING_CHECKED)
        for title, entry in self.entries.items():
            entry.show_state(waiting.get(title, 0), title == first)
        if first:
            had_focus = self.hasFocus()
            self.setFocusProxy(self.entries[first].button)
            if had_focus:
                self.setFocus()


def _count_slowly(project: Project, who: str, monitor: Monitor) -> dict[str, int]:
    to_check = len(second_check.Queue(project, who)) if who else 0
    monitor.stop_if_cancelled()
    return {"Second check": to_check, "Disagreements": len(disagreements(project))}
