"""The manual's window: its contents, a search, and the page."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from labeler.window.help.page_view import PageView
from labeler.window.help.pages import read_pages, search
from labeler.window.kit.dialog import Dialog
from labeler.window.kit.layouts import column, row
from labeler.window.kit.list_model import Index
from labeler.window.kit.widgets import Text, button, tooltip
from labeler.window.look.icons import icon
from labeler.window.look.sizes import GAP, ICON, TIGHT, WIDE, font
from labeler.window.look.theme import colour, surface
from schema.wording import plural

_TARGET = Qt.ItemDataRole.UserRole


class ManualViewer(Dialog):
    """A window with no parent, so that it can go behind the main one and its dialogs while a tutorial is followed."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.setWindowTitle("Truthdesk manual")
        self.setWindowFlag(Qt.WindowType.WindowMinMaxButtonsHint)
        self.resize(1160, 680)
        self.folder = folder.resolve()
        self._pages = read_pages(self.folder)
        self._trail: list[tuple[Path, int]] = []
        self.back = button("", self._go_back, "Back", icon="arrow-left")
        self.back.setAccessibleName("Back")
        self.back.setEnabled(False)
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.setAccessibleName("Search the manual")
        self.search.addAction(icon("search", "muted"), QLineEdit.ActionPosition.LeadingPosition)
        self.note = Text(wrap=True)
        self.contents = self._contents()
        self.results = QListWidget()
        self.results.setItemDelegate(_ResultLines(self.results))
        self.results.setAccessibleName("Search results")
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.page = PageView()
        side = column(row(self.back, self.search), self.note, self.contents, self.results, spacing=GAP)
        side.setFixedWidth(290)
        layout = QHBoxLayout(self)
        layout.setSpacing(WIDE)
        layout.addWidget(side)
        layout.addWidget(self.page, 1)
        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self._next_result)
        self.contents.currentItemChanged.connect(self._chosen)
        self.contents.itemClicked.connect(self._chosen)
        self.results.currentItemChanged.connect(self._result_chosen)
        self.page.anchorClicked.connect(self._follow)
        QShortcut(QKeySequence.StandardKey.Back, self, self._go_back)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self._search("")

    def _contents(self) -> QTreeWidget:
        tree = QTreeWidget()
        tree.setHeaderHidden(True)
        tree.setIndentation(ICON + TIGHT)
        tree.setAccessibleName("Contents")
        for page in self._pages:
            top = QTreeWidgetItem(tree, [page.title])
            top.setData(0, _TARGET, (str(page.path), ""))
            top.setSizeHint(0, QSize(0, self.fontMetrics().height() + GAP))
            top.setToolTip(0, tooltip(page.title))
            for section in page.sections:
                if section.level == 2:
                    item = QTreeWidgetItem(top, [section.title])
                    item.setData(0, _TARGET, (str(page.path), section.anchor))
                    item.setSizeHint(0, top.sizeHint(0))
        return tree

    def open_page(self, name: str = "") -> None:
        """Shows `NAME.md`, or the first page if there is no such one."""
        if self._pages:
            self._go(next((page for page in self._pages if page.path.stem == name), self._pages[0]).path)
        else:
            self._say(f"The manual is missing from {self.folder}. Install Truthdesk again to get it.")

    def _go(self, path: Path, anchor: str = "") -> None:
        bar = self.page.verticalScrollBar()
        before = (self.page.path, bar.value()) if self.page.path else None
        self.page.show_page(path, anchor)
        if before and before != (path, bar.value()):
            self._trail.append(before)
        self._arrived()

    def _go_back(self) -> None:
        if self._trail:
            path, scrolled = self._trail.pop()
            self.page.show_page(path)
            self.page.document().size()  # lays all of it out, so that there is that far to scroll
            self.page.verticalScrollBar().setValue(scrolled)
            self._arrived()

    def _arrived(self) -> None:
        self.back.setEnabled(bool(self._trail))
        current = self.contents.currentItem()
        for index, page in enumerate(self._pages):
            top = self.contents.topLevelItem(index)
            assert top
            top.setExpanded(page.path == self.page.path)
            if page.path == self.page.path and not (current and current.parent() is top):
                self.contents.blockSignals(True)
                self.contents.setCurrentItem(top)
                self.contents.blockSignals(False)

    def _chosen(self, item: QTreeWidgetItem | None) -> None:
        if item:
            path, anchor = item.data(0, _TARGET)
            self._go(Path(path), anchor)

    def _follow(self, url: QUrl) -> None:
        if url.scheme() in ("http", "https"):
            QDesktopServices.openUrl(url)
        elif here := self.page.path:
            path = (here.parent / url.path()).resolve() if url.path() else here
            if path.suffix == ".md" and path.is_file():
                self._go(path, url.fragment())
            else:
                self._say(f"{url.path()} is a file of Truthdesk's source code, and no page of the manual.")

    def _say(self, text: str) -> None:
        self.note.setText(text)
        self.note.setVisible(bool(text))

    def _search(self, query: str) -> None:
        is_searching = len(query.strip()) > 1
        found = search(self._pages, query) if is_searching else []
        self.results.blockSignals(True)
        self.results.clear()
        self.results.blockSignals(False)
        for page, section, excerpt in found:
            item = QListWidgetItem(f"{section.title}\n{page.title}\n{excerpt}", self.results)
            item.setData(_TARGET, (str(page.path), section.anchor))
        self.results.setVisible(is_searching)
        self.contents.setVisible(not is_searching)
        said = f"Found in {plural(len(found), 'section')}" if found else "Nothing found. Try fewer words."
        self._say(said if is_searching else "")

    def _next_result(self) -> None:
        if count := self.results.count():
            self.results.setCurrentRow((self.results.currentRow() + 1) % count)

    def _result_chosen(self, item: QListWidgetItem | None) -> None:
        if item:
            path, anchor = item.data(_TARGET)
            self._go(Path(path), anchor)
            self.page.mark(self.search.text().strip())


class _ResultLines(QStyledItemDelegate):
    """Paints a result's heading, its page and its excerpt, a line each."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 3 * option.fontMetrics.height() + WIDE)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, surface("current"))
        rect = option.rect.adjusted(GAP, GAP, -GAP, 0)
        styles = (font(bold=True), surface("text")), (font("small"), colour("open")), (font("small"), colour("muted"))
        for text, (face, shade) in zip(index.data().split("\n"), styles, strict=True):
            painter.setFont(face)
            painter.setPen(shade)
            metrics = painter.fontMetrics()
            painter.drawText(rect, 0, metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width()))
            rect.translate(0, metrics.height())
        painter.restore()
