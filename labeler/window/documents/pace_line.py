"""The person's own pace in a few words, with the details a click away."""

from PySide6.QtCore import QPoint, QSize, Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QToolButton, QWidget

from labeler.window.kit.actions import Action
from labeler.window.kit.jobs import JobsInTurn
from labeler.window.kit.layouts import Panel, Rule, row
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.widgets import Text, button
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, ICON, TIGHT, WIDE, font
from labeler.window.session.host import Host
from labeler.window.session.session import Session
from projects.pace.measuring import BREAK_SECONDS, FEWEST_DOCUMENTS, FEWEST_SUGGESTIONS, Pace, pace_of
from projects.pace.record import PaceRecord
from schema.wording import plural

_SETTLE_MS = 1000
_POPUP_WIDTH = 380


class PaceLine(QToolButton):
    """Hides itself while there is too little to go by, and when the person has turned it off."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.pace: Pace | None = None
        self.setAutoRaise(True)
        self.setFont(font("small"))
        self.setIcon(icon("gauge", "muted"))
        self.setIconSize(QSize(ICON + TIGHT, ICON))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAccessibleName("Your pace")
        self.setToolTip("Your pace. Click for the details, or to turn it off.")
        self.hide()
        self.clicked.connect(self._open)
        self._jobs = JobsInTurn(self)
        self._soon = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._soon.timeout.connect(self._measure)
        session.labels_changed.connect(self._measure_soon)
        session.documents_changed.connect(self._follow_switch)
        session.person_changed.connect(self._person_changed)
        session.closing.connect(self._stop)
        self._soon.start()

    def _measure_soon(self) -> None:
        if not self._soon.isActive():
            self._soon.start()

    def _follow_switch(self) -> None:
        if self.pace and not _record(self._session).is_on:
            self._jobs.discard()
            self._show(None)
        self._measure_soon()

    def _person_changed(self) -> None:
        self._jobs.discard()
        self._show(None)
        self._measure_soon()

    def _measure(self) -> None:
        project, who = self._session.project, Preferences().name
        if who and not project.database.is_replaced:
            self._jobs.run(lambda _: pace_of(project, who), self._show, at_once=self._session.is_small)

    def _stop(self) -> None:
        self._soon.stop()
        self._jobs.close()

    def _show(self, pace: Pace | None) -> None:
        self.pace = pace
        self.setText(in_short(pace) if pace else "")
        self.setAccessibleDescription(self.text())
        self.setVisible(bool(self.text()))

    def _open(self) -> None:
        if self.pace:
            popup = PacePopup(self, self._session, self.pace)
            popup.adjustSize()
            popup.move(self.mapToGlobal(QPoint(self.width() - popup.width(), self.height() + TIGHT)))
            popup.show()


class PacePopup(Panel):
    def __init__(self, parent: QWidget, session: Session, pace: Pace) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._session = session
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAccessibleName("Your pace")
        self.setMinimumWidth(_POPUP_WIDTH)
        grid = QGridLayout(self)
        grid.setContentsMargins(WIDE, WIDE, WIDE, WIDE)
        grid.setHorizontalSpacing(WIDE)
        grid.setVerticalSpacing(GAP)
        grid.setColumnStretch(1, 1)
        for line, (figure, meaning) in enumerate((_speed(pace), _share(pace), _time_left(pace))):
            grid.addWidget(Text(figure, bold=True, size="large"), line, 0, Qt.AlignmentFlag.AlignRight)
            grid.addWidget(Text(meaning), line, 1)
        note = (
            f"Breaks of over {BREAK_SECONDS // 60} minutes, imports and reviews don't count. It is shown only under "
            "your name, and is in no export, package or report."
        )
        self.off = button("Turn off", self._turn_off)
        for widget in (Rule(), Text(note, "muted", wrap=True, size="small"), row(None, self.off)):
            grid.addWidget(widget, grid.rowCount(), 0, 1, 2)

    def _turn_off(self) -> None:
        self.close()
        _switch(self._session)


def in_short(pace: Pace) -> str:
    parts = []
    if pace.per_hour:
        parts.append(f"{_rate(pace.per_hour)} an hour")
    if pace.share_accepted is not None:
        parts.append(f"{pace.share_accepted:.0%} accepted")
    if pace.hours_left:
        parts.append(f"{duration(pace.hours_left)} left")
    return " · ".join(parts)


def duration(hours: float) -> str:
    """Returns a time that is no more exact than an estimate can be."""
    minutes = max(1, round(hours * 60))
    if minutes > 20:
        minutes = 5 * round(minutes / 5)
    if minutes < 60:
        return f"{minutes} min"
    if hours >= 10 or minutes % 60 == 0:
        return f"{round(minutes / 60):,} h"
    return f"{minutes // 60} h {minutes % 60} min"


def _rate(per_hour: float) -> str:
    return f"{per_hour:,.0f}" if per_hour >= 10 else f"{per_hour:.1f}"


def _speed(pace: Pace) -> tuple[str, str]:
    if pace.per_hour is None:
        return "–", f"documents an hour, once you have finished {FEWEST_DOCUMENTS} or more"
    return _rate(pace.per_hour), f"documents an hour, over your last {pace.documents}"


def _share(pace: Pace) -> tuple[str, str]:
    if pace.share_accepted is None:
        return "–", f"of suggestions accepted, once you have decided on {FEWEST_SUGGESTIONS}"
    accepted, decided = pace.suggestions
    return f"{pace.share_accepted:.0%}", f"of suggestions accepted: {accepted:,} of {decided:,}"


def _time_left(pace: Pace) -> tuple[str, str]:
    if not pace.documents_left:
        return "Done", "No document is left to label."
    left = f"left for {plural(pace.documents_left, 'document')}"
    return (duration(pace.hours_left), f"{left}, at this pace") if pace.hours_left else ("–", left)


def _record(session: Session) -> PaceRecord:
    return PaceRecord(session.project, Preferences().name)


def _switch(session: Session) -> None:
    if not session.who():
        return
    record = _record(session)
    if not record.is_on:
        if session.write(lambda _: record.turn_on()):
            session.said.emit(f"Your pace is on. It shows once you have finished {FEWEST_DOCUMENTS} documents.")
    elif session.write(lambda _: record.turn_off()):
        session.said.emit("Your pace is off in this project. The View menu turns it on again.")


def _has_project(window: Host) -> bool:
    return window.session is not None


PACE_ACTIONS = (
    Action(
        "switch_pace",
        "Turn my pace on or off",
        "View",
        lambda window: _switch(window.session),
        group=8,
        enabled=_has_project,
        icon="gauge",
    ),
)
"""For the main window."""
