"""The parts of Compare under its ranking: where the runs differ, and what is folded away until it is wanted."""

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from evaluation.comparing.differences import Differences
from labeler.window.evaluate.figure_table import PAD, FigureTable
from labeler.window.kit.fold import Fold
from labeler.window.kit.layouts import Scrolling, fill, row
from labeler.window.kit.widgets import Text, button
from labeler.window.look.icons import icon
from labeler.window.look.sizes import font
from schema.wording import plural

FIRST_SHOWN = 5


class Surface(Scrolling):
    """Keeps a part that was opened in view while it fills, until the person scrolls."""

    def __init__(self, inside: QWidget) -> None:
        super().__init__(inside)
        self._inside = inside
        self._followed: QWidget | None = None
        self.verticalScrollBar().rangeChanged.connect(self._follow)
        self.verticalScrollBar().valueChanged.connect(self._let_go)

    def bring_up(self, part: QWidget) -> None:
        self._followed = part
        self._follow()

    def _follow(self) -> None:
        if part := self._followed:
            self.verticalScrollBar().setValue(part.mapTo(self._inside, QPoint()).y())
            self._followed = part

    def _let_go(self) -> None:
        self._followed = None


class DifferenceTable(QWidget):
    """The largest differences of one kind. The smaller ones, and what is the same, unfold beneath them."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._found = Differences(title, [], [], [])
        self._title = Text(title, bold=True)
        self._title.setIndent(PAD)
        self.table = FigureTable(f"{title} by run", whole=True)
        self.smaller = _unfolder()
        self.same = _unfolder()
        for each in (self.smaller, self.same):
            each.setFont(font("small"))
            each.toggled.connect(self._fill)
        fill(self, self.table, row(self._title, self.smaller, self.same, None)).setSpacing(0)

    def show_differences(self, found: Differences) -> None:
        self._found = found
        self._fill()

    def _fill(self) -> None:
        found = self._found
        smaller = found.differing[FIRST_SHOWN:]
        rows = found.differing[:FIRST_SHOWN]
        for unfolder, more in ((self.smaller, smaller), (self.same, found.same)):
            unfolder.setVisible(bool(more))
            if unfolder.isChecked():
                rows += more
        self.smaller.setText(plural(len(smaller), "more difference"))
        self.same.setText(f"{len(found.same):,} with no difference")
        self.table.show_matrix(found.matrix(rows))
        self.table.setVisible(bool(rows))
        self._title.setVisible(not rows)


class FoldedPart(QWidget):
    opened = Signal()

    def __init__(self, title: str, remark: str, part: QWidget) -> None:
        super().__init__()
        self._fold = Fold(title, remark)
        self.heading = self._fold.heading
        self._fold.toggled.connect(self._toggled)
        self._part = part
        fill(self, self._fold, part)
        part.hide()

    @property
    def is_open(self) -> bool:
        return self._fold.is_open

    def open(self) -> None:
        if not self.is_open:
            self.heading.click()

    def _toggled(self, is_open: bool) -> None:
        self._part.setVisible(is_open)
        if is_open:
            self.opened.emit()


def _unfolder() -> QPushButton:
    result = button("", lambda: None, icon="chevron-right")
    result.setFlat(True)
    result.setCheckable(True)
    result.setCursor(Qt.CursorShape.PointingHandCursor)
    result.toggled.connect(lambda is_open: result.setIcon(icon("chevron-down" if is_open else "chevron-right")))
    return result
