"""Failures by cause, the documents that fail most, and correct answers that are not exact by pattern."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QRectF, QSignalBlocker, QSize, Qt, Signal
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
from evaluation.metrics.causes.groups import Causes, Group, Words, explain
from evaluation.metrics.causes.metric import words_of
from evaluation.metrics.causes.unguided import unguided_note
from evaluation.metrics.causes.whole_run import MOST_DOCUMENTS, cell_groups, worst_documents
from evaluation.scoring.cases import Case
from evaluation.scoring.outcomes import DocumentScore
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.case_list import Item
from labeler.window.evaluate.view import Source, View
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


class _Line(NamedTuple):
    id: str
    title: str
    detail: str
    cases: Sequence[Item]


class _Section(NamedTuple):
    title: str
    lines: list[_Line]
    total: int
    tone: Tone = "bad"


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

    def add_section(self, title: str, lines: Sequence[_Line], total: int, tone: Tone) -> None:
        section = QTreeWidgetItem(self, [title])
        section.setFlags(Qt.ItemFlag.ItemIsEnabled)
        section.setFont(0, font(bold=True))
        section.setData(0, _TONE, tone)
        section.setData(0, _WIDEST, f"{max(total, 10):,}")
        section.setFirstColumnSpanned(True)
        section.setSizeHint(0, QSize(0, self.fontMetrics().height() + GAP))  # and so every row's
        for group in lines:
            item = QTreeWidgetItem(section, [f"{len(group.cases):,}", group.title, group.detail])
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


def _where(fields: Counter[str]) -> str:
    return ", ".join(f"{titles.heading(name)} ({number:,})" for name, number in fields.most_common())


def _count(lines: Iterable[_Line]) -> int:
    return sum(len(line.cases) for line in lines)


def _sections(causes: Causes, documents: Sequence[DocumentScore], words: Words) -> list[_Section]:
    values = [_Line(each.id, _title(each), _where(each.fields), each.cases) for each in causes.by_cause]
    cells = [
        _Line(f"cells {each.title}", titles.sentence(each.title), _where(each.fields), each.cases)
        for each in cell_groups(documents)
    ]
    by_cause = f"{plural(_count(values), 'failing value')}, by cause"
    sections = [_Section(by_cause if values else "No field is wrong, missing or invented", values, _count(values))]
    if cells:
        sections.append(_Section(f"{plural(_count(cells), 'failing cell')} in line items", cells, _count(cells)))
    scored = sum(each.scored or any(table.state == "scored" for table in each.tables) for each in documents)
    if scored > MOST_DOCUMENTS and (total := _count(values + cells)):
        worst = [
            _Line(f"document {each.key}", clean(each.name), each.about, each.cases)
            for each in worst_documents(causes.schema, documents, words)
        ]
        share = f"{_count(worst):,} of the {plural(total, 'failure')}"
        title = f"The worst {len(worst)} of {scored:,} documents: {share}"
        sections.append(_Section(title, worst, total))
    if groups := causes.by_pattern:
        inexact = sum(len(each.cases) for each in groups)
        most = f" (the {_MOST_PATTERNS} most common)" if len(groups) > _MOST_PATTERNS else ""
        lines = [_Line(each.id, _title(each), causes.example(each), each.cases) for each in groups[:_MOST_PATTERNS]]
        title = f"{inexact:,} correct, but written another way than the label{most}"
        sections.append(_Section(title, lines, inexact, "good"))
    return sections


class WhyView(View):
    takes_class = True
    keeps_focus = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.causes: Causes | None = None
        self._shown: tuple[Run, Scores] | None = None
        self._groups: dict[str, _Line] = {}
        self._sections: list[_Section] = []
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

    def source_of(self, case: Case) -> Source | None:
        if self._shown is None:
            return None
        run, scores = self._shown
        document = scores.documents.get(case.document_id)
        return Source(run, scores.schema, document) if document else None

    def _explain(self) -> None:
        if self._shown is None:
            return
        _, scores = self._shown
        documents = list(scores.documents.values())
        words = partial(words_of, self.session.project)
        earlier = self.causes

        def work(monitor: Monitor) -> tuple[Causes, list[_Section]]:
            causes = explain(scores.schema, documents, words, earlier, monitor)
            return causes, _sections(causes, documents, words)

        self.work(work, lambda found: self._explained(*found))

    def _explained(self, causes: Causes, sections: list[_Section]) -> None:
        self.causes, self._sections = causes, sections
        self._groups = {line.id: line for section in sections for line in section.lines}
        self._fill()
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
        self._mark_listed()

    def _mark_listed(self) -> None:
        item = self.tree.item_of(self._listed) if self._listed else None
        if item:
            self.tree.setCurrentItem(item)

    def _fill(self) -> None:
        tree = self.tree
        scrolled = tree.verticalScrollBar().value()
        tree.clear()
        for section in self._sections:
            tree.add_section(*section)
        tree.doItemsLayout()
        tree.verticalScrollBar().setValue(scrolled)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.causes:
            with QSignalBlocker(self.tree):  # only the colours change, so nothing is listed again
                self._fill()
                self._mark_listed()
        super().changeEvent(event)

    def _choose(self) -> None:
        item = self.tree.currentItem()
        group = self._groups.get(item.data(0, _GROUP)) if item else None
        if group and group.id != self._listed:
            self._list(group)

    def _list(self, group: _Line) -> None:
        self._listed = group.id
        self.listed.emit(group.title, group.cases)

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
