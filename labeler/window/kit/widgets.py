"""Small widgets and dialogs that show users' text as text."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QAction,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QMenu,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from labeler.window.kit.actions import in_own_keys, key_name
from labeler.window.kit.layouts import row
from labeler.window.look.icons import icon as named_icon
from labeler.window.look.icons import paint_icon
from labeler.window.look.sizes import ICON, TIGHT, Size, font
from labeler.window.look.theme import Tone, colour

_LONGEST_LINE = 640


def tooltip(*paragraphs: str) -> str:
    """Returns a tooltip that wraps and is never read as markup. Empty paragraphs are left out."""
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs if paragraph)


class Text(QLabel):
    """A label that never reads its text as markup, in a tone that follows the theme."""

    def __init__(
        self,
        text: str = "",
        tone: Tone | None = None,
        *,
        wrap: bool = False,
        bold: bool = False,
        keys: bool = False,
        size: Size = "body",
    ) -> None:
        """With `keys` it tells of keys, by the names of this keyboard. Without, a value is never reworded."""
        super().__init__()
        self._tells_of_keys = keys
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wrap)
        if bold or size != "body":
            self.setFont(font(size, bold=bold))
        self._tone: Tone | None = None
        self.say(text, tone)

    def say(self, text: str, tone: Tone | None = None) -> None:
        self.setText(text)
        if tone != self._tone:
            self._tone = tone
            self.recolour()

    def setText(self, text: str) -> None:
        super().setText(in_own_keys(text) if self._tells_of_keys else text)

    def explain_on_hover(self, *more: str) -> None:
        """Makes a tooltip of the text, which may not fit, and of `more`."""
        self.setToolTip(tooltip(self.text(), *more))

    def recolour(self) -> None:
        palette = QPalette()
        if self._tone:
            palette.setColor(QPalette.ColorRole.WindowText, colour(self._tone))
            palette.setColor(QPalette.ColorRole.Text, colour(self._tone))
        self.setPalette(palette)


class Line(Text):
    """One line that takes the room that is left, and ends in dots if that is too little."""

    def __init__(self, text: str = "", tone: Tone | None = None, *, bold: bool = False, size: Size = "body") -> None:
        super().__init__(text, tone, bold=bold, size=size)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        room = self.contentsRect()
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
            painter.drawText(room, self.alignment(), shown)


class Paragraph(Text):
    """Wrapped text that keeps its height. Qt would let a dialog be too short for it, and squeeze the other rows."""

    def __init__(self, text: str = "", tone: Tone | None = None) -> None:
        super().__init__(text, tone, wrap=True)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)

    def setText(self, text: str) -> None:
        super().setText(text)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def sizeHint(self) -> QSize:
        hint = super().sizeHint()
        return QSize(hint.width(), self.minimumHeight() or hint.height())

    def _fit(self) -> None:
        if self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            self.setMinimumHeight(0)  # or it would be the least that the next line can give
            self.setMinimumHeight(max(self.heightForWidth(self.width()), 0))


class ClickableLine(Line):
    """Says how something is set, and leads to where that is changed."""

    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()


class DropDown(QComboBox):
    """Leaves the focus with the page, and while it is open keeps the arrows from the page's actions."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.view().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        return False


class Emblem(QWidget):
    """An icon that is only to look at."""

    def __init__(self, name: str, side: int = ICON, tone: Tone = "muted") -> None:
        super().__init__()
        self.name = name
        self.tone: Tone = tone
        self.setFixedSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_icon(painter, self.rect(), self.name, colour(self.tone))


class Hint(QWidget):
    """Fills an empty view with what to do next."""

    def __init__(self, title: str, text: str, *buttons: tuple[str, Callable[[], object]], icon: str = "") -> None:
        super().__init__()
        self.emblem = Emblem(icon, 3 * ICON)
        self.title = Text(title, bold=True, size="large")
        self.text = Text(text, "muted", wrap=True, keys=True)
        self.column = QVBoxLayout(self)
        self.column.setSpacing(10)
        self.column.addStretch()
        self.column.addWidget(self.emblem, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.emblem.setVisible(bool(icon))
        for label in (self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
            self.column.addWidget(label)
        made = [button(caption, run, primary=index == 0) for index, (caption, run) in enumerate(buttons)]
        self.column.addWidget(row(None, *made, None))
        self.column.addStretch()

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(0, (self.width() - _LONGEST_LINE) // 2)
        self.text.setContentsMargins(side, 0, side, 0)


def button(
    caption: str, run: Callable[[], object], tip: str = "", *, icon: str = "", primary: bool = False
) -> QPushButton:
    """Returns a button. A `primary` one is the step that a view expects next, so a view has at most one."""
    result = QPushButton(caption)
    result.setProperty("primary", primary)
    if icon:
        result.setIcon(named_icon(icon, on_accent=primary))
        result.setIconSize(QSize(ICON + TIGHT if caption else ICON, ICON))
    result.setToolTip(in_own_keys(tip))
    result.setAutoDefault(False)
    result.clicked.connect(lambda: run())
    return result


def tool_button(caption: str, action: QAction, *, flat: bool = False, primary: bool = False) -> QToolButton:
    """Runs an action and leaves the focus where it is. It shows the action's icon, alone if there is no caption."""
    result = QToolButton()
    result.setText(caption)
    result.setProperty("primary", primary)
    if name := action.data().icon:
        result.setIcon(named_icon(name, on_accent=primary))
        result.setProperty("icon_name", name)
        result.setIconSize(QSize(ICON + TIGHT if caption else ICON, ICON))
        if caption:
            result.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    result.setAutoRaise(flat)
    result.setAccessibleName(action.text())
    keys = key_name(action)
    result.setToolTip(f"{action.text()} ({keys})" if keys else action.text())
    result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    result.clicked.connect(action.trigger)
    return result


def icon_button(icon: str, name: str, run: Callable[[], object] | None = None) -> QToolButton:
    """Returns a flat button for what is no action, such as opening a menu. It leaves the focus where it is."""
    result = QToolButton(autoRaise=True)
    result.setIcon(named_icon(icon))
    result.setAccessibleName(name)
    result.setToolTip(name)
    result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if run:
        result.clicked.connect(lambda: run())
    return result


def menu_button(caption: str, menu: QMenu, tip: str = "") -> QPushButton:
    result = button(caption, lambda: None, tip)
    result.setMenu(menu)
    result.setProperty("hasMenu", True)
    return result


def set_primary(button: QAbstractButton, primary: bool) -> None:
    """Makes a button the next step, or an ordinary one."""
    if button.property("primary") != primary:
        button.setProperty("primary", primary)
        if name := button.property("icon_name"):
            button.setIcon(named_icon(name, on_accent=primary))
        button.style().polish(button)
        button.update()


def tell(parent: QWidget, text: str, details: str = "", *, problem: bool = True) -> None:
    """Shows a message without waiting for it to be read."""
    box = message_box(parent, text, "triangle-alert", "warning") if problem else message_box(parent, text, "info")
    box.setDetailedText(details)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    box = message_box(parent, question, "circle-question-mark")
    agree = box.addButton(verb, QMessageBox.ButtonRole.AcceptRole)
    set_primary(agree, True)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    return box.clickedButton() is agree


def message_box(parent: QWidget, text: str, icon: str, tone: Tone = "open") -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Truthdesk", text, parent=parent)
    box.setIconPixmap(named_icon(icon, tone).pixmap(QSize(2 * ICON, 2 * ICON), parent.devicePixelRatioF()))
    box.setContentsMargins(TIGHT, TIGHT, TIGHT, 0)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def announce(view: QWidget, current: QWidget | str | None) -> None:
    """Tells a screen reader of the view's current item, since the focus stays on the view as that changes."""
    if isinstance(current, QWidget):
        current = f"{current.accessibleName()}. {current.accessibleDescription()}".strip()
    if (text := current or "") != view.accessibleDescription():
        view.setAccessibleDescription(text)
        if text and view.hasFocus() and QAccessible.isActive():
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(view, text))
