"""Failures by cause, and correct answers that are not exact by pattern."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from evaluation.metrics import titles
from evaluation.metrics.causes.groups import Causes, Group, explain
from evaluation.metrics.causes.metric import words_of
from evaluation.metrics.causes.unguided import unguided_note
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.view import View
from labeler.window.kit.layouts import fill, row
from labeler.window.kit.widgets import Text, button, tooltip
from labeler.window.look import painting
from labeler.window.look.sizes import GAP, TIGHT, font
from labeler.window.look.theme import Tone, colour
from labeler.window.session.session import Session
from projects.document_words import read_words
from projects.system.progress import Monitor
from schema.runs import Run
from schema.text import clean
from schema.wording import plural

_MOST_PATTERNS = 200
_GROUP = Qt.ItemDataRole.UserRole
_BAR = Qt.ItemDataRole.UserRole + 1
_TONE = Qt.ItemDataRole.UserRole + 2
_WIDEST = Qt.ItemDataRole.UserRole + 3


class _Bars(QStyledItemDelegate):
    """Each group's share of its section, beside its count."""

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if share := index.data(_BAR):
            count = option.fontMetrics.horizontalAdvance(index.parent().data(_WIDEST)) + 2 * GAP
            room = QRectF(option.rect).adjusted(count, GAP, -TIGHT, -GAP)
            room.setWidth(max(2, room.width() * share))
            painting.fill(painter, room, colour(index.parent().data(_TONE), 140), 2)


class GroupTree(QTreeWidget):
    chosen = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Causes and patterns")
        self.setColumnCount(3)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(0)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setUniformRowHeights(True)
        self.setItemDelegateForColumn(0, _Bars(self))
        self.setColumnWidth(0, 110)
        self.header().setStretchLastSection(False)
        for column in (1, 2):
            self.header().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.currentItemChanged.connect(lambda: self.chosen.emit())

    def add_section(
        self, title: str, groups: Sequence[Group], total: int, tone: Tone, detail: Callable[[Group], str]
    ) -> None:
        section = QTreeWidgetItem(self, [title])
        section.setFlags(Qt.ItemFlag.ItemIsEnabled)
        section.setFont(0, font(bold=True))
        section.setData(0, _TONE, tone)
        section.setData(0, _WIDEST, f"{max(total, 10):,}")
        section.setFirstColumnSpanned(True)
        section.setSizeHint(0, QSize(0, self.fontMetrics().height() + GAP))  # and so every row's
        for group in groups:
            item = QTreeWidgetItem(section, [f"{len(group.cases):,}", _title(group), detail(group)])
            item.setData(0, _GROUP, group.id)
            item.setData(0, _BAR, len(group.cases) / total)
            item.setForeground(2, colour("muted"))
            for column in (1, 2):
                item.setToolTip(column, tooltip(item.text(column)))
        section.setExpanded(True)

    def item_of(self, group: str) -> QTreeWidgetItem | None:
        items = self.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        return next((item for item in items if item.data(0, _GROUP) == group), None)


def _title(group: Group) -> str:
    if group.words:
        return f"{titles.heading(next(iter(group.fields)))}: {clean(group.words)}"
    return titles.sentence(group.title)


def _where(group: Group) -> str:
    return ", ".join(f"{titles.heading(name)} ({number:,})" for name, number in group.fields.most_common())


class WhyView(View):
    takes_class = True
    keeps_focus = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.causes: Causes | None = None
        self._shown: tuple[Run, Scores] | None = None
        self._groups: dict[str, Group] = {}
        self._examples: dict[str, str] = {}
        self._listed: str | None = None
        self.tree = GroupTree()
        self.note = Text("", "warning")
        self.read_button = button("Read their pages", self._read_pages)
        self._unread = row(self.note, self.read_button, None)
        self._unread.hide()
        self.unguided = Text("", "warning", wrap=True)
        self.unguided.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self._unguided = row(self.unguided, button("Edit schema…", self._edit_schema))
        self._unguided.hide()
        fill(self, self._unguided, self.tree, self._unread, stretch=self.tree)
        self.tree.chosen.connect(self._choose)

    def choose_class(self, name: str | None) -> None:
        super().choose_class(name)
        self._listed = None

    def forget_cases(self) -> None:
        self._shown = self.causes = None

    def show_run(self, run: Run, scores: Scores) -> None:
        if self._shown is None or self._shown[0].id != run.id:
            self.causes = None
            self._listed = None
            self._unguided.hide()
            self.tree.clear()
            QTreeWidgetItem(self.tree, ["Finding causes…"]).setFirstColumnSpanned(True)
        self._shown = run, scores
        self._explain()

    def _explain(self) -> None:
        if self._shown is None:
            return
        _, scores = self._shown
        documents = list(scores.documents.values())
        words = partial(words_of, self.session.project)
        earlier = self.causes

        def work(monitor: Monitor) -> tuple[Causes, dict[str, str]]:
            causes = explain(scores.schema, documents, words, earlier, monitor)
            _ = causes.by_cause  # grouped here, off the window's thread
            return causes, {group.id: causes.example(group) for group in causes.by_pattern[:_MOST_PATTERNS]}

        self.work(work, lambda found: self._explained(*found))

    def _explained(self, causes: Causes, examples: dict[str, str]) -> None:
        self.causes, self._examples = causes, examples
        by_cause, by_pattern = causes.by_cause, causes.by_pattern
        self._groups = {group.id: group for group in (*by_cause, *by_pattern)}
        self._fill(by_cause, by_pattern)
        unread = len(causes.without_words)
        self.note.setText(
            f"⚠ The pages of {plural(unread, 'document')} aren't read yet, so their causes are less sure."
        )
        self._unread.setVisible(bool(unread))
        note = unguided_note(self._shown[0], causes) if self._shown else ""
        self.unguided.setText(f"⚠ {clean(note)}")
        self._unguided.setVisible(bool(note))
        if self._listed is not None:
            self.relisted.emit(self._groups[self._listed].cases if self._listed in self._groups else [])
        elif self._groups:
            self._list(next(iter(self._groups.values())))
        item = self.tree.item_of(self._listed) if self._listed else None
        if item:
            self.tree.setCurrentItem(item)

    def _fill(self, by_cause: list[Group], by_pattern: list[Group]) -> None:
        tree = self.tree
        scrolled = tree.verticalScrollBar().value()
        failures = sum(len(group.cases) for group in by_cause)
        inexact = sum(len(group.cases) for group in by_pattern)
        tree.clear()
        title = f"{plural(failures, 'failure')} by cause" if failures else "No value is wrong, missing or invented"
        tree.add_section(title, by_cause, failures, "bad", _where)
        if inexact:
            most = f" (the {_MOST_PATTERNS} most common)" if len(by_pattern) > _MOST_PATTERNS else ""
            title = f"{inexact:,} correct, but written another way than the label{most}"
            tree.add_section(
                title, by_pattern[:_MOST_PATTERNS], inexact, "good", lambda group: self._examples[group.id]
            )
        tree.doItemsLayout()
        tree.verticalScrollBar().setValue(scrolled)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.causes:
            self._explained(self.causes, self._examples)
        super().changeEvent(event)

    def _choose(self) -> None:
        item = self.tree.currentItem()
        group = self._groups.get(item.data(0, _GROUP)) if item else None
        if group and group.id != self._listed:
            self._list(group)

    def _list(self, group: Group) -> None:
        self._listed = group.id
        self.listed.emit(_title(group), group.cases)

    def _edit_schema(self) -> None:
        from labeler.window.schema_editor.dialog import open_editor

        open_editor(self.session, self.window())

    def _read_pages(self) -> None:
        if self.causes:
            project = self.session.project
            documents = project.documents.many(self.causes.without_words)
            self.read_button.setEnabled(False)
            job = self.session.start("Reading pages", lambda monitor: read_words(project, documents, monitor))
            job.ended.connect(self._pages_read)

    def _pages_read(self) -> None:
        self.read_button.setEnabled(True)
        self._explain()
