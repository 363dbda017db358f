"""The bar across an open project: its name, the tabs, its progress, and the person."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QTabBar

from labeler.window.documents.pace_line import PaceLine
from labeler.window.kit.actions import in_own_keys
from labeler.window.kit.layouts import Pane, Rule
from labeler.window.kit.widgets import Line, Text, icon_button, tooltip
from labeler.window.look.icons import paint_icon
from labeler.window.look.painting import fill
from labeler.window.look.sizes import GAP, ICON, TIGHT, WIDE, font
from labeler.window.look.theme import colour, surface
from labeler.window.session.session import Session
from schema.wording import plural

_WIDEST_NAME = 160


class MainTabs(QTabBar):
    """Drawn as pills with icons, so that they can't be taken for the underlined tabs inside a view."""

    def __init__(self, icons: Mapping[str, str]) -> None:
        super().__init__(drawBase=False, expanding=False, usesScrollButtons=False)
        self._icons = icons
        self.setAccessibleName("Tabs")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        for index, title in enumerate(icons):
            self.addTab(title)
            self.setTabToolTip(index, in_own_keys(f"{title} (Ctrl+{index + 1})"))

    def tabSizeHint(self, index: int) -> QSize:
        metrics = QFontMetrics(font(bold=True))
        return QSize(metrics.horizontalAdvance(self.tabText(index)) + ICON + GAP + 2 * WIDE, metrics.height() + WIDE)

    def minimumTabSizeHint(self, index: int) -> QSize:
        return self.tabSizeHint(index)

    def paintEvent(self, event: QPaintEvent) -> None:
        pointer = self.mapFromGlobal(self.cursor().pos())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, (title, name) in enumerate(self._icons.items()):
                rect, is_current = self.tabRect(index), index == self.currentIndex()
                if is_current or (self.underMouse() and rect.contains(pointer)):
                    fill(painter, QRectF(rect).adjusted(1, 0, -1, 0), surface("current" if is_current else "hover"))
                corner = QRect(rect.left() + WIDE, rect.top() + (rect.height() - ICON) // 2, ICON, ICON)
                paint_icon(painter, corner, name, colour("open" if is_current else "muted"))
                painter.setFont(font(bold=is_current))
                painter.setPen(colour("open") if is_current else surface("text"))
                painter.drawText(rect.adjusted(WIDE + ICON + GAP - 1, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, title)


class TopBar(Pane):
    def __init__(self, session: Session, tabs: MainTabs, trigger: Callable[[str], object]) -> None:
        super().__init__()
        self._session = session
        name = Text(bold=True)
        name.setText(name.fontMetrics().elidedText(session.project.name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME))
        name.setToolTip(tooltip(str(session.project.folder)))
        self.blind_note, self.pace = Line("", "open"), PaceLine(session)
        self.blind_note.setMinimumWidth(self.fontMetrics().horizontalAdvance("Blind sample: …"))
        self.pace.setMinimumWidth(ICON)  # it gives way in a narrow window
        self.progress, self._bar = Text(), QProgressBar(textVisible=False)
        self._bar.setFixedSize(80, 6)
        self._bar.setAccessibleName("Checked documents")
        self.person = icon_button("user", "Change your name", lambda: trigger("name"))
        self.person.setToolTip("Edits and checks go under this name. Click to change it.")
        self.person.setIconSize(QSize(ICON + TIGHT, ICON))
        self.person.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        manual = icon_button("circle-question-mark", "Open the manual", lambda: trigger("manual"))
        self._left: str | None = None
        self.back = icon_button("arrow-left", "Go back", lambda: trigger(f"tab_{self._left}"))
        self.back.setIconSize(QSize(ICON + TIGHT, ICON))
        self.back.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.back.setAutoRaise(False)
        self.back.hide()
        line = QHBoxLayout(self)
        line.setContentsMargins(WIDE, TIGHT, GAP, TIGHT)
        line.setSpacing(GAP)
        line.addWidget(name)
        line.addSpacing(TIGHT)
        line.addWidget(Rule(upright=True))
        line.addWidget(tabs)
        line.addWidget(self.back)
        if session.project.read_only:
            line.addWidget(Line("⚠ Read-only: edits can't be saved", "warning"), 100)
        line.addWidget(self.blind_note, 100)
        line.addStretch(1)
        for widget in (self.pace, self.progress, self._bar, Rule(upright=True), self.person, manual):
            line.addWidget(widget)
        session.labels_changed.connect(self._count)
        session.documents_changed.connect(self._count)
        session.cover_changed.connect(self._show_note)
        self._count()
        self._show_note()

    def offer_way_back(self, tab: str | None) -> None:
        """Shows a button to the tab from which a document was opened, or none."""
        self._left = tab
        if tab:
            self.back.setText(f"Back to {tab}")
        self.back.setVisible(bool(tab))

    def show_person(self, name: str) -> None:
        shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _WIDEST_NAME)
        self.person.setText(shown.replace("&", "&&") or "Your name…")

    def _show_note(self) -> None:
        covered = self._session.project.covered
        self.blind_note.setText(f"Blind sample: {plural(len(covered), 'document')} hidden")
        self.blind_note.explain_on_hover("Their labels are hidden, and left out of scores, until you hand yours in.")
        self.blind_note.setVisible(bool(covered))

    def _count(self) -> None:
        documents, checked = self._session.project.documents.counts()
        skipped = self._session.project.documents.skipped_count()
        wanted = documents - skipped
        self.counts = wanted, checked
        self.progress.say(f"{checked:,} of {wanted:,} checked" + (f", {skipped:,} skipped" if skipped else ""))
        self._bar.setRange(0, max(wanted, 1))
        self._bar.setValue(checked)
        for part in (self.progress, self._bar):
            part.setVisible(bool(documents))
