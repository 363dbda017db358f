"""Setting the locale of the open document, the selected ones, or all that are listed."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QLineEdit, QWidget

from labeler.window.kit.dialog import Buttons, Dialog
from labeler.window.kit.preferences import Preferences
from labeler.window.kit.rows import RowList
from labeler.window.kit.widgets import Text
from labeler.window.labelling.dialogs.locale_choices import LocaleChoice, locale_choices, locale_example, locale_title
from labeler.window.labelling.dialogs.scopes import Scope, ScopeChoice
from labeler.window.session.session import Session
from schema.wording import plural

_ABOUT = "A document's language and country say how its dates and amounts are read. No label changes."
_RECENT_KEY = "recent_locales"
_MOST_RECENT = 6
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 10, Qt.Key.Key_PageUp: -10}


class LocaleRows(RowList):
    def __init__(self) -> None:
        super().__init__("Locales")
        self.choices: list[LocaleChoice] = []
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setTabKeyNavigation(False)
        self.setFrameShape(RowList.Shape.StyledPanel)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # the dialog moves through the list, wherever the focus is

    def describe(self, row: int) -> str:
        tag, name = self.choices[row]
        return f"{name}, {tag}, {locale_example(tag)}" if tag else name

    def paint_row(self, painter: QPainter, rect: QRect, row: int) -> None:
        tag, name = self.choices[row]
        example = locale_example(tag) if tag else "as its dates, amounts and address show"
        name_rect = rect.adjusted(9, 0, -self.fontMetrics().horizontalAdvance(example) - 16, 0)
        self.draw_text(painter, name_rect, name, None)
        self.draw_text(painter, rect.adjusted(0, 0, -8, 0), example, "muted", right=True)


class LocaleDialog(Dialog):
    def __init__(self, session: Session, current: str | None, scopes: Sequence[Scope], parent: QWidget) -> None:
        """`current` is the open document's locale. The first scope is chosen."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(600, 540)
        self._session, self._current = session, current
        self._preferences = Preferences()
        self._recent = self._preferences.text(_RECENT_KEY).split()
        self.search = QLineEdit(placeholderText="Search a language, a country or a tag such as de-DE")
        self.search.setAccessibleName("Search locales")
        self.rows = LocaleRows()
        self._none = Text("No locale has that name. Try its language or country.", "muted")
        self.scope = ScopeChoice(scopes)
        buttons = Buttons(self, "Set")
        self._set = buttons.primary
        self.lay_out("Set the locale", _ABOUT, self.search, self.rows, self._none, self.scope, buttons)
        self.search.textChanged.connect(self._fill)
        self.rows.clicked.connect(lambda index: self.rows.move_to(index.row()))
        self.rows.doubleClicked.connect(self.accept)
        self._fill("")
        self.search.setFocus()

    def _fill(self, search: str) -> None:
        first = [*self._recent, *filter(None, [self._current])]
        self.rows.choices = choices = locale_choices(search, first)
        row = 0 if search.strip() else [choice.tag for choice in choices].index(self._current)
        self.rows.show_rows(len(choices), row if choices else None)
        if row == 0:
            self.rows.scrollToTop()
        self._none.setVisible(not choices)
        self._set.setEnabled(bool(choices))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _STEPS and self.rows.current is not None:
            self.rows.move_to(max(0, min(self.rows.current + _STEPS[event.key()], self.rows.count - 1)))
        else:
            super().keyPressEvent(event)

    def accept(self) -> None:
        if self.rows.current is None:
            return
        tag = self.rows.choices[self.rows.current].tag
        ids = self.scope.chosen.ids()
        if tag:
            recent = list(dict.fromkeys([tag, *self._recent]))
            self._preferences.set(_RECENT_KEY, " ".join(recent[:_MOST_RECENT]))
        super().accept()
        if self._session.write(lambda project: project.documents.set_locale(ids, tag)):
            title = locale_title(tag) if tag else "from the page"
            self._session.said.emit(f"The locale of {plural(len(ids), 'document')} is now {title}.")
