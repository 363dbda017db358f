"""What the window shows while no project is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from labeler.window.kit.layouts import Panel, Scrolling, column, row
from labeler.window.kit.widgets import Text, button, tooltip
from labeler.window.look.icons import paint_icon
from labeler.window.look.painting import fill, ring
from labeler.window.look.sizes import APART, GAP, TIGHT, WIDE, font
from labeler.window.look.theme import colour, surface
from labeler.window.session.lately import ago
from labeler.window.shell.recent import RecentProject

SHOWN_PROJECTS = 7
_WIDEST = 1080
Trigger = Callable[[str], object]


class Welcome(Scrolling):
    def __init__(
        self,
        trigger: Trigger,
        choose_folder: Callable[[], object],
        recent: Sequence[RecentProject],
        open_project: Callable[[Path], object],
        forget: Callable[[Path], object],
    ) -> None:
        self.drop_area = DropArea()
        self.drop_area.clicked.connect(lambda: choose_folder())
        heading = column(
            Text("Truthdesk", size="title", bold=True),
            Text("Label receipts, invoices and forms, then measure readers against the checked truth.", "muted"),
        )
        content = QWidget()
        content.setMaximumWidth(_WIDEST)
        grid = QGridLayout(content)
        grid.setSpacing(WIDE)
        grid.addWidget(heading, 0, 0, 1, 4)
        grid.setRowMinimumHeight(1, TIGHT)
        grid.addWidget(self.drop_area, 2, 0, 1, 2)
        grid.addWidget(_labelling(trigger), 3, 0)
        grid.addWidget(_evaluating(trigger), 3, 1)
        grid.addWidget(_recent(trigger, recent, open_project, forget), 2, 3, 2, 1)
        for index, stretch in enumerate((10, 10, 0, 13)):
            grid.setColumnStretch(index, stretch)
        holder = QWidget()
        across = QHBoxLayout(holder)
        across.setContentsMargins(APART, 0, APART, APART)
        across.addWidget(content, alignment=Qt.AlignmentFlag.AlignVCenter)
        super().__init__(holder)


def _labelling(trigger: Trigger) -> Panel:
    about = "Start from PDFs, scans or photos. Click each value on the page, or accept what is suggested."
    start = button("Label documents…", partial(trigger, "new_project"), icon="tag", primary=True)
    return _way_in("I have documents", about, start, _link("Labelling tutorial", trigger, "labelling_tutorial"))


def _evaluating(trigger: Trigger) -> Panel:
    about = "Start from a JSON Schema, gold JSON and your systems' answers. See which is better."
    start = button("Evaluate my JSON…", partial(trigger, "evaluate_json"), icon="chart-column")
    return _way_in(
        "I have results to measure", about, start, _link("Evaluating tutorial", trigger, "evaluating_tutorial")
    )


def _link(caption: str, trigger: Trigger, action_id: str) -> QWidget:
    link = button(caption, partial(trigger, action_id), icon="book-open")
    link.setFlat(True)
    return link


def _way_in(title: str, about: str, start: QWidget, tutorial: QWidget) -> Panel:
    panel, layout = _titled(title)
    layout.addWidget(Text(about, "muted", wrap=True))
    layout.addStretch()
    layout.addWidget(start)
    layout.addWidget(tutorial)
    return panel


def _titled(title: str) -> tuple[Panel, QVBoxLayout]:
    panel = Panel()
    layout = QVBoxLayout(panel)
    layout.setContentsMargins(WIDE + TIGHT, WIDE + TIGHT, WIDE + TIGHT, WIDE)
    layout.setSpacing(GAP)
    layout.addWidget(Text(title, size="large", bold=True))
    return panel, layout


def _recent(
    trigger: Trigger,
    recent: Sequence[RecentProject],
    open_project: Callable[[Path], object],
    forget: Callable[[Path], object],
) -> Panel:
    panel, layout = _titled("Recent projects")
    lines = []
    for project in recent[:SHOWN_PROJECTS]:
        opening = RecentButton(project)
        opening.clicked.connect(lambda _=False, folder=project.folder: open_project(folder))
        tip = "Take it off this list. The project stays where it is."
        forgetting = button("", partial(forget, project.folder), tip, icon="x")
        forgetting.setFlat(True)
        forgetting.setAccessibleName(f"Forget {project.folder.name}")
        lines.append(row(opening, forgetting, stretch=opening, spacing=0))
    if not recent:
        about = "None yet. To look around first, try the demo: generated receipts, with labels and readers to compare."
        lines.append(Text(about, "muted", wrap=True))
    layout.addWidget(column(*lines, spacing=0))
    layout.addStretch()
    opening_other = button("Open a project…", partial(trigger, "open_project"), icon="folder-open")
    layout.addWidget(row(opening_other, button("Try the demo", partial(trigger, "demo"), icon="play"), None))
    return panel


class _PaintedButton(QAbstractButton):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.setAccessibleName(text)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class DropArea(_PaintedButton):
    """The whole window takes a drop, and lights this while one is over it."""

    def __init__(self) -> None:
        super().__init__("Drop documents here, or choose a folder")
        self.is_lit = False
        self.setMinimumHeight(210)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def sizeHint(self) -> QSize:
        return QSize(520, 230)

    def light(self, is_lit: bool) -> None:
        self.is_lit = is_lit
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        is_keen = self.is_lit or self.underMouse() or self.hasFocus()
        lines = (
            ("Let go to begin" if self.is_lit else "Drop documents here", font("large", bold=True), surface("text")),
            ("or click to choose a folder", font(), colour("open")),
            (
                "PDFs and pictures, gold JSON with its schema, a project or a work package",
                font("small"),
                colour("muted"),
            ),
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(surface("current" if self.is_lit else "panel"))
            painter.setPen(QPen(colour("open") if is_keen else surface("edge"), 1.5, Qt.PenStyle.DashLine))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), GAP, GAP)
            side, top = 40, self.height() // 2 - 70
            paint_icon(painter, QRect((self.width() - side) // 2, top, side, side), "folder-down", colour("open"))
            top += side + WIDE
            for text, face, shade in lines:
                painter.setFont(face)
                painter.setPen(shade)
                painter.drawText(QRect(0, top, self.width(), self.height()), Qt.AlignmentFlag.AlignHCenter, text)
                top += painter.fontMetrics().height() + GAP


class RecentButton(_PaintedButton):
    def __init__(self, project: RecentProject) -> None:
        super().__init__(f"Open {project.folder.name}")
        self.project = project
        self.progress = f"{project.checked:,} of {project.documents:,} checked" if project.at else ""
        self.setAccessibleDescription(self.progress)
        self.setToolTip(tooltip(str(project.folder)))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(240, 2 * self.fontMetrics().height() + WIDE + TIGHT)

    def paintEvent(self, event: QPaintEvent) -> None:
        folder, half = self.project.folder, self.height() // 2 - GAP + 1
        upper = QRect(GAP, GAP - 1, self.width() - 2 * GAP, half)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underMouse():
                fill(painter, QRectF(self.rect()), surface("hover"))
            if self.hasFocus():
                ring(painter, QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), colour("open"), 1)
            _paint_line(painter, upper, folder.name, self.progress, is_title=True)
            when = ago(self.project.at) if self.project.at else ""
            _paint_line(painter, upper.translated(0, half), str(folder.parent), when, is_title=False)


def _paint_line(painter: QPainter, rect: QRect, left: str, right: str, *, is_title: bool) -> None:
    painter.setFont(font("small"))
    painter.setPen(surface("text") if is_title else colour("muted"))
    painter.drawText(rect, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, right)
    room = rect.width() - painter.fontMetrics().horizontalAdvance(right) - WIDE
    face = font(bold=True) if is_title else font("small")
    painter.setFont(face)
    shown = QFontMetrics(face).elidedText(left, Qt.TextElideMode.ElideMiddle, room)
    painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, shown)
