"""The row of tabs, and the views under it. Each is made when first shown, and fed only while it is."""

from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QMenu, QProgressBar, QStackedWidget, QTabBar, QToolButton, QWidget

from evaluation.metrics.slices import Slicing
from evaluation.scoring.scores import Scores
from labeler.window.evaluate.applying import why_not
from labeler.window.evaluate.case_list import Item
from labeler.window.evaluate.matrix_pane import MatrixPane
from labeler.window.evaluate.view import VIEWS, View
from labeler.window.kit.choice import NameDropDown
from labeler.window.kit.jobs import JobsInTurn
from labeler.window.kit.layouts import Scrolling, fill, row
from labeler.window.look.sizes import GAP
from labeler.window.session.session import Session
from projects.store.queries.run_contents import RunContents, run_contents
from schema.nesting.titles import title_of
from schema.runs import Run

MATRIX = "Matrix"


class _Holder(Scrolling):
    """Scrolls a view that needs more room than it has, rather than widening the window."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        for widget in (self.viewport(), view):
            widget.setAutoFillBackground(False)

    def minimumSizeHint(self) -> QSize:
        return QSize(300, 90)


class ViewTabs(QWidget):
    listed = Signal(str, str, object)
    """With the tab's title, the list's title and its items."""
    relisted = Signal(str, object)
    switched = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[Run, Scores] | None = None
        self._by_class: Slicing | None = None
        self._document: int | None = None
        self._repeat = 1
        self._fed: set[str] = set()
        self._busy: set[str] = set()
        self._holders: dict[str, _Holder] = {}
        self.made: dict[str, View] = {}
        self.bar = QTabBar()
        self.progress = QProgressBar()
        self._stack = QStackedWidget()
        self.bar.setAccessibleName("View of the run")
        self.bar.setDrawBase(False)
        self.bar.setExpanding(False)
        for title in (MATRIX, *VIEWS):
            self.bar.addTab(title)
        self._contents = RunContents()
        self._looked_into: Run | None = None
        self._looking = JobsInTurn(self)
        self._why_not: dict[str, str] = {}
        self.more = QToolButton(autoRaise=True)
        self.more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more.setText("More")
        self.more.setToolTip("Views that have nothing to show for this run")
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.more.setMenu(QMenu(self.more))
        self.more.menu().aboutToShow.connect(self._fill_more)
        self.progress.setAccessibleName("Working")
        self.progress.setToolTip("Working. The figures shown may be out of date.")
        self.progress.setRange(0, 0)
        self.progress.setFixedSize(50, GAP)
        self.progress.hide()
        self.matrix_pane = MatrixPane(session)
        self._add(MATRIX, self.matrix_pane)
        self.classes = NameDropDown("Class", letters=10)
        choices = row(self.bar, self.more, None, self.progress, self.classes, self.matrix_pane.across)
        fill(self, choices, self._stack, stretch=self._stack).setSpacing(GAP)
        self._offer_classes()
        session.schema_changed.connect(self._offer_classes)
        self.classes.activated.connect(self._feed_anew)
        self.bar.currentChanged.connect(self._switch)

    @property
    def title(self) -> str:
        return self.bar.tabText(self.bar.currentIndex())

    @property
    def view(self) -> View:
        return self.made[self.title]

    @property
    def titles(self) -> list[str]:
        return [MATRIX, *VIEWS]

    def show_tab(self, title: str) -> View:
        self.bar.setTabVisible(self.titles.index(title), True)
        self.bar.setCurrentIndex(self.titles.index(title))
        return self.view

    def step(self, by: int) -> None:
        shown = [at for at in range(self.bar.count()) if self.bar.isTabVisible(at)]
        self.bar.setCurrentIndex(shown[(shown.index(self.bar.currentIndex()) + by) % len(shown)])

    def show_run(self, run: Run, scores: Scores, repeat: int) -> None:
        self._shown, self._repeat = (run, scores), repeat
        if run != self._looked_into:
            self._looked_into = run
            look = partial(run_contents, self._session.project.database, run.id)
            self._looking.run(lambda _: look(), self._take_contents, at_once=self._session.is_small)
        self._offer_views()
        self._feed_anew()

    def _take_contents(self, contents: RunContents) -> None:
        self._contents = contents
        self._offer_views()

    def _offer_views(self) -> None:
        """Gives a tab to the views that apply, and to the one that is shown."""
        self._why_not = why_not(self._session.project, self._contents)
        self._why_not.pop(self.title, None)
        for at, title in enumerate(self.titles):
            if self.bar.isTabVisible(at) == (title in self._why_not):
                self.bar.setTabVisible(at, title not in self._why_not)
        self.bar.updateGeometry()
        self.more.setVisible(bool(self._why_not))

    def _fill_more(self) -> None:
        menu = self.more.menu()
        menu.clear()
        for title, reason in self._why_not.items():
            menu.addAction(f"{title}\t{reason}").triggered.connect(lambda _=False, title=title: self.show_tab(title))

    def forget_run(self) -> None:
        self._shown = self._by_class = None
        for view in self.made.values():
            view.stop_work()
            view.forget_cases()

    def _offer_classes(self) -> None:
        chosen = self.classes.currentData()
        self.classes.clear()
        self.classes.addItem("All classes")
        for name in self._session.schema.classes:
            self.classes.addItem(title_of(name), name)
        self.classes.setCurrentIndex(max(0, self.classes.findData(chosen)))
        self._show_class_choice()

    def _show_class_choice(self) -> None:
        self.classes.setVisible(self.classes.count() > 1 and self.view.takes_class)

    def _feed_anew(self) -> None:
        self._fed.clear()
        self._feed()

    def show_document(self, document_id: int | None) -> None:
        if document_id != self._document:
            self._document = document_id
            self.view.show_document(document_id)

    def _add(self, title: str, view: View) -> None:
        def listed(name: str, items: Sequence[Item]) -> None:
            self.listed.emit(title, name, items)

        self.made[title] = view
        self._holders[title] = _Holder(view)
        self._stack.addWidget(self._holders[title])
        view.listed.connect(listed)
        view.relisted.connect(lambda items: self.relisted.emit(title, items))
        view.busy.connect(lambda busy: self._show_busy(title, busy))
        view.progressed.connect(lambda done, total: self._show_progress(title, done, total))

    def _switch(self) -> None:
        title = self.title
        if title not in self.made:  # first, since a view that is left may list its cases anew
            self._add(title, resolve_name(VIEWS[title])(self._session))
        self._leave_hidden()
        self._offer_views()
        self.progress.setRange(0, 0)
        self._stack.setCurrentWidget(self._holders[title])
        self.matrix_pane.across.setVisible(title == MATRIX)
        self._show_class_choice()
        self._show_busy(title, title in self._busy)
        self._document = None
        self.switched.emit()
        self._feed()

    def _leave_hidden(self) -> None:
        for title, view in self.made.items():
            if title not in (self.title, MATRIX) and not view.keeps_its_figures:
                view.leave()
                self._fed.discard(title)

    def _feed(self) -> None:
        if self._shown is None or self.title in self._fed:
            return
        view, (run, scores) = self.view, self._shown
        name = self.classes.currentData() if view.takes_class else None
        if name is not None:
            if self._by_class is None or self._by_class.scores is not scores:
                self._slice_by_class(scores)
                return
            scores = self._by_class.part(name)
        self._fed.add(self.title)
        if view.class_name != name:
            view.choose_class(name)
        view.repeat = self._repeat
        view.show_run(run, scores)

    def _slice_by_class(self, scores: Scores) -> None:
        def sliced(slicing: Slicing) -> None:
            self._by_class = slicing
            self._feed()

        self.view.work_aside("classes", lambda _: Slicing(scores, "class").with_tables(), sliced)

    def _show_progress(self, title: str, done: int, total: int) -> None:
        if title == self.title:
            self.progress.setRange(0, total)
            self.progress.setValue(done)

    def _show_busy(self, title: str, busy: bool) -> None:
        if busy:
            self._busy.add(title)
        else:
            self._busy.discard(title)
            self._show_progress(title, 0, 0)
        self.progress.setVisible(self.title in self._busy)
